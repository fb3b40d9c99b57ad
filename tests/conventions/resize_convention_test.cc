// Conventions through the public interface, on values that are small enough to check on paper.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "halfpixel/resize.h"
#include "operators/keys.h"
#include "support/tensor.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;
using enum CoordinateTransformation;
using Values = std::vector<double>;
using Keys = std::vector<Choice>;

Tensor resized(const Tensor& input, const ResizeOptions& options) {
  const TensorLayout layout = resize_output(input.layout(), options);
  Tensor output(layout.type, layout.shape);
  resize(input.bytes.data(), input.layout(), options, output.bytes.data());
  return output;
}

Values like(const Keys& keys, const Tensor& input, ResizeOptions options) {
  options.like = Convention(keys);
  return resized(input, options).values();
}

template <class Call>
testing::AssertionResult refuses(const Call& call, std::string_view words) {
  try {
    call();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "it says: " << error.what();
  }
  return testing::AssertionFailure() << "it does not refuse";
}

TEST(ResizeChoices, ReadScalesAndLengths) {
  const ResizeOptions floors{.scales = {2.5}, .nearest_mode = NearestMode::floor};
  EXPECT_EQ(like({}, ramp({3}), floors), (Values{0, 0, 0, 0, 1, 1, 2}));
  EXPECT_EQ(like({{"scale", "from_sizes"}}, ramp({3}), floors), (Values{0, 0, 0, 1, 1, 1, 2}));
  EXPECT_EQ(like({{"scale", "stored"}}, ramp({10}),
                 {.scales = {0.6F},
                  .coordinate_transformation_mode = asymmetric,
                  .nearest_mode = NearestMode::floor}),
            (Values{0, 1, 3, 4, 6, 8}));

  const auto length = [](const char* choice, std::int64_t n, double scale) {
    return like({{"output_length", choice}}, ramp({n}), {.scales = {scale}}).size();
  };
  EXPECT_EQ(length("larger", 640, 0.7F), 448U);
  EXPECT_EQ(length("stored", 640, 0.7F), 447U);
  EXPECT_EQ(length("float32_product", 706, 224.0F / 706), 223U);
  EXPECT_EQ(length("float64_product", 100, 0.57), 56U);
  EXPECT_EQ(length("simplest", 100, 0.57), 57U);
  EXPECT_EQ(length("nudged", 10, 0.6999995F), 7U);
  EXPECT_EQ(length("rounded", 7, 0.5), 4U);
}

TEST(ResizeChoices, TakeShortcuts) {
  const Tensor input = vector_of(float32, {1, 2, 3, 4});
  EXPECT_EQ(
      like({{"integer_length", "false"}}, input,
           {.scales = {0.6}, .mode = linear, .coordinate_transformation_mode = align_corners}),
      (Values{1, 22.0F / 7}));
  const ResizeOptions slightly{.scales = {1.2}, .mode = linear};
  EXPECT_NE(like({}, input, slightly), input.values());
  EXPECT_EQ(like({{"same_shape", "copy_tensor"}}, input, slightly), input.values());
  EXPECT_EQ(like({{"coordinate_transformation_mode", "align_corners"}}, input,
                 {.sizes = {2}, .mode = linear}),
            (Values{1, 4}));
}

TEST(ResizeChoices, MoveCoordinates) {
  const Keys in_float32{{"coordinate_precision", "float32"}};
  EXPECT_EQ(like(in_float32, ramp({14}),
                 {.sizes = {2},
                  .coordinate_transformation_mode = asymmetric,
                  .nearest_mode = NearestMode::floor}),
            (Values{0, 6}));
  const ResizeOptions ties{.sizes = {6}, .nearest_mode = NearestMode::round_prefer_ceil};
  EXPECT_EQ(like(in_float32, ramp({20}), ties), (Values{1, 5, 8, 11, 14, 18}));
  EXPECT_EQ(like({in_float32[0], {"nearest_tolerance", "1e-6"}}, ramp({20}), ties),
            (Values{1, 5, 8, 11, 15, 18}));
  EXPECT_TRUE(
      refuses([] { like({{"coordinate_precision", "float16"}}, ramp({100000}), {.sizes = {9}}); },
              "overflows"));
}

