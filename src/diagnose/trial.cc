#include "diagnose/trial.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace halfpixel::diagnose {

Trial::Trial(Judge& judge, const Hypothesis& parent) : judge_(judge) {
  const auto bits = judge.on_pool(parent);
  has_parent_ = bits.has_value();
  std::vector<Witness> missed;
  std::vector<Witness> matched;
  for (std::size_t i = 0; i < judge.pool().size(); ++i) {
    const std::int64_t position = judge.pool()[i];
    Witness witness{position, ~judge.observed().bits(position), Judge::kWorstLoss};
    if (bits) {
      witness.bits = (*bits)[i];
      witness.loss = judge.loss(position, witness.bits);
    }
    (witness.loss > 0 ? missed : matched).push_back(witness);
    loss_ += witness.loss;
  }
  matches_ = static_cast<double>(matched.size());
  if (has_parent_ && !missed.empty()) {
    std::vector<Witness> sorted = missed;
    const auto low = sorted.begin() + std::ssize(sorted) / 3;
    std::ranges::nth_element(sorted, low, {}, &Witness::loss);
    const Tensor& observed = judge.observed();
    const double error = std::abs(observed.difference(observed.bits(low->position), low->bits));
    usual_error_ = std::isfinite(error) ? error : 0;
    std::iter_swap(missed.begin(), std::ranges::max_element(missed, {}, &Witness::loss));
  }
  for (std::size_t i = 0; i < kWitnesses && sample_.size() < kWitnesses; ++i) {
    if (i < missed.size()) sample_.push_back(missed[i]);
    if (i < matched.size()) sample_.push_back(matched[i]);
  }
}

std::optional<Tolerance> Trial::probe(Prediction& child, bool honest_will_do) const {
  Tolerance tolerance = Tolerance::exact;
  for (const Witness& witness : sample_) {
    const std::uint64_t bits = judge_.bits_at(child, witness.position);
    const double loss = judge_.loss(witness.position, bits);
    if (loss == 0) continue;
    // A cause that takes the worst element further off has not left only rounding behind.
    if (!honest_will_do || (&witness == sample_.data() && loss > witness.loss) ||
        !judge_.admits(child, witness.position, bits, Tolerance::honest)) {
      return {};
    }
    tolerance = Tolerance::honest;
  }
  return tolerance;
}

Trial::Estimate Trial::estimate(const Prediction& child, std::size_t witnesses) const {
  Estimate estimate;
  double before = 0;
  double after = 0;
  double spoilt = 0;
  double matches = 0;
  for (const Witness& witness : std::span(sample_).first(std::min(witnesses, sample_.size()))) {
    const std::uint64_t bits = judge_.bits_at(child, witness.position);
    estimate.changes_anything |= bits != witness.bits;
    before += witness.loss;
    (witness.loss > 0 ? after : spoilt) += judge_.loss(witness.position, bits);
    matches += witness.loss > 0 ? 0 : 1;
  }
  estimate.loss =
      (before > 0 ? loss_ * after / before : 0) + (matches > 0 ? matches_ * spoilt / matches : 0);
  return estimate;
}

}  // namespace halfpixel::diagnose
