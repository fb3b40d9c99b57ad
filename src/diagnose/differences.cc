#include "diagnose/differences.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "core/layout.h"

namespace halfpixel::diagnose {
namespace {

using std::to_string;

constexpr std::size_t kListedRuns = 4;

// For each axis, the indices at which some element differs.
using Marks = std::vector<std::vector<char>>;

// "index 3", "indices 0, 4-6", or a count where they are too many to list.
std::string indices_text(const std::vector<char>& marks, std::int64_t low, std::int64_t high) {
  if (low == high) return "index " + to_string(low);
  std::vector<std::string> runs;
  for (std::int64_t i = low; i <= high && runs.size() <= kListedRuns; ++i) {
    if (marks[i] == 0) continue;
    const std::int64_t first = i;
    while (i < high && marks[i + 1] != 0) ++i;
    runs.push_back(i > first ? to_string(first) + "-" + to_string(i) : to_string(i));
  }
  if (runs.size() > kListedRuns) {
    return to_string(std::ranges::count(marks, 1)) + " of the indices " + to_string(low) + "-" +
           to_string(high);
  }
  std::string text = "indices " + runs.front();
  for (std::size_t i = 1; i < runs.size(); ++i) text.append(", ").append(runs[i]);
  return text;
}

std::int64_t depth_of(std::int64_t index, std::int64_t length) {
  // An axis as short as an image's channels has no inside to speak of.
  constexpr std::int64_t kShortestWithBorder = 5;
  return length < kShortestWithBorder ? kMaxAxisLength : std::min(index, length - 1 - index) + 1;
}

class Tally {
 public:
  Tally(const Tensor& observed, const Tensor& answer)
      : observed_(observed), answer_(answer), shape_(answer.shape()) {
    for (const std::int64_t length : shape_) marks_.emplace_back(length);
  }

  Differences run() && {
    const std::int64_t total = answer_.size() / answer_.parts();
    result_.total = total;
    const std::int64_t row = shape_.empty() ? 1 : shape_.back();
    const std::int64_t item = facts_of(answer_.layout().type).bytes();
    for (std::int64_t begin = 0; begin < total; begin += row) {
      const std::int64_t offset = begin * item;
      if (std::memcmp(observed_.data() + offset, answer_.data() + offset, row * item) != 0) {
        add_row(begin, row);
      }
    }
    if (result_.count > 0) finish();
    return std::move(result_);
  }

 private:
  // Returns whether the element differs.
  bool add_element(std::int64_t element) {
    bool differs = false;
    bool finite = true;
    for (int part = 0; part < answer_.parts(); ++part) {
      const std::int64_t position = element * answer_.parts() + part;
      const std::uint64_t observed = observed_.bits(position);
      const std::uint64_t right = answer_.bits(position);
      if (answer_.same(observed, right)) continue;
      differs = true;
      const double error = answer_.difference(observed, right);
      if (!std::isfinite(error)) {
        finite = false;
        continue;
      }
      sum_ += error;
      if (std::abs(error) > result_.max_error || worst_ < 0) worst_ = position;
      result_.max_error = std::max(result_.max_error, std::abs(error));
    }
    result_.non_finite += finite ? 0 : 1;
    return differs;
  }

  void add_row(std::int64_t begin, std::int64_t length) {
    std::int64_t row_depth = 0;
    for (std::int64_t i = 0; i < length; ++i) {
      if (!add_element(begin + i)) continue;
      if (result_.count++ == 0) first_ = begin + i;
      last_ = begin + i;
      if (shape_.empty()) return;
      marks_.back()[i] = 1;
      row_depth = std::max(row_depth, depth_of(i, length));
    }
    if (row_depth == 0) return;
    std::int64_t rest = begin / length;
    for (std::size_t axis = shape_.size() - 1; axis-- > 0; rest /= shape_[axis]) {
      marks_[axis][rest % shape_[axis]] = 1;
      row_depth = std::min(row_depth, depth_of(rest % shape_[axis], shape_[axis]));
    }
    depth_ = std::max(depth_, row_depth);
  }

  void finish() {
    result_.mean_bias = sum_ / static_cast<double>(answer_.size());
    result_.first = answer_.index_of(first_ * answer_.parts());
    result_.worst = worst_ < 0 ? result_.first : answer_.index_of(worst_);
    for (const std::vector<char>& marks : marks_) {
      result_.low.push_back(std::ranges::find(marks, 1) - marks.begin());
      result_.high.push_back(marks.rend() - std::find(marks.rbegin(), marks.rend(), 1) - 1);
    }
    result_.place = place();
  }

  [[nodiscard]] std::string place() const {
    if (result_.count == result_.total) return "everywhere";
    if (result_.count == 1) return "only at " + index_text(result_.first);
    if (result_.count == last_ - first_ + 1) {
      return "in one run, from " + index_text(result_.first) + " to " +
             index_text(answer_.index_of(last_ * answer_.parts()));
    }
    std::string text;
    std::int64_t shortest = kMaxAxisLength;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (depth_of(0, shape_[axis]) == 1) shortest = std::min(shortest, shape_[axis]);
      if (std::ranges::count(marks_[axis], 1) == shape_[axis]) continue;
      text += text.empty() ? "only at " : ", and ";
      text += indices_text(marks_[axis], result_.low[axis], result_.high[axis]);
      text += " of axis " + to_string(axis);
    }
    if (!text.empty()) return text;
    if (depth_ <= shortest / 4) return "only within " + to_string(depth_) + " of the border";
    return "throughout";
  }

  const Tensor& observed_;
  const Tensor& answer_;
  const Shape& shape_;
  Marks marks_;
  Differences result_;
  double sum_ = 0;
  std::int64_t first_ = 0;
  std::int64_t last_ = 0;
  std::int64_t worst_ = -1;
  std::int64_t depth_ = 0;  // The furthest that a difference lies from the border, which is 1.
};

}  // namespace

Differences differences_between(const Tensor& observed, const Tensor& answer) {
  return answer.size() == 0 ? Differences{} : Tally(observed, answer).run();
}

}  // namespace halfpixel::diagnose
