#include "operators/resize/cpu/effort.h"

#include <cmath>
#include <numeric>

namespace halfpixel::cpu {
namespace {

// A short axis is mostly edge, where outputs have fewer taps.
double mean_slices(const Nest& nest) {
  double slices = 1;
  for (const Dimension& each : nest.outer) {
    slices *= std::accumulate(each.taps->count.begin(), each.taps->count.end(), 0.0) /
              static_cast<double>(each.length);
  }
  return slices;
}

}  // namespace

double tile_cycles(const Nest& nest, const ResizeKernels& kernels, const Sums& sums,
                   const TileExtent& extent) {
  constexpr double kEachSlice = 100;
  const double lanes = arithmetic_of(kernels, sums.precision).lanes;
  const double each_vector = sums.precision == WeightType::wide ? 8 : 1;
  const auto row = [&](int width) { return 2 + std::ceil(width / lanes) * each_vector; };
  const double rows = extent.rows;
  const double reading =
      mean_slices(nest) * (kEachSlice + 2.0 * extent.source_rows * row(extent.source_width));
  const double along =
      (sums.ends_down_columns ? extent.source_rows : rows) * nest.x.width() * row(extent.width);
  const double down =
      rows * nest.y.width() * row(sums.ends_down_columns ? extent.width : extent.source_width);
  return (reading + along + down) / (rows * extent.width);
}

}  // namespace halfpixel::cpu
