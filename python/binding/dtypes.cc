#include "dtypes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/element_type.h"

namespace halfpixel::binding {
namespace {

using Code = nb::dlpack::dtype_code;

struct Row {
  ElementType type;
  const char* name;  // NumPy's.
  int numpy_number;  // NPY_NOTYPE for those of ml_dtypes, which are numbered as they register.
  Code dlpack_code = Code::Int;
  std::uint8_t bits = 0;  // 0 for the types that DLPack packs, which NumPy cannot view.
};

constexpr auto kRows = std::to_array<Row>({
    {ElementType::float32, "float32", NPY_FLOAT32, Code::Float, 32},
    {ElementType::uint8, "uint8", NPY_UINT8, Code::UInt, 8},
    {ElementType::int8, "int8", NPY_INT8, Code::Int, 8},
    {ElementType::uint16, "uint16", NPY_UINT16, Code::UInt, 16},
    {ElementType::int16, "int16", NPY_INT16, Code::Int, 16},
    {ElementType::uint32, "uint32", NPY_UINT32, Code::UInt, 32},
    {ElementType::int32, "int32", NPY_INT32, Code::Int, 32},
    {ElementType::uint64, "uint64", NPY_UINT64, Code::UInt, 64},
    {ElementType::int64, "int64", NPY_INT64, Code::Int, 64},
    {ElementType::float16, "float16", NPY_FLOAT16, Code::Float, 16},
    {ElementType::bfloat16, "bfloat16", NPY_NOTYPE, Code::Bfloat, 16},
    {ElementType::float64, "float64", NPY_FLOAT64, Code::Float, 64},
    {ElementType::complex64, "complex64", NPY_COMPLEX64, Code::Complex, 64},
    {ElementType::complex128, "complex128", NPY_COMPLEX128, Code::Complex, 128},
    {ElementType::boolean, "bool", NPY_BOOL, Code::Bool, 8},
    {ElementType::float8e4m3fn, "float8_e4m3fn", NPY_NOTYPE, Code::Float8_E4M3FN, 8},
    {ElementType::float8e4m3fnuz, "float8_e4m3fnuz", NPY_NOTYPE, Code::Float8_E4M3FNUZ, 8},
    {ElementType::float8e5m2, "float8_e5m2", NPY_NOTYPE, Code::Float8_E5M2, 8},
    {ElementType::float8e5m2fnuz, "float8_e5m2fnuz", NPY_NOTYPE, Code::Float8_E5M2FNUZ, 8},
    {ElementType::float8e8m0, "float8_e8m0fnu", NPY_NOTYPE, Code::Float8_E8M0FNU, 8},
    {ElementType::float6e2m3, "float6_e2m3fn", NPY_NOTYPE},
    {ElementType::float6e3m2, "float6_e3m2fn", NPY_NOTYPE},
    {ElementType::float4e2m1, "float4_e2m1fn", NPY_NOTYPE},
    {ElementType::uint4, "uint4", NPY_NOTYPE},
    {ElementType::int4, "int4", NPY_NOTYPE},
    {ElementType::uint2, "uint2", NPY_NOTYPE},
    {ElementType::int2, "int2", NPY_NOTYPE},
});

// Each row's NumPy dtype, once it has been needed. The GIL guards them.
std::array<PyObject*, kRows.size()> known_dtypes{};

std::size_t index_of(ElementType type) {
  return static_cast<std::size_t>(std::ranges::find(kRows, type, &Row::type) - kRows.begin());
}

std::optional<nb::dlpack::dtype> dlpack_dtype_of(const Row& row) {
  if (row.bits == 0) return std::nullopt;
  return nb::dlpack::dtype{static_cast<std::uint8_t>(row.dlpack_code), row.bits, 1};
}

[[noreturn]] void refuse(const Argument& argument, const std::string& type) {
  std::string names;
  for (const Row& row : kRows) names.append(names.empty() ? "" : ", ").append(row.name);
  argument.fail_type("has type " + type + ", but the numeric types are " + names);
}

}  // namespace

ElementType element_type(nb::handle dtype, const Argument& argument) {
  for (const Row& row : kRows) {
    if (row.numpy_number == as_descr(dtype)->type_num) return row.type;
  }
  for (std::size_t index = 0; index < kRows.size(); ++index) {
    if (known_dtypes[index] == dtype.ptr()) return kRows[index].type;
  }
  // By name, which is slow: a type of ml_dtypes on first sight, or an alias such as long long.
  const nb::str name(dtype.attr("name"));
  for (const Row& row : kRows) {
    if (std::string_view(row.name) != name.c_str()) continue;
    numpy_dtype(row.type);
    return row.type;
  }
  refuse(argument, nb::str(dtype).c_str());
}

ElementType element_type(nb::dlpack::dtype dtype, const Argument& argument) {
  for (const Row& row : kRows) {
    if (dlpack_dtype_of(row) == dtype) return row.type;
  }
  refuse(argument, describe(nb::getattr(argument.value, "dtype", nb::str("unknown"))));
}

std::optional<nb::dlpack::dtype> dlpack_dtype(ElementType type) {
  return dlpack_dtype_of(kRows.at(index_of(type)));
}

std::optional<ElementType> to_element_type(const Argument& argument) {
  if (argument.absent()) return std::nullopt;
  PyObject* value = argument.value.ptr();
  // NumPy knows "bfloat16" only once ml_dtypes is imported, and never ONNX's "float8e5m2".
  if (is_text(value)) {
    const std::string_view name = to_text(argument);
    for (const Row& row : kRows) {
      if (name == row.name || name == facts_of(row.type).name) return row.type;
    }
  }
  PyArray_Descr* descr = nullptr;
  if (PyArray_DescrConverter(value, &descr) == NPY_FAIL) {
    PyErr_Clear();
    argument.fail_type("must be a NumPy type, not " + describe(value));
  }
  const nb::object dtype = nb::steal(reinterpret_cast<PyObject*>(descr));
  if (!PyArray_ISNBO(descr->byteorder)) {
    argument.fail_type("is " + describe(dtype) + ", but results have the machine's byte order");
  }
  return element_type(dtype, argument);
}

std::optional<ElementType> to_type_attribute(const Argument& argument) {
  if (argument.absent() || PyIndex_Check(argument.value.ptr()) == 0)
    return to_element_type(argument);
  const std::int64_t code = to_integer(argument);
  if (code == 0) return std::nullopt;
  for (const Row& row : kRows) {
    if (code == static_cast<std::int64_t>(row.type)) return row.type;
  }
  argument.fail("is " + std::to_string(code) + ", which is not ONNX's code for a numeric type");
}

nb::handle numpy_dtype(ElementType type) {
  const std::size_t index = index_of(type);
  if (known_dtypes.at(index) == nullptr) {
    if (kRows[index].numpy_number == NPY_NOTYPE) nb::module_::import_("ml_dtypes");
    known_dtypes[index] =
        nb::module_::import_("numpy").attr("dtype")(kRows[index].name).release().ptr();
  }
  return known_dtypes[index];
}

std::string name_of(ElementType type) { return std::string(facts_of(type).name); }

bool is_string_dtype(nb::handle dtype) {
  const char kind = as_descr(dtype)->kind;
  return kind == 'O' || kind == 'U' || kind == 'S' || kind == 'T';
}

}  // namespace halfpixel::binding
