#include "diagnose/evidence.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace halfpixel::diagnose {
namespace {

constexpr double kFurtherCause = 2;
constexpr double kOtherShape = 16;
// Honest arithmetic gives thousands of patterns of last bits, which a cause of those competes with.
constexpr double kLastBits = 13;
constexpr double kTippedTie = 4;  // A float coordinate tips about one tie in 16.
constexpr double kPlenty = 64;    // More changes no decision.

// log2 C(n, k)
double choosing(double n, double k) {
  double bits = 0;
  for (std::int64_t i = 1; static_cast<double>(i) <= std::min(k, n - k); ++i) {
    bits += std::log2((n + 1 - static_cast<double>(i)) / static_cast<double>(i));
  }
  return bits;
}

}  // namespace

double cost_of(const Hypothesis& variants) {
  double bits = variants.empty() ? 0 : -kFurtherCause;
  for (const Variant* variant : variants) bits += variant->nature.cost + kFurtherCause;
  return bits;
}

struct Evidence::Element {
  std::int64_t position = 0;
  std::uint64_t expected = 0;
  std::uint64_t observed = 0;
  double bits = 0;  // Of its value; 0 unless it is missed.
};

Evidence::Evidence(Judge& judge) : judge_(judge), facts_(judge.problem().facts()) {}

double Evidence::left_by(const Hypothesis& variants) {
  const auto [known, is_new] = left_.try_emplace(variants);
  if (is_new) known->second = describe(variants, variants, Tolerance::exact);
  return known->second;
}

double Evidence::saved(const Hypothesis& rest, const Hypothesis& fit, Tolerance tolerance) {
  const bool is_plain = std::ranges::none_of(fit, &Variant::is_of_any_kernel);
  return tolerance == Tolerance::exact && is_plain ? left_by(rest) : describe(rest, fit, tolerance);
}

double Evidence::margin_of(const Variant* variant, const Hypothesis& fit, Tolerance tolerance) {
  Hypothesis rest = fit;
  std::erase(rest, variant);
  const bool moves_last_bits = facts_.output.is_float() && variant->openness != Openness::open &&
                               judge_.screens(rest, Tolerance::honest);
  return saved(rest, fit, tolerance) - (cost_of(fit) - cost_of(rest)) -
         (moves_last_bits ? kLastBits : 0);
}

double Evidence::describe(const Hypothesis& rest, const Hypothesis& fit, Tolerance tolerance) try {
  const std::unique_ptr<Prediction> before = judge_.predict(rest);
  const std::unique_ptr<Prediction> after = judge_.predict(fit);
  if (!before || !after) return kOtherShape + static_cast<double>(judge_.pool().size());
  Hypothesis added = fit;
  std::erase_if(added, [&](const Variant* each) { return std::ranges::count(rest, each) > 0; });

  Elements elements;
  for (const std::int64_t position : judge_.pool()) {
    const auto concerns = [&](const Variant* each) { return each->concerns(position); };
    if (!after->knows(position) || (!added.empty() && std::ranges::none_of(added, concerns)))
      continue;
    Element& element = elements.emplace_back(position, judge_.bits_at(*before, position),
                                             judge_.observed().bits(position));
    if (judge_.admits(*before, position, element.expected, tolerance)) continue;
    const double left =
        tolerance == Tolerance::exact ? 0 : judge_.loss(position, judge_.bits_at(*after, position));
    element.bits = std::max(judge_.loss(position, element.expected) - left, 1.0);
  }
  // An operator's other outputs are evidence too.
  const double others = before->admits_whole(judge_.observed(), tolerance) ? 0 : kOtherShape;
  if (std::ranges::count(elements, 0, &Element::bits) == std::ssize(elements)) return others;
  double bits = as_values(elements);
  if (facts_.reads == Reads::one_sample) bits = std::min(bits, as_slices(elements, rest));
  return others + std::min(bits, as_tipped_roundings(elements, *before).value_or(bits));
} catch (const Error&) {
  return kPlenty;  // The rest's weights sum to zero somewhere.
}

