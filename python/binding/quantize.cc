#include "halfpixel/quantize.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cuda_operators.h"
#include "definitions.h"
#include "dlpack.h"
#include "elementwise.h"
#include "quantize_arguments.h"

namespace halfpixel::binding {
namespace {

constexpr const char* kQuantizeDocumentation =
    R"(quantize_linear($module, /, x, scale, zero_point=None, *, axis=1, block_size=0, )"
    R"(output_dtype=None, precision=None, saturate=True, out=None, threads=None, like=None)
--

ONNX QuantizeLinear: saturate(round(x / scale) + zero_point), with ties to even.

A node's attributes can be passed as they are. A type is a NumPy type, its name,
or ONNX's code for it, where 0 is absent. Those that NumPy lacks are ml_dtypes'.

Parameters
----------
x : NumPy array or DLPack tensor
    float32, float16, bfloat16 or int32, of any rank and strides. One on a GPU
    needs a build with CUDA.
scale : array, number or list
    One value; one for each index of `axis`; or, with `block_size`, the shape of
    `x` with that axis counted in blocks. Python's numbers are float32.
zero_point : array, number or list
    As many values as `scale`. Python's numbers take the result's type.
axis : int
    Not read when there is one scale. A negative one counts from the end.
block_size : int
    How many elements along `axis` share a scale. The last block may be short.
output_dtype : type
    An integer of 2, 4, 8 or 16 bits, or a float of 4, 6 or 8. By default the type
    of `zero_point`, or of `out`, or else uint8.
precision : type
    The float type in which to divide; by default the scale's (Q1).
saturate : bool
    Whether a float8 result clamps, rather than overflows to infinity or NaN.
out : NumPy array or DLPack tensor
    Where to write. It may be strided, and may not overlap an input.
threads : int
    The most to use; by default HALFPIXEL_THREADS, or else one per CPU.
like : str, path, dict or Convention
    Give the bits of a profile, such as 'openvino', or of a convention, instead of
    the answer's. See convention().

Returns
-------
`out` if it is given, or else a new array in the memory order of `x`: NumPy's, or
on a GPU, one of the library of `x`.

Raises
------
ValueError, TypeError
    On a bad argument, before anything is written.

Examples
--------
>>> quantize_linear(np.float32([0.25, 0.75, 1000]), 0.5, np.int8(1))
array([  1,   3, 127], dtype=int8)
)";

constexpr const char* kDequantizeDocumentation =
    R"(dequantize_linear($module, /, x, scale, zero_point=None, *, axis=1, block_size=0, )"
    R"(output_dtype=None, out=None, threads=None, like=None)
--

ONNX DequantizeLinear: the exact (x - zero_point) * scale, rounded once.

Parameters
----------
x : NumPy array or DLPack tensor
    Any type that quantize_linear gives, or int32.
scale, axis, block_size, out, threads, like
    As in quantize_linear.
zero_point : array, number or list
    As many values as `scale`, of the type of `x`, which Python's numbers take.
output_dtype : type
    float32, float16 or bfloat16. By default the type of `out`, or else of `scale`;
    float32 for a float8_e8m0fnu scale.

Returns
-------
`out` if it is given, or else a new array in the memory order of `x`: NumPy's, or
on a GPU, one of the library of `x`.

Examples
--------
>>> dequantize_linear(np.uint8([0, 128, 255]), 0.5, 128)
array([-64. ,   0. ,  63.5], dtype=float32)
)";

constexpr const char* kDynamicDocumentation =
    R"(dynamic_quantize_linear($module, /, x, *, out=None, threads=None, like=None)
--

ONNX DynamicQuantizeLinear: quantize to uint8 over the range of `x` and zero.

Parameters
----------
x : NumPy array or CPU DLPack tensor
    float32. NaN plays no part in the range.
out, threads, like
    As in quantize_linear.

Returns
-------
(y, scale, zero_point). The last two are float32 and uint8 arrays of shape ().

Examples
--------
>>> dynamic_quantize_linear(np.float32([-10, 0, 500]))
(array([  0,   5, 255], dtype=uint8), array(2., dtype=float32), array(5, dtype=uint8))
)";

