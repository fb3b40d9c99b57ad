#include "diagnose/places.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "core/layout.h"
#include "operation/tensor.h"

namespace halfpixel::diagnose {
namespace {

using std::to_string;

constexpr std::size_t kListedRuns = 4;
constexpr std::size_t kMostKept = std::size_t{1} << 20;
constexpr std::int64_t kLeastRepeats = 3;

std::string ordinal(std::int64_t number) {
  const std::int64_t last = number / 10 % 10 == 1 ? 0 : number % 10;
  return to_string(number) + (last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th");
}

Shape indices_above(const std::vector<std::int64_t>& counts, std::int64_t least) {
  Shape indices;
  for (std::int64_t i = 0; i < std::ssize(counts); ++i) {
    if (counts[i] > least) indices.push_back(i);
  }
  return indices;
}

// "every 16th index, from 15 and 16,". Three quarters of such indices must be among them.
std::optional<std::string> periodic_text(const Shape& indices, std::int64_t length) {
  constexpr std::int64_t kLongestPeriod = 512;
  for (std::int64_t period = 2; period * kLeastRepeats <= length && period <= kLongestPeriod;
       ++period) {
    std::set<std::int64_t> phases;
    std::string starts;
    for (const std::int64_t index : indices) {
      if (phases.size() > kListedRuns) break;
      if (phases.insert(index % period).second)
        starts += (starts.empty() ? "" : " and ") + to_string(index);
    }
    const auto count = std::ssize(phases);
    if (phases.size() <= kListedRuns && 2 * count <= period &&
        std::ssize(indices) >= kLeastRepeats * count &&
        4 * std::ssize(indices) * period >= 3 * count * length) {
      return "every " + ordinal(period) + " index, from " + starts + ",";
    }
  }
  return {};
}

// "index 3", "indices 0, 4-6", a period, or a count where they are too many to list.
std::string indices_text(const Shape& indices, std::int64_t length) {
  if (indices.size() == 1) return "index " + to_string(indices.front());
  if (const std::optional<std::string> text = periodic_text(indices, length)) return *text;
  std::string text;
  std::size_t runs = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (++runs > kListedRuns) {
      return to_string(indices.size()) + " of the indices " + to_string(indices.front()) + "-" +
             to_string(indices.back());
    }
    const std::size_t first = i;
    while (i + 1 < indices.size() && indices[i + 1] == indices[i] + 1) ++i;
    text += (text.empty() ? "indices " : ", ") + to_string(indices[first]);
    if (i > first) text.append("-").append(to_string(indices[i]));
  }
  return text;
}

std::int64_t depth_of(std::int64_t index, std::int64_t length) {
  // An axis as short as an image's channels has no inside to speak of.
  constexpr std::int64_t kShortestWithBorder = 5;
  return length < kShortestWithBorder ? kMaxAxisLength : std::min(index, length - 1 - index) + 1;
}

}  // namespace

Places::Places(Shape shape) : shape_(std::move(shape)) {}

void Places::add(std::int64_t element) {
  if (count_++ == 0) {
    first_ = element;
    for (const std::int64_t length : shape_) counts_.emplace_back(length);
  }
  last_ = element;
  if (period_ != 1) period_ = std::gcd(period_, element - first_);
  if (kept_.size() < kMostKept) kept_.push_back(element);
  std::int64_t depth = kMaxAxisLength;
  for (std::size_t axis = shape_.size(); axis-- > 0; element /= shape_[axis]) {
    const std::int64_t index = element % shape_[axis];
    ++counts_[axis][index];
    depth = std::min(depth, depth_of(index, shape_[axis]));
  }
  depth_ = std::max(depth_, depth);
}

Shape Places::index_of(std::int64_t element) const {
  Shape index(shape_.size());
  for (std::size_t axis = shape_.size(); axis-- > 0; element /= shape_[axis]) {
    index[axis] = element % shape_[axis];
  }
  return index;
}

std::pair<Shape, Shape> Places::box() const {
  std::pair<Shape, Shape> corners;
  for (const std::vector<std::int64_t>& counts : counts_) {
    const Shape indices = indices_above(counts, 0);
    corners.first.push_back(indices.front());
    corners.second.push_back(indices.back());
  }
  return corners;
}

std::string Places::in_common_slices() const {
  std::string text;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    const Shape indices = indices_above(counts_[axis], 0);
    if (std::ssize(indices) == shape_[axis]) continue;
    text += (text.empty() ? "only at " : ", and ") + indices_text(indices, shape_[axis]) +
            " of axis " + to_string(axis);
  }
  return text;
}

// Each lies in one of a few slices that hold over twice their share.
std::string Places::in_crossing_slices(const std::vector<std::size_t>& picture_axes) const {
  if (std::ssize(kept_) < count_) return {};
  const auto crowd = [&](std::size_t axis) { return 2 * count_ / shape_[axis]; };
  for (std::int64_t element : kept_) {
    bool is_covered = false;
    for (std::size_t axis = shape_.size(); axis-- > 0; element /= shape_[axis]) {
      is_covered |= counts_[axis][element % shape_[axis]] > std::max<std::int64_t>(crowd(axis), 3);
    }
    if (!is_covered) return {};
  }
  std::string text;
  std::vector<std::size_t> only_first;
  int axes = 0;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    const Shape indices = indices_above(counts_[axis], std::max<std::int64_t>(crowd(axis), 3));
    if (indices.empty()) continue;
    ++axes;
    if (indices == Shape{0}) only_first.push_back(axis);
    text += (text.empty() ? "only at " : ", or at ") + indices_text(indices, shape_[axis]) +
            " of axis " + to_string(axis);
  }
  if (axes == 2 && only_first == picture_axes) return "only in the first row and column";
  return axes > 1 ? text : "";
}

std::optional<std::string> Places::in_words(const std::vector<std::size_t>& picture_axes) const {
  const std::int64_t total =
      std::reduce(shape_.begin(), shape_.end(), std::int64_t{1}, std::multiplies());
  if (count_ == total) return "everywhere";
  if (count_ == 1) return "only at " + index_text(first());
  if (count_ == last_ - first_ + 1) {
    return "in one run, from " + index_text(first()) + " to " + index_text(index_of(last_));
  }
  const std::string common = in_common_slices();
  bool is_listed = false;  // Some axis has few of them, which the words give in full.
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    const Shape indices = indices_above(counts_[axis], 0);
    is_listed |= 4 * std::ssize(indices) <= 3 * shape_[axis] &&
                 indices_text(indices, shape_[axis]).find(" of the indices") == std::string::npos;
  }
  constexpr std::int64_t kLeastInLane = 8;
  if (period_ > 1 && count_ >= kLeastInLane && !is_listed) {
    return "only at every " + ordinal(period_) + " element, from " + index_text(first());
  }
  std::int64_t shortest = kMaxAxisLength;
  for (const std::int64_t length : shape_) {
    if (depth_of(0, length) == 1) shortest = std::min(shortest, length);
  }
  const bool is_border = depth_ <= shortest / 4;
  if (std::string crossing = in_crossing_slices(picture_axes);
      !is_listed && !crossing.empty() && (!is_border || !crossing.starts_with("only at"))) {
    return crossing;
  }
  if (is_border && !is_listed && shortest < kMaxAxisLength) {
    return "only within " + to_string(depth_) + " of the border";
  }
  return common.empty() ? std::nullopt : std::optional(common);
}

}  // namespace halfpixel::diagnose
