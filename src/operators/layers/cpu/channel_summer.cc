// Depthwise layers and means, in which each channel has sums of its own.
#include <algorithm>
#include <cstdlib>

#include "core/parallel.h"
#include "cpu/workspace.h"
#include "operators/layers/cpu/arrange.h"
#include "operators/layers/cpu/summer.h"

namespace halfpixel::layers {
namespace {

constexpr std::int64_t kTileSums = 4096;  // They stay in the first cache.
// The products of so many taps fit int32: 128 · 65535 · 255 < 2^31.
constexpr std::int64_t kTapsOfAPart = 128;

class ChannelSummer final : public Summer {
 public:
  ChannelSummer(const Layer& layer, const Weights& weights,
                const conventions::LayerChoices& choices, Summing summing,
                const cpu::LayerKernels& kernels)
      : window_(layer.window),
        kernels_(kernels),
        type_(layer.inputs.front().layout.type),
        summing_(summing),
        channels_(layer.products.groups),
        zero_(layer.inputs.front().zero),
        filler_(choices.pads_with_code_zero ? 0 : zero_),
        weight_stride_(layer.work() == Work::mean ? 0 : channels_),
        even_taps_(cpu::round_up(window_.taps(), 2)),
        weights_(channels_ * (weight_stride_ == 0 ? 1 : even_taps_ / 2)),
        padding_(channels_, static_cast<std::byte>(filler_)),
        zeros_(channels_) {
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      const std::span<const std::int16_t> own = weights.of(channel, 0);
      std::int64_t sum = weight_stride_ == 0 ? window_.taps() : 0;
      if (weight_stride_ == 0) weights_[channel] = 0x10001;
      for (std::int64_t tap = 0; tap < window_.taps() && weight_stride_ != 0; ++tap) {
        weights_[(tap / 2 * channels_) + channel] |= static_cast<std::uint16_t>(own[tap])
                                                     << (tap % 2 * 16);
        sum += own[tap];
      }
      offsets_.push_back(-zero_ * sum);
    }
  }

  [[nodiscard]] std::int64_t offset(std::int64_t group, std::int64_t /*column*/) const override {
    return offsets_[group];
  }

  void run(const std::byte* input, const Execution& execution,
           const std::function<void(const Tile&)>& take) const override {
    const std::int64_t pixels = window_.pixels();
    const std::int64_t stride = cpu::round_up(channels_, cpu::LayerKernels::kMostLanes);
    const std::int64_t rows = std::max<std::int64_t>(kTileSums / stride, 1);
    // A product here costs as much as several of a matrix's.
    const int threads = threads_for(
        4 * static_cast<double>(pixels * channels_) * static_cast<double>(window_.taps()),
        execution);
    parallel_for(execution, threads, [&](int thread) {
      auto* const sums =
          reinterpret_cast<std::int32_t*>(scratch(2 * rows * stride * sizeof(std::int32_t)));
      Taps taps{std::vector<const std::byte*>(even_taps_, zeros_.data()),
                std::vector<std::ptrdiff_t>(even_taps_)};
      const std::int64_t end = pixels * (thread + 1) / threads;
      for (std::int64_t first = pixels * thread / threads; first < end; first += rows) {
        const Tile tile{sums, stride, std::min(rows, end - first), channels_, first * channels_,
                        0,    1,      sums + (rows * stride)};
        if (summing_ == Summing::whole) {
          sum_whole(input, first, tile, taps, sums);
          take(tile);
        } else {
          with_code_type(
              type_, [&]<class Code>(Code) { sum_parts<Code>(input, first, tile, sums, take); });
        }
      }
    });
  }

 private:
  struct Taps {
    std::vector<const std::byte*> sources;
    std::vector<std::ptrdiff_t> steps;
  };

  // How many pixels, from this one on, have the same taps in the padding.
  [[nodiscard]] std::int64_t run_from(std::int64_t index) const {
    const WindowAxis& axis = window_.axes[2];
    if (axis.is_transposed || axis.source(index, 0) < 0) return 1;
    const std::int64_t last = axis.source(index, axis.taps - 1);
    return last < 0 ? 1
                    : std::min(((axis.input - 1 - last) / axis.stride) + 1, axis.output - index);
  }

  void sum_whole(const std::byte* input, std::int64_t first, const Tile& tile, Taps& taps,
                 std::int32_t* sums) const {
    Pixel pixel = window_.pixel_at(first);
    for (std::int64_t row = 0; row < tile.rows;) {
      std::size_t tap = 0;
      window_.for_each_tap(pixel, [&](std::int64_t source) {
        taps.sources[tap] = source < 0 ? padding_.data() : input + (source * channels_);
        taps.steps[tap++] = source < 0 ? 0 : window_.axes[2].stride * channels_;
      });
      const std::int64_t count = std::min(run_from(pixel.index[2]), tile.rows - row);
      kernels_.multiply_channels(
          {taps.sources.data(), taps.steps.data(), even_taps_, weights_.data(), weight_stride_,
           count, channels_, type_ == ElementType::int8, sums + (row * tile.stride), tile.stride});
      row += count;
      pixel.index[2] += count - 1;
      window_.advance(pixel);
    }
  }

  template <class Code>
  void sum_parts(const std::byte* input, std::int64_t first, Tile tile, std::int32_t* sums,
                 const std::function<void(const Tile&)>& take) const {
    const std::int64_t end = first + tile.rows;
    tile.rows = 1;
    for (std::int64_t number = first; number < end; ++number, tile.place += channels_) {
      std::int64_t tap = 0;
      window_.for_each_tap(window_.pixel_at(number), [&](std::int64_t source) {
        if (tap % kTapsOfAPart == 0) std::fill_n(sums, channels_, 0);
        for (std::int64_t channel = 0; channel < channels_; ++channel) {
          const auto term = static_cast<std::int32_t>(
              (source < 0 ? filler_ : element<Code>(input, (source * channels_) + channel)) -
              zero_);
          sums[channel] += (summing_ == Summing::magnitudes ? std::abs(term) : term) *
                           static_cast<std::int16_t>(
                               weights_[(tap / 2 * weight_stride_) + channel] >> (tap % 2 * 16));
        }
        ++tap;
        if (tap % kTapsOfAPart == 0 || tap == window_.taps()) take(tile);
      });
    }
  }

  const Window& window_;
  const cpu::LayerKernels& kernels_;
  ElementType type_;
  Summing summing_;
  std::int64_t channels_;
  std::int64_t zero_;
  std::int64_t filler_;           // The code of padding.
  std::ptrdiff_t weight_stride_;  // A mean's taps share one row of ones.
  std::int64_t even_taps_;
  std::vector<std::int32_t> weights_;  // Two taps' in each.
  std::vector<std::byte> padding_;     // A pixel of it.
  std::vector<std::byte> zeros_;       // What the tap that makes their number even reads.
  std::vector<std::int64_t> offsets_;
};

}  // namespace

std::unique_ptr<Summer> channel_summer(const Layer& layer, const Weights& weights,
                                       const conventions::LayerChoices& choices, Summing summing,
                                       const cpu::LayerKernels& kernels) {
  return std::make_unique<ChannelSummer>(layer, weights, choices, summing, kernels);
}

}  // namespace halfpixel::layers
