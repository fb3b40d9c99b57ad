#include "operators/resize/conventions/axis_faults.h"

#include <algorithm>

namespace halfpixel::conventions {

AxisFaults::AxisFaults(const ResizeSpec& spec, std::size_t axis, const FaultChoices& faults)
    : border_(faults.border),
      seam_(axis < 64 && ((faults.tiled_axes >> axis) & 1) != 0 ? faults.seam : Seam::none),
      tile_(faults.tile),
      length_(spec.axes[axis].input_length),
      outputs_(spec.axes[axis].output_length),
      is_linear_(spec.mode == ResizeMode::linear) {}

std::optional<Coordinate> AxisFaults::at_border(std::optional<Coordinate> c) const {
  if (!c || (border_ != Border::blank && border_ != Border::shifted)) return c;
  const auto [top, bottom] = c->exact();
  if (border_ == Border::blank) {
    return top < 0 || top > (length_ - 1) * bottom ? std::nullopt : c;
  }
  return top < 0 ? Coordinate{.ratio = {top + bottom, bottom}} : c;
}

std::optional<Extrapolation> AxisFaults::extrapolation(const Coordinate& c) const {
  const bool may = border_ == Border::truncated || border_ == Border::extrapolated;
  if (!may || !is_linear_ || length_ < 2) return {};
  const auto [top, bottom] = c.exact();
  if (top < 0) return Extrapolation{0, {top, bottom}};
  if (border_ == Border::truncated || top <= (length_ - 1) * bottom) return {};
  return Extrapolation{length_ - 2, {top - (length_ - 2) * bottom, bottom}};
}

IndexRange AxisFaults::readable(const AxisCoordinates& coordinates, std::int64_t j) const {
  if (seam_ == Seam::none) return {0, length_};
  const auto sample = [&](std::int64_t index, Rounding rounding) {
    const auto whole = static_cast<std::int64_t>(coordinates.at(index).exact().rounded(rounding));
    return std::clamp<std::int64_t>(whole, 0, length_ - 1);
  };
  const std::int64_t first = j - (j % tile_);
  const std::int64_t end = std::min(first + tile_, outputs_);
  switch (seam_) {
    case Seam::output_cells:
      return {first * length_ / outputs_, ((end * length_) + outputs_ - 1) / outputs_};
    case Seam::output_floors: {
      const auto [low, high] =
          std::minmax({sample(first, Rounding::floor), sample(end - 1, Rounding::floor)});
      return {low, end == outputs_ ? length_ : high + 1};
    }
    case Seam::last_of_output:
      return {0, j + 1 == first + tile_ ? sample(j, Rounding::floor) + 1 : length_};
    default: break;
  }
  const std::int64_t own =
      sample(j, seam_ == Seam::input_by_floor ? Rounding::floor : Rounding::half_up);
  return {own - (own % tile_), std::min(own - (own % tile_) + tile_, length_)};
}

}  // namespace halfpixel::conventions
