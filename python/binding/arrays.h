// Python's arrays as the library's tensors, and back.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "arguments.h"
#include "halfpixel/explain.h"

namespace halfpixel::binding {

enum class Access : std::uint8_t { read, write };

// Whether it is a NumPy array or a DLPack producer.
bool is_array(nb::handle value);

// The argument as a NumPy array that shares its memory. Throws if it is no array, or is masked.
nb::object to_ndarray(const Argument& argument, Access access);

// Strides count elements. With no data, they must be dense, and the memory is new and not cleared.
nb::object make_ndarray(ElementType type, std::span<const std::int64_t> shape,
                        std::span<const std::int64_t> strides, void* data = nullptr);

// The tensor must be dense and row-major, with at least a byte to each element.
nb::object copy_to_ndarray(const TensorView& tensor);

// An array of shape ().
template <class T>
nb::object scalar_array(ElementType type, T value) {
  nb::object array = make_ndarray(type, {}, {});
  std::memcpy(PyArray_DATA(as_array(array)), &value, sizeof value);
  return array;
}

nb::tuple to_tuple(std::span<const std::int64_t> shape);

// "(2, 3)"
std::string describe_shape(std::span<const std::int64_t> shape);

// An array argument whose memory the library can address.
class Array {
 public:
  // `ndarray` is to_ndarray()'s result. An input in a foreign byte order, or with strides that
  // split elements, is copied; such an output is refused.
  Array(nb::object ndarray, const Argument& argument, Access access);
  Array(const Argument& argument, Access access)
      : Array(to_ndarray(argument, access), argument, access) {}

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::int64_t size() const { return PyArray_SIZE(as_array(array_)); }
  [[nodiscard]] std::span<const std::int64_t> shape() const { return shape_.span(); }
  [[nodiscard]] std::span<const std::int64_t> strides() const { return strides_.span(); }
  [[nodiscard]] TensorLayout layout() const { return {type_, shape_.vector(), strides_.vector()}; }
  [[nodiscard]] TensorView view() const { return {data(), layout()}; }

  // Throws Error, about `argument`, unless it can hold a result of this shape.
  void require_shape(const Shape& shape, const Argument& argument) const;

  // Dense strides for `shape` in this array's memory order, as numpy.empty_like gives them.
  [[nodiscard]] std::vector<std::int64_t> strides_like(const Shape& shape) const;

 private:
  nb::object array_;
  ElementType type_;
  void* data_ = nullptr;
  // Copies, since another thread may reshape the array while the GIL is released.
  FixedList<std::int64_t, kMaxRank> shape_;
  FixedList<std::int64_t, kMaxRank> strides_;
};

// A typed call's form of explain takes the output and its two uncertainties, and then the call's
// own arguments.
struct Observed {
  static constexpr std::size_t kArguments = 3;

  explicit Observed(const RawCall& call) : y({"explain", "y", output_of(call)}, Access::read) {
    uncertainty = {nb::cast<double>(nb::handle(call.values[1])),
                   nb::cast<double>(nb::handle(call.values[2]))};
  }

  Array y;
  Uncertainty uncertainty;

 private:
  static nb::handle output_of(const RawCall& call) {
    if (call.positional_count < kArguments) throw TypeError("explain: the output is missing");
    return call.values[0];
  }
};

}  // namespace halfpixel::binding
