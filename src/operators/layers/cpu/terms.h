// The whole numbers that each output of a layer is made of, for any layer under any choices.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "operators/layers/cpu/summer.h"
#include "operators/layers/finish.h"

namespace halfpixel::layers {

// In the output's order in memory.
class AllTerms {
 public:
  AllTerms(const Layer& layer, std::vector<std::int64_t> words)
      : has_pairs_(layer.work() == Work::two_codes || layer.work() == Work::one_code),
        words_(std::move(words)) {}

  // Two codes share a word, 32 bits to each.
  static std::int64_t pair(std::int64_t first, std::int64_t second) {
    return (second << 32) + static_cast<std::uint32_t>(first);
  }

  [[nodiscard]] Terms at(std::int64_t place) const {
    const std::int64_t word = words_[place];
    return has_pairs_ ? Terms{static_cast<std::int32_t>(word), word >> 32, place}
                      : Terms{word, 0, place};
  }

 private:
  bool has_pairs_;
  std::vector<std::int64_t> words_;
};

// The layer must outlive it, though its weights need not.
class TermMaker {
 public:
  TermMaker(const Layer& layer, const conventions::Choices& choices,
            const cpu::LayerKernels& kernels, Summing summing = Summing::parts);

  [[nodiscard]] AllTerms make(std::span<const void* const> data, const Execution& execution) const;

 private:
  const Layer& layer_;
  conventions::Choices choices_;
  std::unique_ptr<Summer> summer_;
};

std::unique_ptr<Summer> summer_for(const Layer& layer, const Weights& weights,
                                   const conventions::Choices& choices, Summing summing,
                                   const cpu::LayerKernels& kernels);

// The value of each code of an 8- or 16-bit type, by its bits, less the zero point.
std::vector<std::int64_t> centred_codes(const Codes& codes);

}  // namespace halfpixel::layers
