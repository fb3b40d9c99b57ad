// From pictures of any size to a model's input. docs/preprocess.md has the settings.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/convention.h"
#include "halfpixel/execution.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

// Where the resized picture lies in the output. A crop makes `top` or `left` negative.
struct Placement {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t height = 0;
  std::int64_t width = 0;
};

// It is immutable, cheap to copy, and any number of threads may run it at once. A picture is uint8,
// with a height, a width and perhaps channels: grey or RGB, and then perhaps alpha.
class Preprocessor {
 public:
  // Throws Error, naming the key and what it allows, on an unknown, repeated or bad setting.
  explicit Preprocessor(const std::vector<Choice>& settings);

  // As a plan file has it.
  static Preprocessor from_text(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] const std::vector<Choice>& settings() const;

  [[nodiscard]] Placement placement(std::int64_t height, std::int64_t width) const;

  // The batch, with no strides. The pictures' data is not read.
  [[nodiscard]] TensorLayout output(std::span<const TensorView> pictures) const;

  // The batch may have any strides; under pad_batch, it may also be higher and wider than output()
  // says. Bad pictures are refused before anything is written.
  void run(std::span<const TensorView> pictures, void* batch, const TensorLayout& layout,
           const Execution& execution = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace halfpixel
