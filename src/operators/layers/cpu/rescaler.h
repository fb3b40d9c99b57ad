// Turns tiles of whole sums into 8-bit codes, in float32 where that is proved to give the answer.
#pragma once

#include <cstdint>
#include <vector>

#include "operators/layers/cpu/summer.h"
#include "operators/layers/finish.h"

namespace halfpixel::layers {

class Rescaler {
 public:
  // Whether it serves: the sums fit int32, the parameters vary by column alone, and the choices
  // scale exactly or in float32.
  static bool suits(const Layer& layer, const Weights& weights,
                    const conventions::Choices& choices);

  // All three must outlive it. `finisher` settles the doubts.
  Rescaler(const Layer& layer, const Finisher& finisher, const cpu::LayerKernels& kernels,
           const Summer& summer, const Weights& weights, const conventions::Choices& choices);

  void write(const Tile& tile, std::byte* output) const;

 private:
  const Layer& layer_;
  const Finisher& finisher_;
  const cpu::LayerKernels& kernels_;
  // For each column of each group.
  std::vector<std::int64_t> lacking_;  // What makes a tile's sum the true one.
  std::vector<std::int32_t> offsets_;  // That, and the whole part of the bias.
  std::vector<float> multipliers_;
  std::vector<float> addends_;
  std::vector<float> limits_;
};

}  // namespace halfpixel::layers
