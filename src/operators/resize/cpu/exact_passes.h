// A whole Resize in exact integers, one axis after another. Tiles cost the product of the axes'
// taps for each output; this costs their sum, whatever the data. So it bounds the time of high
// ranks, and of one axis that shrinks far while another grows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "halfpixel/execution.h"
#include "operators/resize/cpu/nest.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cpu {

class ExactPasses {
 public:
  static constexpr double kLeastCycles = 200;  // For each output.

  // The nest must outlive it, and have weights for at least one dimension.
  ExactPasses(const Nest& nest, const OutputMap& map);

  [[nodiscard]] double cycles() const { return cycles_; }  // As estimated.
  [[nodiscard]] std::int64_t most_threads() const;

  // run() works in less, down to least_bytes() for each thread, by repeating some sums.
  [[nodiscard]] std::ptrdiff_t workspace_bytes(int threads) const;
  [[nodiscard]] std::ptrdiff_t least_bytes() const;

  // The workspace starts a cache line.
  void run(const std::byte* input, std::byte* output, std::span<std::byte> workspace, int threads,
           const Execution& execution) const;

 private:
  struct Exponents;
  class Evaluation;

  void survey(std::size_t dimensions, const std::byte* sample, Exponents& exponents) const;
  [[nodiscard]] int limbs_for(int sample_bits) const;
  // For one thread, if it takes length(pass) outputs of each pass at a time.
  template <class Length>
  [[nodiscard]] double bytes_for(int limbs, const Length& length) const;
  [[nodiscard]] int most_limbs() const;

  const Nest& nest_;
  OutputMap map_;
  TypeFacts input_, output_;
  // The passes in their order, then the dimensions that are not resized.
  std::vector<Dimension> dimensions_;
  std::size_t passes_ = 0;
  std::int64_t blocks_ = 1;  // The product of the lengths that are not resized.
  double block_bytes_ = 0;   // Of one block's samples or outputs, whichever are larger.
  int weight_bits_ = 1;
  double cycles_ = 0;
};

}  // namespace halfpixel::cpu
