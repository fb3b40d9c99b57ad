#include "diagnose/trial.h"

#include <algorithm>

namespace halfpixel::diagnose {
namespace {

constexpr std::size_t kOfEachKind = 32;
constexpr std::size_t kWorst = 2;
constexpr std::size_t kFirstLook = 12;
constexpr double kHopeless = 1.5;  // Times the parent's loss, at a look.
constexpr double kLossOfNoModel = 40;

}  // namespace

Trial::Trial(Judge& judge, Model* parent) : judge_(judge) {
  std::vector<Witness> missed;
  std::vector<Witness> matched;
  for (const std::int64_t position : judge.pool()) {
    Witness witness{position, ~judge.observed().bits(position), kLossOfNoModel};
    if (parent != nullptr) {
      witness.bits = judge.bits_at(*parent, position);
      witness.loss = judge.loss(position, witness.bits);
    }
    (witness.loss > 0 ? missed : matched).push_back(witness);
    loss_ += witness.loss;
  }
  misses_ = missed.size();
  matches_ = matched.size();
  for (std::size_t i = 0; i < std::min(kWorst, misses_); ++i) {
    const auto rest = missed.begin() + static_cast<std::ptrdiff_t>(i);
    std::iter_swap(rest, std::ranges::max_element(rest, missed.end(), {}, &Witness::loss));
  }
  for (std::size_t i = 0; i < kOfEachKind; ++i) {
    if (i < misses_) sample_.push_back(missed[i]);
    if (i < matches_) sample_.push_back(matched[i]);
  }
}

TrialResult Trial::run(Model& child, bool honest) const {
  TrialResult result;
  double before = 0;
  double after = 0;
  double spoilt = 0;
  double matches = 0;
  std::size_t seen = 0;
  std::size_t next_look = kFirstLook;
  for (const Witness& witness : sample_) {
    const std::uint64_t bits = judge_.bits_at(child, witness.position);
    const double loss = judge_.loss(witness.position, bits);
    result.changes_anything |= bits != witness.bits;
    before += witness.loss;
    (witness.loss > 0 ? after : spoilt) += loss;
    matches += witness.loss > 0 ? 0 : 1;
    // A cause that takes the worst element further off has not left only rounding behind.
    honest = honest && (seen > 0 || loss <= witness.loss) &&
             judge_.admits(child, witness.position, bits, Tolerance::honest);
    result.loss = (before > 0 ? loss_ * after / before : 0) +
                  (matches > 0 ? spoilt * static_cast<double>(matches_) / matches : 0);
    if (++seen < next_look) continue;
    if (!honest && result.loss > kHopeless * loss_) return result;
    next_look *= 2;
  }
  if (after + spoilt == 0) {
    result.passes = Tolerance::exact;
  } else if (honest) {
    result.passes = Tolerance::honest;
  }
  return result;
}

}  // namespace halfpixel::diagnose
