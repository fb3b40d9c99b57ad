#include "operators/resize/audit/hazards.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "core/random.h"
#include "halfpixel/resize.h"
#include "operators/resize/audit/geometry.h"
#include "operators/resize/audit/portable_form.h"
#include "operators/resize/profiles/profiles.h"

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

// The estimate settles most outputs without the convention's own arithmetic.
TEST(Audit, EstimatedSamplesAreThoseThatTheConventionCopies) {
  const std::vector<std::vector<Choice>> rows{
      {},
      {{"coordinate_precision", "float32"}, {"nearest_tolerance", "0.00001"}},
      {{"coordinate_precision", "float32"}, {"coordinate_formula", "multiply"}},
      {{"coordinate_precision", "float64"}, {"coordinate_stored_as", "float32"}},
      {{"coordinate_precision", "bfloat16"}},
      {{"nearest_ties", "half_even"}},
      {{"nearest_tolerance", "0.01"}},
      {{"step_bits", "8"}},
  };
  for (std::uint64_t seed = 0; seed < 4000; ++seed) {
    const auto draw = [&](std::uint64_t salt, std::uint64_t count) {
      return static_cast<std::int64_t>(scatter(8 * seed + salt) % count);
    };
    const std::int64_t n = 1 + draw(0, seed % 8 == 0 ? 3000 : 40);
    ResizeOptions options;
    options.scales = {1, 1, 1, static_cast<float>(1 + draw(1, 40)) / 10};
    options.nearest_mode = static_cast<NearestMode>(draw(2, 5));
    options.coordinate_transformation_mode = static_cast<CoordinateTransformation>(draw(3, 7));
    options.roi = {0, 0, 0, 0.25 * static_cast<double>(draw(4, 4) - 1),
                   1, 1, 1, 0.25 * static_cast<double>(draw(5, 6))};
    options.extrapolation_value = kExtrapolated;
    const Convention convention(rows[draw(6, rows.size())]);
    const Geometry geometry({ElementType::float32, {1, 1, 1, n}}, options,
                            convention.definition().choices.in(conventions::Scope::all));
    options.like = convention;
    if (const std::vector<std::int64_t> copied = sources(n, options); !copied.empty()) {
      EXPECT_EQ(geometry.samples(3), copied) << "seed " << seed;
    }
  }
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
