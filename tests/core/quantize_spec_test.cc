#include <gtest/gtest.h>

#include "halfpixel/error.h"
#include "operators/quantize/spec.h"
#include "support/host.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

ParameterSpec scale_of(const Shape& input, const Shape& scale,
                       const QuantizeOptions& options = {}) {
  return read_quantize({float32, input}, {float32, scale}, {}, options).parameters.at(0);
}

testing::AssertionResult refuses_scale(const Shape& input, const Shape& scale,
                                       const QuantizeOptions& options, std::string_view words) {
  return refuses([&] { scale_of(input, scale, options); }, words);
}

testing::AssertionResult refuses_type(const std::function<void()>& body, std::string_view words) {
  EXPECT_THROW(body(), TypeError);
  return refuses(body, words);
}

TEST(QuantizeSpec, OneScaleIgnoresTheAxis) {
  for (const Shape& input : {Shape{}, Shape{5}, Shape{0}, Shape{2, 3}}) {
    for (const Shape& scale : {Shape{}, Shape{1}}) {
      for (const Shape& zero_point : {Shape{}, Shape{1}}) {
        const QuantizeSpec spec = read_quantize({float32, input}, {float32, scale},
                                                TensorLayout{int8, zero_point}, {.axis = 9});
        ASSERT_EQ(spec.parameters.size(), 2);
        EXPECT_EQ(spec.parameters[0].strides, Shape(input.size(), 0));
        EXPECT_EQ(spec.parameters[1].strides, Shape(input.size(), 0));
      }
    }
  }
}

TEST(QuantizeSpec, AVectorLiesAlongTheAxis) {
  EXPECT_EQ(scale_of({2, 3, 4}, {3}).strides, (Shape{0, 1, 0}));
  EXPECT_EQ(scale_of({2, 3, 4}, {4}, {.axis = -1}).strides, (Shape{0, 0, 1}));
  EXPECT_EQ(scale_of({4}, {4}, {.axis = 0}).strides, Shape{1});
  EXPECT_EQ(scale_of({2, 0}, {0}).blocks, (Shape{1, 1}));
  EXPECT_TRUE(refuses_scale(
      {4}, {4}, {},
      "axis is 1 but the input has 1 axis; with more than one scale it must be from -1 to 0"));
  EXPECT_TRUE(refuses_scale({2, 3}, {2}, {.axis = -3}, "axis is -3"));
}

TEST(QuantizeSpec, RefusesAScaleThatFitsNoGranularity) {
  EXPECT_TRUE(refuses_scale(
      {2, 3}, {2}, {},
      "quantize_linear: the scale has shape [2] but the input has shape [2, 3]; give one "
      "scale, or [3] for axis 1, or the input's rank with a block_size"));
  EXPECT_TRUE(refuses_scale({2, 3}, {2, 3}, {}, "with a block_size"));
  EXPECT_TRUE(refuses_scale({}, {2}, {}, "a scalar takes one scale"));
  for (const Shape& scale : {Shape{3}, Shape{1, 3}, Shape{2, 3, 1}}) {
    EXPECT_TRUE(refuses_scale({2, 5}, scale, {.block_size = 2},
                              "blocks of 2 along axis 1 need a scale of shape [2, 3]"));
  }
}

TEST(QuantizeSpec, BlockSizesHaveOnnxsRange) {
  const auto ceiling = [](std::int64_t a, std::int64_t b) { return (a + b - 1) / b; };
  for (std::int64_t length = 1; length <= 12; ++length) {
    for (std::int64_t blocks = 1; blocks <= 13; ++blocks) {
      for (std::int64_t size = 1; size <= 14; ++size) {
        const bool allowed =
            size >= ceiling(length, blocks) && (blocks == 1 || size < ceiling(length, blocks - 1));
        EXPECT_EQ(!refuses_scale({2, length}, {2, blocks}, {.block_size = size}, "block_size"),
                  allowed)
            << length << " elements, " << blocks << " blocks of " << size;
      }
    }
  }
  EXPECT_EQ(scale_of({2, 10}, {2, 3}, {.block_size = 4}).blocks, (Shape{1, 4}));
  EXPECT_EQ(scale_of({2, 0}, {2, 0}, {.block_size = 4}).blocks, (Shape{1, 1}));
  EXPECT_TRUE(refuses_scale(
      {2, 10}, {2, 2}, {.block_size = 4},
      "block_size is 4 but axis 1 has 10 elements and 2 scales; it must be from 5 to 9"));
  EXPECT_TRUE(refuses_scale({10}, {1}, {.block_size = 4}, "it must be at least 10"));
  EXPECT_TRUE(refuses_scale({2, 10}, {2, 6}, {.block_size = 2}, "no block size gives that many"));
  EXPECT_TRUE(refuses_scale({2, 10}, {}, {.block_size = -1}, "block_size is -1"));
}

