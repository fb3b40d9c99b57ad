#include "diagnose/differences.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/text.h"
#include "diagnose/places.h"

namespace halfpixel::diagnose {
namespace {

// Calls visit(element) for each that has a part which is off by more than `small`.
template <class Visit>
void for_each_off(const Tensor& observed, const Tensor& answer, double small, const Visit& visit) {
  constexpr std::int64_t kChunk = 256;
  const std::int64_t total = answer.size() / answer.parts();
  const std::int64_t item = facts_of(answer.layout().type).bytes();
  for (std::int64_t begin = 0; begin < total; begin += kChunk) {
    const std::int64_t count = std::min(kChunk, total - begin);
    if (std::memcmp(observed.data() + (begin * item), answer.data() + (begin * item),
                    count * item) == 0)
      continue;
    for (std::int64_t element = begin; element < begin + count; ++element) {
      const std::int64_t first = element * answer.parts();
      if (is_off(observed, answer, first, small) ||
          (answer.parts() == 2 && is_off(observed, answer, first + 1, small))) {
        visit(element);
      }
    }
  }
}

}  // namespace

double small_error(const Differences& differences, const Tensor& answer) {
  double small = 1;
  if (!answer.scalar().is_int()) {
    constexpr int kRoundedBits = 8;
    small = answer.extent().largest *
            std::min(std::ldexp(1, kRoundedBits - answer.scalar().precision), 0x1p-5);
  }
  return differences.max_error > small || differences.non_finite > 0 ? small : -1;
}

Differences differences_between(const Tensor& observed, const Tensor& answer,
                                const std::vector<std::size_t>& picture_axes) {
  Differences result{.total = answer.size() / answer.parts()};
  Places all(answer.shape());
  double sum = 0;
  std::int64_t worst = -1;
  for_each_off(observed, answer, -1, [&](std::int64_t element) {
    all.add(element);
    bool is_finite = true;
    for (std::int64_t at = element * answer.parts(); at < (element + 1) * answer.parts(); ++at) {
      if (answer.same(observed.bits(at), answer.bits(at))) continue;
      const double error = answer.difference(observed.bits(at), answer.bits(at));
      is_finite &= std::isfinite(error);
      if (!std::isfinite(error)) continue;
      sum += error;
      if (std::abs(error) > result.max_error || worst < 0) worst = at;
      result.max_error = std::max(result.max_error, std::abs(error));
    }
    result.non_finite += is_finite ? 0 : 1;
  });
  result.count = all.count();
  if (result.count == 0) return result;
  result.mean_bias = sum / static_cast<double>(answer.size());
  result.first = all.first();
  result.worst = worst < 0 ? result.first : answer.index_of(worst);
  std::tie(result.low, result.high) = all.box();
  result.place = all.in_words(picture_axes).value_or("throughout");

  const double small = small_error(result, answer);
  if (small < 0) return result;
  Places large(answer.shape());
  for_each_off(observed, answer, small, [&](std::int64_t element) { large.add(element); });
  const std::optional<std::string> words = large.in_words(picture_axes);
  if (words && large.count() < all.count() && words != all.in_words(picture_axes)) {
    result.place = *words + ", for errors above " + rounded_text(small, 2);
  }
  return result;
}

}  // namespace halfpixel::diagnose
