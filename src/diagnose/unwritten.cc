#include "diagnose/unwritten.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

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

bool is_near(Judge& judge, Model& model, std::int64_t position, std::uint64_t own) {
  const bool integers = judge.problem().call().rounds_sums();
  return judge.admits(model, position, own, integers ? Tolerance::within_one : Tolerance::honest);
}

class Survey {
 public:
  Survey(Judge& judge, Model& model, const Elements& expected)
      : judge_(judge), model_(model), observed_(judge.observed()), expected_(expected) {}

  std::optional<Stretch> run() {
    Stretch stretch{0, observed_.size() - 1};
    while (stretch.first <= stretch.last && !misses(stretch.first)) ++stretch.first;
    while (stretch.first < stretch.last && !misses(stretch.last)) --stretch.last;
    if (stretch.first >= stretch.last || !is_far(stretch)) return {};
    const bool found =
        is_filled(stretch) ? is_unlikely_fill(stretch) : is_unlikely_garbage(stretch);
    return found ? std::optional(stretch) : std::nullopt;
  }

 private:
  bool misses(std::int64_t position) {
    return !is_near(judge_, model_, position, expected_.bits(position));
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
  Model& model_;
  const Elements& observed_;
  const Elements& expected_;
};

// On the pool alone: whether the elements between the first miss and the last are mostly off.
bool may_be_contiguous(Judge& judge, Model& model) {
  std::vector<std::pair<std::int64_t, bool>> marks;
  for (const std::int64_t position : judge.pool()) {
    marks.emplace_back(position, !is_near(judge, model, position, judge.bits_at(model, position)));
  }
  std::ranges::sort(marks);
  const auto missed = [](const auto& mark) { return mark.second; };
  const auto first = std::ranges::find_if(marks, missed);
  if (first == marks.end()) return true;
  const auto end = std::find_if(marks.rbegin(), marks.rend(), missed).base();
  const Elements& observed = judge.observed();
  const auto is_fill = [&](const auto& mark) {
    return observed.same(observed.bits(mark.first), observed.bits(first->first));
  };
  if (std::all_of(first, end, is_fill)) return true;
  return 2 * std::count_if(first, end, missed) >= end - first;
}

}  // namespace

std::optional<Stretch> find_unwritten(Judge& judge, const Hypothesis& hypothesis) {
  const std::unique_ptr<Model> model = judge.model(hypothesis);
  try {
    if (!model || !may_be_contiguous(judge, *model)) return {};
    return Survey(judge, *model, judge.output_of(hypothesis, *model)).run();
  } catch (const Error&) {
    return {};  // Its weights sum to zero somewhere.
  }
}

}  // namespace halfpixel::diagnose
