#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "audit/portable_form.h"
#include "audit/resize_hazards.h"
#include "halfpixel/resize.h"

namespace halfpixel::audit {
namespace {

// The sample that each output of a nearest Resize copies.
std::vector<std::int64_t> sources(std::int64_t length, const ResizeOptions& options) {
  std::vector<float> ramp(length);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  const TensorLayout input{ElementType::float32, {1, 1, 1, length}};
  const TensorLayout output = resize_output(input, options);
  std::vector<float> copied(output.shape.back());
  resize(ramp.data(), input, options, copied.data());
  return {copied.begin(), copied.end()};
}

TEST(Audit, NearestHasAHazardJustWhereAProfileReadsOtherSamples) {
  const Convention profile = Convention::profile("onnxruntime");
  const Question question{.runtimes = {{"onnxruntime", profile}}};
  int fragile = 0;
  for (std::int64_t n = 1; n <= 24; ++n) {
    for (std::int64_t m = 1; m <= 48; ++m) {
      ResizeOptions options;
      options.sizes = {1, 1, 1, m};
      options.nearest_mode = NearestMode::floor;
      const TensorLayout input{ElementType::float32, {1, 1, 1, n}};
      const bool has_hazard = !resize_hazards(input, options, question).hazards.empty();
      const std::vector<std::int64_t> right = sources(n, options);
      if (has_hazard) {
        ++fragile;
        EXPECT_EQ(portable_form(input, options, question, {true, true}).gathers.at(3), right);
        EXPECT_FALSE(portable_form(input, options, question, {false, true}).obstacle.empty());
      }
      options.like = profile;
      EXPECT_EQ(has_hazard, sources(n, options) != right) << n << " to " << m;
    }
  }
  EXPECT_GT(fragile, 0);
}

TEST(Audit, ProfilesDoNotDisagreeWithThemselves) {
  ResizeOptions options;
  options.mode = ResizeMode::linear;
  options.scales = {1, 1, 0.7F, 0.5F};
  const TensorLayout input{ElementType::uint8, {1, 1, 30, 33}};
  for (const auto* const name : {"onnxruntime", "tvm"}) {
    const Convention profile = Convention::profile(name);
    Question question{.runtimes = {{name, profile}}};
    EXPECT_FALSE(resize_hazards(input, options, question).hazards.empty()) << name;
    question.against = profile;
    EXPECT_TRUE(resize_hazards(input, options, question).hazards.empty()) << name;
  }
}

}  // namespace
}  // namespace halfpixel::audit
