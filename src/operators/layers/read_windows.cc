// Conv, ConvTranspose and the pools.
#include <algorithm>
#include <numeric>
#include <span>

#include "core/layout.h"
#include "operators/layers/reading.h"

namespace halfpixel::layers {
namespace {

using std::to_string;

Shape list_of(const Reader& reader, std::string_view name, std::size_t count, std::int64_t least) {
  const Shape values = reader.integers(name).value_or(Shape(count, least));
  const std::string stated = std::string(name) + " is " + to_text(values);
  if (values.size() != count) reader.refuse(stated + "; give " + to_string(count) + " values");
  for (const std::int64_t value : values) {
    if (value >= least && value <= kMaxAxisLength) continue;
    reader.refuse(stated + "; each must be from " + to_string(least) + " to 2^31 - 1");
  }
  return values;
}

std::int64_t extent_of(const WindowAxis& axis) { return ((axis.taps - 1) * axis.dilation) + 1; }

void share_padding(std::int64_t total, bool more_after, WindowAxis& axis) {
  axis.before = more_after ? total >> 1 : total - (total >> 1);
  axis.after = total - axis.before;
}

void size_forward(const Reader& reader, const std::string& padding, WindowAxis& axis) {
  const auto steps = [&](std::int64_t length) { return (length + axis.stride - 1) / axis.stride; };
  if (padding.starts_with("SAME")) {
    const std::int64_t needed = ((steps(axis.input) - 1) * axis.stride) + extent_of(axis);
    share_padding(std::max<std::int64_t>(needed - axis.input, 0), padding == "SAME_UPPER", axis);
  }
  const std::int64_t room = axis.input + axis.before + axis.after - extent_of(axis);
  const bool rounds_up = reader.flag("ceil_mode") && !padding.starts_with("SAME");
  if (room < (rounds_up ? 1 - axis.stride : 0)) {
    reader.refuse("its window spans " + to_string(extent_of(axis)) + ", on an axis of " +
                  to_string(axis.input + axis.before + axis.after) + " with its padding");
  }
  axis.output = (rounds_up ? steps(room) : room / axis.stride) + 1;
  // No window starts in the padding at the end.
  if (rounds_up && (axis.output - 1) * axis.stride >= axis.input + axis.before) --axis.output;
}

void size_transposed(const Reader& reader, const std::string& padding, std::int64_t extra,
                     std::optional<std::int64_t> wanted, WindowAxis& axis) {
  axis.is_transposed = true;
  const std::int64_t full = (axis.stride * (axis.input - 1)) + extra + extent_of(axis);
  if (!wanted && padding.starts_with("SAME")) wanted = axis.input * axis.stride;
  if (wanted && *wanted > full) {
    axis.before = 0;
    axis.after = full - *wanted;
  } else if (wanted) {
    share_padding(full - *wanted, padding == "SAME_UPPER", axis);
  }
  axis.output = full - axis.before - axis.after;
  if (axis.output < 1) reader.refuse("its padding leaves an axis of " + to_string(axis.output));
}

void require_spatial_axes(const Reader& reader, const Shape& shape) {
  if (shape.size() < 3 || shape.size() > 5) {
    reader.refuse("X has shape " + to_text(shape) + "; it needs N, C and 1 to 3 further axes");
  }
}

// Its input becomes [N, spatial..., C], and its output gets that many channels.
void read_window(const Reader& reader, const Shape& kernel, std::int64_t channels, Layer& layer) {
  TensorLayout& input = layer.inputs.front().layout;
  const bool given_last = reader.flag("channels_last");
  const std::size_t rank = input.shape.size() - 2;
  std::vector<std::size_t> order(input.shape.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (!given_last) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  input = permuted(input, order);

  const auto padding = reader.operation.attribute<std::string>("auto_pad", "NOTSET");
  if (padding != "NOTSET" && padding != "VALID" && padding != "SAME_UPPER" &&
      padding != "SAME_LOWER") {
    reader.refuse("auto_pad is '" + padding + "'; use NOTSET, VALID, SAME_UPPER or SAME_LOWER");
  }
  const Shape strides = list_of(reader, "strides", rank, 1);
  const Shape dilations = list_of(reader, "dilations", rank, 1);
  const Shape pads = list_of(reader, "pads", 2 * rank, 0);
  if (padding != "NOTSET" && std::ranges::max(pads) > 0) {
    reader.refuse("it has both auto_pad " + padding + " and the pads " + to_text(pads));
  }
  const Shape extra = list_of(reader, "output_padding", rank, 0);
  const Shape wanted = list_of(reader, "output_shape", rank, 1);

  Window& window = layer.window = {.images = input.shape[0], .rank = static_cast<int>(rank)};
  Shape& shape = layer.output.shape = {window.images};
  for (std::size_t i = 0; i < rank; ++i) {
    WindowAxis& axis = window.axes.at(3 - rank + i);
    axis = {input.shape[1 + i], 1, kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]};
    if (axis.taps < 1 || axis.input < 1) {
      reader.refuse("it has a window of " + to_text(kernel) + " on an axis of " +
                    to_string(axis.input) + "; neither may be empty");
    }
    if (layer.kind == Kind::conv_transpose) {
      const bool is_wanted = reader.integers("output_shape").has_value();
      size_transposed(reader, padding, extra[i],
                      is_wanted ? std::optional(wanted[i]) : std::nullopt, axis);
    } else {
      size_forward(reader, padding, axis);
    }
    shape.push_back(axis.output);
  }
  checked_element_count(ElementType::int64, kernel, "a layer's window");
  shape.insert(given_last ? shape.end() : shape.begin() + 1, channels);
  layer.output.channels_last = !given_last;
}

// Gives the lengths of the axes that are reduced. Those must be the spatial ones.
Shape reduced_lengths(const Reader& reader, const Shape& shape) {
  std::vector<std::size_t> axes;
  for (const std::int64_t each : reader.integers("axes").value_or(Shape{})) {
    axes.push_back(reader.axis("axes", each, shape.size()));
  }
  std::ranges::sort(axes);
  std::vector<std::size_t> spatial(shape.size() - 2);
  std::iota(spatial.begin(), spatial.end(), std::size_t{2});
  if (axes != spatial) reader.refuse("only a mean over all the axes after N and C is a layer");
  return {shape.begin() + 2, shape.end()};
}

void require_a_pixel_in_each_window(const Reader& reader, const Window& window) {
  checked_element_count(ElementType::uint8, window.each(&WindowAxis::output), "a pool's output");
  for (const WindowAxis& axis : window.axes) {
    // Between the two ends, only a dilation beyond the axis can miss it.
    const std::int64_t step =
        axis.dilation > axis.input ? 1 : std::max<std::int64_t>(axis.output - 1, 1);
    for (std::int64_t index = 0; index < axis.output; index += step) {
      if (axis.counted_taps(index, false) > 0) continue;
      reader.refuse("with the pads " + to_string(axis.before) + " and " + to_string(axis.after) +
                    ", a window holds only padding");
    }
  }
}

}  // namespace

void read_conv(const Reader& reader, Layer& layer) {
  const Shape shape = layer.inputs.front().layout.shape;
  require_spatial_axes(reader, shape);
  const TensorView weights = reader.view("W");
  const Shape& lengths = weights.layout.shape;
  const auto groups = reader.operation.attribute<std::int64_t>("group", 1);
  const bool is_transposed = layer.kind == Kind::conv_transpose;
  if (groups < 1 || groups > kMaxAxisLength) {
    reader.refuse("group is " + to_string(groups) + ", but must be positive");
  }
  if (lengths.size() != shape.size() || lengths[0] % groups != 0 ||
      shape[1] != (is_transposed ? lengths[0] : lengths[1] * groups)) {
    reader.refuse("X of shape " + to_text(shape) + " does not fit W of shape " + to_text(lengths) +
                  " with group " + to_string(groups));
  }
  const Shape kernel(lengths.begin() + 2, lengths.end());
  if (const auto stated = reader.integers("kernel_shape"); stated && *stated != kernel) {
    reader.refuse("kernel_shape is " + to_text(*stated) + ", but W has shape " + to_text(lengths));
  }

  // As [group, column, taps..., channel].
  TensorLayout split = weights.layout;
  split.shape[0] /= groups;
  split.shape.insert(split.shape.begin(), groups);
  split.strides.insert(split.strides.begin(), split.shape[1] * split.strides[0]);
  std::vector<std::size_t> order{0, is_transposed ? 2U : 1U};
  for (std::size_t axis = 3; axis < split.shape.size(); ++axis) order.push_back(axis);
  order.push_back(is_transposed ? 1 : 2);
  Products& products = layer.products;
  products.weights = {weights.data, permuted(split, order)};
  products.groups = groups;
  products.columns = products.weights.layout.shape[1];
  products.channels = products.weights.layout.shape.back();

  read_window(reader, kernel, products.output_pitch(), layer);
  const bool by_groups =
      products.is_depthwise() && reader.operation.attribute<std::int64_t>("w_axis", 0) == 0;
  read_product_parameters(reader, is_transposed && !by_groups ? 1 : 0, 1, layer);
}

void read_pool(const Reader& reader, Layer& layer) {
  const Shape shape = layer.inputs.front().layout.shape;
  require_spatial_axes(reader, shape);
  const bool given_last = reader.flag("channels_last");
  Shape kernel(shape.begin() + (given_last ? 1 : 2), shape.end() - (given_last ? 1 : 0));
  if (layer.kind == Kind::reduce_mean) kernel = reduced_lengths(reader, shape);
  if (layer.kind == Kind::average_pool || layer.kind == Kind::max_pool) {
    if (!reader.integers("kernel_shape")) reader.refuse("it lacks kernel_shape");
    kernel = list_of(reader, "kernel_shape", kernel.size(), 1);
  }
  Products& products = layer.products;
  products.groups = given_last ? shape.back() : shape[1];
  products.input_scales = {{layer.inputs.front().scale}};
  products.input_zeros = {{static_cast<double>(layer.inputs.front().zero)}};
  read_window(reader, kernel, products.groups, layer);
  require_a_pixel_in_each_window(reader, layer.window);
  layer.counts_padding = reader.flag("count_include_pad");
  if (!reader.flag("keepdims", true)) layer.output.shape.resize(2);
}

}  // namespace halfpixel::layers
