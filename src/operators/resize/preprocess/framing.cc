// The rules are computed in doubles, in the order in which the libraries do, since their roundings
// decide a length.
#include "operators/resize/preprocess/framing.h"

#include <algorithm>
#include <cmath>

#include "core/layout.h"

namespace halfpixel::preprocess {
namespace {

using Reals = std::array<double, 2>;

Reals reals_of(Size size) { return {static_cast<double>(size[0]), static_cast<double>(size[1])}; }

Reals by_shortest_edge(Reals picture, double edge, std::optional<std::int64_t> longest_edge) {
  const double shorter = std::min(picture[0], picture[1]);
  const double longer = std::max(picture[0], picture[1]);
  if (longest_edge && longer / shorter * edge > static_cast<double>(*longest_edge)) {
    edge = static_cast<double>(*longest_edge) * shorter / longer;
  }
  const double whole = std::nearbyint(edge);
  if (whole == shorter) return picture;
  const double other = std::floor(edge * longer / shorter);
  return picture[0] <= picture[1] ? Reals{whole, other} : Reals{other, whole};
}

Reals in_proportion(Reals picture, Reals box, bool fits_inside, SizeRounding rounding) {
  if (rounding == SizeRounding::quotient) {
    const auto [low, high] = std::minmax({picture[0] / box[0], picture[1] / box[1]});
    const double ratio = fits_inside ? high : low;
    return {std::nearbyint(picture[0] / ratio), std::nearbyint(picture[1] / ratio)};
  }
  const auto [low, high] = std::minmax({box[0] / picture[0], box[1] / picture[1]});
  for (double& side : picture) {
    side *= fits_inside ? low : high;
    side = rounding == SizeRounding::floor ? std::floor(side) : std::nearbyint(side);
  }
  return picture;
}

Reals by_rule(const Settings& settings, Reals picture) {
  if (!settings.size) return picture;
  const Reals size = reals_of(*settings.size);
  if (settings.resize == SizeRule::fixed) return size;
  if (settings.resize == SizeRule::shortest_edge) {
    return by_shortest_edge(picture, size[0], settings.longest_edge);
  }
  return in_proportion(picture, size, settings.resize == SizeRule::inside, settings.size_rounding);
}

std::int64_t half_of(std::int64_t margin, Offset rounding) {
  const std::int64_t below = margin / 2;
  const bool goes_up =
      rounding == Offset::ceil || (rounding == Offset::half_even && below % 2 != 0);
  return goes_up ? margin - below : below;
}

}  // namespace

Frame frame_of(const Settings& settings, Size picture) {
  const Reals sides = by_rule(settings, reals_of(picture));
  const auto multiple = static_cast<double>(settings.multiple);
  Frame frame{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double side = std::max(std::nearbyint(sides[axis] / multiple), 1.0) * multiple;
    if (sides[axis] < 1 || side > kMaxAxisLength) {
      throw Error("preprocess: a picture of " + std::to_string(picture[0]) + " by " +
                  std::to_string(picture[1]) + " is too narrow for the size rule");
    }
    frame.resized[axis] = static_cast<std::int64_t>(side);
    frame.canvas[axis] = settings.crop ? (*settings.crop)[axis] : frame.resized[axis];
    const std::int64_t margin = frame.canvas[axis] - frame.resized[axis];
    frame.corner[axis] = margin > 0 ? half_of(margin, settings.pad_rounding)
                                    : -half_of(-margin, settings.crop_rounding);
  }
  return frame;
}

}  // namespace halfpixel::preprocess
