#include "diagnose/separation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "arithmetic/rounding.h"
#include "core/random.h"

namespace halfpixel::diagnose {
namespace {

constexpr std::int64_t kComparedElements = 2048;
// A small input has room for few hard values, so it gets many tries.
constexpr double kWork = 2e4;
constexpr double kMostTries = 48;

enum class Flavour : std::uint8_t { spread, whole, special };
constexpr int kFlavours = 3;

std::uint64_t draw_element(const TypeFacts& type, Flavour flavour, std::uint64_t draw) {
  if (type.kind == Kind::boolean) return draw % 2;
  if (flavour == Flavour::whole && !type.is_float()) return draw % 8 & low_ones(type.bits);
  if (!type.is_float()) return draw & low_ones(type.bits);
  double value = flavour == Flavour::whole ? static_cast<double>(draw % 16) - 8
                                           : 200 * fraction_of(draw) - 100;
  if (flavour == Flavour::special && draw % 8 == 0) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    constexpr std::array kSpecial{std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity};
    value = kSpecial.at(draw / 8 % kSpecial.size());
  }
  return conventions::encode_float(type, conventions::binary_of(value));
}

Tensor trial_input(const Problem& problem, int attempt) {
  Tensor data(problem.input().layout().type, problem.input().shape());
  const std::uint64_t seed = scatter(attempt);
  const auto flavour = static_cast<Flavour>(attempt % kFlavours);
  for (std::int64_t position = 0; position < data.size(); ++position) {
    data.set_bits(position, draw_element(data.scalar(), flavour, scatter(position - seed)));
  }
  if (flavour != Flavour::whole) problem.sharpen(data, seed);
  return data;
}

class Grouping {
 public:
  Grouping(Judge& judge, const std::vector<Finding>& findings, const Tensor& data)
      : judge_(judge), findings_(findings), positions_(judge.pool()) {
    const auto size = static_cast<std::uint64_t>(judge.observed().size());
    const auto wanted = std::min<std::size_t>(size, kComparedElements);
    for (std::uint64_t i = 0; positions_.size() < wanted; ++i) {
      positions_.push_back(static_cast<std::int64_t>(scatter(i + size) % size));
    }
    for (const Finding& finding : findings) {
      const auto& prediction =
          predictions_.emplace_back(judge.problem().predict(finding.variants, data));
      std::vector<std::uint64_t>& output = outputs_.emplace_back();
      for (const std::int64_t position : positions_)
        output.push_back(prediction->bits_at(position));
    }
  }

  // Two that cannot be told apart share a group, and so do any that link them.
  std::vector<int> run() {
    std::vector<int> groups;
    for (std::size_t i = 0; i < findings_.size(); ++i) {
      groups.push_back(static_cast<int>(i));
      for (std::size_t j = 0; j < i; ++j) {
        if (groups[i] == groups[j] || differ(i, j)) continue;
        const auto [kept, merged] = std::minmax({groups[i], groups[j]});
        std::ranges::replace(groups, int{merged}, int{kept});
      }
    }
    std::vector<int> names;
    for (int& group : groups) {
      if (std::ranges::find(names, group) == names.end()) names.push_back(group);
      group = static_cast<int>(std::ranges::find(names, group) - names.begin());
    }
    return groups;
  }

 private:
  // An explanation that holds only to within rounding must be off by more than that.
  bool differ(std::size_t first, std::size_t second) {
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      const auto admits = [&](std::size_t own, std::size_t other) {
        const Tolerance tolerance = findings_[own].tolerance;
        return tolerance != Tolerance::exact &&
               predictions_[own]->admits(positions_[i], outputs_[own][i], outputs_[other][i],
                                         tolerance);
      };
      if (!judge_.observed().same(outputs_[first][i], outputs_[second][i]) &&
          !admits(first, second) && !admits(second, first)) {
        return true;
      }
    }
    return false;
  }

  Judge& judge_;
  const std::vector<Finding>& findings_;
  std::vector<std::int64_t> positions_;
  std::vector<std::unique_ptr<Prediction>> predictions_;
  std::vector<std::vector<std::uint64_t>> outputs_;
};

}  // namespace

std::optional<Separation> separate(Judge& judge, const std::vector<Finding>& findings) {
  const Problem& problem = judge.problem();
  const double work = static_cast<double>(problem.input().size() + judge.observed().size() + 1) *
                      static_cast<double>(findings.size());
  const auto tries = static_cast<int>(std::clamp<double>(kWork / work, kFlavours, kMostTries));
  std::optional<Separation> best;
  int most = 0;
  for (int attempt = 0; attempt < tries && most + 1 < std::ssize(findings); ++attempt) {
    Tensor data = trial_input(problem, attempt);
    std::vector<int> groups = Grouping(judge, findings, data).run();
    if (const int last = std::ranges::max(groups); last > most) {
      most = last;
      best.emplace(Separation{std::move(data), std::move(groups)});
    }
  }
  return best;
}

}  // namespace halfpixel::diagnose
