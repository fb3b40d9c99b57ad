#include "dlpack.h"

#include <nanobind/ndarray.h>

#include <cstdint>
#include <memory>
#include <string>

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

nb::object export_capsule(const Argument& argument, Access access) {
  const nb::handle producer = argument.value;
  if (nb::hasattr(producer, "__dlpack_device__")) {
    const nb::object device = producer.attr("__dlpack_device__")()[0];
    require_host_memory(argument, to_integer({argument.function, argument.name, device}));
  }
  if (nb::getattr(producer, "requires_grad", Py_False).is(Py_True)) {
    argument.fail("requires grad, but no gradient is computed; pass its detach()");
  }
  // PyTorch exports a lazily negated tensor's memory as it lies, with the signs wrong.
  if (nb::hasattr(producer, "is_neg") && producer.attr("is_neg")().is(Py_True)) {
    argument.fail("is a lazily negated view; pass its resolve_neg()");
  }
  try {
    // Writing to a copy would lose the result.
    const nb::handle copy = access == Access::write ? Py_False : Py_None;
    return producer.attr("__dlpack__")(nb::arg("max_version") = nb::make_tuple(1, 0),
                                       nb::arg("copy") = copy);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return producer.attr("__dlpack__")();  // Producers from before DLPack 1.0 take no keywords.
}

Tensor import_tensor(const Argument& argument, Access access) {
  nb::object capsule;
  try {
    capsule = export_capsule(argument, access);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception) || error.matches(PyExc_MemoryError)) throw;
    argument.fail(std::string("could not be exported through DLPack: ") +
                  nb::str(error.value()).c_str());
  }
  if (access == Access::write) {
    nb::ndarray<> writable;
    if (!nb::try_cast(capsule, writable, false)) argument.fail("is read-only");
    return Tensor(writable);
  }
  Tensor tensor;
  if (!nb::try_cast(capsule, tensor, false)) argument.fail_type("exported no DLPack tensor");
  return tensor;
}

}  // namespace

nb::object view_of_dlpack(const Argument& argument, Access access) {
  auto tensor = std::make_unique<Tensor>(import_tensor(argument, access));
  require_host_memory(argument, tensor->device_type());
  const ElementType type = element_type(tensor->dtype(), argument);
  if (tensor->ndim() > kMaxRank) {
    argument.fail("has " + std::to_string(tensor->ndim()) + " axes; the limit is " +
                  std::to_string(kMaxRank));
  }
  nb::object view =
      make_ndarray(type, {tensor->shape_ptr(), tensor->ndim()},
                   {tensor->stride_ptr(), tensor->ndim()}, const_cast<void*>(tensor->data()));
  nb::capsule owner(tensor.release(),
                    [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  if (PyArray_SetBaseObject(as_array(view), owner.release().ptr()) != 0) throw nb::python_error();
  return view;
}

}  // namespace halfpixel::binding
