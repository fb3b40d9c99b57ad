#include "diagnose/faults/suspected.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "diagnose/faults/fault.h"
#include "diagnose/problem_around.h"

namespace halfpixel::diagnose {
namespace {

constexpr std::size_t kKeptOfEachSlot = 4;
constexpr std::size_t kWitnesses = 48;
constexpr double kLarge = 1.0 / 8;  // Of an error, beside a larger one.
// In samples read, for the faults that alter the input.
constexpr double kWork = 4e7;

// Tells how many of the answer's largest errors a prediction mends, less what it spoils.
class Screen {
 public:
  explicit Screen(const Judge& judge) : observed_(judge.observed()) {
    const Tensor& answer = judge.problem().answer();
    std::vector<Witness> all;
    double largest = 0;
    for (const std::int64_t position : judge.pool()) {
      const double error =
          all.emplace_back(position, error_of(position, answer.bits(position))).error;
      if (std::isfinite(error)) largest = std::max(largest, error);
    }
    // Garbage must not hide the errors that a fault's known elements have.
    const double range = std::max(answer.extent().largest, judge.problem().facts().largest_sample);
    least_ = kLarge * std::min(largest, 2 * range);
    for (const Witness& each : all) {
      const bool is_large = each.error > least_;
      large_ += is_large ? 1 : 0;
      std::vector<Witness>& kind = is_large ? missed_ : near_;
      if (kind.size() < kWitnesses) kind.push_back(each);
    }
    large_ /= static_cast<double>(all.size());
  }

  [[nodiscard]] double share_of_large_errors() const { return large_; }

  // It is 0 unless a quarter of the errors are mended.
  [[nodiscard]] double score(const Prediction& prediction) const {
    constexpr double kFirstLook = 12;
    double known = 0;
    double mended = 0;
    for (const auto& [position, error] : missed_) {
      if (!prediction.knows(position)) continue;
      known += 1;
      const double now = error_of(position, prediction.bits_at(position));
      mended += now <= kLarge * std::min(error, least_ / kLarge) ||
                        (now <= 1 && error > 2 && observed_.scalar().is_int())
                    ? 1
                    : 0;
      if (known == kFirstLook && mended == 0) return 0;
    }
    if (4 * mended < known || mended == 0) return 0;
    double spoilt = 0;
    for (const auto& [position, error] : near_) {
      const bool is_far = error_of(position, prediction.bits_at(position)) > error + least_;
      spoilt += is_far && prediction.knows(position) ? 1 : 0;
    }
    const double share = mended / known;
    return std::max(0.0, (share * share * (1 + std::log2(mended))) - (spoilt / kWitnesses));
  }

 private:
  struct Witness {
    std::int64_t position = 0;
    double error = 0;
  };

  [[nodiscard]] double error_of(std::int64_t position, std::uint64_t bits) const {
    if (observed_.same(observed_.bits(position), bits)) return 0;
    const double error = std::abs(observed_.difference(observed_.bits(position), bits));
    return std::isnan(error) ? HUGE_VAL : error;
  }

  const Tensor& observed_;
  double least_ = 0;
  double large_ = 0;
  std::vector<Witness> missed_;
  std::vector<Witness> near_;
};

class Suspected final : public ProblemAround {
 public:
  Suspected(Problem& problem, const Tensor& observed) : ProblemAround(problem) {
    Judge judge(problem, observed);
    const bool may_have_faults =
        judge.same_shape() && observed.size() > 0 && observed.parts() == 1 &&
        !(observed.scalar().is_float() && judge.reproduces({}, Tolerance::honest));
    if (may_have_faults) gather(judge);
    std::vector<const Variant*> kept;
    for (auto& [slot, suspects] : suspects_) {
      for (Suspect& each : suspects) {
        kept.push_back(each.variant);
        if (each.fault) each.fault->settle_in(problem);
      }
    }
    for (const Entry& entry : problem.catalogue()) {
      if (!entry.variant->nature.is_screened || std::erase(kept, entry.variant) > 0)
        catalogue_.push_back(entry);
    }
    // No entry of the problem's own has one of these families.
    int family = -2 * static_cast<int>(problem.catalogue().size() + 1);
    for (const Variant* fault : kept) catalogue_.push_back({fault, --family});
  }

