// One picture's way into its place in the batch.
#pragma once

#include <cstddef>

#include "arithmetic/choices.h"
#include "operators/resize/preprocess/framing.h"
#include "operators/resize/preprocess/levels.h"

namespace halfpixel::preprocess {

// Strides are in bytes, of rows, columns and channels.
struct Destination {
  std::byte* data;
  Size size;
  std::array<std::int64_t, 3> strides;
};

// What the profile chooses for it. Throws Error where that refuses.
struct Job {
  Job(const Settings& settings, TensorView given);

  TensorView picture;  // With three axes, and strides.
  Frame frame;
  ResizeOptions options;
  conventions::Choices choices;
};

void write_picture(const Settings& settings, const Levels& levels, const Job& job,
                   const Destination& destination, const Execution& execution);

}  // namespace halfpixel::preprocess
