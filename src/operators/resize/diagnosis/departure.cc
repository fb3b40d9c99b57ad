// The options of a Resize as a departure has them.
#include <algorithm>
#include <vector>

#include "operators/resize/diagnosis/prediction.h"

namespace halfpixel::diagnose {
namespace {

void skip_axis(std::size_t axis, const Shape& shape, ResizeOptions& options) {
  const auto is_it = [&](std::int64_t each) {
    return (each + shape.size()) % shape.size() == axis;
  };
  const std::size_t i = options.axes.empty()
                            ? axis
                            : std::ranges::find_if(options.axes, is_it) - options.axes.begin();
  if (i < options.sizes.size()) options.sizes[i] = shape[axis];
  if (i < options.scales.size()) options.scales[i] = 1;
}

void drop_negative_axes(const Shape& shape, ResizeOptions& options) {
  const Shape axes = options.axes;
  // The lists have a value for each axis, or in the roi's case two rounds of them.
  const auto drop = [&](auto& values) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (axes[i % axes.size()] >= 0) values[kept++] = values[i];
    }
    values.resize(kept);
  };
  drop(options.axes);
  drop(options.scales);
  drop(options.sizes);
  drop(options.roi);
  if (options.axes.empty()) options.scales.assign(shape.size(), 1);
}

// Lists that `axes` has shortened would not be for the axes that they seem to be.
void keep_to_spatial_axes(const Shape& shape, ResizeOptions& options) {
  if (options.scales.size() + options.sizes.size() != shape.size()) {
    throw Error("resize: without axes, the lists are too short");
  }
  options.axes.clear();
  for (const std::size_t axis : {0, 1}) {
    skip_axis(axis, shape, options);
    if (options.roi.size() != 2 * shape.size()) continue;
    options.roi[axis] = 0;
    options.roi[shape.size() + axis] = 1;
  }
}

void swap_lengths(const Shape& shape, ResizeOptions& options) {
  std::vector<std::size_t> resized;
  const auto rank = std::ssize(shape);
  for (std::size_t i = 0; i < options.sizes.size() + options.scales.size(); ++i) {
    const std::int64_t length = shape[options.axes.empty() ? i : (options.axes[i] + rank) % rank];
    if (options.sizes.empty() ? options.scales[i] != 1 : options.sizes[i] != length) {
      resized.push_back(i);
    }
  }
  if (resized.size() != 2) throw Error("resize: it has no two axes to swap");
  if (options.sizes.empty()) std::swap(options.scales[resized[0]], options.scales[resized[1]]);
  if (options.scales.empty()) std::swap(options.sizes[resized[0]], options.sizes[resized[1]]);
}

// `own` is the type that the call gives.
void misread_types(Misreading how, ElementType own, ResizeOptions& options) {
  options.output_type = own;
  if (how != Misreading::throughout) return;
  if (can_be_misread(facts_of(own))) options.output_type = misread(own);
  for (auto* const side : {&options.input_quantization, &options.output_quantization}) {
    if (!*side) continue;
    std::int64_t& zero = (*side)->zero_point;
    zero += zero < 0 ? 256 : zero > 127 ? -256 : 0;
  }
}

}  // namespace

ResizeOptions options_of(const ResizeDeparture& departure, ResizeOptions options,
                         const Shape& shape) {
  options.mode = departure.mode.value_or(options.mode);
  if (departure.extrapolates_zero) options.extrapolation_value = 0;
  if (departure.skipped_axis) skip_axis(*departure.skipped_axis, shape, options);
  if (departure.axes == AxesReading::without_negative) drop_negative_axes(shape, options);
  if (departure.axes == AxesReading::spatial) keep_to_spatial_axes(shape, options);
  if (departure.axes == AxesReading::swapped) swap_lengths(shape, options);
  if (departure.choices.attributes.aspect_policy || departure.skipped_axis ||
      departure.axes != AxesReading::as_given ||
      departure.choices.geometry.output_length != conventions::OutputLength::larger) {
    options.declared_shape.clear();
  }
  return options;
}

conventions::ResizeEvaluator evaluator_of(ResizeSetting& setting, const ResizeDeparture& departure,
                                          const TensorLayout& input) {
  ResizeOptions options = options_of(departure, setting.options, input.shape);
  if (departure.misreading != Misreading::none) {
    misread_types(departure.misreading, setting.answer->layout().type, options);
  }
  // Most tables serve one departure, and a cache that kept them all would be slow to search.
  constexpr int kEvaluatorsPerCache = 128;
  if (setting.evaluators++ % kEvaluatorsPerCache == 0) {
    setting.tables = std::make_unique<conventions::TableCache>();
  }
  return {input, options, departure.choices, setting.tables.get()};
}

}  // namespace halfpixel::diagnose
