// Outputs that are the bits of single samples (R4).
#include <array>
#include <cstring>

#include "cpu/strided_copy.h"
#include "operators/resize/cpu/method.h"
#include "operators/resize/cpu/shuffle_table.h"

namespace halfpixel::cpu {
namespace {

// Of a row copied pixel by pixel.
double plain_cycles(const Nest& nest) {
  return static_cast<double>(nest.x.length) * (1.5 + nest.channels() * nest.input_bytes() / 32.0);
}

std::optional<ShuffleShape> useful_shuffle(const Nest& nest, Planning& planning) {
  if (nest.x.taps == nullptr) return std::nullopt;
  const ResizeKernels& kernels = *planning.target().resize_bytes;
  const auto shape = choose_shuffle(nest.x, {.channels = nest.channels() * nest.input_bytes(),
                                             .vector_bytes = kernels.vector_bytes,
                                             .taps_per_step = 0,
                                             .window_bytes = kernels.byte_window});
  // Staging a strided row costs as much as copying it outright.
  const double staging = nest.contiguous_input_rows && nest.contiguous_output_rows
                             ? 0
                             : plain_cycles(nest) * std::min(1.0, nest.x.step());
  if (shape && planning.scrambled(shape->cycles + staging, 4) < plain_cycles(nest)) return shape;
  return std::nullopt;
}

TileWishes wishes_for(const Nest& nest, Planning& planning) {
  const double bytes = planning.scrambled(0x1p17, 12);
  return {.per_output = static_cast<double>(nest.output_bytes()),
          .cache_bytes = bytes,
          .most_samples = bytes / nest.input_bytes()};
}

class CopyMethod final : public Method {
 public:
  CopyMethod(const Nest& nest, Planning& planning, WorkspaceLayout& layout)
      : nest_(nest),
        kernels_(*planning.target().resize_bytes),
        tiling_(nest, choose_tile_shape(nest, wishes_for(nest, planning))),
        row_cycles_(plain_cycles(nest)) {
    if (const auto shape = useful_shuffle(nest, planning)) {
      shuffles_ = ShuffleTable(nest, tiling_, *shape, nullptr, false);
      staging_.emplace(nest, tiling_.extent(), layout);
      row_cycles_ = shape->cycles;
    }
  }

  [[nodiscard]] const Tiling& tiling() const override { return tiling_; }
  [[nodiscard]] std::size_t table_bytes() const override { return shuffles_.bytes(); }
  [[nodiscard]] double cycles() const override {
    const double memory =
        static_cast<double>(nest_.x.length) * nest_.channels() * nest_.input_bytes() / 16;
    return (nest_.x.taps != nullptr ? std::max(row_cycles_, memory) : memory) *
           static_cast<double>(nest_.y.length * nest_.images());
  }

  void run(const Worker& worker, const Tile& tile,
           ResizeStatistics& /*statistics*/) const override {
    const std::byte* slice = tile.input;
    std::int64_t index = tile.outer_index;
    for (const Dimension& each : nest_.outer) {
      slice += each.first(index % each.length) * each.input_stride;
      index /= each.length;
    }
    if (staging_) {
      shuffle(*staging_, worker, tile, slice);
      return;
    }
    for (int row = 0; row < tile.rows.count; ++row) {
      copy_row(tile.pixels, slice + nest_.y.first(tile.rows.begin + row) * nest_.y.input_stride,
               tile.output + row * nest_.y.output_stride);
    }
  }

 private:
  void shuffle(const Staging& staging, const Worker& worker, const Tile& tile,
               const std::byte* slice) const {
    // From the needed rows to a row for each output.
    SourceRows rows = staging.read(worker, tile, slice);
    rows.count = tile.rows.count;
    if (nest_.y.taps != nullptr && rows.index != nullptr) {
      rows.index = nest_.y.taps->first.data() + tile.rows.begin;
    } else if (nest_.y.taps != nullptr) {
      rows.index = nest_.first_rows() + tile.rows.begin;
      rows.origin = static_cast<std::int32_t>(tile.rows.source_begin);
    }
    kernels_.shuffle_copy(shuffles_.run(tile.strip), rows, staging.target(worker, tile),
                          tile.pixels.count * nest_.channels() * nest_.output_bytes());
    staging.write(worker, tile);
  }

  void copy_row(const Span& pixels, const std::byte* from, std::byte* to) const {
    const Dimension x = nest_.x;
    const Dimension channel = nest_.channel;
    const auto bytes = static_cast<std::size_t>(nest_.input_bytes());
    if (x.taps == nullptr) {
      const std::array<CopyAxis, 2> axes{
          {{channel.length, channel.input_stride, channel.output_stride},
           {pixels.count, x.input_stride, x.output_stride}}};
      copy_strided(from + pixels.begin * x.input_stride, to, axes, bytes);
      return;
    }
    const bool whole_pixels = channel.input_stride == nest_.input_bytes() &&
                              channel.output_stride == channel.input_stride;
    const std::int32_t* first = x.taps->first.data() + pixels.begin;
    const int count = pixels.count;
    with_known_size(bytes * (whole_pixels ? nest_.channels() : 1), [=](auto size) {
      for (std::int64_t c = 0; c < (whole_pixels ? 1 : channel.length); ++c) {
        for (int j = 0; j < count; ++j) {
          std::memcpy(to + c * channel.output_stride + j * x.output_stride,
                      from + c * channel.input_stride + first[j] * x.input_stride, size);
        }
      }
    });
  }

  const Nest& nest_;
  const ResizeKernels& kernels_;
  Tiling tiling_;
  double row_cycles_;
  ShuffleTable shuffles_;
  std::optional<Staging> staging_;  // Only with shuffles.
};

}  // namespace

std::unique_ptr<Method> make_copy_method(const Nest& nest, Planning& planning,
                                         WorkspaceLayout& layout) {
  return std::make_unique<CopyMethod>(nest, planning, layout);
}

}  // namespace halfpixel::cpu
