#include "diagnose/unwritten.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>
#include <vector>

#include "diagnose/memory_values.h"

namespace halfpixel::diagnose {
namespace {

// Garbage is right now and then, in a narrow type above all.
constexpr double kLeastDensity = 0.75;
// Scattered faults must be at most this likely to lie so close together.
constexpr double kChance = 1.0 / 500;
// Garbage is off by at least this share of the values that it replaces. And unless it is all one
// value, at least this share of the output is sound; else any unknown formula would pass for it.
constexpr double kLeastShare = 1.0 / 8;

// The chance that `misses` of `total` places, drawn at random, all lie among a given `span`.
double chance_within(double misses, double span, double total) {
  double chance = 1;
  for (std::int64_t i = 0; static_cast<double>(i) < misses && chance > 1e-30; ++i) {
    chance *= (span - static_cast<double>(i)) / (total - static_cast<double>(i));
  }
  return chance;
}

bool is_near(Judge& judge, Prediction& prediction, std::int64_t position, std::uint64_t own) {
  const bool integers = judge.problem().facts().rounds_sums;
  return judge.admits(prediction, position, own,
                      integers ? Tolerance::within_one : Tolerance::honest);
}

// Values that follow the expected ones, in their own place or in another, were computed.
class Likeness {
 public:
  Likeness(const Tensor& observed, const Tensor& expected)
      : observed_(observed), expected_(expected), step_(observed.scalar().is_int() ? 1 : 0) {}

  // By a vote of windows along the stretch, since each channel may have a fault of its own.
  [[nodiscard]] bool holds_in(Stretch stretch) const {
    constexpr std::int64_t kWindows = 32;
    constexpr std::int64_t kShortest = 8;
    constexpr std::int64_t kLongest = 32;
    const std::int64_t span = stretch.last - stretch.first + 1;
    const std::int64_t length = std::clamp(span / 4, kShortest, kLongest);
    int votes = 0;
    for (std::int64_t first = stretch.first; first + length <= stretch.last + 1;
         first += std::max(length, span / kWindows)) {
      const Stretch window{first, first + length - 1};
      const double spread = spread_of(window);
      if (spread <= 4 * step_) continue;  // What is flat is like anything.
      votes += is_scaled(window) || is_moved(window, step_ + spread / 64) ? 1 : -1;
    }
    return votes > 0;
  }

 private:
  [[nodiscard]] double spread_of(Stretch window) const {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (std::int64_t i = window.first; i <= window.last; ++i) {
      low = std::min(low, observed_.value(i));
      high = std::max(high, observed_.value(i));
    }
    return high - low;
  }

  [[nodiscard]] bool is_scaled(Stretch window) const {
    constexpr double kLeastCorrelation = 0.95;
    const auto count = static_cast<double>(window.last - window.first + 1);
    double mean_x = 0;
    double mean_y = 0;
    for (std::int64_t i = window.first; i <= window.last; ++i) {
      mean_x += expected_.value(i) / count;
      mean_y += observed_.value(i) / count;
    }
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (std::int64_t i = window.first; i <= window.last; ++i) {
      const double x = expected_.value(i) - mean_x;
      const double y = observed_.value(i) - mean_y;
      xx += x * x;
      xy += x * y;
      yy += y * y;
    }
    return std::abs(xy) > kLeastCorrelation * std::sqrt(xx * yy);
  }

  // From another index of one axis.
  [[nodiscard]] bool is_moved(Stretch window, double tolerance) const {
    const auto matches = [&](std::int64_t shift) {
      if (!std::isfinite(tolerance) || window.last + shift >= expected_.size()) return false;
      for (std::int64_t i = window.first; i <= window.last; ++i) {
        if (!(std::abs(observed_.value(i) - expected_.value(i + shift)) <= tolerance)) return false;
      }
      return true;
    };
    std::int64_t stride = observed_.size();
    for (const std::int64_t length : observed_.shape()) {
      stride /= length;
      const std::int64_t own = window.first / stride % length;
      for (std::int64_t index = 0; index < length; ++index) {
        if (matches((index - own) * stride)) return true;
      }
    }
    return false;
  }

  const Tensor& observed_;
  const Tensor& expected_;
  double step_;  // What another rounding may change.
};

class Survey {
 public:
  Survey(Judge& judge, Prediction& prediction, const Tensor& expected)
      : judge_(judge), prediction_(prediction), observed_(judge.observed()), expected_(expected) {}

  std::optional<Stretch> run() {
    Stretch stretch{0, observed_.size() - 1};
    while (stretch.first <= stretch.last && !misses(stretch.first)) ++stretch.first;
    while (stretch.first < stretch.last && !misses(stretch.last)) --stretch.last;
    if (stretch.first >= stretch.last || !is_far(stretch)) return {};
    const bool is_filled_tail = (stretch.first > 0 || observed_.bits(0) == 0) &&
                                is_filled({stretch.first, observed_.size() - 1});
    if (judge_.problem().facts().results_recur && !is_filled_tail) return {};
    const bool found = is_filled(stretch)
                           ? is_unlikely_fill(stretch)
                           : is_unlikely_garbage(stretch) && !may_be_misplaced(stretch) &&
                                 !Likeness(observed_, expected_).holds_in(stretch);
    if (!found || !looks_like_memory(stretch)) return {};
    for (std::int64_t i = 0; i < observed_.size(); ++i) {
      const bool outside = i < stretch.first || i > stretch.last;
      if (outside && !observed_.same(observed_.bits(i), expected_.bits(i)))
        ++stretch.other_differences;
    }
    return stretch;
  }

