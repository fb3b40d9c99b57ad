// The sets of variants that have been shown to reproduce the output.
#pragma once

#include <cstddef>
#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

struct Finding {
  Hypothesis variants;  // In the order of their slots.
  Tolerance tolerance = Tolerance::exact;
  bool allowed = false;
  bool from_profile = false;
  bool unwritten = false;  // It holds outside one contiguous part.
};

class Findings {
 public:
  explicit Findings(Judge& judge);

  // Whether the answer itself is within honest arithmetic of the output.
  [[nodiscard]] bool answer_is_honest() const { return answer_is_honest_; }
  // Whether the differences are too many for a larger set of causes to fit them by chance.
  [[nodiscard]] bool is_telling() const { return telling_; }
  [[nodiscard]] const std::vector<Finding>& all() const { return found_; }

  // True also where there is none.
  [[nodiscard]] bool all_are_far_fetched() const;

  // Whether these variants include a known finding at least as close.
  [[nodiscard]] bool implied(const Hypothesis& variants, Tolerance tolerance) const;

  [[nodiscard]] bool is_found(const Hypothesis& variants, Tolerance tolerance) const;

  // Drops the variants that are not needed, and keeps the rest if they reproduce everything.
  void offer(Hypothesis variants, Tolerance tolerance, bool from_profile = false);
  void add_unwritten(Hypothesis variants);

  // Whether it has causes that ONNX forbids, and they change the exact result.
  [[nodiscard]] bool is_fault(const Finding& finding);

  // Those worth naming, simplest first.
  [[nodiscard]] std::vector<Finding> best() const;

 private:
  // On the pool.
  struct Score {
    std::size_t misses = 0;
    double loss = 0;
  };

  [[nodiscard]] Hypothesis needed(Hypothesis variants, Tolerance tolerance);
  [[nodiscard]] bool is_named(const Hypothesis& variants, Tolerance tolerance) const;
  [[nodiscard]] bool has_evidence(const Hypothesis& variants, Tolerance tolerance);
  [[nodiscard]] Score score(const Hypothesis& variants);
  [[nodiscard]] bool each_helps(const Hypothesis& variants);
  [[nodiscard]] bool tells(std::size_t misses) const;
  [[nodiscard]] bool misses_few_slices() const;
  [[nodiscard]] bool is_allowed(const Hypothesis& variants);

  Judge& judge_;
  const Facts& facts_;
  bool answer_is_honest_;
  std::size_t answer_misses_;
  bool telling_;
  std::vector<Finding> found_;
};

}  // namespace halfpixel::diagnose
