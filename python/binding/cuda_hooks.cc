#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "arrays.h"
#include "core/layout.h"
#include "cuda/device.h"
#include "definitions.h"
#include "dlpack.h"
#include "dtypes.h"

#ifdef HALFPIXEL_CUDA_EMULATOR
#include "cuda/emulator.h"
#endif

namespace halfpixel::binding {
namespace {

// The copy has the same strides.
nb::object copy_to_cuda(nb::handle value, int index) {
  const Argument argument{"copy_to_cuda", "the array", value};
  cuda::Device& device = cuda::device_at(index);
  const Array array(argument, Access::read);
  if (!dlpack_dtype(array.type())) {
    argument.fail_type("has type " + name_of(array.type()) + ", which DLPack packs");
  }
  const ByteRange range = byte_range(array.layout(), Packing::byte_each);
  const auto* const data = static_cast<const std::byte*>(array.data());
  std::shared_ptr<std::byte> memory = device.allocate(range.end - range.begin);
  device.copy(memory.get(), data + range.begin, range.end - range.begin);
  return cuda_dlpack_of(std::move(memory), -range.begin, array.layout(), index);
}

nb::object copy_from_cuda(nb::handle value) {
  const Argument argument{"copy_from_cuda", "the tensor", value};
  const auto index = cuda_index_of(value);
  if (!index) argument.fail("is not on a GPU");
  cuda::Device& device = cuda::device_at(*index);
  const Array array(view_of_cuda_dlpack(argument, Access::read, kLegacyStream), argument,
                    Access::read);
  if (array.size() == 0) return make_ndarray(array.type(), array.shape(), {});
  const ByteRange range = byte_range(array.layout(), Packing::byte_each);
  std::vector<std::byte> bytes(range.end - range.begin);
  device.wait_for(std::bit_cast<cuda::Stream>(kLegacyStream));
  device.copy(bytes.data(), static_cast<const std::byte*>(array.data()) + range.begin,
              bytes.size());
  return make_ndarray(array.type(), array.shape(), array.strides(), bytes.data() - range.begin)
      .attr("copy")("K");
}

#ifdef HALFPIXEL_CUDA_EMULATOR
void define_emulator(nb::module_& module) {
  // Never destroyed, since the cache of plans outlives them.
  static auto& emulator = *new test::Emulator;
  static auto& device = *new cuda::Device(emulator);
  module.def(
      "emulate_cuda",
      [](bool on, std::size_t largest_allocation) {
        emulator.largest_allocation = largest_allocation;
        cuda::substitute_device(on ? &device : nullptr);
      },
      nb::arg(), nb::arg("largest_allocation") = SIZE_MAX);
  module.def("cuda_emulator_log", [] {
    nb::dict log;
    log["copies"] = emulator.copies;
    log["launches"] = emulator.launches;
    log["waits"] = emulator.waits_for_kernels;
    log["stream"] = std::bit_cast<std::uintptr_t>(emulator.last_stream);
    return log;
  });
}
#endif

}  // namespace

void define_cuda_hooks(nb::module_& module) {
  module.def("copy_to_cuda", copy_to_cuda, nb::arg(), nb::arg("index") = 0);
  module.def("copy_from_cuda", copy_from_cuda);
#ifdef HALFPIXEL_CUDA_EMULATOR
  define_emulator(module);
#endif
}

}  // namespace halfpixel::binding
