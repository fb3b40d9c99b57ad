#include "diagnose/eight_bits.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "diagnose/causes.h"

namespace halfpixel::diagnose {
namespace {

constexpr double kFarFromLevel = 0.1;
constexpr std::size_t kLeastMoved = 3;  // Each is over 10 bits of evidence in float32.
constexpr double kFineInBfloat16 = 64;  // Below it, even that type has halves and quarters.

// Absent unless each is within the slack of a level, and 8 bits hold them all.
std::optional<Tensor> as_bytes(const Tensor& floats, double levels, ElementType type, double slack,
                               double (*whole)(double)) {
  const TypeFacts byte = facts_of(type);
  Tensor bytes(type, floats.shape());
  for (std::int64_t i = 0; i < floats.size(); ++i) {
    const double value = floats.value(i) * levels;
    const double level = whole(value);
    if (!(std::abs(value - level) <= slack) || level < static_cast<double>(byte.lowest()) ||
        level > static_cast<double>(byte.highest())) {
      return {};
    }
    bytes.set_bits(i, static_cast<std::uint8_t>(static_cast<int>(level)));
  }
  return bytes;
}

double nearest(double value) { return std::nearbyint(value); }
double truncated(double value) { return std::trunc(static_cast<float>(value)); }

// The levels that are observed where the answer is far from any.
std::set<double> moved_levels(const Tensor& answer, const Tensor& bytes, double levels) {
  std::set<double> moved;
  for (std::int64_t i = 0; i < answer.size() && moved.size() < 255; ++i) {
    const double value = answer.value(i) * levels;
    if (std::abs(value - nearest(value)) > kFarFromLevel) moved.insert(std::abs(bytes.value(i)));
  }
  return moved;
}

double distance(const Tensor& first, double levels, const Tensor& second) {
  double sum = 0;
  for (std::int64_t i = 0; i < first.size(); ++i)
    sum += std::abs((first.value(i) * levels) - second.value(i));
  return sum;
}

// The problem on each way to take its input to 8 bits.
std::vector<std::unique_ptr<Problem>> on_codes(Problem& problem, double levels, ElementType type,
                                               double slack) {
  std::vector<std::unique_ptr<Problem>> all;
  const bool is_whole = as_bytes(problem.input(), levels, type, slack, nearest).has_value();
  for (const auto whole : {nearest, truncated}) {
    const std::optional<Tensor> codes = as_bytes(problem.input(), levels, type, 1, whole);
    std::unique_ptr<Problem> inner = codes ? problem.on_bytes(*codes) : nullptr;
    if (inner) all.push_back(std::move(inner));
    if (is_whole) break;
  }
  return all;
}

}  // namespace

std::vector<Detour> detours_of(Problem& problem, const Tensor& observed) {
  const Tensor& answer = problem.answer();
  std::vector<Detour> all;
  if (!answer.scalar().is_float() || answer.parts() != 1 || observed.shape() != answer.shape())
    return all;
  // Honest 16-bit sums are a level off, so nothing can be told there.
  if (problem.facts().sums_in_16_bits) return all;
  for (const double levels : {1.0, 255.0}) {
    const double slack = 0x1p-14 + (levels * lost_by(problem.facts().uncertainty, 256 / levels));
    for (const ElementType type : {ElementType::uint8, ElementType::int8}) {
      const std::optional<Tensor> bytes = as_bytes(observed, levels, type, slack, nearest);
      if (!bytes || slack > kFarFromLevel / 2) continue;
      const std::set<double> moved = moved_levels(answer, *bytes, levels);
      if (moved.size() < kLeastMoved) continue;
      const bool needs_bits = levels == 1 && *moved.begin() >= kFineInBfloat16;
      for (std::unique_ptr<Problem>& inner : on_codes(problem, levels, type, slack)) {
        all.push_back({levels, std::move(inner), *bytes, needs_bits});
      }
      if (!all.empty()) return all;
    }
  }
  return all;
}

bool add_detour(const Detour& detour, const Explanation& inner, const Tensor& answer,
                Explanation& explanation) {
  const bool is_exact = inner.verdict == Verdict::exact;
  const bool has_bits = is_exact || std::ranges::any_of(inner.fits, &Fit::bit_for_bit);
  if (detour.needs_bits ? !has_bits : inner.verdict == Verdict::wrong && inner.fits.empty())
    return false;

  // The 8-bit kernel's ordinary rounding is a part of the detour.
  const double own = distance(answer, detour.levels, detour.problem->answer());
  const double further = distance(detour.observed, 1, detour.problem->answer());
  const bool has_more = inner.verdict == Verdict::wrong;
  const Cause cause{.name = "eight-bit-detour",
                    .sentence = "It worked on " + std::string(detour.observed.scalar().name) +
                                ", and rounded to that, though the data is seen as floats" +
                                (detour.levels == 1 ? "." : " over 255."),
                    .share = has_more ? own / (own + further) : 1,
                    .remedy = std::string(remedy_for("eight-bit-detour"))};
  explanation.verdict = Verdict::wrong;
  explanation.profiles = inner.profiles;
  explanation.fits = has_more ? inner.fits : std::vector<Fit>{{.bit_for_bit = is_exact}};
  for (Fit& fit : explanation.fits) {
    for (Cause& each : fit.causes) each.share *= 1 - cause.share;
    fit.causes.push_back(cause);
    fit.allowed = false;
    std::ranges::stable_sort(fit.causes, std::ranges::greater(), &Cause::share);
    for (const Cause& each : fit.causes) {
      if (std::ranges::count(explanation.causes, each.name) == 0)
        explanation.causes.push_back(each.name);
    }
  }
  return true;
}

}  // namespace halfpixel::diagnose
