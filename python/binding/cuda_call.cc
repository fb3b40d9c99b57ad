#include "cuda_call.h"

#include <bit>
#include <memory>
#include <utility>

#include "core/layout.h"
#include "dtypes.h"
#include "running.h"

namespace halfpixel::binding {

CudaCall::CudaCall(const Argument& x, const Argument& out, int index)
    : x_(x),
      out_(out),
      index_(index),
      device_(cuda::device_at(index)),
      libraries_(nb::module_::import_("halfpixel._cuda")),
      library_(libraries_.attr("library_of")(x.value)),
      stream_(kLegacyStream),
      must_wait_(library_.is_none()) {
  if (library_.is_none()) return;
  exchange_ = exchange_of(x.value);
  const std::uintptr_t current = exchange_ != nullptr
                                     ? current_stream(*exchange_, index)
                                     : nb::cast<std::uintptr_t>(library_.attr("stream")(x.value));
  // DLPack forbids 0, which is what the libraries call the legacy default stream.
  if (current != 0) stream_ = current;
}

nb::handle CudaCall::view_of(const Argument& argument, Access access) {
  if (exchange_ != nullptr && exchange_of(argument.value) == exchange_) {
    return views_.emplace_back(view_by_exchange(*exchange_, argument, access, index_));
  }
  if (cuda_index_of(argument.value) != index_) fail_to_be_on_gpu(argument, index_);
  must_wait_ = must_wait_ || !library_.is(libraries_.attr("library_of")(argument.value));
  return views_.emplace_back(view_of_cuda_dlpack(argument, access, stream_));
}

nb::object CudaCall::run(const TensorLayout& output, const Array* given,
                         const std::function<void(void*, cuda::Stream)>& launch) {
  const auto launch_into = [&](void* data) {
    const auto stream = std::bit_cast<cuda::Stream>(stream_);
    without_gil([&] {
      launch(data, stream);
      if (must_wait_) device_.wait_for(stream);
    });
  };
  if (given != nullptr) {
    note_write(out_.value);
    launch_into(given->data());
    return nb::borrow(out_.value);
  }
  if (!dlpack_dtype(output.type)) {
    x_.fail_type("is on a GPU, where a result cannot have type " + name_of(output.type) +
                 ", which DLPack packs; run this on the CPU");
  }
  if (library_.is_none()) {
    std::shared_ptr<std::byte> memory =
        device_.allocate(byte_range(output, Packing::byte_each).end);
    launch_into(memory.get());
    return libraries_.attr("in_namespace_of")(x_.value,
                                              cuda_dlpack_of(std::move(memory), 0, output, index_));
  }
  nb::object result = library_.attr("empty")(x_.value, to_tuple(output.shape),
                                             to_tuple(output.strides), numpy_dtype(output.type));
  // A new array is writable, even if its library's DLPack is too old to say so.
  launch_into(PyArray_DATA(as_array(view_of({x_.function, "the result", result}, Access::read))));
  return result;
}

}  // namespace halfpixel::binding
