#include "operators/resize/cpu/settler.h"

#include <cstring>
#include <new>

namespace halfpixel::cpu {

double settling_cycles(const Nest& nest) {
  const double each_tap = facts_of(nest.input_type).is_float() ? 20 : 3;
  return 200 + nest.outer_taps() * nest.y.width() * (10 + nest.x.width() * each_tap);
}

Settler::Settler(const Nest& nest, const OutputMap& map, WorkspaceLayout& layout)
    : nest_(nest),
      element_{.axis_count = static_cast<int>(nest.outer.size()) + 2,
               .weight_bits = 1,
               .output = facts_of(nest.output_type),
               .map = map} {
  for (const AxisTaps* taps : nest.all_taps()) element_.weight_bits += taps->weight_bits;
  for_each_real_type([&]<ElementType kType>() {
    if (kType != nest.input_type) return;
    evaluate_ = [](const ExactElement& element) { return ExactEvaluator<kType>(element).bits(); };
  });
  axes_ = layout.add(element_.axis_count * std::ptrdiff_t{sizeof(ExactTaps)});
  scratch_ = layout.add(std::ptrdiff_t{8} * exact_scratch_limbs(facts_of(nest.input_type),
                                                                element_.axis_count,
                                                                element_.weight_bits));
}

void Settler::settle(const Worker& worker, const Tile& tile, int row, int column) const {
  static constexpr std::uint64_t kOne = 1;
  const int pixel = column / nest_.channels();
  const int channel = column % nest_.channels();
  auto* axis = reinterpret_cast<ExactTaps*>(worker.workspace + axes_);
  ExactElement element = element_;
  element.first_sample = tile.input + channel * nest_.channel.input_stride;
  element.axes = axis;
  element.scratch = reinterpret_cast<std::uint64_t*>(worker.workspace + scratch_);
  const auto add_axis = [&](const Dimension& dimension, std::int64_t j) {
    element.first_sample += dimension.first(j) * dimension.input_stride;
    const AxisTaps* taps = dimension.taps;
    new (axis++) ExactTaps(taps == nullptr
                               ? ExactTaps{0, 1, 1, &kOne, &kOne, 1}
                               : ExactTaps{dimension.input_stride,
                                           taps->count[static_cast<std::size_t>(j)], taps->limbs,
                                           taps->numerators.data() + j * taps->stride * taps->limbs,
                                           taps->sums.data() + j * taps->limbs, taps->weight_bits});
  };
  std::int64_t index = tile.outer_index;
  for (const Dimension& each : nest_.outer) {
    add_axis(each, index % each.length);
    index /= each.length;
  }
  add_axis(nest_.y, tile.rows.begin + row);
  add_axis(nest_.x, tile.pixels.begin + pixel);

  const std::uint64_t bits = evaluate_(element);
  std::memcpy(tile.output + row * nest_.y.output_stride + pixel * nest_.x.output_stride +
                  channel * nest_.channel.output_stride,
              &bits, static_cast<std::size_t>(element.output.bytes()));
}

void Settler::settle(const Worker& worker, const Tile& tile, const Doubts& doubts) const {
  for (int i = 0; i < doubts.count; ++i) {
    settle(worker, tile, static_cast<int>(doubts.places[i] >> 16U),
           static_cast<int>(doubts.places[i] & 0xFFFFU));
  }
}

}  // namespace halfpixel::cpu
