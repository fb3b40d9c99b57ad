// Quick tests of the hypotheses next to one that has been scored on the whole pool.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

// Its sample has elements that the parent misses, which a true cause mends, and elements that the
// parent matches, which a false one spoils.
class Trial {
 public:
  static constexpr std::size_t kWitnesses = 64;

  Trial(Judge& judge, const Hypothesis& parent);

  // If not, as with an output of another shape, the parent misses everything.
  [[nodiscard]] bool has_parent() const { return has_parent_; }

  // The parent's, on the pool.
  [[nodiscard]] double loss() const { return loss_; }

  // A size that most of the parent's errors reach.
  [[nodiscard]] double usual_error() const { return usual_error_; }

  // How near a child is on the whole sample, if it is near at all. Most fail at the first element.
  std::optional<Tolerance> probe(Prediction& child, bool honest_will_do) const;

  struct Estimate {
    double loss = 0;  // On the pool.
    bool changes_anything = false;
  };
  [[nodiscard]] Estimate estimate(const Prediction& child,
                                  std::size_t witnesses = kWitnesses) const;

 private:
  struct Witness {
    std::int64_t position = 0;
    std::uint64_t bits = 0;  // The parent's.
    double loss = 0;
  };

  Judge& judge_;
  std::vector<Witness> sample_;
  bool has_parent_ = false;
  double loss_ = 0;
  double matches_ = 0;
  double usual_error_ = 0;
};

}  // namespace halfpixel::diagnose
