// The layers that only move codes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout.h"
#include "core/text.h"
#include "operators/key_values.h"
#include "operators/layers/reading.h"

namespace halfpixel::layers {
namespace {

using std::to_string;

Shape required(const Reader& reader, std::string_view name) {
  const std::optional<Shape> list = reader.integers(name);
  if (!list) reader.refuse("it lacks " + std::string(name));
  return *list;
}

// No two are the same. If they are absent, the first `count`.
std::vector<std::size_t> axes_of(const Reader& reader, std::string_view name, std::size_t rank,
                                 std::size_t count) {
  Shape given(count);
  std::iota(given.begin(), given.end(), 0);
  given = reader.integers(name).value_or(given);
  std::vector<std::size_t> axes;
  for (const std::int64_t each : given) {
    axes.push_back(reader.axis(name, each, rank));
    if (std::ranges::count(axes, axes.back()) > 1) {
      reader.refuse(std::string(name) + " is " + to_text(given) + ", which repeats an axis");
    }
  }
  return axes;
}

Shape reshaped_shape(const Reader& reader, const Shape& from) {
  Shape shape = required(reader, "shape");
  const std::string fault = "shape " + to_text(shape) + " does not fit X of shape " + to_text(from);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 0 || reader.flag("allowzero")) continue;
    if (axis >= from.size()) reader.refuse(fault);
    shape[axis] = from[axis];
  }
  const auto open = std::ranges::find(shape, -1);
  if (open != shape.end()) *open = 1;
  if (std::ranges::any_of(shape, [](std::int64_t length) { return length < 0; })) {
    reader.refuse(fault);
  }
  const std::int64_t stated = checked_element_count(ElementType::uint8, shape, "Reshape: shape");
  if (open != shape.end() && stated != 0) *open = element_count(from) / stated;
  if (element_count(shape) != element_count(from)) reader.refuse(fault);
  return shape;
}

Shape flattened_shape(const Reader& reader, const Shape& from) {
  const auto given = reader.operation.attribute<std::int64_t>("axis", 1);
  const auto middle =
      given == std::ssize(from)
          ? from.end()
          : from.begin() + static_cast<std::ptrdiff_t>(reader.axis("axis", given, from.size()));
  return {element_count({from.begin(), middle}), element_count({middle, from.end()})};
}

Shape squeezed_shape(const Reader& reader, const Shape& from) {
  const std::vector<std::size_t> axes = axes_of(reader, "axes", from.size(), 0);
  Shape shape;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    const bool goes = axes.empty() ? from[axis] == 1 : std::ranges::count(axes, axis) != 0;
    if (goes && from[axis] != 1) {
      reader.refuse("axis " + to_string(axis) + " of " + to_text(from) + " is not of length 1");
    }
    if (!goes) shape.push_back(from[axis]);
  }
  return shape;
}

Shape unsqueezed_shape(const Reader& reader, Shape shape) {
  const std::size_t rank = shape.size() + required(reader, "axes").size();
  std::vector<std::size_t> axes = axes_of(reader, "axes", rank, 0);
  std::ranges::sort(axes);
  for (const std::size_t axis : axes) {
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  }
  return shape;
}

void transpose(const Reader& reader, TensorLayout& layout) {
  const std::size_t rank = layout.shape.size();
  std::vector<std::size_t> order = axes_of(reader, "perm", rank, rank);
  if (!reader.integers("perm")) std::ranges::reverse(order);
  if (order.size() != rank) reader.refuse("perm must list all " + to_string(rank) + " axes");
  layout = permuted(layout, order);
}

void cut(Codes& codes, std::size_t axis, std::int64_t start, std::int64_t count,
         std::int64_t step) {
  if (count > 0) codes.offset += start * codes.layout.strides[axis];
  if (count > 1) codes.layout.strides[axis] *= step;
  codes.layout.shape[axis] = count;
}

void slice(const Reader& reader, Codes& codes) {
  const Shape starts = required(reader, "starts");
  const Shape ends = required(reader, "ends");
  const Shape steps = reader.integers("steps").value_or(Shape(starts.size(), 1));
  const auto axes = axes_of(reader, "axes", codes.layout.shape.size(), starts.size());
  if (ends.size() != starts.size() || steps.size() != starts.size() ||
      axes.size() != starts.size()) {
    reader.refuse("starts, ends, axes and steps must be of one length");
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (steps[i] == 0) reader.refuse("steps is " + to_text(steps) + "; none may be 0");
    const std::int64_t length = codes.layout.shape[axes[i]];
    if (length == 0) continue;
    const std::int64_t step = std::clamp(steps[i], -length, length);
    const std::int64_t back = step < 0 ? 1 : 0;
    const auto place = [&](std::int64_t given, std::int64_t least) {
      return std::clamp(given < 0 ? given + length : given, least, length - back);
    };
    const std::int64_t start = place(starts[i], 0);
    const std::int64_t span = (place(ends[i], -back) - start) * (step < 0 ? -1 : 1);
    cut(codes, axes[i], start, span > 0 ? ((span - 1) / std::abs(step)) + 1 : 0, step);
  }
}

