#include "diagnose/unwritten_margin.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

#include "diagnose/memory_values.h"

namespace halfpixel::diagnose {
namespace {

constexpr std::int64_t kLeastAlien = 6;

std::int64_t volume_of(const Shape& lengths) {
  return std::reduce(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies());
}

// Visits the indices from `low` to below `high`, for as long as `visit` returns true.
template <class Visit>
bool all_indices(const Shape& low, const Shape& high, const Visit& visit) {
  for (Shape index = low; visit(index);) {
    std::size_t axis = index.size();
    while (axis > 0 && ++index[axis - 1] == high[axis - 1]) {
      --axis;
      index[axis] = low[axis];
    }
    if (axis == 0) return true;
  }
  return false;
}

std::int64_t position_of(const Shape& index, const Shape& shape) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position = position * shape[axis] + index[axis];
  }
  return position;
}

class CornerSearch {
 public:
  explicit CornerSearch(Judge& judge)
      : judge_(judge),
        facts_(judge.problem().facts()),
        observed_(judge.observed()),
        aliens_(judge, observed_.size() - 1) {}

  std::optional<Corner> run(const std::vector<Hypothesis>& suspects) && {
    if (excess_outside(Shape(observed_.shape().size())) < kLeastAlien) return {};
    for (const Hypothesis& variants : suspects) try_corner(variants, variants, {});
    if (best_) return best_;
    for (const auto& [axis, causes, whole] : judge_.problem().skipped_axes()) {
      try_corner(whole, causes, axis);
    }
    return best_;
  }

 private:
  void try_corner(const Hypothesis& hypothesis, const Hypothesis& variants,
                  std::optional<std::size_t> skipped_axis) {
    try {
      const std::unique_ptr<Prediction> prediction =
          judge_.problem().predict(hypothesis, judge_.problem().input());
      if (!prediction->admits_whole(observed_, Tolerance::honest)) return;
      Shape lengths = grown(*prediction, skipped_axis);
      const std::int64_t volume = volume_of(lengths);
      const auto margin = static_cast<double>(observed_.size() - volume);
      if (volume <= (best_ ? volume_of(best_->lengths) : 0) || !is_evidence(lengths)) return;
      const std::int64_t excess = excess_outside(lengths);
      if (excess >= kLeastAlien &&
          static_cast<double>(excess) >= MemoryValues::kLeastShare * margin &&
          is_mostly_off(lengths)) {
        best_ = {std::move(lengths), variants, skipped_axis};
      }
    } catch (const Error&) {
      return;  // The hypothesis does not suit the call.
    }
  }

  // How many more values like memory's the output has than the answer, outside a corner.
  [[nodiscard]] std::int64_t excess_outside(const Shape& corner) const {
    std::int64_t count = aliens_.excess(0, observed_.size());
    if (volume_of(corner) == 0) return count;
    all_indices(Shape(corner.size()), corner, [&](const Shape& index) {
      const std::int64_t position = position_of(index, observed_.shape());
      count -= aliens_.excess(position, position + 1);
      return true;
    });
    return count;
  }

  bool is_near(Prediction& prediction, const Shape& index) const {
    const std::int64_t position = position_of(index, prediction.shape());
    const std::uint64_t own = prediction.bits_at(position);
    const std::uint64_t observed = observed_.bits(position_of(index, observed_.shape()));
    return observed_.same(own, observed) ||
           prediction.admits(position, own, observed,
                             facts_.rounds_sums ? Tolerance::within_one : Tolerance::honest);
  }

  // From the first element, along each axis in turn, for as long as whole slices agree.
  Shape grown(Prediction& prediction, std::optional<std::size_t> skipped_axis) const {
    const std::size_t rank = observed_.shape().size();
    const auto near = [&](const Shape& index) { return is_near(prediction, index); };
    if (volume_of(prediction.shape()) == 0 || !near(Shape(rank))) return Shape(rank);
    Shape lengths(rank, 1);
    const auto grow = [&](std::size_t axis) {
      Shape low(rank);
      Shape high = lengths;
      while (lengths[axis] < std::min(observed_.shape()[axis], prediction.shape()[axis])) {
        low[axis] = high[axis]++;
        if (!all_indices(low, high, near)) return;
        ++lengths[axis];
      }
    };
    for (std::size_t axis = rank; axis-- > 0;) {
      if (axis != skipped_axis) grow(axis);
    }
    if (skipped_axis) grow(*skipped_axis);
    return lengths;
  }

  // A corner of a few elements, or of zeros, agrees with too much by chance.
  [[nodiscard]] bool is_evidence(const Shape& lengths) const {
    std::int64_t wanted = observed_.scalar().is_float() ? 2 : 4;
    return !all_indices(Shape(lengths.size()), lengths, [&](const Shape& index) {
      wanted -= aliens_.holds(observed_.bits(position_of(index, observed_.shape()))) ? 0 : 1;
      return wanted > 0;
    });
  }

  // Damage that is scattered among sound elements is no margin.
  [[nodiscard]] bool is_mostly_off(const Shape& lengths) const {
    constexpr double kMostSound = 1.0 / 4;
    const std::unique_ptr<Prediction> answer = judge_.predict({});
    double margin = 0;
    double sound = 0;
    for (const std::int64_t position : judge_.pool()) {
      const Shape index = observed_.index_of(position);
      if (std::ranges::equal(index, lengths, std::less())) continue;
      if (aliens_.holds(judge_.problem().answer().bits(position))) continue;
      margin += 1;
      sound += is_near(*answer, index) ? 1 : 0;
    }
    return sound <= kMostSound * margin;
  }

  Judge& judge_;
  const Facts& facts_;
  const Tensor& observed_;
  MemoryValues aliens_;
  std::optional<Corner> best_;
};

}  // namespace

std::optional<Corner> find_written_corner(Judge& judge, const std::vector<Hypothesis>& suspects) {
  const Tensor& observed = judge.observed();
  if (!judge.same_shape() || observed.size() == 0 || observed.parts() != 1) return {};
  return CornerSearch(judge).run(suspects);
}

}  // namespace halfpixel::diagnose