// `more` is what the plan's key needs of the options besides those that the two operators share.
template <class Plan, class Call, class... More>
nb::object run_linear(const Call& call, const More&... more) {
  const Array& x = call.x;
  const auto& options = call.options;
  const Array* zero_point = call.zero_point ? &*call.zero_point : nullptr;
  return run_plan<Plan>(
      PlanKey(typeid(Call), &x, &call.scale, zero_point, call.destination.given(), options.axis,
              options.block_size, options.output_type, call.like.number, more...),
      x, call.destination,
      [&](const std::vector<std::int64_t>& strides) {
        return Plan(x.layout(), call.scale.layout(),
                    zero_point != nullptr ? std::optional(zero_point->layout()) : std::nullopt,
                    options, strides);
      },
      [&](const Plan& plan, void* output) {
        plan.run(x.data(), call.scale.data(), zero_point != nullptr ? zero_point->data() : nullptr,
                 output, call.execution);
      });
}

nb::object quantize(const RawCall& raw) {
  const auto arguments = QuantizeCall::bind(raw);
  const auto gpu = cuda_index_of(arguments[LinearCall::kX].value);
  if (gpu) return quantize_on_cuda(arguments, *gpu);
  const QuantizeCall call(arguments);
  return run_linear<QuantizePlan>(call, call.options.precision, call.options.saturate);
}

nb::object dequantize(const RawCall& raw) {
  const auto arguments = DequantizeCall::bind(raw);
  const auto gpu = cuda_index_of(arguments[LinearCall::kX].value);
  if (gpu) return dequantize_on_cuda(arguments, *gpu);
  return run_linear<DequantizePlan>(DequantizeCall(arguments));
}

nb::object dynamic_quantize(const RawCall& call) {
  static const Signature<4> kSignature("dynamic_quantize_linear", {"x", "out", "threads", "like"},
                                       1, 1);
  const Signature<4>::Bound arguments(kSignature, call);
  const Array x(arguments[0], Access::read);
  const Destination destination(arguments[1], ElementType::uint8, "the result's type");
  const Execution execution = to_execution(arguments[2]);
  const Like like = to_like(arguments[3]);

  DynamicQuantization chosen;
  const nb::object y = run_plan<DynamicQuantizePlan>(
      PlanKey(typeid(DynamicQuantizePlan), &x, destination.given(), like.number), x, destination,
      [&](const std::vector<std::int64_t>& strides) {
        return DynamicQuantizePlan(x.layout(), strides, like.convention);
      },
      [&](const DynamicQuantizePlan& plan, void* output) {
        chosen = plan.run(x.data(), output, execution);
      });
  return nb::make_tuple(y, scalar_array(ElementType::float32, chosen.scale),
                        scalar_array(ElementType::uint8, chosen.zero_point));
}

nb::object explain_quantized(const RawCall& raw) {
  const Observed observed(raw);
  const QuantizeCall call(QuantizeCall::bind(raw.after(Observed::kArguments)));
  return explained([&] {
    return explain_quantize(call.x.view(), call.scale.view(), call.zero_point_view(), call.options,
                            observed.y.view(), call.execution);
  });
}

nb::object explain_dequantized(const RawCall& raw) {
  const Observed observed(raw);
  const DequantizeCall call(DequantizeCall::bind(raw.after(Observed::kArguments)));
  return explained([&] {
    return explain_dequantize(call.x.view(), call.scale.view(), call.zero_point_view(),
                              call.options, observed.y.view(), call.execution,
                              observed.uncertainty);
  });
}

}  // namespace

void define_quantize(nb::module_& module) {
  define_operator<quantize>(module, "quantize_linear", kQuantizeDocumentation);
  define_operator<dequantize>(module, "dequantize_linear", kDequantizeDocumentation);
  define_operator<dynamic_quantize>(module, "dynamic_quantize_linear", kDynamicDocumentation);
  define_operator<explain_quantized>(module, "explain_quantize", nullptr);
  define_operator<explain_dequantized>(module, "explain_dequantize", nullptr);
}

}  // namespace halfpixel::binding
