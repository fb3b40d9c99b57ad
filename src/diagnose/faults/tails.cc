// Any plain cause, in the scalar tail after a kernel's whole vectors alone, or in those alone.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "diagnose/faults/fault.h"

namespace halfpixel::diagnose {
namespace {

using std::to_string;

constexpr double kCostOfPart = 4;

struct Part {
  Run run;
  std::int64_t tail = 0;  // Its length.
  bool is_tail = true;    // Else it is all but that.

  [[nodiscard]] bool has(std::int64_t position) const {
    return (run.index_of(position) >= run.length() - tail) == is_tail;
  }

  [[nodiscard]] std::string sentence() const {
    const std::string place = "the last " + to_string(tail) + " of " + run.name();
    return is_tail ? " It did so only in " + place + ", which is a vector's tail."
                   : " It did so in whole vectors, but not in " + place + ".";
  }
};

class Spliced final : public Relayed {
 public:
  Spliced(std::unique_ptr<Prediction> elsewhere, std::unique_ptr<Prediction> within,
          const Part& part)
      : Relayed(std::move(elsewhere)), within_(std::move(within)), part_(part) {
    if (within_->shape() != shape()) throw Error("explain: a tail has no shape of its own");
  }

 private:
  [[nodiscard]] Source source_of(std::int64_t position) const override {
    return {part_.has(position) ? within_.get() : &inner(), position};
  }

  std::unique_ptr<Prediction> within_;
  const Part& part_;
};

class InPart final : public Fault {
 public:
  InPart(const Variant& variant, const Part& part)
      : Fault(Slot::tail, variant.cause, {}, variant.nature.cost + kCostOfPart),
        variant_(variant),
        part_(part) {
    aspect = variant.aspect;
    openness = variant.openness;
    nature.lets_errors_through = variant.nature.lets_errors_through;
  }

  [[nodiscard]] Cause describe() const override {
    Cause described = variant_.describe();
    described.sentence += part_.sentence();
    return described;
  }

  [[nodiscard]] bool concerns(std::int64_t position) const override { return part_.has(position); }

  [[nodiscard]] std::unique_ptr<Prediction> predict(const Hypothesis& rest, const Tensor& data,
                                                    const Predict& without) const override {
    Hypothesis within = rest;
    within.push_back(&variant_);
    return std::make_unique<Spliced>(without(rest, data), without(within, data), part_);
  }

 private:
  const Variant& variant_;
  Part part_;
};

// How unlikely it is, in bits, that the part has its share of the losses by chance. It is 0 unless
// the part is half as far off again as the rest.
double surprise_of(const Judge& judge, const Part& part, const std::vector<double>& losses) {
  std::array<double, 2> counts{};
  std::array<double, 2> sums{};
  double missed = 0;
  for (std::size_t i = 0; i < losses.size(); ++i) {
    const bool is_in = part.has(judge.pool()[i]);
    counts.at(is_in ? 1 : 0) += 1;
    sums.at(is_in ? 1 : 0) += losses[i];
    missed += is_in && losses[i] > 0 ? 1 : 0;
  }
  if (missed < 2 || counts[0] == 0) return 0;
  const bool is_clear = sums[1] / counts[1] >= (sums[0] == 0 ? 0 : 1.5 * sums[0] / counts[0]);
  const double share = sums[1] / (sums[0] + sums[1]);
  return is_clear ? missed * share * std::log2(share * (counts[0] + counts[1]) / counts[1]) : 0;
}

}  // namespace

void propose_tails(Judge& judge, const Propose& propose) {
  constexpr std::size_t kMostParts = 2;
  constexpr double kLeastSurprise = 3;
  std::vector<double> losses;
  for (const std::int64_t position : judge.pool()) {
    losses.push_back(judge.loss(position, judge.problem().answer().bits(position)));
  }
  std::vector<std::pair<double, Part>> parts;
  for (const Run& run : Run::all_of(judge.observed().shape())) {
    std::set<std::int64_t> tails{0, run.length()};
    for (const std::int64_t lanes : {4, 8, 16, 32, 64}) {
      if (!tails.insert(run.length() % lanes).second) continue;
      for (const bool is_tail : {true, false}) {
        const Part part{run, run.length() % lanes, is_tail};
        parts.emplace_back(surprise_of(judge, part, losses), part);
      }
    }
  }
  std::ranges::stable_sort(parts, std::greater(), [](const auto& each) { return each.first; });
  for (std::size_t i = 0;
       i < std::min(parts.size(), kMostParts) && parts[i].first >= kLeastSurprise; ++i) {
    for (const Entry& entry : judge.problem().catalogue()) {
      const Variant& variant = *entry.variant;
      if (entry.family >= 0 || variant.sets_shape || variant.nature.frees_ties ||
          variant.nature.is_screened || variant.nature.cost > cost::kUncommon ||
          !variant.may_matter({})) {
        continue;
      }
      propose(std::make_unique<InPart>(variant, parts[i].second));
    }
  }
}

}  // namespace halfpixel::diagnose
