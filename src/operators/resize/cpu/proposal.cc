#include "operators/resize/cpu/proposal.h"

#include <cmath>

#include "operators/resize/cpu/short_weights.h"

namespace halfpixel::cpu {
namespace {

double samples_spanned(const Dimension& dimension, double step) {
  return static_cast<double>(dimension.length - 1) * step + dimension.width();
}

}  // namespace

Job::Job(const Nest& of, const OutputMap& into, const ResizeKernels& available, WeightType working)
    : nest(of),
      map(into),
      kernels(available),
      arithmetic(arithmetic_of(kernels, working)),
      prices(prices_for(kernels.vector_bytes)),
      precision(working),
      denominators(choose_denominators(nest, working)),
      width(static_cast<double>(nest.x.length) * nest.channels()),
      source_width(samples_spanned(nest.x, nest.x.step()) * nest.channels()),
      source_rows(samples_spanned(nest.y, nest.row_step()) / static_cast<double>(nest.y.length)) {}

bool Job::keeps_values() const {
  return nest.input_type == nest.output_type && map.numerator == map.denominator &&
         map.exponent == 0 && map.input_zero == map.output_zero;
}

double Job::vectors(double elements) const { return std::ceil(elements / arithmetic.lanes); }

double Job::float_roundings(const Dimension& dimension, std::int64_t denominator) const {
  return float_pass_roundings(dimension, denominator, precision, kernels.fused_multiply_add);
}

Work Job::loading() const {
  // A slice's term in double-double is a product and two sums of pairs.
  constexpr double kWideTapsOfSlice = 3.5;
  const double all = source_rows * vectors(source_width);
  const Work widening{{Step::widen, all}};
  if (nest.outer.empty()) return widening;
  const Work each =
      is_wide() ? Work{{Step::wide_tap, kWideTapsOfSlice}} : Work{{Step::slice_tap, 1}};
  return widening + all * nest.outer_taps() * each + scanning();
}

Work Job::scanning() const {
  if (kernels.scan[nest.input_type] == nullptr) return {};
  const double bytes = source_width * nest.input_bytes();
  return {{Step::scan, source_rows * nest.outer_taps() * std::ceil(bytes / kernels.vector_bytes)}};
}

Work Job::rounding(int taps) const {
  return vectors(width) * (is_wide() ? Work{{Step::wide_tap, taps}, {Step::wide_round, 1}}
                                     : Work{{Step::last_tap, taps}, {Step::round, 1}});
}

Work Job::once(Step step, double count) const {
  return {{step, count / static_cast<double>(nest.y.length * nest.images())}};
}

Work Job::making_short_weights(const Dimension& dimension, const Sums& sums) const {
  const double weights = static_cast<double>(dimension.length) * dimension.width();
  return once(Step::searched_weight, sums.weight_error != 0 ? weights : 0);
}

bool Job::takes_bytes(const Dimension& dimension) const {
  return precision == WeightType::float32 && nest.outer.empty() && dimension.taps != nullptr &&
         kernels.filter_bytes[nest.input_type] != nullptr &&
         can_have_short_weights(*dimension.taps);
}

}  // namespace halfpixel::cpu
