#include "cuda/resize_jobs.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "cuda/arithmetic.h"
#include "cuda/checks.h"
#include "cuda/kernels/resize_kernels.h"
#include "cuda/pieces.h"

namespace halfpixel::cuda {
namespace {

Loop loop_of(const cpu::Dimension& dimension) {
  return {Divisor(dimension.length), dimension.input_stride, dimension.output_stride};
}

void describe_loops(const Nest& nest, ResizeJob& job) {
  job.input_type = nest.input_type;
  job.output_type = nest.output_type;
  job.channel = loop_of(nest.channel);
  static_cast<Loop&>(job.x) = loop_of(nest.x);
  static_cast<Loop&>(job.y) = loop_of(nest.y);
  job.has_slices = !nest.outer.empty();
  if (job.has_slices) static_cast<Loop&>(job.z) = loop_of(nest.outer.front());
  for (const cpu::Dimension& each : nest.batch) job.batch[job.batch_axes++] = loop_of(each);
  job.images = static_cast<std::uint32_t>(nest.images());
}

// How the weights of all the axes are stored. A copy has neither kind.
struct Weighing {
  int depth = 0;  // Of x and y, or 0 for each one's own.
  const cpu::Denominators* doubles = nullptr;
  const cpu::Denominators* singles = nullptr;
};

void add_tables(const Nest& nest, const Weighing& weighing, Device& device, HeldTables& held,
                ResizeJob& job) {
  const auto add = [&](const cpu::Dimension& dimension, ResizedAxis& role, const auto& own) {
    const Axis& axis = Nest::axis_of(dimension);
    const bool in_image = &role != &job.z;
    TableForm form{.depth = in_image && weighing.depth != 0 ? weighing.depth : axis.reach,
                   .single_factor = in_image ? kSingleWeightFactor : 1};
    if (weighing.doubles != nullptr) form.double_denominator = own(*weighing.doubles);
    if (weighing.singles != nullptr) form.single_denominator = own(*weighing.singles);
    const auto uploaded = device.axes().uploaded(axis, form, device);
    static_cast<AxisTables&>(role) = *uploaded->tables;
    role.samples = static_cast<std::int32_t>(axis.samples);
    held.owners.push_back(uploaded);
    held.bytes += uploaded->bytes;
  };
  add(nest.x, job.x, [](const cpu::Denominators& all) { return all.x; });
  add(nest.y, job.y, [](const cpu::Denominators& all) { return all.y; });
  if (!job.has_slices) return;
  add(nest.outer.front(), job.z, [](const cpu::Denominators& all) { return all.outer.front(); });
}

// As at a scale of 1/3. A float is never just moved, since R6 changes −0 and NaN.
bool only_moves_integers(const Nest& nest, const OutputMap& map) {
  return nest.input_type == nest.output_type && facts_of(nest.input_type).is_int() &&
         map.numerator == map.denominator && map.exponent == 0 &&
         map.input_zero == map.output_zero && Nest::axis_of(nest.x).reach == 1 &&
         Nest::axis_of(nest.y).reach == 1 &&
         (nest.outer.empty() || Nest::axis_of(nest.outer.front()).reach == 1);
}

// Zero if a slide does not suit. It pads both windows to its depth. Where most of one is padding,
// that wastes loads, and puts each zero in doubt that lies beside other samples.
int slide_depth(const Nest& nest) {
  const Axis& x = Nest::axis_of(nest.x);
  const Axis& y = Nest::axis_of(nest.y);
  const int depth = std::max(x.reach, y.reach) <= 2 ? 2 : 4;
  const auto suits = [&](const Axis& axis) {
    const bool has_room = axis.samples >= depth || axis.samples == 1;
    return has_room && axis.reach <= depth && 2 * axis.reach >= depth;
  };
  return suits(x) && suits(y) ? depth : 0;
}

// Slides and tiles step through an image by 32-bit strides.
bool suits_fast_kernels(const Nest& nest) {
  return has_fast_kernels(nest.input_type, nest.output_type) &&
         std::max(std::abs(nest.x.input_stride), std::abs(nest.y.input_stride)) <= kMostElements;
}

void describe_exact_element(const Nest& nest, const OutputMap& map, ResizeJob& job) {
  job.exact = {.axis_count = 2 + static_cast<int>(nest.outer.size()),
               .weight_bits = 1,
               .output = facts_of(nest.output_type),
               .map = map};
  for (const AxisTaps* taps : nest.all_taps()) job.exact.weight_bits += taps->weight_bits;
  if (job.exact.weight_bits > kMostWeightBits || !cpu::can_be_estimated(nest, map)) {
    refuse_uncovered("resize",
                     "weights, or a ratio of quantization scales, beyond float64's range");
  }
}

}  // namespace

ResizeJob plan_copy(const Nest& nest, Device& device, HeldTables& held) {
  ResizeJob job;
  describe_loops(nest, job);
  add_tables(nest, {}, device, held, job);
  return job;
}

ResizeJob plan_filter(Nest nest, const OutputMap& map, Device& device, HeldTables& held) {
  if (only_moves_integers(nest, map)) return plan_copy(nest, device, held);
  ResizeJob job;
  describe_exact_element(nest, map, job);
  job.input_sign = nest.input_type == ElementType::int8 ? 0x80 : 0;
  job.lowest_output = job.exact.output.is_signed_int() ? -128 : 0;
  const Arithmetic doubles(nest, map, cpu::WeightType::float64);
  job.rounding = doubles.double_rounding();
  Weighing weighing{.doubles = &doubles.denominators()};

  const int depth = slide_depth(nest);
  bool fast = suits_fast_kernels(nest);
  std::optional<Arithmetic> singles;
  if (fast && nest.output_bytes() == 1) {
    singles.emplace(nest, map, cpu::WeightType::float32, /*ends_down_columns=*/depth != 0);
    const std::optional<SingleRounding> rounding = singles->single_rounding();
    fast = rounding.has_value();
    job.single = rounding.value_or(SingleRounding{});
    weighing.singles = &singles->denominators();
  }
  job.method = ResizeMethod::careful;
  if (fast && depth != 0) {
    job.method = ResizeMethod::slide;
    weighing.depth = depth;
  } else if (fast && shape_tiles(nest, device.threads(), job)) {
    job.method = ResizeMethod::tile;
  }
  describe_loops(nest, job);
  add_tables(nest, weighing, device, held, job);
  return job;
}

}  // namespace halfpixel::cuda
