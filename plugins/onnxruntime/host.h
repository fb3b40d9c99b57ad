// ONNX Runtime's API, and the way back into it.
#pragma once

#include <onnxruntime_cxx_api.h>

#include <exception>
#include <new>

#include "halfpixel/error.h"

static_assert(ORT_API_VERSION >= 24, "the plugin needs the headers of ONNX Runtime 1.24 or later");

namespace halfpixel::plugin {

inline constexpr const char* kProviderName = "halfpixelExecutionProvider";

// The answer to a question about one node; or no, if the plugin cannot read the node. An error that
// reached the host would cost the plugin the whole graph.
template <class Question>
bool is_readable_and(const Question& question) {
  try {
    return question();
  } catch (const Error&) {
    return false;
  } catch (const Ort::Exception&) {
    return false;
  }
}

// Every callback runs its body through this, since no exception may cross into the host.
template <class Body>
OrtStatus* status_of(const Body& body) noexcept {
  const OrtApi& api = Ort::GetApi();
  try {
    body();
    return nullptr;
  } catch (const Error& error) {
    return api.CreateStatus(ORT_INVALID_ARGUMENT, error.what());
  } catch (const Ort::Exception& error) {
    return api.CreateStatus(error.GetOrtErrorCode(), error.what());
  } catch (const std::bad_alloc&) {
    return api.CreateStatus(ORT_FAIL, "halfpixel: out of memory");
  } catch (const std::exception& error) {
    return api.CreateStatus(ORT_FAIL, error.what());
  } catch (...) {
    return api.CreateStatus(ORT_FAIL, "halfpixel: an unknown exception");
  }
}

}  // namespace halfpixel::plugin
