#include "operators/resize/cpu/sums.h"

#include "operators/resize/cpu/short_weights.h"

namespace halfpixel::cpu {

Denominators choose_denominators(const Nest& nest, WeightType precision) {
  // Each whole weight must be exact, and so must the product of the denominators.
  const double most = precision == WeightType::float32 ? 0x1p24 : 0x1p40;
  double product = 1;
  const auto choose = [&](const Dimension& dimension) -> std::int64_t {
    if (dimension.taps == nullptr) return 1;
    const auto denominator = static_cast<double>(dimension.taps->common_denominator);
    if (precision == WeightType::wide || denominator == 0 ||
        denominator * dimension.taps->gain >= most || product * denominator >= 0x1p52) {
      return 0;
    }
    product *= denominator;
    return dimension.taps->common_denominator;
  };
  Denominators denominators{choose(nest.x), choose(nest.y), {}};
  for (const Dimension& each : nest.outer) denominators.outer.push_back(choose(each));
  return denominators;
}

// A float64 weight is a rounded numerator times the rounded inverse of a rounded sum. A float32
// weight is that, rounded once more. Each addition rounds, and without FMA so does each product.
double float_pass_roundings(const Dimension& dimension, std::int64_t denominator,
                            WeightType precision, bool fused) {
  if (dimension.taps == nullptr) return 0;
  const double rounded_weight = precision == WeightType::float32 ? 1 : 4;
  return (denominator != 0 ? 0 : rounded_weight) + dimension.width() + (fused ? 0 : 1);
}

// An integer sum is exact. It may round on becoming a float, and then meet a rounded scale.
void add_integer_pass(const AxisTaps& taps, std::int64_t& denominator, Sums& sums) {
  const ShortWeights kind = short_weights_of(taps, denominator);
  if (kind == ShortWeights::whole) return;
  denominator = 0;
  sums.roundings += kind == ShortWeights::numerators && taps.weight_bits <= 16 ? 2 : 3;
  if (kind == ShortWeights::approximate) sums.weight_error = usual_short_weight_error(taps);
}

// The slices' weights round to float64 and to the working type, and each product rounds.
double slice_roundings(const Nest& nest) { return nest.outer.empty() ? 0 : nest.outer_taps() + 2; }

const Arithmetic& arithmetic_of(const ResizeKernels& kernels, WeightType precision) {
  if (precision == WeightType::wide) return kernels.wide;
  return precision == WeightType::float32 ? kernels.float32 : kernels.float64;
}

}  // namespace halfpixel::cpu
