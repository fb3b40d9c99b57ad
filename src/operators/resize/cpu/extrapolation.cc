#include "operators/resize/cpu/extrapolation.h"

#include <algorithm>
#include <cstdlib>

#include "operators/resize/output_map.h"

namespace halfpixel::cpu {

Extrapolation::Extrapolation(const TensorLayout& output,
                             std::span<const std::optional<AxisTaps>> taps, float value,
                             const OutputMap& map)
    : element_bytes_(static_cast<std::size_t>(facts_of(output.type).bytes())),
      element_{extrapolated_bits(output.type, value, map), 0} {
  // Each axis in turn cuts a slab off both ends of what is left.
  Box rest;
  for (std::size_t axis = 0; axis < taps.size(); ++axis) {
    rest.axes.push_back(
        {output.shape[axis], 0, output.strides[axis] * facts_of(output.type).bytes()});
  }
  for (std::size_t axis = 0; axis < taps.size(); ++axis) {
    const std::optional<AxisTaps>& table = taps[axis];
    if (!table) continue;
    const auto slab = [&](std::int64_t begin, std::int64_t end) {
      Box box = rest;
      box.offset += begin * box.axes[axis].to_stride;
      box.axes[axis].length = end - begin;
      return box;
    };
    const std::int64_t end = table->begin + table->size();
    if (table->begin > 0) boxes_.push_back(slab(0, table->begin));
    if (end < output.shape[axis]) boxes_.push_back(slab(end, output.shape[axis]));
    if (table->size() == 0) break;
    if (table->size() < output.shape[axis]) rest = slab(table->begin, end);
  }
  for (Box& box : boxes_) {
    std::ranges::sort(box.axes, {}, [](const CopyAxis& each) { return std::abs(each.to_stride); });
  }
}

void Extrapolation::fill(std::byte* output) const {
  for (const Box& box : boxes_) {
    copy_strided(reinterpret_cast<const std::byte*>(element_.data()), output + box.offset, box.axes,
                 element_bytes_);
  }
}

}  // namespace halfpixel::cpu
