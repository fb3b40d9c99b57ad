#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "arguments.h"
#include "arrays.h"

namespace halfpixel::binding {

// A NumPy view of a DLPack producer's memory. numpy.from_dlpack would refuse bfloat16.
nb::object view_of_dlpack(const Argument& argument, Access access);

// The GPU that holds a DLPack producer's memory. Nothing for any other object.
std::optional<int> cuda_index_of(nb::handle value);

// DLPack's number for CUDA's legacy default stream, and CUDA's own too.
inline constexpr std::uintptr_t kLegacyStream = 1;

// A NumPy view of a CUDA tensor, which its producer makes ready for work on the stream. The host
// cannot read its elements, so Python's code must never get it.
nb::object view_of_cuda_dlpack(const Argument& argument, Access access, std::uintptr_t stream);

// DLPack's table of C functions, which a type of tensor may have. A call to one takes a tenth of
// the time of __dlpack__(), and orders no streams.
struct Exchange;
const Exchange* exchange_of(nb::handle tensor);  // Null if there is none.
std::uintptr_t current_stream(const Exchange& exchange, int index);
nb::object view_by_exchange(const Exchange& exchange, const Argument& argument, Access access,
                            int index);

// Throws Error, about an argument that is not where x is.
[[noreturn]] void fail_to_be_on_gpu(const Argument& argument, int index);

// Tells the library of out= that its elements change, which DLPack has no way to do.
void note_write(nb::handle out);

// A DLPack producer that owns a GPU's memory. `first` is the place in it of element 0, and the type
// is one that DLPack does not pack. No work on it may be pending, since it orders no streams.
nb::object cuda_dlpack_of(std::shared_ptr<std::byte> memory, std::ptrdiff_t first,
                          const TensorLayout& layout, int index);

}  // namespace halfpixel::binding
