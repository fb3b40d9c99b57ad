#include "diagnose/judge.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "core/random.h"

namespace halfpixel::diagnose {
namespace {

constexpr std::int64_t kWholePool = 768;  // A tensor of no more elements is its own pool.
constexpr std::int64_t kEvenDraws = 256;
constexpr std::int64_t kEndDraws = 8;
constexpr std::size_t kDrawsOfEachSize = 128;
constexpr int kBitsOfEachSize = 6;
constexpr std::size_t kCounterexamples = 16;
constexpr std::int64_t kChunk = 256;

// Limits on the search, in samples read. They leave room for many passes over a small tensor, and
// for a few over any.
constexpr double kSampledWork = 2e8;
constexpr double kFullWork = 3e8;
constexpr int kLeastFullRuns = 10;

// An even draw from a stream of unknown length.
class Reservoir {
 public:
  void offer(std::int64_t position) {
    if (kept_.size() < kDrawsOfEachSize) {
      kept_.push_back(position);
    } else if (const double slot = fraction_of(scatter(position)) * (seen_ + 1);
               slot < kDrawsOfEachSize) {
      kept_[static_cast<std::size_t>(slot)] = position;
    }
    seen_ += 1;
  }
  [[nodiscard]] const std::vector<std::int64_t>& kept() const { return kept_; }

