// The GPU, the stream and the tensors of a call whose x is on a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "arguments.h"
#include "arrays.h"
#include "cuda/device.h"
#include "dlpack.h"

namespace halfpixel::binding {

class CudaCall {
 public:
  // Throws cuda::DeviceError if that GPU cannot be used.
  CudaCall(const Argument& x, const Argument& out, int index);

  [[nodiscard]] cuda::Device& device() const { return device_; }

  // Puts a view in the place of a tensor on the GPU, so that the CPU's readers of arguments serve:
  // they look at types, shapes and strides alone. Throws if the argument is given and is elsewhere.
  template <class Arguments>
  void take(Arguments& arguments, std::size_t index, Access access) {
    if (!arguments[index].absent()) arguments.replace(index, view_of(arguments[index], access));
  }

  // Calls launch(output, stream) without the GIL, and gives out= or else the new tensor.
  // `given` is the array of out=, if there is one.
  nb::object run(const TensorLayout& output, const Array* given,
                 const std::function<void(void*, cuda::Stream)>& launch);

 private:
  nb::handle view_of(const Argument& argument, Access access);

  Argument x_, out_;
  int index_;
  cuda::Device& device_;
  nb::module_ libraries_;
  nb::object library_;                  // None, unless its streams and its allocator are known.
  const Exchange* exchange_ = nullptr;  // That library's, if it has one.
  std::uintptr_t stream_;
  // A tensor whose library does not work on this stream could be read, or freed, too soon.
  bool must_wait_;
  std::vector<nb::object> views_;
};

}  // namespace halfpixel::binding
