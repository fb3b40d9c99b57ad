// Ways to make a Resize smaller.
#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "operators/resize/cases/cases.h"
#include "operators/resize/operators.h"

namespace halfpixel::cases {
namespace {

// Each candidate costs a run of the runtime.
constexpr std::size_t kMostLengthPairs = 48;

// Of scales, sizes and the roi's starts; absent if `axes` leaves the axis out.
std::optional<std::size_t> list_index(const Operation& resize, std::size_t axis) {
  const Shape axes = resize.attribute("axes", Shape{});
  const std::int64_t rank = std::ssize(resize.data().shape());
  if (axes.empty()) return axis;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (std::cmp_equal((axes[i] + rank) % rank, axis)) return i;
  }
  return std::nullopt;
}

void set_entry(Operation& resize, const char* list, std::size_t index, double value) {
  if (const auto stated = resize.attributes.find(list); stated != resize.attributes.end()) {
    std::get<std::vector<double>>(stated->second).at(index) = value;
  } else if (Tensor* tensor = resize.operand(list); tensor != nullptr && tensor->size() > 0) {
    set_value(*tensor, static_cast<std::int64_t>(index), value);
  }
}

// With scales, the scale stays and `size` plays no part.
void cut_resize(Operation& resize, std::size_t axis, Span kept, std::int64_t size) {
  resize.data() = sliced(resize.data(), axis, kept.begin, kept.end);
  if (const auto index = list_index(resize, axis)) {
    set_entry(resize, "sizes", *index, static_cast<double>(size));
  }
}

// Leaves one index of the axis, which is then not resized.
void flatten(Operation& resize, std::size_t axis, std::int64_t kept) {
  if (kept < 0 || kept >= resize.data().shape()[axis]) return;
  cut_resize(resize, axis, {kept, kept + 1}, 1);
  const auto index = list_index(resize, axis);
  if (!index) return;
  set_entry(resize, "scales", *index, 1);
  if (const Tensor* roi = resize.operand("roi")) {
    set_entry(resize, "roi", *index, 0);
    set_entry(resize, "roi", *index + (roi->size() / 2), 1);
  }
}

void add_resize_cuts(EditList& edits, std::size_t axis, std::int64_t n, std::int64_t m, bool bold) {
  const auto cut = [&](Span kept, std::int64_t size) {
    edits.emplace_back([=](Operation& resize) { cut_resize(resize, axis, kept, size); });
  };
  if (const std::int64_t period = std::gcd(n, m); bold && period > 1 && n != m) {
    cut({0, n / period}, m / period);
  }
  for (const Span kept : parts_of(n, bold)) {
    cut(kept, std::max<std::int64_t>(m * (kept.end - kept.begin) / n, 1));
  }
}

// A fault on a tie shows at few pairs of lengths, and no small step leads from one to the next.
void add_length_pairs(EditList& edits, std::size_t axis, std::int64_t n, std::int64_t m,
                      bool by_sizes) {
  std::set<Span> pairs;
  const auto add = [&](std::int64_t length, std::int64_t size) {
    if (length < 1 || size < 1 || length > n || size > m) return;
    if (!pairs.insert({length, by_sizes ? size : 1}).second) return;
    edits.emplace_back([=](Operation& resize) { cut_resize(resize, axis, {0, length}, size); });
  };
  add(n, m / 2);
  add(n / 2, m);
  add(n, m - 1);
  add(n - 1, m);
  for (std::int64_t sum = 3; sum < n + m && pairs.size() < kMostLengthPairs && sum < 100; ++sum) {
    for (std::int64_t length = 1; length < sum; ++length) {
      if (2 * length != sum) add(length, sum - length);
    }
  }
}

// Only a crop has a roi.
void drop_attribute(Operation& resize, const std::string& name) {
  resize.attributes.erase(name);
  Tensor* const roi = resize.operand("roi");
  if (roi != nullptr && name == "coordinate_transformation_mode") {
    *roi = Tensor(roi->layout().type, {0});
  }
}

}  // namespace

Edits resize_edits(const Operation& resize) {
  EditList edits;
  const Shape input = resize.data().shape();
  const Shape output = output_layout(resize).shape;
  edits.emplace_back([=](Operation& smaller) {
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
      if (input[axis] == output[axis] && input[axis] > 1) cut_resize(smaller, axis, {0, 1}, 1);
    }
  });
  EditList last;
  const bool by_sizes = !resize_options(resize).sizes.empty();
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    for (const std::int64_t kept : std::set<std::int64_t>{0, input[axis] - 1}) {
      edits.emplace_back([=](Operation& smaller) { flatten(smaller, axis, kept); });
    }
    if (input[axis] != output[axis]) {
      add_length_pairs(last, axis, input[axis], output[axis], by_sizes);
    }
  }
  for (const bool bold : {true, false}) {
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
      if (input[axis] > 1) add_resize_cuts(edits, axis, input[axis], output[axis], bold);
    }
  }
  for (std::size_t axis = 0; axis < input.size() && !by_sizes; ++axis) {
    const auto index = list_index(resize, axis);
    if (!index || input[axis] == output[axis]) continue;
    for (const double scale : {0.5, 2.0, 1.5, 2.5}) {
      last.emplace_back([=](Operation& smaller) { set_entry(smaller, "scales", *index, scale); });
    }
  }
  return {edits, last, drop_attribute};
}

}  // namespace halfpixel::cases
