#include "cases/shrink.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include "core/float_environment.h"
#include "halfpixel/error.h"

namespace halfpixel::cases {
namespace {

// An edit may leave the operation as it was, or not valid: Shrinker passes over those.
using Edits = std::vector<std::function<void(Operation&)>>;

// Each candidate costs a run of the runtime, so these bound the searches that try everything.
constexpr std::size_t kMostLengthPairs = 48;
constexpr std::int64_t kMostSingleElements = 12;

struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  auto operator<=>(const Span&) const = default;
};

std::int64_t bits_to_write(double value) {
  if (value == 0) return 0;
  if (!std::isfinite(value)) return 16;
  const int significant = 53 - std::countr_zero(std::bit_cast<std::uint64_t>(value) | (1ULL << 52));
  return significant + std::abs(std::ilogb(value)) + (value < 0 ? 1 : 0);
}

// The parts of an axis worth keeping: the halves, or all but one end.
std::vector<Span> parts_of(std::int64_t length, bool bold) {
  if (bold) return {{0, (length + 1) / 2}, {length / 2, length}};
  if (length <= 3) return {};
  return {{0, length - 1}, {1, length}};
}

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

void add_resize_cuts(Edits& edits, std::size_t axis, std::int64_t n, std::int64_t m, bool bold) {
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
void add_length_pairs(Edits& edits, std::size_t axis, std::int64_t n, std::int64_t m,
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

// Returns the edits that are worth a try only when all others have failed.
Edits add_resize_edits(Edits& edits, const Operation& resize) {
  const Shape input = resize.data().shape();
  const Shape output = output_layout(resize).shape;
  edits.emplace_back([=](Operation& smaller) {
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
      if (input[axis] == output[axis] && input[axis] > 1) cut_resize(smaller, axis, {0, 1}, 1);
    }
  });
  Edits last;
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
  return last;
}

// Each element that is kept keeps its parameters.
void cut_quantization(Operation& node, std::size_t axis, Span kept) {
  const QuantizeSpec spec = quantize_spec(node);
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    const ParameterSpec& walk = spec.parameters[i - 1];
    if (walk.strides[axis] == 0) continue;
    const std::int64_t block = walk.blocks[axis];
    Tensor& tensor = node.operands[i].tensor;
    const std::size_t rank = tensor.shape().size();
    const bool broadcasts = node.kind == Operator::fake_quantize || rank > 1;
    const std::size_t own_axis = broadcasts ? axis + rank - spec.input.shape.size() : 0;
    const std::int64_t first = kept.begin / block;
    const std::int64_t end = (kept.end + block - 1) / block;
    if (end - first > 1) kept.begin = first * block;
    tensor = sliced(tensor, own_axis, first, end);
  }
  node.data() = sliced(node.data(), axis, kept.begin, kept.end);
}

void add_quantization_edits(Edits& edits, const Operation& node) {
  const Shape shape = node.data().shape();
  for (const bool bold : {true, false}) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      for (const Span kept : parts_of(shape[axis], bold)) {
        edits.emplace_back([=](Operation& smaller) { cut_quantization(smaller, axis, kept); });
      }
    }
  }
  // A cut across blocks must start on a block, so none of those leaves a short last one alone.
  if (const std::int64_t block = node.attribute("block_size", std::int64_t{0}); block > 0) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const Span last{shape[axis] / block * block, shape[axis]};
      edits.emplace_back([=](Operation& smaller) { cut_quantization(smaller, axis, last); });
    }
  }
  edits.emplace_back([](Operation& smaller) {  // One axis, and scalars for parameters.
    const auto is_single = [](const Operand& operand) { return operand.tensor.size() == 1; };
    if (!std::all_of(smaller.operands.begin() + 1, smaller.operands.end(), is_single)) return;
    for (Operand& operand : smaller.operands) {
      const bool is_data = &operand.tensor == &smaller.data();
      operand.tensor = reshaped(operand.tensor, is_data ? Shape{operand.tensor.size()} : Shape{});
    }
    smaller.attributes.erase("axis");
    smaller.attributes.erase("block_size");
  });
}

void add_statement_edits(Edits& edits, const Operation& node) {
  for (const auto& [name, value] : node.attributes) {
    if (name == "output_dtype") continue;  // The output keeps its type.
    edits.emplace_back([name](Operation& smaller) {
      smaller.attributes.erase(name);
      Tensor* roi = smaller.operand("roi");
      if (roi != nullptr && name == "coordinate_transformation_mode") {
        *roi = Tensor(roi->layout().type, {0});
      }
    });
  }
  edits.emplace_back([](Operation& smaller) { smaller.delivery = Delivery::initializer; });
}

template <class Change>
void add_value_edit(Edits& edits, std::size_t operand, Span changed, Change change) {
  edits.emplace_back([=](Operation& smaller) {
    Tensor& tensor = smaller.operands[operand].tensor;
    for (std::int64_t i = changed.begin; i < changed.end; ++i) {
      set_value(tensor, i, change(tensor.value(i), static_cast<double>(i)));
    }
  });
}

void add_value_edits(Edits& edits, const Operation& node) {
  const auto to = [](double level) { return [=](double, double) { return level; }; };
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    const Operand& operand = node.operands[i];
    const Span all{0, operand.tensor.size()};
    if (operand.name.ends_with("_scale")) add_value_edit(edits, i, all, to(1));
    if (operand.name.ends_with("_zero_point")) add_value_edit(edits, i, all, to(0));
  }
  const std::int64_t size = node.data().size();
  add_value_edit(edits, 0, {0, size}, [](double, double position) { return position; });
  add_value_edit(edits, 0, {0, size}, [](double value, double) { return std::round(value); });
  add_value_edit(edits, 0, {0, size}, [](double value, double) { return std::round(value / 16); });
  for (const Span half : parts_of(size, true)) add_value_edit(edits, 0, half, to(0));
  for (std::int64_t i = 0; i < size && size <= kMostSingleElements; ++i) {
    for (const double level : {0, 1}) add_value_edit(edits, 0, {i, i + 1}, to(level));
  }
}

}  // namespace

Complexity complexity_of(const Operation& operation) {
  std::int64_t bits = 0;
  for (const Operand& operand : operation.operands) {
    for (const double value : values_of(operand.tensor)) bits += bits_to_write(value);
  }
  const Shape& shape = operation.data().shape();
  return {element_count(shape) + element_count(output_layout(operation).shape), shape.size(),
          operation.attributes.size() + (operation.delivery == Delivery::initializer ? 0 : 1),
          bits};
}

Shrinker::Shrinker(Operation operation) : original_(std::move(operation)) {
  const DefaultFloatEnvironment environment;
  complexity_ = complexity_of(original_);
  Edits last;
  if (original_.kind == Operator::resize) {
    last = add_resize_edits(edits_, original_);
  } else {
    add_quantization_edits(edits_, original_);
  }
  add_statement_edits(edits_, original_);
  add_value_edits(edits_, original_);
  edits_.insert(edits_.end(), last.begin(), last.end());
}

std::optional<Operation> Shrinker::next() {
  const DefaultFloatEnvironment environment;
  const auto is_empty = [](const Operation& operation) {
    return element_count(output_layout(operation).shape) == 0;
  };
  while (tried_ < edits_.size()) {
    Operation candidate = original_;
    try {
      edits_[tried_++](candidate);
      if (complexity_of(candidate) < complexity_ && is_empty(candidate) == is_empty(original_)) {
        return candidate;
      }
    } catch (const Error&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace halfpixel::cases
