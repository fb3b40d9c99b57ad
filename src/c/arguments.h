// Reads the C interface's arguments. It checks only what C++'s types rule out; the operators check
// the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/c_api.h"
#include "halfpixel/convention.h"
#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "halfpixel/tensor.h"

struct halfpixel_convention {
  halfpixel::Convention convention;
};

namespace halfpixel::c {

// Its message still lacks the function's name.
class ArgumentError : public Error {
 public:
  ArgumentError(std::string_view name, const std::string& fault)
      : Error(std::string(name) + fault) {}
};

template <class Value>
Value& required(Value* pointer, std::string_view name) {
  if (pointer == nullptr) throw ArgumentError(name, " is a null pointer");
  return *pointer;
}

template <class Value>
std::vector<Value> read_list(const Value* values, std::int32_t count, std::string_view name) {
  if (count < 0) throw ArgumentError(name, "_count is " + std::to_string(count) + ", below 0");
  if (count == 0) return {};
  return std::vector<Value>(&required(values, name), values + count);
}

// Overlays `known` with the caller's struct, which may be an older or a newer release's.
void read_sized_bytes(const void* given, std::span<std::byte> known, std::size_t first_size,
                      std::string_view name);

// `first_size` is where the struct ended in the release that brought it.
template <class Struct>
Struct read_sized(const Struct* given, Struct defaults, std::size_t first_size,
                  std::string_view name) {
  if (given != nullptr) {
    read_sized_bytes(given, std::as_writable_bytes(std::span(&defaults, 1)), first_size, name);
  }
  return defaults;
}

TensorLayout read_layout(const halfpixel_layout* layout, std::string_view name);
TensorLayout read_layout(const halfpixel_input* tensor, std::string_view name);
TensorLayout read_layout(const halfpixel_output* tensor, std::string_view name);

inline std::optional<Convention> read_like(const halfpixel_convention* like) {
  return like == nullptr ? std::nullopt : std::optional(like->convention);
}

std::vector<Choice> read_settings(const halfpixel_setting* settings, std::int32_t count,
                                  std::string_view name);

// Throws unless the caller's output has the type and the shape of the result.
void require_output(std::string_view operation, const TensorLayout& given,
                    const TensorLayout& result);

// The caller's threads.
class Threads final : Executor {
 public:
  explicit Threads(const halfpixel_execution* execution);

  // Valid while this lives.
  [[nodiscard]] Execution execution();

 private:
  void parallel_for(int count, Task task, void* context) override;

  halfpixel_execution settings_;
};

}  // namespace halfpixel::c