  const std::vector<Entry>& catalogue() override { return catalogue_; }

  std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis, const Tensor& data) override {
    const auto outermost = std::ranges::max_element(hypothesis, {}, [](const Variant* each) {
      return each->is_of_any_kernel ? each->slot : 0;
    });
    if (outermost == hypothesis.end() || !(*outermost)->is_of_any_kernel)
      return inner().predict(hypothesis, data);
    Hypothesis rest = hypothesis;
    std::erase(rest, *outermost);
    return static_cast<const Fault*>(*outermost)
        ->predict(rest, data, [this](const Hypothesis& others, const Tensor& read) {
          return predict(others, read);
        });
  }

  // The best suspect of each kind is tried beside each package's rounding.
  std::vector<Hypothesis> guesses() override {
    std::vector<Hypothesis> all = inner().guesses();
    if (suspects_.empty()) return all;
    for (const ProfileHypothesis& profile : inner().profiles()) {
      for (const auto& [slot, suspects] : suspects_) {
        all.push_back(profile.parts);
        all.back().push_back(suspects.front().variant);
      }
    }
    return all;
  }

 private:
  struct Suspect {
    double score = 0;
    const Variant* variant = nullptr;
    std::unique_ptr<Fault> fault{};  // It is the variant, unless that is the problem's own.
  };

  void gather(Judge& judge) {
    const Screen screen(judge);
    for (const Entry& entry : inner().catalogue()) {
      if (entry.variant->nature.is_screened) try_out(screen, {.variant = entry.variant});
    }
    double work = 0;
    const Propose propose = [&](std::unique_ptr<Fault> fault) {
      if (fault->slot == static_cast<int>(Fault::Slot::input)) {
        work += static_cast<double>(input().size()) + facts().work_per_input;
      }
      const Variant* const variant = fault.get();
      try_out(screen, {.variant = variant, .fault = std::move(fault)});
      return work < kWork;
    };
    // Such a bit shows in the output itself, so it needs no screen.
    propose_stuck_bits(judge, [&](std::unique_ptr<Fault> fault) {
      const Variant* const variant = fault.get();
      suspects_[variant->slot].push_back({1, variant, std::move(fault)});
      return true;
    });
    propose_tails(judge, propose);
    if (facts().rounds_sums && judge.screens({}, Tolerance::neighbour)) return;
    propose_misplacements(judge, propose);
    constexpr double kLeastShareByInput = 1.0 / 16;
    if (screen.share_of_large_errors() >= kLeastShareByInput)
      propose_stuck_input_bits(judge, propose);
  }

  void try_out(const Screen& screen, Suspect suspect) {
    try {
      const std::unique_ptr<Prediction> prediction = predict({suspect.variant}, input());
      if (prediction->shape() == answer().shape()) suspect.score = screen.score(*prediction);
    } catch (const Error&) {
      return;  // It does not suit the call.
    }
    if (suspect.score == 0) return;
    std::vector<Suspect>& best = suspects_[suspect.variant->slot];
    const auto rank = [](const Suspect& each) {
      return std::pair(-each.score, each.variant->nature.cost);
    };
    best.insert(std::ranges::upper_bound(best, rank(suspect), {}, rank), std::move(suspect));
    if (best.size() > kKeptOfEachSlot) best.pop_back();
  }

  std::map<int, std::vector<Suspect>> suspects_;  // By slot, the best first.
  std::vector<Entry> catalogue_;
};

}  // namespace

std::unique_ptr<Problem> with_suspected_faults(Problem& problem, const Tensor& observed) {
  return std::make_unique<Suspected>(problem, observed);
}

}  // namespace halfpixel::diagnose
