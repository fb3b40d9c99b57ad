#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "conventions.h"
#include "core/layout.h"
#include "definitions.h"
#include "dtypes.h"
#include "elementwise.h"
#include "halfpixel/quantize.h"
#include "parameters.h"

namespace halfpixel::binding {
namespace {

constexpr const char* kDocumentation =
    R"(fake_quantize($module, /, x, input_low, input_high, output_low, output_high, levels, )"
    R"(*, out=None, threads=None, like=None)
--

OpenVINO's FakeQuantize-1, step by step in float32, with ties to even.

Parameters
----------
x : NumPy array or CPU DLPack tensor
    float32, float16 or bfloat16, of any rank and strides.
input_low, input_high : array, number or list
    The range that is cut into levels. Each bound broadcasts to the shape of `x`.
    Python's numbers are float32.
output_low, output_high : array, number or list
    The values of the first and the last level.
levels : int
    At least 2.
out, threads, like
    As in quantize_linear.

Returns
-------
`out` if it is given, or else a new NumPy array of the type and memory order of `x`.

Examples
--------
>>> fake_quantize(np.float32([-1, 0.3, 0.8, 2]), 0, 1, 0, 100, 5)
array([  0.,  25.,  75., 100.], dtype=float32)
)";

constexpr const char* kBoundsDocumentation =
    R"(fake_quantize_bounds($module, /, scale, zero_point=None, *, output_dtype=None)
--

The FakeQuantize to which OpenVINO lowers a QuantizeLinear into an integer type.

Parameters
----------
scale : float32 array, number or list
    The input bounds get its shape, so give it one that broadcasts as you need:
    (C, 1, 1) for axis 1 of four.
zero_point, output_dtype
    As in quantize_linear. The shape of `zero_point` may differ from that of
    `scale` in axes of length 1.

Returns
-------
(input_low, input_high, output_low, output_high, levels), for fake_quantize(x, *these).
The output bounds are the type's lowest and highest values, and the input bounds
are those, dequantized.

Examples
--------
>>> [float(each) for each in fake_quantize_bounds(0.5, np.int8(2))]
[-65.0, 62.5, -128.0, 127.0, 256.0]
)";

struct Call {
  enum Parameter : std::uint8_t {
    kX,
    kInputLow,
    kInputHigh,
    kOutputLow,
    kOutputHigh,
    kLevels,
    kOut,
    kThreads,
    kLike,
  };
  using Arguments = Signature<kLike + 1>::Bound;

  static Arguments bind(const RawCall& call) {
    static const Signature<kLike + 1> kSignature(
        "fake_quantize",
        {"x", "input_low", "input_high", "output_low", "output_high", "levels", "out", "threads",
         "like"},
        kOut, kOut);
    return {kSignature, call};
  }

  explicit Call(const Arguments& arguments)
      : x(arguments[kX], Access::read),
        bounds{real_array(arguments[kInputLow]), real_array(arguments[kInputHigh]),
               real_array(arguments[kOutputLow]), real_array(arguments[kOutputHigh])},
        levels(to_integer(arguments[kLevels])),
        destination(arguments[kOut], x.type(), "the type of x"),
        execution(to_execution(arguments[kThreads])),
        like(to_like(arguments[kLike])) {}

  template <class Part>
  [[nodiscard]] FakeQuantizeBounds<Part> of_bounds(const auto& part) const {
    return {(bounds[0].*part)(), (bounds[1].*part)(), (bounds[2].*part)(), (bounds[3].*part)()};
  }

  Array x;
  std::array<Array, 4> bounds;
  std::int64_t levels;
  Destination destination;
  Execution execution;
  Like like;
};

nb::object run(const RawCall& raw) {
  const Call call(Call::bind(raw));
  const Array& x = call.x;
  const auto& [a, b, c, d] = call.bounds;
  return run_plan<FakeQuantizePlan>(
      PlanKey(typeid(Call), &x, &a, &b, &c, &d, call.destination.given(), call.levels,
              call.like.number),
      x, call.destination,
      [&](const std::vector<std::int64_t>& strides) {
        return FakeQuantizePlan(x.layout(), call.of_bounds<TensorLayout>(&Array::layout),
                                call.levels, strides, call.like.convention);
      },
      [&](const FakeQuantizePlan& plan, void* output) {
        plan.run(x.data(), call.of_bounds<const void*>(&Array::data), output, call.execution);
      });
}

