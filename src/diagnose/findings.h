// The sets of variants that have been shown to reproduce the output.
#pragma once

#include <optional>
#include <vector>

#include "diagnose/evidence.h"
#include "diagnose/judge.h"

namespace halfpixel::diagnose {

struct Finding {
  Hypothesis variants;  // In the order of their slots.
  Tolerance tolerance = Tolerance::exact;
  bool allowed = false;
  bool from_profile = false;
  bool unwritten = false;  // It holds outside one part of the output.
  double cost = 0;
  double margin = 0;  // The bits of evidence beyond its cost. It is named if that is not negative.
};

class Findings {
 public:
  explicit Findings(Judge& judge);

  // Whether the answer itself is within honest arithmetic of the output.
  [[nodiscard]] bool answer_is_honest() const { return answer_is_honest_; }
  // Whether the differences are enough to pay for more than a few plain causes.
  [[nodiscard]] bool is_telling() const { return telling_; }
  // Those with enough evidence.
  [[nodiscard]] const std::vector<Finding>& all() const { return found_; }

  // True also where there is none.
  [[nodiscard]] bool all_are_far_fetched() const;

  // Whether these variants include a known finding at least as close.
  [[nodiscard]] bool implied(const Hypothesis& variants, Tolerance tolerance) const;

  [[nodiscard]] bool is_found(const Hypothesis& variants, Tolerance tolerance) const;

  // Drops the variants that are not needed, and keeps the rest if they reproduce everything. Those
  // of a real package have its cost together, if that is less than their own.
  void offer(Hypothesis variants, Tolerance tolerance, std::optional<double> package_cost = {});
  void add_unwritten(Hypothesis variants);

  // Whether it has causes that ONNX forbids, and they change the exact result.
  [[nodiscard]] bool is_fault(const Finding& finding);

  struct Ranking {
    std::vector<Finding> named;
    std::vector<Finding> candidates;  // They fit too, and have other causes.
  };
  // The likeliest first.
  [[nodiscard]] Ranking ranked();

 private:
  [[nodiscard]] Hypothesis needed(Hypothesis variants, Tolerance tolerance);
  [[nodiscard]] double loss_of(const Hypothesis& variants);
  [[nodiscard]] bool each_helps(const Hypothesis& variants);
  [[nodiscard]] bool is_allowed(const Hypothesis& variants);
  // Sets the margin, and returns the variants that have evidence enough for themselves.
  Hypothesis weigh(Finding& finding);
  void keep(Finding finding, const Hypothesis& strong);
  // By how many bits `other` is likelier.
  [[nodiscard]] double lead_of(const Finding& other, const Finding& finding);

  Judge& judge_;
  const Facts& facts_;
  Evidence evidence_;
  bool answer_is_honest_;
  bool telling_;
  std::vector<Finding> found_;
  std::vector<Finding> weak_;
};

// Whether `finer` has all the causes of `coarser`, and comes nearer.
bool refines(const Finding& finer, const Finding& coarser);

}  // namespace halfpixel::diagnose
