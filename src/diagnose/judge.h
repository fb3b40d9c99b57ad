// Compares hypotheses with the observed output: first on a pool of its elements, then on them all.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

class Judge {
 public:
  static constexpr double kWorstLoss = 40;

  Judge(Problem& problem, const Tensor& observed);

  [[nodiscard]] Problem& problem() const { return problem_; }
  [[nodiscard]] const Tensor& observed() const { return observed_; }
  [[nodiscard]] bool same_shape() const { return observed_.shape() == problem_.answer().shape(); }

  // Positions in no order. Differences of every size are among them, and elements that agree. Each
  // hypothesis that passes on the pool and then fails adds its counterexamples.
  [[nodiscard]] const std::vector<std::int64_t>& pool() const { return pool_; }

  // Null if the hypothesis does not suit the call, or gives another shape.
  std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis);

  std::uint64_t bits_at(const Prediction& prediction, std::int64_t position);

  // The hypothesis's output at each position of the pool. Absent where prediction() is null, or
  // where its weights sum to zero.
  std::optional<std::vector<std::uint64_t>> on_pool(const Hypothesis& hypothesis);

  // 0 if these bits are the observed ones; else 1 more than the number of low bits that are off.
  [[nodiscard]] double loss(std::int64_t position, std::uint64_t bits) const;

  bool admits(Prediction& prediction, std::int64_t position, std::uint64_t own,
              Tolerance tolerance) const {
    const std::uint64_t bits = observed_.bits(position);
    return observed_.same(own, bits) ||
           (tolerance != Tolerance::exact && prediction.admits(position, own, bits, tolerance));
  }

  // False only if the hypothesis fails; this looks at the pool alone.
  bool screens(const Hypothesis& hypothesis, Tolerance tolerance);
  bool reproduces(const Hypothesis& hypothesis, Tolerance tolerance);

  // It stays valid until the next call of this or of reproduces().
  const Tensor& output_of(const Hypothesis& hypothesis, const Prediction& prediction);

  // Work is counted, not timed, so that a diagnosis is the same on every machine.
  [[nodiscard]] bool exhausted() const;

 private:
  struct Ruling {
    Hypothesis hypothesis;
    Tolerance tolerance = Tolerance::exact;
    bool passes = false;
  };

  void draw_pool();
  [[nodiscard]] std::optional<bool> recall(const Hypothesis& hypothesis, Tolerance tolerance) const;
  bool confirm(const Hypothesis& hypothesis, Tolerance tolerance);

  Problem& problem_;
  const Tensor& observed_;
  double unit_ = 1;  // Of the last place of a typical element.
  std::vector<std::int64_t> pool_;
  std::vector<Ruling> rulings_;
  std::optional<Tensor> output_;
  std::optional<Hypothesis> output_hypothesis_;
  double sampled_work_ = 0;
  int full_runs_ = 0;
};

}  // namespace halfpixel::diagnose