// Which elements are off, and by how much. Equal data makes equal errors, which count once.
double Evidence::as_values(const Elements& elements) const {
  struct Group {
    double count = 0;
    double missed = 0;
    std::set<std::uint64_t> observed;
  };
  std::map<std::uint64_t, Group> groups;
  std::map<std::uint64_t, double> values;
  for (const Element& each : elements) {
    Group& group = groups[each.expected];
    group.count += 1;
    group.missed += each.bits > 0 ? 1 : 0;
    group.observed.insert(each.observed);
    values[each.observed] = std::max(values[each.observed], each.bits);
  }
  double count = 0;
  double missed = 0;
  for (const auto& [expected, group] : groups) {
    const double weight = group.observed.size() == 1 ? group.count : 1;
    count += group.count / weight;
    missed += group.missed / weight;
  }
  double bits = choosing(count, missed);
  for (const auto& [observed, size] : values) {
    // Many a fault drives a result to zero, or to an end of its range.
    const double value = judge_.observed().value_of(observed);
    const bool is_end = facts_.results_recur && facts_.output.is_int() &&
                        (value == 0 || value == static_cast<double>(facts_.output.lowest()) ||
                         value == static_cast<double>(facts_.output.highest()));
    bits += is_end ? 0 : size;
  }
  return bits;
}

// A coordinate moves a whole row or column, so its many elements are one piece of evidence.
double Evidence::as_slices(const Elements& elements, const Hypothesis& rest) {
  constexpr double kMostSlices = 32;
  const Tensor& observed = judge_.observed();
  std::vector<Shape> missed;
  for (const Element& each : elements) {
    if (each.bits > 0) missed.push_back(observed.index_of(each.position));
  }
  double slices = 0;
  for (; !missed.empty(); slices += 1) {
    std::map<std::pair<std::size_t, std::int64_t>, int> counts;
    for (const Shape& index : missed) {
      for (const std::size_t axis : facts_.resampled_axes) ++counts[{axis, index[axis]}];
    }
    if (counts.empty() || slices == kMostSlices) return HUGE_VAL;
    const auto slice =
        std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
    std::erase_if(missed, [&](const Shape& index) { return index[slice.first] == slice.second; });
  }
  for (const Entry& entry : judge_.problem().catalogue()) {
    if (!entry.variant->nature.frees_ties || !entry.variant->may_matter(rest)) continue;
    Hypothesis freed = rest;
    freed.push_back(entry.variant);
    if (judge_.screens(freed, Tolerance::honest)) return kTippedTie * slices;
  }
  double total = 0;
  for (const std::size_t axis : facts_.resampled_axes) {
    total += static_cast<double>(observed.shape()[axis]);
  }
  // Each then holds another sample's values, which is worth as much as a tie.
  return choosing(total, slices) + (kTippedTie * slices);
}

// Any small error tips the roundings that are nearest to a threshold. So where no more has
// happened, only those elements could have differed. Absent where more has.
std::optional<double> Evidence::as_tipped_roundings(const Elements& elements,
                                                    const Prediction& rest) {
  const Tensor& observed = judge_.observed();
  double widest = 0;
  std::set<std::pair<std::uint64_t, double>> tipped;
  for (const Element& each : elements) {
    if (each.bits == 0) continue;
    const std::optional<double> margin = rest.margin(each.position);
    const bool is_one_step = facts_.output.is_float()
                                 ? margin < 0x1p-8
                                 : std::abs(observed.difference(each.observed, each.expected)) <= 1;
    if (!margin || !is_one_step || !(*margin <= 0.5)) return {};
    widest = std::max(widest, *margin);
    tipped.emplace(each.observed, *margin);
    if (static_cast<double>(tipped.size()) > 4 * kPlenty) return {};
  }
  constexpr double kNoise = 0x1p-30;  // Of a margin that is found in doubles.
  std::set<std::pair<std::uint64_t, double>> exposed = tipped;
  const auto expose = [&](std::int64_t position) {
    const double margin = rest.margin(position).value_or(1);
    if (margin <= (2 * widest) + kNoise) exposed.emplace(observed.bits(position), margin);
  };
  const auto bits = [&] {
    const auto count = static_cast<double>(tipped.size());
    return 1 + std::log2(count) + choosing(static_cast<double>(exposed.size()), count);
  };
  for (const Element& each : elements) expose(each.position);
  // The pool has few of a large output's other elements.
  constexpr std::int64_t kMostSeen = 8192;
  if (elements.size() == judge_.pool().size() && std::ssize(elements) < observed.size()) {
    const std::int64_t stride = (observed.size() / kMostSeen) + 1;
    for (std::int64_t i = 0; i < observed.size() && (i % 256 != 0 || bits() < kPlenty);
         i += stride) {
      expose(i);
    }
  }
  return bits();
}

}  // namespace halfpixel::diagnose
