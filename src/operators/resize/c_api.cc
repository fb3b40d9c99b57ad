#include <algorithm>
#include <cstddef>
#include <optional>

#include "c/arguments.h"
#include "c/status.h"
#include "core/element_type.h"
#include "halfpixel/resize.h"

struct halfpixel_resize_plan {
  halfpixel::ResizePlan plan;
};

namespace halfpixel::c {
namespace {

constexpr std::size_t kFirstOptionsSize =
    offsetof(halfpixel_resize_options, output_quantization) + sizeof(void*);

std::optional<Quantization> read_quantization(const halfpixel_quantization* given) {
  if (given == nullptr) return std::nullopt;
  return Quantization{given->scale, given->zero_point};
}

ResizeOptions read_options(const halfpixel_resize_options* options) {
  const auto given = read_sized(options, halfpixel_resize_defaults(), kFirstOptionsSize, "options");
  ResizeOptions read{
      .scales = read_list(given.scales, given.scales_count, "options->scales"),
      .sizes = read_list(given.sizes, given.sizes_count, "options->sizes"),
      .axes = read_list(given.axes, given.axes_count, "options->axes"),
      .roi = read_list(given.roi, given.roi_count, "options->roi"),
      .mode = static_cast<ResizeMode>(given.mode),
      .coordinate_transformation_mode =
          static_cast<CoordinateTransformation>(given.coordinate_transformation_mode),
      .nearest_mode = static_cast<NearestMode>(given.nearest_mode),
      .keep_aspect_ratio_policy = static_cast<AspectRatioPolicy>(given.keep_aspect_ratio_policy),
      .antialias = given.antialias != 0,
      .exclude_outside = given.exclude_outside != 0,
      .cubic_coeff_a = given.cubic_coeff_a,
      .extrapolation_value = given.extrapolation_value,
      .input_quantization = read_quantization(given.input_quantization),
      .output_quantization = read_quantization(given.output_quantization),
      .like = read_like(given.like),
  };
  // C cannot tell a default that was stated from one that was left.
  const ResizeOptions defaults;
  const auto leave_out = [&](auto... members) {
    ((read.*members = (read.*members).value() == (defaults.*members).value() ? defaults.*members
                                                                             : read.*members),
     ...);
  };
  leave_out(&ResizeOptions::coordinate_transformation_mode, &ResizeOptions::nearest_mode,
            &ResizeOptions::antialias, &ResizeOptions::exclude_outside,
            &ResizeOptions::cubic_coeff_a);
  return read;
}

ResizePlan make_plan(const TensorLayout& input, const halfpixel_resize_options* given,
                     const TensorLayout& output) {
  ResizeOptions options = read_options(given);
  options.output_type = output.type;
  options.declared_shape = output.shape;
  ResizePlan plan(input, options, output.strides);
  require_output("resize", output, plan.output());
  return plan;
}

}  // namespace
}  // namespace halfpixel::c

using namespace halfpixel::c;

halfpixel_status halfpixel_resize_shape(const halfpixel_layout* input,
                                        const halfpixel_resize_options* options, int64_t* shape) {
  return guarded(__func__, [&] {
    halfpixel::ResizeOptions geometry = read_options(options);
    const halfpixel::TensorLayout layout = read_layout(input, "input");
    // This call is not told the output's type, so the byte limit is applied to the narrowest.
    // A profile would refuse that change of type.
    const auto facts = halfpixel::facts_of(layout.type);
    if (!geometry.like) geometry.output_quantization.reset();
    if (!geometry.like && (facts.is_int() || facts.is_float())) {
      geometry.output_type = halfpixel::ElementType::uint8;
    }
    const auto result = halfpixel::resize_output(layout, geometry);
    if (!result.shape.empty()) std::ranges::copy(result.shape, &required(shape, "shape"));
  });
}

halfpixel_status halfpixel_resize(const halfpixel_input* input,
                                  const halfpixel_resize_options* options,
                                  const halfpixel_output* output,
                                  const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    Threads threads(execution);
    const auto plan =
        make_plan(read_layout(input, "input"), options, read_layout(output, "output"));
    plan.run(input->data, output->data, threads.execution());
  });
}

halfpixel_status halfpixel_resize_plan_create(const halfpixel_layout* input,
                                              const halfpixel_resize_options* options,
                                              const halfpixel_layout* output,
                                              halfpixel_resize_plan** plan) {
  return guarded(__func__, [&] {
    required(plan, "plan") = nullptr;
    *plan = new halfpixel_resize_plan{
        make_plan(read_layout(input, "input"), options, read_layout(output, "output"))};
  });
}

halfpixel_status halfpixel_resize_plan_workspace_bytes(const halfpixel_resize_plan* plan,
                                                       const halfpixel_execution* execution,
                                                       size_t* bytes) {
  return guarded(__func__, [&] {
    Threads threads(execution);
    required(bytes, "bytes") = required(plan, "plan").plan.workspace_bytes(threads.execution());
  });
}

halfpixel_status halfpixel_resize_plan_run(const halfpixel_resize_plan* plan, const void* input,
                                           void* output, void* workspace, size_t workspace_bytes,
                                           const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    Threads threads(execution);
    const halfpixel::ResizePlan& prepared = required(plan, "plan").plan;
    if (workspace == nullptr) {
      prepared.run(input, output, threads.execution());
    } else {
      prepared.run(input, output, {static_cast<std::byte*>(workspace), workspace_bytes},
                   threads.execution());
    }
  });
}

void halfpixel_resize_plan_destroy(halfpixel_resize_plan* plan) { delete plan; }
