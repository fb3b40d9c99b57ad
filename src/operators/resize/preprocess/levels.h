// What each of a channel's 256 levels becomes in the batch.
#pragma once

#include <optional>

#include "operators/resize/kernels/interface.h"
#include "operators/resize/preprocess/settings.h"

namespace halfpixel::preprocess {

// Each element's bits are in the low bits of a word.
struct Levels {
  std::array<std::array<std::uint32_t, 256>, kColours> of_channel{};
  std::uint32_t zero = 0;  // The real number, which pads a batch.
  // Present if there is a kernel for them, and they give each of those bits.
  std::optional<std::array<cpu::LevelFormula, kColours>> formulas{};
};

Levels levels_of(const Settings& settings);

}  // namespace halfpixel::preprocess
