#include <string>
#include <utility>

#include "operators/layers/cases/cases.h"

namespace halfpixel::cases {
namespace {

using namespace layers;

// An axis of an operand. A negative one counts from the end.
using Axis = std::pair<std::string, std::int64_t>;
// Axes that must be cut alike. The first gives the length; one of another length is left alone.
using Link = std::vector<Axis>;

std::optional<std::size_t> find_axis(const Operation& operation, const Axis& axis) {
  const Tensor* const tensor = operation.operand(axis.first);
  if (tensor == nullptr) return std::nullopt;
  const std::int64_t rank = std::ssize(tensor->shape());
  const std::int64_t index = axis.second < 0 ? axis.second + rank : axis.second;
  return index >= 0 && index < rank ? std::optional<std::size_t>(index) : std::nullopt;
}

std::int64_t length_of(const Operation& operation, const Axis& axis) {
  const std::optional<std::size_t> index = find_axis(operation, axis);
  return index ? operation.operand(axis.first)->shape()[*index] : 0;
}

void cut(Operation& operation, const Link& link, Span kept) {
  const std::int64_t length = length_of(operation, link.front());
  for (const Axis& axis : link) {
    const std::optional<std::size_t> index = find_axis(operation, axis);
    if (!index || length_of(operation, axis) != length) continue;
    Tensor& tensor = *operation.operand(axis.first);
    tensor = sliced(tensor, *index, kept.begin, kept.end);
  }
}

Link with_parameters(Link link) {
  for (const char* const name : {"w_scale", "w_zero_point", "B", "b_scale", "b_zero_point"}) {
    link.emplace_back(name, -1);
  }
  return link;
}

std::vector<Link> links_of_conv(const Layer& layer) {
  const std::int64_t columns = layer.kind == layers::Kind::conv ? 0 : 1;
  std::vector<Link> links{{{"X", 0}}};
  if (layer.products.is_depthwise()) {
    links.push_back(with_parameters({{"W", 0}, {"X", 1}}));
  } else if (layer.products.groups == 1) {
    links.push_back(with_parameters({{"W", columns}}));
    links.push_back({{"X", 1}, {"W", 1 - columns}});
  }
  for (std::int64_t axis = 2; axis < 2 + layer.window.rank; ++axis) {
    links.push_back({{"X", axis}});
    links.push_back({{"X", axis}, {"W", axis}});
  }
  return links;
}

std::vector<Link> links_of(const Operation& operation, const Layer& layer) {
  if (layer.work() == Work::products && !layer.products.groups_are_matrices)
    return links_of_conv(layer);
  std::vector<Link> links;
  std::int64_t matrix_axes = 0;
  if (layer.work() == Work::products) {
    const std::int64_t rows = operation.attribute<std::int64_t>("transA", 0) == 0 ? -2 : -1;
    const std::int64_t columns = operation.attribute<std::int64_t>("transB", 0) == 0 ? -1 : -2;
    links = {
        {{"X", rows}}, with_parameters({{"W", columns}}), {{"X", -3 - rows}, {"W", -3 - columns}}};
    matrix_axes = 2;
  }
  for (std::int64_t axis = -std::ssize(operation.data().shape()); axis < -matrix_axes; ++axis) {
    links.push_back({{"X", axis}, {"X2", axis}, {"W", axis}});
    if (operation.operand("X2") != nullptr) links.push_back({{"X2", axis}});
  }
  return links;
}

}  // namespace

Edits layer_edits(const Operation& operation, const Layer& layer) {
  const bool is_depthwise = layer.work() == Work::products && layer.products.is_depthwise();
  const bool has_weights = layer.work() == Work::products;
  Edits edits;
  for (const bool bold : {true, false}) {
    for (const Link& link : links_of(operation, layer)) {
      for (const Span kept : parts_of(length_of(operation, link.front()), bold)) {
        edits.first.emplace_back([=](Operation& smaller) {
          cut(smaller, link, kept);
          if (has_weights) smaller.attributes.erase("kernel_shape");
          if (is_depthwise && smaller.attributes.contains("group")) {
            smaller.attributes["group"] = smaller.data().shape()[1];
          }
        });
      }
    }
  }
  return edits;
}

}  // namespace halfpixel::cases
