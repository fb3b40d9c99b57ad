// The element types, as NumPy and DLPack know them.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>
#include <string>

#include "arguments.h"
#include "halfpixel/tensor.h"

namespace halfpixel::binding {

// These two throw TypeError, about `argument`, for a type that the library lacks.
ElementType element_type(nb::handle dtype, const Argument& argument);
ElementType element_type(nb::dlpack::dtype dtype, const Argument& argument);

// Nothing for the types that DLPack packs.
std::optional<nb::dlpack::dtype> dlpack_dtype(ElementType type);

// The type that an argument such as dtype= names.
std::optional<ElementType> to_element_type(const Argument& argument);

// The same for an ONNX attribute, which may also be a TensorProto.DataType, with 0 for absent.
std::optional<ElementType> to_type_attribute(const Argument& argument);

// In the machine's byte order. It lives as long as the process.
nb::handle numpy_dtype(ElementType type);

// As the library's errors spell it.
std::string name_of(ElementType type);

bool is_string_dtype(nb::handle dtype);

}  // namespace halfpixel::binding