 private:
  bool misses(std::int64_t position) {
    return !is_near(judge_, prediction_, position, expected_.bits(position));
  }

  // Position alone is not enough: any fault may touch only the end of an output.
  [[nodiscard]] bool looks_like_memory(Stretch stretch) const {
    const MemoryValues memory(judge_, stretch.first);
    double telling = 0;
    for (std::int64_t i = stretch.first; i <= stretch.last; ++i) {
      telling += memory.holds(expected_.bits(i)) ? 0 : 1;
    }
    const auto excess = static_cast<double>(memory.excess(stretch.first, stretch.last + 1));
    return excess >= std::max(2.0, MemoryValues::kLeastShare * telling);
  }

  [[nodiscard]] bool is_far(Stretch stretch) const {
    double error = 0;
    double size = 0;
    for (std::int64_t i = stretch.first; i <= stretch.last; ++i) {
      if (!std::isfinite(expected_.value(i))) continue;
      error += std::abs(observed_.value(i) - expected_.value(i));
      size += std::abs(expected_.value(i));
    }
    return !(error <= kLeastShare * size);
  }

  // One whole row of values that a filter could give is what one wrong coordinate makes.
  [[nodiscard]] bool may_be_misplaced(Stretch stretch) const {
    std::int64_t row = observed_.parts();
    bool is_row = false;
    const Facts& facts = judge_.problem().facts();
    const Shape& shape = judge_.problem().answer().shape();
    for (std::size_t axis = shape.size(); axis-- > 0; row *= shape[axis]) {
      is_row |= std::ranges::count(facts.resampled_axes, axis) > 0 &&
                stretch.first / row == stretch.last / row &&
                static_cast<double>(stretch.last - stretch.first + 1) >=
                    kLeastDensity * static_cast<double>(row);
    }
    const double largest = std::max(expected_.extent().largest, facts.largest_sample);
    for (std::int64_t i = stretch.first; is_row && i <= stretch.last; ++i) {
      if (!(std::abs(observed_.value(i)) <= 2 * largest)) return false;
    }
    return is_row;
  }

  [[nodiscard]] bool is_filled(Stretch stretch) const {
    for (std::int64_t i = stretch.first; i <= stretch.last; ++i) {
      if (!observed_.same(observed_.bits(i), observed_.bits(stretch.first))) return false;
    }
    return true;
  }

  // Elements that would have had the fill's value anyway tell nothing.
  [[nodiscard]] bool is_unlikely_fill(Stretch stretch) const {
    const auto telling = [&](std::int64_t begin, std::int64_t end) {
      double count = 0;
      for (std::int64_t i = begin; i < end; ++i) {
        count += observed_.same(expected_.bits(i), observed_.bits(stretch.first)) ? 0 : 1;
      }
      return count;
    };
    const double span = telling(stretch.first, stretch.last + 1);
    return is_unlikely(span, span, telling(0, stretch.first),
                       telling(stretch.last + 1, observed_.size()));
  }

  bool is_unlikely_garbage(Stretch stretch) {
    const auto span = static_cast<double>(stretch.last - stretch.first + 1);
    const auto total = static_cast<double>(observed_.size());
    if (total - span < kLeastShare * total) return false;
    double missed = span;
    for (std::int64_t i = stretch.first; i <= stretch.last; ++i) {
      missed -= misses(i) ? 0 : 1;
      if (missed < kLeastDensity * span) return false;
    }
    const auto before = static_cast<double>(stretch.first);
    return is_unlikely(missed, span, before, total - span - before);
  }

  // A tensor of a few elements leaves no room for odds, so there its whole second half will do.
  static bool is_unlikely(double missed, double span, double before, double after) {
    if (missed == span && after == 0 && span >= before) return true;
    const double places = before == 0 || after == 0 ? 2 : before + after + 1;
    return places * chance_within(missed, span, before + span + after) <= kChance;
  }

  Judge& judge_;
  Prediction& prediction_;
  const Tensor& observed_;
  const Tensor& expected_;
};

// On the pool alone: whether the elements between the first miss and the last are mostly off.
bool may_be_contiguous(Judge& judge, Prediction& prediction) {
  std::vector<std::pair<std::int64_t, bool>> marks;
  for (const std::int64_t position : judge.pool()) {
    marks.emplace_back(position,
                       !is_near(judge, prediction, position, judge.bits_at(prediction, position)));
  }
  std::ranges::sort(marks);
  const auto missed = [](const auto& mark) { return mark.second; };
  const auto first = std::ranges::find_if(marks, missed);
  if (first == marks.end()) return true;
  const auto end = std::find_if(marks.rbegin(), marks.rend(), missed).base();
  const Tensor& observed = judge.observed();
  const auto is_fill = [&](const auto& mark) {
    return observed.same(observed.bits(mark.first), observed.bits(first->first));
  };
  if (std::all_of(first, end, is_fill)) return true;
  return 2 * std::count_if(first, end, missed) >= end - first;
}

}  // namespace

std::optional<Stretch> find_unwritten(Judge& judge, const Hypothesis& hypothesis) {
  const std::unique_ptr<Prediction> prediction = judge.predict(hypothesis);
  try {
    if (!prediction || !prediction->admits_whole(judge.observed(), Tolerance::honest) ||
        !may_be_contiguous(judge, *prediction))
      return {};
    return Survey(judge, *prediction, judge.output_of(hypothesis, *prediction)).run();
  } catch (const Error&) {
    return {};  // Its weights sum to zero somewhere.
  }
}

}  // namespace halfpixel::diagnose