// Each output of a Split is a layer of its own: number `output` of `outputs`.
void split(const Reader& reader, Codes& codes) {
  const Operation& operation = reader.operation;
  const Shape& shape = codes.layout.shape;
  const std::size_t axis =
      reader.axis("axis", operation.attribute<std::int64_t>("axis", 0), shape.size());
  const auto count = operation.attribute<std::int64_t>("outputs", 1);
  const auto index = operation.attribute<std::int64_t>("output", 0);
  if (index < 0 || index >= count || count > 1 << 20 ||
      operation.attribute("num_outputs", count) != count) {
    reader.refuse("there is no output " + to_string(index) + " of " + to_string(count) +
                  ", or num_outputs is another number");
  }
  Shape lengths(count, (shape[axis] + count - 1) / count);
  lengths.back() = shape[axis] - ((count - 1) * lengths.front());
  lengths = reader.integers("split").value_or(lengths);
  const auto fits = [&](std::int64_t length) { return length >= 0 && length <= shape[axis]; };
  if (std::ssize(lengths) != count || !std::ranges::all_of(lengths, fits) ||
      std::reduce(lengths.begin(), lengths.end()) != shape[axis]) {
    reader.refuse("an axis of " + to_string(shape[axis]) + " cannot be split into " +
                  to_string(count) + " parts as " + to_text(lengths));
  }
  cut(codes, axis, std::reduce(lengths.begin(), lengths.begin() + index), lengths[index], 1);
}

void concatenate(const Reader& reader, Layer& layer) {
  Shape& shape = layer.output.shape = layer.inputs.front().layout.shape;
  if (!reader.operation.attributes.contains("axis")) reader.refuse("it lacks axis");
  layer.axis =
      reader.axis("axis", reader.operation.attribute<std::int64_t>("axis", 0), shape.size());
  shape[layer.axis] = 0;
  for (const Codes& each : layer.inputs) {
    Shape other = each.layout.shape;
    if (other.size() == shape.size()) {
      shape[layer.axis] += other[layer.axis];
      other[layer.axis] = shape[layer.axis];
    }
    if (other != shape) {
      reader.refuse("the shapes " + to_text(layer.inputs.front().layout.shape) + " and " +
                    to_text(each.layout.shape) + " differ beyond axis " + to_string(layer.axis));
    }
    if (layer.is_bare) reader.require_type("an input", each.layout.type, {layer.output.type});
  }
}

void pad(const Reader& reader, Layer& layer) {
  Codes& codes = layer.inputs.front();
  const std::size_t rank = codes.layout.shape.size();
  const Shape pads = required(reader, "pads");
  const std::vector<std::size_t> axes = axes_of(reader, "axes", rank, rank);
  const auto name = reader.operation.attribute<std::string>("mode", "constant");
  const conventions::Named<Padding::Mode> modes{{"constant", "edge", "reflect", "wrap"}};
  const std::optional<Padding::Mode> mode = modes.parse(name);
  if (!mode) reader.refuse("mode is '" + name + "'; use " + modes.allowed());
  const double value = reader.real("constant_value").value_or(reader.real("value").value_or(0));
  if (!std::isfinite(value)) reader.refuse("its constant is " + number_text(value));
  const std::string fault =
      "pads " + to_text(pads) + " does not fit X of shape " + to_text(codes.layout.shape);
  const auto is_too_long = [](std::int64_t each) {
    return each < -kMaxAxisLength || each > kMaxAxisLength;
  };
  if (pads.size() != 2 * axes.size() || std::ranges::any_of(pads, is_too_long))
    reader.refuse(fault);

  Padding padding{Shape(rank, 0), *mode, value};
  Shape& shape = layer.output.shape = codes.layout.shape;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t before = pads[i];
    const std::int64_t after = pads[axes.size() + i];
    // A negative pad cuts, before any is added.
    const std::int64_t start = std::max<std::int64_t>(-before, 0);
    const std::int64_t kept = shape[axes[i]] - start - std::max<std::int64_t>(-after, 0);
    shape[axes[i]] += before + after;
    if (kept < 0 || (kept == 0 && shape[axes[i]] > 0 && mode != Padding::Mode::constant)) {
      reader.refuse(fault);
    }
    cut(codes, axes[i], start, kept, 1);
    padding.before[axes[i]] = before + start;
  }
  layer.padding = std::move(padding);
}

}  // namespace

std::int64_t Padding::source(std::size_t axis, std::int64_t index, std::int64_t length) const {
  const std::int64_t place = index - before[axis];
  if (place >= 0 && place < length) return place;
  const auto modulo = [&](std::int64_t period) { return ((place % period) + period) % period; };
  switch (mode) {
    case Mode::constant: return -1;
    case Mode::edge: return place < 0 ? 0 : length - 1;
    case Mode::wrap: return modulo(length);
    case Mode::reflect: break;
  }
  return length == 1 ? 0 : length - 1 - std::abs(modulo((2 * length) - 2) - (length - 1));
}

void read_move(const Reader& reader, Layer& layer) {
  Codes& codes = layer.inputs.front();
  const Shape from = codes.layout.shape;
  std::optional<Shape> reshaped;
  switch (layer.kind) {
    case Kind::concat: concatenate(reader, layer); return;
    case Kind::pad: pad(reader, layer); return;
    case Kind::reshape: reshaped = reshaped_shape(reader, from); break;
    case Kind::flatten: reshaped = flattened_shape(reader, from); break;
    case Kind::squeeze: reshaped = squeezed_shape(reader, from); break;
    case Kind::unsqueeze: reshaped = unsqueezed_shape(reader, from); break;
    case Kind::transpose: transpose(reader, codes.layout); break;
    case Kind::slice: slice(reader, codes); break;
    case Kind::split: split(reader, codes); break;
    default: break;
  }
  layer.reshapes = reshaped.has_value();
  layer.output.shape = reshaped.value_or(codes.layout.shape);
  if (layer.reshapes || layer.kind == Kind::transpose) layer.output.channels_last = false;
}

}  // namespace halfpixel::layers