TEST(ResizeChoices, ReadBeyondTheEdge) {
  // Output 0 lies at −¼, and reads samples −1 and 0.
  const auto first = [](const char* edge) {
    return like({{"edge", edge}}, vector_of(float32, {4, 8, 40}),
                {.scales = {2}, .mode = linear})[0];
  };
  EXPECT_EQ(first("clamp"), 4);
  EXPECT_EQ(first("zero"), 3);
  EXPECT_EQ(first("wrap"), 13);
  EXPECT_EQ(first("reflect"), 5);
  // With cubic it also reads sample −2, with weight −9/256.
  EXPECT_EQ(like({{"edge", "symmetric"}}, vector_of(float32, {0, 256, 0}),
                 {.scales = {2}, .mode = cubic})[0],
            -9 - 27);
}

TEST(ResizeChoices, RoundAndSaturateOutputs) {
  const Tensor steps = vector_of(uint8, {0, 1, 2, 3});
  const ResizeOptions halves{
      .sizes = {7}, .mode = linear, .coordinate_transformation_mode = align_corners};
  EXPECT_EQ(like({{"rounding", "half_up"}}, steps, halves), (Values{0, 1, 1, 2, 2, 3, 3}));
  EXPECT_EQ(like({{"rounding", "toward_zero"}}, steps, halves), (Values{0, 0, 1, 1, 2, 2, 3}));
  // The sums are 0, −9, −27, 58, 197, 282, 264 and 255.
  const Tensor edge = vector_of(uint8, {0, 0, 255, 255});
  EXPECT_EQ(like({{"overflow", "wrap"}}, edge, {.sizes = {8}, .mode = cubic}),
            (Values{0, 247, 229, 58, 197, 26, 8, 255}));
  EXPECT_EQ(like({{"range", "half"}}, edge, {.sizes = {8}, .mode = cubic}),
            (Values{0, 0, 0, 58, 127, 127, 127, 127}));
  // A third lies between these two floats.
  const ResizeOptions thirds{
      .sizes = {4}, .mode = linear, .coordinate_transformation_mode = align_corners};
  EXPECT_EQ(like({{"rounding", "floor"}}, ramp({2}), thirds)[1], 0x1.555554p-2);
  EXPECT_EQ(like({{"rounding", "ceil"}}, ramp({2}), thirds)[1], 0x1.555556p-2);
}

TEST(ResizeChoices, CountWeightsOfZero) {
  const Tensor input = vector_of(float32, {1, HUGE_VAL});
  const ResizeOptions options{
      .sizes = {3}, .mode = linear, .coordinate_transformation_mode = align_corners};
  EXPECT_EQ(like({}, input, options)[0], 1);
  EXPECT_TRUE(std::isnan(like({{"zero_weights_count", "true"}}, input, options)[0]));
}

TEST(ResizeChoices, RoundBetweenPassesInTheirOrder) {
  const Tensor input = tensor_of(uint8, {2, 2}, {0, 1, 0, 1});
  const Tensor corner = tensor_of(uint8, {2, 2}, {1, 2, 0, 0});
  const ResizeOptions mean{.sizes = {1, 1}, .mode = linear};
  Keys keys{{"between_bits", "0"}, {"between_rounding", "floor"}, {"rounding", "half_up"}};
  EXPECT_EQ(like(keys, input, mean), Values{0});
  keys.push_back({"pass_order", "first_axis_first"});
  EXPECT_EQ(like(keys, input, mean), Values{1});
  // The products of the last pass are ¾ and 0.
  EXPECT_EQ(like({{"product_bits", "0"}}, corner, mean), Values{0});
  EXPECT_EQ(like({{"product_bits", "2"}}, corner, mean), Values{1});
}

TEST(ResizeChoices, SaturateIntegersThatOverflowBetweenPasses) {
  EXPECT_EQ(like({{"sum_precision", "float32"}, {"between_precision", "float16"}},
                 tensor_of(uint16, {2, 2}, {65535, 65535, 65535, 65535}),
                 {.sizes = {1, 1}, .mode = linear, .output_type = uint8}),
            Values{255});
}

