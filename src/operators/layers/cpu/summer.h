// The integer sums of a Conv, a MatMul or a mean (I1), tile by tile.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "arithmetic/choices.h"
#include "halfpixel/execution.h"
#include "operators/layers/kernels/interface.h"
#include "operators/layers/layer.h"

namespace halfpixel::layers {

// Some outputs' sums, or a part of each. The output at `place` in memory is the first.
struct Tile {
  const std::int32_t* sums = nullptr;
  std::ptrdiff_t stride = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t place = 0;
  std::int64_t column = 0;        // Which the first is, in the layer's parameters.
  std::int64_t factor = 1;        // What a part is to be multiplied by.
  std::int32_t* spare = nullptr;  // As many words as it has sums.
};

// The weights less their zero points, in the order [group][column][term]; or a mean's ones.
class Weights {
 public:
  explicit Weights(const Layer& layer);

  [[nodiscard]] std::int64_t terms() const { return terms_; }
  [[nodiscard]] std::span<const std::int16_t> of(std::int64_t group, std::int64_t column) const {
    return std::span(values_).subspan(stride_ * ((group * columns_) + column), terms_);
  }

  // The most that any part of any sum can be in size, with codes less or with their zero point.
  [[nodiscard]] double largest_sum() const { return largest_sum_; }
  [[nodiscard]] bool fit_bytes() const { return fit_bytes_; }

  void make_positive();

 private:
  std::vector<std::int16_t> values_;
  std::int64_t terms_;
  std::int64_t columns_;
  std::int64_t stride_ = 0;
  double largest_sum_ = 0;
  bool fit_bytes_ = true;
};

enum class Summing : std::uint8_t {
  // Each tile has whole sums, less offset(). For 8-bit codes whose sums are known to fit int32.
  whole,
  parts,       // Each output comes in several tiles, from one thread, which add up to its sum.
  magnitudes,  // Likewise, of the products' sizes.
};

// It holds the packed weights. The layer must outlive it, though its own weights need not.
class Summer {
 public:
  virtual ~Summer() = default;

  // `input` is dense, in the row-major order of the layer's view.
  virtual void run(const std::byte* input, const Execution& execution,
                   const std::function<void(const Tile&)>& take) const = 0;

  // What a whole sum still lacks, for each column of each group.
  [[nodiscard]] virtual std::int64_t offset(std::int64_t group, std::int64_t column) const = 0;
};

std::unique_ptr<Summer> matrix_summer(const Layer& layer, const Weights& weights,
                                      const conventions::LayerChoices& choices, Summing summing,
                                      const cpu::LayerKernels& kernels);

// For a layer whose products are depthwise.
std::unique_ptr<Summer> channel_summer(const Layer& layer, const Weights& weights,
                                       const conventions::LayerChoices& choices, Summing summing,
                                       const cpu::LayerKernels& kernels);

// Memory of the calling thread's own, which starts a cache line and is kept for its next call.
std::byte* scratch(std::size_t bytes);

// How many threads so much work is worth.
int threads_for(double products, const Execution& execution);

}  // namespace halfpixel::layers
