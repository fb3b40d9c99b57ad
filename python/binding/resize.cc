#include "halfpixel/resize.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>

#include "cuda_operators.h"
#include "definitions.h"
#include "destination.h"
#include "dlpack.h"
#include "dtypes.h"
#include "resize_arguments.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

constexpr const char* kDocumentation =
    R"(resize($module, /, x, *, scales=None, sizes=None, roi=None, axes=None, )"
    R"(mode='nearest', coordinate_transformation_mode='half_pixel', )"
    R"(nearest_mode='round_prefer_floor', cubic_coeff_a=-0.75, exclude_outside=False, )"
    R"(antialias=False, extrapolation_value=0.0, keep_aspect_ratio_policy='stretch', )"
    R"(x_scale=None, x_zero_point=None, y_scale=None, y_zero_point=None, )"
    R"(dtype=None, out=None, threads=None, like=None)
--

ONNX Resize, computed exactly and rounded once: the same bits on every machine.

The arguments have ONNX's names, values and defaults, so a node's attributes can
be passed as they are. An empty list is absent. With `like` naming a package that
has its own interface, what is left out takes that package's default instead.

Parameters
----------
x : NumPy array or DLPack tensor
    Any rank, strides and ONNX element type. Bools and strings take nearest only.
    One on a GPU needs a build with CUDA, which covers fewer cases.
scales, sizes : sequence
    Exactly one of them, with one value per axis, or per entry of `axes`.
roi : sequence of float
    For tf_crop_and_resize: all the starts, then all the ends, from 0 to 1.
axes : sequence of int
    The axes that scales, sizes and roi describe; negative ones count from the end.
mode : 'nearest', 'linear', 'cubic', 'area' or 'lanczos'
coordinate_transformation_mode : str
    'half_pixel', 'half_pixel_symmetric', 'pytorch_half_pixel', 'asymmetric',
    'tf_half_pixel_for_nn', 'align_corners' or 'tf_crop_and_resize'.
nearest_mode : str
    'round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil', or 'opset10' for
    the rule of Upsample and Resize-10.
cubic_coeff_a : float
    The coefficient of Keys' cubic.
exclude_outside : bool
    Drop samples outside the input, rather than repeat the edge.
antialias : bool
    Widen the linear, cubic or Lanczos filter when shrinking.
extrapolation_value : float
    What a crop gives outside the input.
keep_aspect_ratio_policy : 'stretch', 'not_larger' or 'not_smaller'
    How `sizes` is read.
x_scale, x_zero_point : number, or array of one element
    What an integer `x` stands for: (x - x_zero_point) * x_scale. A Python float is
    float32. Without y_scale, an integer result keeps these parameters, and a
    float result is dequantized.
y_scale, y_zero_point : number, or array of one element
    Those of an integer result, which is still rounded only once (R8).
dtype : NumPy type
    The result's type; by default that of `out`, of y_zero_point, or else of `x`.
    Floats with y_scale give uint8 by default.
out : NumPy array or DLPack tensor
    Where to write. It may be strided, and may not overlap `x`.
threads : int
    The most to use; by default HALFPIXEL_THREADS, or else one per CPU.
like : str, path, dict or Convention
    Give the bits of a profile, such as 'pillow', or of a convention, instead of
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
>>> resize(np.array([0, 1, 2, 3], np.uint8) * 10, sizes=[2], mode='linear')
array([ 5, 25], dtype=uint8)
)";

using enum ResizeAttributes::Parameter;

struct PreparedResize {
  ResizePlan plan;
  std::int64_t elements;  // Those of the input and of the output.
};

thread_local ResizeStatistics last_statistics;

// In unsigned arithmetic, since an empty tensor's other lengths may overflow before its zero.
std::int64_t element_count(const Shape& shape) {
  return static_cast<std::int64_t>(
      std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies<>()));
}

// Everything is read from Python first, since planning runs without the GIL.
std::shared_ptr<const PreparedResize> prepare(const Array& input, const ResizeOptions& options,
                                              const Destination& destination) {
  const TensorLayout layout = input.layout();
  const Shape shape = resize_output(layout, options).shape;
  const auto strides = destination.strides(shape, input);
  std::shared_ptr<const PreparedResize> prepared;
  without_gil([&] {
    prepared = std::make_shared<PreparedResize>(PreparedResize{
        ResizePlan(layout, options, strides), element_count(layout.shape) + element_count(shape)});
  });
  return prepared;
}

nb::object run_kernels(const ResizeAttributes& attributes, const Array& input,
                       const Destination& destination, const Execution& execution) {
  RecentCache& cache = plan_cache();
  const PlanKey key = attributes.key(input, destination.given());
  auto prepared = cache.find<PreparedResize>(key.bytes());
  if (!prepared) {
    prepared = prepare(input, attributes.options(), destination);
    cache.insert(key.bytes(), prepared, prepared->plan.table_bytes());
  }
  const ResizePlan& plan = prepared->plan;
  const Workspace workspace(plan.workspace_bytes(execution));
  const void* source = input.data();
  Destination::Result result = destination.result(plan.output());
  run_job(prepared->elements,
          [&] { last_statistics = plan.run(source, result.data, workspace.span(), execution); });
  return std::move(result.object);
}

nb::object typed_resize(const RawCall& call) {
  const auto arguments = ResizeAttributes::bind(call);
  if (const auto gpu = cuda_index_of(arguments[kX].value)) return resize_on_cuda(arguments, *gpu);
  ResizeAttributes attributes(arguments);
  const Execution execution = to_execution(arguments[kThreads]);
  nb::object x = to_ndarray(arguments[kX], Access::read);

  if (is_string_dtype(dtype_of(x))) {
    if (attributes.mode() != ResizeMode::nearest) {
      arguments[kX].fail_type("holds strings, which allow mode 'nearest' only (R6)");
    }
    for (const auto index : {kXScale, kXZeroPoint, kYScale, kYZeroPoint}) {
      if (!arguments[index].absent()) arguments[index].fail_type("does not apply to strings (R8)");
    }
    return nb::module_::import_("halfpixel._strings").attr("resize_strings")(**arguments.as_dict());
  }

  const Array input(std::move(x), arguments[kX], Access::read);
  const Destination destination = attributes.read_types(arguments, input.type());
  return run_kernels(attributes, input, destination, execution);
}

nb::object explain(const RawCall& raw) {
  const Observed observed(raw);
  const ResizeCall call(ResizeAttributes::bind(raw.after(Observed::kArguments)));
  return explained([&] {
    return explain_resize(call.x.view(), call.options, observed.y.view(), call.execution,
                          observed.uncertainty);
  });
}

}  // namespace

void define_resize(nb::module_& module) {
  define_operator<typed_resize>(module, "resize", kDocumentation);
  define_operator<explain>(module, "explain_resize", nullptr);
  module.def("last_statistics", [] {
    nb::dict statistics;
    statistics["recomputed"] = last_statistics.recomputed;
    statistics["settled"] = last_statistics.settled;
    return statistics;
  });
}

}  // namespace halfpixel::binding
