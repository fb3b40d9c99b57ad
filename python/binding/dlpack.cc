#include "dlpack.h"

#include <nanobind/ndarray.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "dtypes.h"

namespace halfpixel::binding {
namespace {

using Tensor = nb::ndarray<nb::ro>;

void require_host_memory(const Argument& argument, std::int64_t device) {
  if (device != nb::device::cpu::value && device != nb::device::cuda_host::value &&
      device != nb::device::rocm_host::value) {
    argument.fail("is on DLPack device type " + std::to_string(device) +
                  ", but must be in CPU memory; copy it there first");
  }
}

bool is_cuda(std::int64_t device) {
  return device == nb::device::cuda::value || device == nb::device::cuda_managed::value;
}

nb::module_ producers() { return nb::module_::import_("halfpixel._producers"); }

// DLPack's DLManagedTensorVersioned, of major version 1.
struct VersionedTensor {
  static constexpr const char* kCapsuleName = "dltensor_versioned";
  static constexpr std::uint64_t kIsCopied = 2;

  std::uint32_t major_version;
  std::uint32_t minor_version;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

// Null unless it is such a capsule, and is yet to be consumed.
const VersionedTensor* versioned_in(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), VersionedTensor::kCapsuleName) == 0) return nullptr;
  return static_cast<const VersionedTensor*>(
      PyCapsule_GetPointer(capsule.ptr(), VersionedTensor::kCapsuleName));
}

void require_own_memory(const Argument& argument, nb::handle capsule) {
  const VersionedTensor* versioned = versioned_in(capsule);
  if (versioned == nullptr) {
    argument.fail(
        "may be read-only, since it exports DLPack of before version 1.0, which cannot say; "
        "upgrade its library, or pass a NumPy array");
  }
  if ((versioned->flags & VersionedTensor::kIsCopied) != 0) {
    argument.fail("exported a copy of itself, so the result would be lost");
  }
}

void require_usable(const Argument& argument) {
  if (const nb::object fault = producers().attr("why_unusable")(argument.value); !fault.is_none()) {
    argument.fail(nb::str(fault).c_str());
  }
}

// Only a tensor on a GPU has a stream.
using Stream = std::optional<std::uintptr_t>;

nb::object export_capsule(const Argument& argument, Access access, Stream stream) {
  const nb::handle producer = argument.value;
  nb::dict ordering;
  if (stream) {
    ordering["stream"] = *stream;
  } else if (nb::hasattr(producer, "__dlpack_device__")) {
    const nb::object device = producer.attr("__dlpack_device__")()[0];
    require_host_memory(argument, to_integer({argument.function, argument.name, device}));
  }
  require_usable(argument);
  try {
    // Writing to a copy would lose the result.
    const nb::handle copy = access == Access::write ? Py_False : Py_None;
    return producer.attr("__dlpack__")(nb::arg("max_version") = nb::make_tuple(1, 0),
                                       nb::arg("copy") = copy, **ordering);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return producer.attr("__dlpack__")(**ordering);  // Before DLPack 1.0, there is no other keyword.
}

// It frees the tensor, unless a consumer has renamed it.
nb::object capsule_of(VersionedTensor* tensor) {
  return checked(PyCapsule_New(tensor, VersionedTensor::kCapsuleName, [](PyObject* capsule) {
    auto* const held = const_cast<VersionedTensor*>(versioned_in(capsule));
    if (held != nullptr && held->deleter != nullptr) held->deleter(held);
  }));
}

template <class Export>
Tensor import_tensor(const Argument& argument, Access access, const Export& export_it) {
  nb::object capsule;
  try {
    capsule = export_it();
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception) || error.matches(PyExc_MemoryError)) throw;
    argument.fail(std::string("could not be exported through DLPack: ") +
                  nb::str(error.value()).c_str());
  }
  if (access == Access::write) {
    require_own_memory(argument, capsule);
    nb::ndarray<> writable;
    if (!nb::try_cast(capsule, writable, false)) argument.fail("is read-only");
    return Tensor(writable);
  }
  Tensor tensor;
  if (!nb::try_cast(capsule, tensor, false)) argument.fail_type("exported no DLPack tensor");
  return tensor;
}

