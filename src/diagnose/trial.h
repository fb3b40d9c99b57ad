// A quick test of the hypotheses next to one that has been scored on the whole pool.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

struct TrialResult {
  double loss = 0;  // An estimate, for the pool.
  bool changes_anything = false;
  std::optional<Tolerance> passes{};  // On the sample.
};

// The sample has elements that the parent misses, which a true cause mends, and elements that it
// matches, which a false one spoils.
class Trial {
 public:
  // A null parent misses everything.
  Trial(Judge& judge, Model* parent);

  [[nodiscard]] double loss() const { return loss_; }
  [[nodiscard]] std::size_t misses() const { return misses_; }

  // With `honest`, it also asks whether honest arithmetic would close the gap.
  TrialResult run(Model& child, bool honest) const;

 private:
  struct Witness {
    std::int64_t position = 0;
    std::uint64_t bits = 0;  // The parent's.
    double loss = 0;
  };

  Judge& judge_;
  std::vector<Witness> sample_;
  double loss_ = 0;
  std::size_t misses_ = 0;
  std::size_t matches_ = 0;
};

}  // namespace halfpixel::diagnose