TEST(ResizeChoices, AddAHalfInTheSumsPrecision) {
  const Tensor input = vector_of(float32, {0x1.fffffep-2, 0x1.fffffep-2});
  const ResizeOptions options{.sizes = {1}, .mode = linear, .output_type = uint8};
  Keys keys{{"sum_precision", "float32"}, {"rounding", "half_up"}};
  EXPECT_EQ(like(keys, input, options), Values{0});
  keys.push_back({"adds_half", "true"});
  EXPECT_EQ(like(keys, input, options), Values{1});
}

TEST(ResizeChoices, PlaceTheZeroPoint) {
  const Tensor input = vector_of(uint8, {10, 11});
  const ResizeOptions options{.sizes = {1},
                              .mode = linear,
                              .input_quantization = Quantization{1, 10},
                              .output_quantization = Quantization{1, 21}};
  EXPECT_EQ(like({}, input, options), Values{21});
  EXPECT_EQ(like({{"zero_point", "before_rounding"}}, input, options), Values{22});
  EXPECT_EQ(like({{"zero_point", "ignored"}}, input, options), Values{10});
}

TEST(ChoiceKeys, EachTakesItsValueInTheAnswer) {
  Keys all;
  for (const ChoiceKey& key : choice_keys()) all.push_back({key.key, key.answer});
  EXPECT_TRUE(Convention(all).choices().empty());
}

TEST(ChoiceKeys, RefuseWhatIsBad) {
  const auto refused = [](const Keys& keys, std::string_view words) {
    return refuses([&] { return Convention(keys); }, words);
  };
  EXPECT_TRUE(refused({{"weight_bit", "8"}}, "did you mean 'weight_bits'?"));
  EXPECT_TRUE(refused({{"colour", "red"}}, "step_bits, step_rounding"));
  EXPECT_TRUE(refused({{"edge", "zero"}, {"edge", "zero"}}, "edge is given more than once"));
  EXPECT_TRUE(refused({{"rounding", "up"}}, "floor, ceil or toward_zero"));
  for (const char* bits : {"33", "-1", "8.5", "", "8 ", "nan", "1e99", "true"}) {
    EXPECT_TRUE(refused({{"weight_bits", bits}}, "a whole number from 0 to 32")) << bits;
  }
  for (const char* axes : {"", "2,", "64", "-1", "a"}) {
    EXPECT_TRUE(refused({{"always_resampled", axes}}, "axes from 0 to 63")) << axes;
  }
  EXPECT_TRUE(refused({{"cubic_coeff_a", "inf"}}, "a finite number"));
  EXPECT_TRUE(refuses([] { return Convention::profile("Pillow"); }, "opencv, pillow"));
}

TEST(Profiles, AreRowsOfChoices) {
  const Tensor input = tensor_of(uint8, {1, 1, 2, 3}, {7, 200, 31, 90, 255, 4});
  std::set<Values> outputs;
  for (const std::string_view name : Convention::profile_names()) {
    if (name == "tosa" || name == "cmsis-nn") continue;  // They have only layers.
    const ResizeOptions options{
        .sizes = {1, 1, 27, 23}, .mode = linear, .like = Convention::profile(name)};
    const Values values = resized(input, options).values();
    EXPECT_EQ(like(resize_choices(input.layout(), options), input, options), values) << name;
    EXPECT_EQ(Convention::profile(name).checked_against().size(), 1U);
    outputs.insert(values);
  }
  EXPECT_GE(outputs.size(), 5U);
}