nb::object view_of(const Argument& argument, std::unique_ptr<Tensor> tensor) {
  const ElementType type = element_type(tensor->dtype(), argument);
  if (tensor->ndim() > kMaxRank) {
    argument.fail("has " + std::to_string(tensor->ndim()) + " axes; the limit is " +
                  std::to_string(kMaxRank));
  }
  if (tensor->size() != 0 && tensor->data_handle() == nullptr) {
    argument.fail("has no data: it exported a null pointer");
  }
  nb::object view =
      make_ndarray(type, {tensor->shape_ptr(), tensor->ndim()},
                   {tensor->stride_ptr(), tensor->ndim()}, const_cast<void*>(tensor->data()));
  nb::capsule owner(tensor.release(),
                    [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  if (PyArray_SetBaseObject(as_array(view), owner.release().ptr()) != 0) throw nb::python_error();
  return view;
}

}  // namespace

nb::object view_of_dlpack(const Argument& argument, Access access) {
  auto tensor = std::make_unique<Tensor>(import_tensor(
      argument, access, [&] { return export_capsule(argument, access, std::nullopt); }));
  require_host_memory(argument, tensor->device_type());
  return view_of(argument, std::move(tensor));
}

std::optional<int> cuda_index_of(nb::handle value) {
  if (!value.is_valid() || PyArray_Check(value.ptr()) || !nb::hasattr(value, "__dlpack_device__")) {
    return std::nullopt;
  }
  try {
    const nb::object device = value.attr("__dlpack_device__")();
    if (!is_cuda(nb::cast<std::int64_t>(nb::int_(device[0])))) return std::nullopt;
    const int index = nb::cast<int>(nb::int_(device[1]));
    return index >= 0 ? std::optional(index) : std::nullopt;
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    return std::nullopt;  // view_of_dlpack() will say what is wrong with it.
  } catch (const nb::cast_error&) {
    return std::nullopt;
  }
}

nb::object view_of_cuda_dlpack(const Argument& argument, Access access, std::uintptr_t stream) {
  auto tensor = std::make_unique<Tensor>(
      import_tensor(argument, access, [&] { return export_capsule(argument, access, stream); }));
  if (!is_cuda(tensor->device_type())) {
    argument.fail("says that it is on a GPU, but exported a tensor of DLPack device type " +
                  std::to_string(tensor->device_type()));
  }
  return view_of(argument, std::move(tensor));
}

// DLPackExchangeAPI, of major version 1. A function that fails sets Python's error.
struct Exchange {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const void* earlier_version;
  const void* allocate;
  int (*export_tensor)(PyObject* tensor, VersionedTensor** exported);
  const void* import_tensor;
  const void* view_tensor;
  int (*find_stream)(std::int32_t device_type, std::int32_t index, std::uintptr_t* stream);
};

const Exchange* exchange_of(nb::handle tensor) {
  constexpr const char* kCapsuleName = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(tensor.type(), "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), kCapsuleName) == 0) return nullptr;
  const auto* const table =
      static_cast<const Exchange*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName));
  return table->major_version == 1 ? table : nullptr;
}

std::uintptr_t current_stream(const Exchange& exchange, int index) {
  std::uintptr_t stream = 0;
  if (exchange.find_stream(nb::device::cuda::value, index, &stream) != 0) throw nb::python_error();
  return stream;
}

nb::object view_by_exchange(const Exchange& exchange, const Argument& argument, Access access,
                            int index) {
  auto tensor = std::make_unique<Tensor>(import_tensor(argument, access, [&] {
    require_usable(argument);
    VersionedTensor* exported = nullptr;
    if (exchange.export_tensor(argument.value.ptr(), &exported) != 0) throw nb::python_error();
    return capsule_of(exported);
  }));
  if (!is_cuda(tensor->device_type()) || tensor->device_id() != index) {
    fail_to_be_on_gpu(argument, index);
  }
  return view_of(argument, std::move(tensor));
}

void fail_to_be_on_gpu(const Argument& argument, int index) {
  argument.fail("must be on GPU " + std::to_string(index) + ", as x is");
}

void note_write(nb::handle out) {
  if (!PyArray_Check(out.ptr())) producers().attr("note_write")(out);
}

nb::object cuda_dlpack_of(std::shared_ptr<std::byte> memory, std::ptrdiff_t first,
                          const TensorLayout& layout, int index) {
  using Memory = std::shared_ptr<std::byte>;
  std::byte* const data = memory.get() + first;
  const nb::capsule owner(new Memory(std::move(memory)),
                          [](void* held) noexcept { delete static_cast<Memory*>(held); });
  const std::vector<std::size_t> shape(layout.shape.begin(), layout.shape.end());
  return nb::cast(nb::ndarray<nb::array_api>(
      data, shape.size(), shape.data(), owner, layout.strides.data(),
      dlpack_dtype(layout.type).value_or(nb::dlpack::dtype{}), nb::device::cuda::value, index));
}

}  // namespace halfpixel::binding