TEST(QuantizeSpec, TheZeroPointMatchesTheScale) {
  const auto read = [](const Shape& scale, const Shape& zero_point) {
    read_dequantize({int8, {2, 3}}, {float32, scale}, TensorLayout{int8, zero_point}, {});
  };
  EXPECT_TRUE(refuses([&] { read({3}, {}); },
                      "dequantize_linear: the zero point has shape [] but the scale has shape [3]; "
                      "give one zero point for each scale"));
  EXPECT_TRUE(refuses([&] { read({}, {3}); }, "one zero point for each scale"));
  EXPECT_TRUE(refuses([&] { read({3}, {1, 3}); }, "in the same shape"));
  EXPECT_TRUE(refuses_type([] { read_dequantize({int8}, {float32}, TensorLayout{uint8}, {}); },
                           "the zero point is uint8 but the input is int8"));
  EXPECT_TRUE(refuses_type(
      [] { read_quantize({float32}, {float32}, TensorLayout{uint8}, {.output_type = int4}); },
      "output_dtype is int4 but the zero point is uint8"));
}

TEST(QuantizeSpec, TypesHaveOnnxsDefaults) {
  EXPECT_EQ(read_quantize({float32}, {float32}, {}, {}).output_type, uint8);
  EXPECT_EQ(read_quantize({float32}, {float32}, TensorLayout{int4}, {}).output_type, int4);
  EXPECT_EQ(read_quantize({float32}, {bfloat16}, {}, {}).precision, bfloat16);
  EXPECT_EQ(read_quantize({float32}, {int32}, {}, {}).precision, std::nullopt);
  EXPECT_EQ(read_quantize({float32}, {float8e8m0}, {}, {.precision = float16}).precision, float16);
  EXPECT_EQ(read_dequantize({int8}, {float16}, {}, {}).output_type, float16);
  EXPECT_EQ(read_dequantize({int8}, {float8e8m0}, {}, {}).output_type, float32);
}

TEST(QuantizeSpec, RefusesOtherTypes) {
  EXPECT_TRUE(refuses_type(
      [] { read_quantize({float64}, {float32}, {}, {}); },
      "the input is float64; it must be float32, float16, bfloat16 or int32, so cast it first"));
  EXPECT_TRUE(
      refuses_type([] { read_quantize({float32}, {float64}, {}, {}); }, "the scale is float64"));
  EXPECT_TRUE(refuses_type([] { read_quantize({float32}, {float32}, TensorLayout{int32}, {}); },
                           "the zero point is int32"));
  EXPECT_TRUE(
      refuses_type([] { read_quantize({float32}, {float32}, {}, {.output_type = float8e8m0}); },
                   "output_dtype is float8e8m0"));
  EXPECT_TRUE(refuses_type([] { read_quantize({float32}, {float32}, {}, {.precision = int8}); },
                           "precision is int8"));
  EXPECT_TRUE(refuses_type([] { read_dequantize({ElementType{99}}, {float32}, {}, {}); },
                           "unknown element type 99"));
  EXPECT_TRUE(refuses_type([] { read_dequantize({int8}, {int32}, {}, {}); }, "the scale is int32"));
  EXPECT_TRUE(refuses_type([] { read_dequantize({int8}, {float32}, {}, {.output_type = float64}); },
                           "output_dtype is float64"));
  EXPECT_TRUE(refuses_type([] { read_dynamic_quantize({float16}); },
                           "dynamic_quantize_linear: the input is float16"));
  EXPECT_TRUE(refuses_type([] { read_fake_quantize({float32}, {.output_low = {int8}}, 2); },
                           "output_low is int8"));
}

TEST(QuantizeSpec, APackedTensorIsDense) {
  const auto read = [](const Shape& input_strides, std::int64_t zero_stride, Packing packing) {
    return read_dequantize({int4, {1, 3}, input_strides}, {float32, {3}},
                           TensorLayout{int4, {3}, {zero_stride}}, {.packing = packing});
  };
  EXPECT_TRUE(refuses([&] { read({6, 2}, 1, Packing::packed); },
                      "the input has shape [1, 3] and strides [6, 2]; a packed"));
  EXPECT_TRUE(refuses([&] { read({}, -1, Packing::packed); },
                      "the zero point has shape [3] and strides [-1]; a packed"));
  EXPECT_EQ(read({99, 1}, 1, Packing::packed).input.strides, (Shape{3, 1}));
  EXPECT_EQ(read({6, 2}, -1, Packing::byte_each).parameters[1].strides, (Shape{0, -1}));
  EXPECT_TRUE(refuses([&] { read({}, 1, Packing{2}); }, "packing has the unknown value 2"));
}

TEST(QuantizeSpec, BoundsBroadcastToTheInput) {
  const auto read = [](const Shape& bound, std::int64_t levels) {
    return read_fake_quantize({float32, {2, 3, 4}}, {.input_high = {float16, bound}}, levels);
  };
  EXPECT_EQ(read({3, 1}, 2).parameters[1].strides, (Shape{0, 1, 0}));
  EXPECT_EQ(read({2, 1, 4}, std::int64_t{1} << 32).parameters[1].strides, (Shape{4, 0, 1}));
  EXPECT_TRUE(refuses([&] { read({3}, 2); },
                      "fake_quantize: input_high has shape [3] but the input has shape [2, 3, 4]"));
  EXPECT_TRUE(refuses([&] { read({1, 1, 1, 1}, 2); }, "must broadcast to the input's shape (Q6)"));
  EXPECT_TRUE(refuses([&] { read({}, 1); }, "levels is 1; it must be at least 2"));
  EXPECT_TRUE(refuses([&] { read({}, (std::int64_t{1} << 32) + 1); }, "at most 2^32 (Q6)"));
}

}  // namespace
}  // namespace halfpixel::test