TEST(Profiles, RefuseWithTheReason) {
  const auto refused = [](const char* name, ElementType type, ResizeOptions options,
                          std::string_view words) {
    options.like = Convention::profile(name);
    if (options.scales.empty() && options.sizes.empty()) options.sizes = {1, 3, 5, 5};
    return refuses([&] { return resize_output({type, {1, 3, 4, 4}}, options); }, words);
  };
  EXPECT_TRUE(refused("pillow", int8, {}, "does not model int8; it takes uint8"));
  EXPECT_TRUE(refused("pillow", uint8, {.scales = {1, 1, 2, 2}}, "sizes only"));
  EXPECT_TRUE(refused("pillow", uint8, {.sizes = {1, 5, 5, 5}}, "a change of 3 axes"));
  EXPECT_TRUE(refused("pillow", uint8, {.mode = cubic, .cubic_coeff_a = -0.6}, "has -0.5"));
  EXPECT_TRUE(refused("pillow", uint8, {.output_type = float32}, "keeps the type"));
  EXPECT_TRUE(refused("opencv", uint8, {.mode = linear, .antialias = true}, "antialias"));
  EXPECT_TRUE(refused("pytorch", float32, {.nearest_mode = NearestMode::ceil}, "has floor"));
  EXPECT_TRUE(refused("pytorch", uint8, {.input_quantization = Quantization{2, 0}}, "scale"));
  EXPECT_TRUE(refused("tflite", int16, {.sizes = {1, 3, 4, 8000}, .mode = linear}, "runs off"));
  EXPECT_TRUE(refused("tflite", float32, {.mode = cubic}, "cubic"));
  EXPECT_TRUE(refused("onnxruntime", uint8, {.mode = cubic}, "uint8 with cubic"));
  EXPECT_TRUE(refused("openvino", float32, {.coordinate_transformation_mode = tf_crop_and_resize},
                      "tf_crop_and_resize"));
  EXPECT_TRUE(refused("tvm", float32, {.sizes = {1, 4, 4, 4}}, "after the first two"));
}

TEST(TapTables, AreExact) {
  using Texts = std::vector<std::string>;
  ResizeOptions options{.sizes = {5, 2, 1}, .mode = linear};
  const std::vector<TapTable> tables = tap_tables({uint8, {3, 2, 4}}, options);
  ASSERT_EQ(tables.size(), 2U);
  EXPECT_EQ(tables[0].axis, 2);
  ASSERT_EQ(tables[1].outputs.size(), 5U);
  const OutputTaps& exact = tables[1].outputs[1];
  EXPECT_EQ(exact.coordinate, "2/5");
  EXPECT_EQ(exact.samples, (Shape{0, 1}));
  EXPECT_EQ(exact.numerators, (Texts{"3", "2"}));
  EXPECT_EQ(exact.denominator, "5");

  options.like = Convention({{"weight_bits", "4"}, {"pass_order", "first_axis_first"}});
  const OutputTaps fixed = tap_tables({uint8, {3, 2, 4}}, options)[0].outputs[1];
  EXPECT_EQ(fixed.numerators, (Texts{"10", "6"}));
  EXPECT_EQ(fixed.denominator, "16");
}

TEST(TapTables, AreRefusedIfTooLarge) {
  const ResizeOptions options{.sizes = {2000000000}, .mode = cubic, .like = Convention(Keys{})};
  EXPECT_TRUE(refuses([&] { return tap_tables({uint8, {3}}, options); }, "above the limit"));
}

TEST(ResizeDeviation, IsTheConventionLessTheAnswer) {
  // The answer is 0 0 1 2 2 2 3.
  const Tensor input = vector_of(uint8, {0, 1, 2, 3});
  ResizeOptions options{
      .sizes = {7}, .mode = linear, .coordinate_transformation_mode = align_corners};
  const auto deviation_of = [&] {
    return resize_deviation({input.bytes.data(), input.layout()}, options);
  };
  EXPECT_TRUE(refuses(deviation_of, "needs a convention"));
  options.like = Convention(Keys{{"rounding", "floor"}});
  const Deviation deviation = deviation_of();
  EXPECT_EQ(deviation.elements, 7);
  EXPECT_EQ(deviation.differing, 1);
  EXPECT_EQ(deviation.worst_error, 1);
  EXPECT_EQ(deviation.worst_index, Shape{3});
  EXPECT_DOUBLE_EQ(deviation.mean_error, 1.0 / 7);
  EXPECT_DOUBLE_EQ(deviation.mean_bias, -1.0 / 7);

  options = {.scales = {0.9}, .like = Convention(Keys{{"output_length", "rounded"}})};
  EXPECT_TRUE(refuses(deviation_of, "gives the shape [4] but the answer has [3]"));
}

}  // namespace
}  // namespace halfpixel::test