nb::object explain(const RawCall& raw) {
  const Observed observed(raw);
  const Call call(Call::bind(raw.after(Observed::kArguments)));
  return explained([&] {
    return explain_fake_quantize(call.x.view(), call.of_bounds<TensorView>(&Array::view),
                                 call.levels, observed.y.view(), call.execution,
                                 observed.uncertainty);
  });
}

Shape without_ones(std::span<const std::int64_t> shape) {
  Shape result(shape.begin(), shape.end());
  std::erase(result, 1);
  return result;
}

// Row-major values of a type that holds the array's exactly.
nb::object dense_values(nb::handle ndarray, ElementType type) {
  return checked(PyArray_FromArray(as_array(ndarray), as_descr(numpy_dtype(type).inc_ref()),
                                   NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST));
}

template <class T>
T* values_of(nb::handle dense) {
  return static_cast<T*>(PyArray_DATA(as_array(dense)));
}

nb::object bounds_of(const RawCall& call) {
  static const Signature<3> kSignature("fake_quantize_bounds",
                                       {"scale", "zero_point", "output_dtype"}, 1, 2);
  const Signature<3>::Bound arguments(kSignature, call);
  const nb::object given_scale = real_parameter(arguments[0]);
  const Array scale(given_scale, arguments[0], Access::read);
  if (scale.type() != ElementType::float32) {
    arguments[0].fail_type("has type " + name_of(scale.type()) + ", but must be float32 (Q6)");
  }
  checked_element_count(scale.type(), scale.layout().shape, "fake_quantize_bounds: scale");
  const ZeroPoint zero_point(arguments[1]);
  const ElementType type =
      to_type_attribute(arguments[2]).value_or(zero_point.own_type().value_or(ElementType::uint8));
  const FakeQuantizeBounds<float> ends = fake_quantize_bounds(1, 0, type);

  nb::object offsets;
  if (!arguments[1].absent()) {
    offsets = zero_point.ndarray(type);
    const Array array(offsets, arguments[1], Access::read);
    if (array.type() != type) {
      arguments[1].fail_type("has type " + name_of(array.type()) + ", but output_dtype is " +
                             name_of(type));
    }
    if (without_ones(array.shape()) != without_ones(scale.shape())) {
      arguments[1].fail("has shape " + describe_shape(array.shape()) + ", but scale has shape " +
                        describe_shape(scale.shape()) + "; give one for each scale");
    }
    offsets = dense_values(offsets, ElementType::int32);
  }

  const nb::object scales = dense_values(given_scale, ElementType::float32);
  const nb::object low = make_ndarray(ElementType::float32, scale.shape(), {});
  const nb::object high = make_ndarray(ElementType::float32, scale.shape(), {});
  for (std::int64_t index = 0; index < scale.size(); ++index) {
    const std::int32_t offset = offsets.is_valid() ? values_of<std::int32_t>(offsets)[index] : 0;
    const auto bounds = fake_quantize_bounds(values_of<float>(scales)[index], offset, type);
    values_of<float>(low)[index] = bounds.input_low;
    values_of<float>(high)[index] = bounds.input_high;
  }
  return nb::make_tuple(low, high, scalar_array(ElementType::float32, ends.output_low),
                        scalar_array(ElementType::float32, ends.output_high),
                        static_cast<std::int64_t>(ends.output_high - ends.output_low) + 1);
}

}  // namespace

void define_fake_quantize(nb::module_& module) {
  define_operator<run>(module, "fake_quantize", kDocumentation);
  define_operator<explain>(module, "explain_fake_quantize", nullptr);
  define_operator<bounds_of>(module, "fake_quantize_bounds", kBoundsDocumentation);
}

}  // namespace halfpixel::binding
