#include "operators/resize/cpu/fine_samples.h"

#include <array>
#include <cstdint>

namespace halfpixel::cpu {
namespace {

// Calls visit(j) for each output of the span that reads the sample. Both count from its start.
template <class Visit>
void for_each_reader(const Dimension& dimension, const std::int32_t* first, const Span& span,
                     int sample, const Visit& visit) {
  if (dimension.taps == nullptr) {
    visit(sample);
    return;
  }
  const std::int32_t* count = dimension.taps->count.data();
  for (int j = 0; j < span.count; ++j) {
    const std::int64_t tap = span.source_begin + sample - first[span.begin + j];
    if (tap >= 0 && tap < count[span.begin + j]) visit(j);
  }
}

}  // namespace

bool doubt_fine_samples(const Nest& nest, const ResizeKernels& kernels, const Tile& tile,
                        const SourceRows& source, double quantum, Doubts& doubts) {
  std::array<SamplePlace, kMostFineSamples> places{};
  const int count = kernels.find_fine[nest.input_type](source, quantum, places.data());
  if (count > kMostFineSamples) return false;
  const int channels = nest.channels();
  const std::int32_t* first_pixels = nest.x.taps != nullptr ? nest.x.taps->first.data() : nullptr;
  for (int i = 0; i < count && !doubts.too_many(); ++i) {
    const SamplePlace place = places[i];
    for_each_reader(nest.y, nest.first_rows(), tile.rows, place.row, [&](int row) {
      for_each_reader(nest.x, first_pixels, tile.pixels, place.column / channels, [&](int pixel) {
        if (doubts.too_many()) return;
        const int column = pixel * channels + place.column % channels;
        doubts.places[doubts.count++] = static_cast<std::uint32_t>((row << 16) + column);
      });
    });
  }
  return !doubts.too_many();
}

}  // namespace halfpixel::cpu
