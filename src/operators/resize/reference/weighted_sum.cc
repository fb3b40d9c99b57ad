#include "operators/resize/reference/weighted_sum.h"

#include <cstddef>

#include "core/element_type.h"

namespace halfpixel::reference {
namespace {

// R7: what a sample is once multiplied by a weight, which is never zero.
Category times(Category sample, const BigInt& weight) {
  if (weight > 0) return sample;
  if (sample == Category::positive_infinity) return Category::negative_infinity;
  if (sample == Category::negative_infinity) return Category::positive_infinity;
  return sample;
}

// R7: what the sum of two terms is.
Category plus(Category first, Category second) {
  if (first == Category::finite) return second;
  if (second == Category::finite) return first;
  return first == second ? first : Category::nan;
}

// sum += weight × sample. Both denominators are powers of two, so the greater is common to them.
void add_term(Value& sum, const BigInt& weight, const Value& sample) {
  sum.category = plus(sum.category, times(sample.category, weight));
  if (sample.denominator > sum.denominator) {
    sum.numerator <<= msb(sample.denominator) - msb(sum.denominator);
    sum.denominator = sample.denominator;
  }
  sum.numerator += (weight * sample.numerator) << (msb(sum.denominator) - msb(sample.denominator));
}

// R5: over several axes, weights multiply. This sums over `axis` and those after it.
Value sum_from(std::size_t axis, const std::byte* origin, const TensorLayout& layout,
               std::span<const Weights* const> weights) {
  if (axis == weights.size()) return decode(load(origin, layout.type), layout.type);
  const std::int64_t step = layout.strides[axis] * facts_of(layout.type).bytes();
  Value sum;
  for (const Term& term : weights[axis]->terms) {
    add_term(sum, term.weight, sum_from(axis + 1, origin + (term.sample * step), layout, weights));
  }
  return sum;
}

}  // namespace

Value weighted_sum(const void* input, const TensorLayout& layout,
                   std::span<const Weights* const> weights) {
  Value sum = sum_from(0, static_cast<const std::byte*>(input), layout, weights);
  for (const Weights* along : weights) sum.denominator *= along->denominator;
  return sum;
}

}  // namespace halfpixel::reference