 private:
  std::vector<std::int64_t> kept_;
  double seen_ = 0;
};

double unit_of(const Tensor& answer) {
  if (!answer.scalar().is_float() && !answer.scalar().is_small_float()) return 1;
  std::vector<double> sizes;
  for (std::int64_t i = 0; i < answer.size(); i += answer.size() / kEvenDraws + 1) {
    const double size = std::abs(answer.value(i));
    if (std::isfinite(size) && size > 0) sizes.push_back(size);
  }
  if (sizes.empty()) return 1;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return std::ldexp(*middle, 1 - answer.scalar().precision);
}

}  // namespace

Judge::Judge(Problem& problem, const Tensor& observed)
    : problem_(problem), observed_(observed), unit_(unit_of(problem.answer())) {
  draw_pool();
}

void Judge::draw_pool() {
  const std::int64_t size = observed_.size();
  if (size <= kWholePool) {
    for (std::int64_t position = 0; position < size; ++position) pool_.push_back(position);
  } else {
    for (std::int64_t i = 0; i < kEndDraws; ++i) pool_.insert(pool_.end(), {i, size - 1 - i});
    for (std::int64_t i = 0; i < kEvenDraws; ++i) {
      pool_.push_back(static_cast<std::int64_t>(scatter(i) % static_cast<std::uint64_t>(size)));
    }
  }
  if (size > kWholePool && same_shape()) {
    // A few large differences must not drown among many small ones.
    std::array<Reservoir, static_cast<std::size_t>(kWorstLoss) / kBitsOfEachSize + 1> sizes;
    const Tensor& answer = problem_.answer();
    for (std::int64_t position = 0; position < size; ++position) {
      if (const double off = loss(position, answer.bits(position)); off > 0) {
        sizes.at(static_cast<std::size_t>(off) / kBitsOfEachSize).offer(position);
      }
    }
    for (const Reservoir& each : sizes) {
      pool_.insert(pool_.end(), each.kept().begin(), each.kept().end());
    }
  }
  std::ranges::sort(pool_, {}, [](std::int64_t position) { return scatter(~position); });
  pool_.erase(std::ranges::unique(pool_).begin(), pool_.end());
}

std::unique_ptr<Prediction> Judge::predict(const Hypothesis& hypothesis) {
  sampled_work_ += problem_.facts().work_per_prediction;
  try {
    std::unique_ptr<Prediction> prediction = problem_.predict(hypothesis, problem_.input());
    return prediction->shape() == observed_.shape() ? std::move(prediction) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

std::uint64_t Judge::bits_at(const Prediction& prediction, std::int64_t position) {
  sampled_work_ += problem_.facts().work_per_probe;
  return prediction.bits_at(position);
}

std::optional<std::vector<std::uint64_t>> Judge::on_pool(const Hypothesis& hypothesis) {
  const std::unique_ptr<Prediction> candidate = predict(hypothesis);
  if (!candidate) return {};
  std::vector<std::uint64_t> bits;
  bits.reserve(pool_.size());
  try {
    for (const std::int64_t position : pool_) bits.push_back(bits_at(*candidate, position));
  } catch (const Error&) {
    return {};
  }
  return bits;
}

double Judge::loss(std::int64_t position, std::uint64_t bits) const {
  const std::uint64_t observed = observed_.bits(position);
  if (observed_.same(bits, observed)) return 0;
  const double units = std::abs(observed_.difference(observed, bits)) / unit_;
  if (!std::isfinite(units)) return kWorstLoss;
  // The encoding of a double is its base-2 logarithm, linear within each binade.
  const auto steps = std::bit_cast<std::int64_t>(1 + units) - std::bit_cast<std::int64_t>(1.0);
  return std::min(1 + static_cast<double>(steps) * 0x1p-52, kWorstLoss);
}

std::optional<bool> Judge::recall(const Hypothesis& hypothesis, Tolerance tolerance) const {
  for (const Ruling& ruling : rulings_) {
    const bool implies =
        ruling.passes ? ruling.tolerance == Tolerance::exact : tolerance == Tolerance::exact;
    if ((implies || ruling.tolerance == tolerance) &&
        std::ranges::is_permutation(ruling.hypothesis, hypothesis)) {
      return ruling.passes;
    }
  }
  return {};
}

bool Judge::screens(const Hypothesis& hypothesis, Tolerance tolerance) {
  if (const std::optional<bool> known = recall(hypothesis, tolerance)) return *known;
  const std::unique_ptr<Prediction> candidate = predict(hypothesis);
  try {
    // The latest counterexamples are the likeliest to tell.
    return candidate && std::all_of(pool_.rbegin(), pool_.rend(), [&](std::int64_t position) {
             return admits(*candidate, position, bits_at(*candidate, position), tolerance);
           });
  } catch (const Error&) {
    return false;
  }
}

bool Judge::reproduces(const Hypothesis& hypothesis, Tolerance tolerance) {
  if (const std::optional<bool> known = recall(hypothesis, tolerance)) return *known;
  bool passes = false;
  try {
    passes = screens(hypothesis, tolerance) && confirm(hypothesis, tolerance);
  } catch (const Error&) {
    passes = false;  // Its weights sum to zero somewhere.
  }
  rulings_.push_back({hypothesis, tolerance, passes});
  return passes;
}

bool Judge::confirm(const Hypothesis& hypothesis, Tolerance tolerance) {
  const std::unique_ptr<Prediction> candidate = predict(hypothesis);
  if (observed_.size() <= kWholePool) return candidate->admits_whole(observed_, tolerance);

  const Tensor& output = output_of(hypothesis, *candidate);
  const std::size_t known = pool_.size();
  for (std::int64_t begin = 0; begin < observed_.size(); begin += kChunk) {
    // One counterexample from a chunk is enough, so that they come from many rows.
    for (std::int64_t i = begin; i < std::min(begin + kChunk, observed_.size()); ++i) {
      if (admits(*candidate, i, output.bits(i), tolerance)) continue;
      pool_.push_back(i);
      break;
    }
    if (pool_.size() == known + kCounterexamples) break;
  }
  return pool_.size() == known && candidate->admits_whole(observed_, tolerance);
}

const Tensor& Judge::output_of(const Hypothesis& hypothesis, const Prediction& prediction) {
  Hypothesis evaluated = hypothesis;
  std::erase_if(evaluated, [](const Variant* variant) { return variant->nature.frees_ties; });
  if (evaluated.empty()) return problem_.answer();
  if (!output_) output_.emplace(observed_.layout().type, observed_.shape());
  if (output_hypothesis_ != evaluated) {
    output_hypothesis_.reset();
    ++full_runs_;
    prediction.run(*output_);
    output_hypothesis_ = evaluated;
  }
  return *output_;
}

bool Judge::exhausted() const {
  const double run = static_cast<double>(observed_.size()) * problem_.facts().work_per_element;
  return sampled_work_ > kSampledWork ||
         (full_runs_ >= kLeastFullRuns && full_runs_ * run > kFullWork);
}

}  // namespace halfpixel::diagnose
