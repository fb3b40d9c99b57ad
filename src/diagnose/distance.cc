#include "diagnose/distance.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace halfpixel::diagnose {
namespace {

constexpr std::int64_t kSampled = 4096;

// Nine tenths of the numbers that are not zero are no larger. A sum that cancels keeps the errors
// of its terms, which are about this large; and a few huge values, such as masks, excuse nothing.
double typical_size(const Tensor& tensor) {
  std::vector<double> sizes;
  // An odd stride meets every channel of the usual layouts.
  const std::int64_t stride = (tensor.size() / kSampled) | 1;
  for (std::int64_t i = 0; i < tensor.size(); i += stride) {
    const double size = std::abs(tensor.value(i));
    if (size > 0 && size < 0x1p100) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  const auto ninth = sizes.begin() + std::ssize(sizes) * 9 / 10;
  std::ranges::nth_element(sizes, ninth);
  return *ninth;
}

double squared_spread_of(const Tensor& tensor) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    const double value = tensor.value(i);
    if (!(std::abs(value) < 0x1p100)) continue;
    count += 1;
    sum += value;
    squares += value * value;
  }
  const double spread = count > 0 ? squares - (sum * sum / count) : 0;
  return spread > squares * 0x1p-40 ? spread : squares;  // A flat tensor has only its size.
}

}  // namespace

Distance distance_between(const Tensor& observed, const Tensor& reference) {
  if (observed.layout().type != reference.layout().type || observed.shape() != reference.shape()) {
    throw Error("a distance is between tensors of one type and one shape");
  }
  Distance distance{.squared_spread = squared_spread_of(reference)};
  if (reference.scalar().is_float()) {
    // With no rules there is no bound to derive. Honest kernels keep far more than half of their
    // digits, and a fault far fewer. Runtimes compute float64 in float32.
    distance.relative_slack = std::exp2(-std::min(reference.scalar().precision, 24) / 2.0);
    distance.absolute_slack = distance.relative_slack * typical_size(reference);
  }
  for (std::int64_t i = 0; i < reference.size(); ++i) {
    if (reference.same(observed.bits(i), reference.bits(i))) continue;
    const double error = std::abs(reference.difference(observed.bits(i), reference.bits(i)));
    if (error == 0) continue;  // The sign of zero.
    ++distance.count;
    if (!std::isfinite(error)) {
      ++distance.standing_out;
      distance.max_error = std::numeric_limits<double>::infinity();
      continue;
    }
    const double slack =
        (distance.relative_slack * std::abs(reference.value(i))) + distance.absolute_slack;
    distance.standing_out += error > slack ? 1 : 0;
    distance.max_error = std::max(distance.max_error, error);
    distance.squared_error += error * error;
  }
  return distance;
}

}  // namespace halfpixel::diagnose
