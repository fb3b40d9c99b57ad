#include "core/layout.h"

#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "support/host.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

TEST(Layout, PackedElementsShareBytes) {
  EXPECT_EQ(byte_range({int4, {3, 3}, {3, 1}}, Packing::packed).end, 5);
  EXPECT_EQ(byte_range({uint2, {3, 3}, {3, 1}}, Packing::packed).end, 3);
  EXPECT_EQ(byte_range({float6e2m3, {3, 3}, {3, 1}}, Packing::packed).end, 7);
  EXPECT_EQ(byte_range({int4, {3, 3}, {3, 1}}, Packing::byte_each).end, 9);
  const Shape filling_the_limit{max_bytes() / 1024, 2048};
  EXPECT_NO_THROW(checked_element_count(int4, filling_the_limit, "x", Packing::packed));
  EXPECT_TRUE(
      refuses([&] { checked_element_count(int4, filling_the_limit, "x"); }, "above the limit"));
}

TEST(Layout, CountsElements) {
  EXPECT_EQ(checked_element_count(float32, {2, 3, 4}, "x"), 24);
  EXPECT_EQ(
      checked_element_count(float32, {kMaxAxisLength, kMaxAxisLength, kMaxAxisLength, 0}, "x"), 0);
  EXPECT_TRUE(refuses([] { checked_element_count(uint8, {2, -1}, "x"); }, "length -1"));
  EXPECT_TRUE(refuses([] { checked_element_count(uint8, {kMaxAxisLength + 1}, "x"); }, "2^31 - 1"));
  EXPECT_TRUE(
      refuses([] { checked_element_count(uint8, Shape(3, kMaxAxisLength), "x"); }, "overflows"));
  EXPECT_THROW(checked_element_count(ElementType{}, {1}, "x"), TypeError);
}

TEST(Layout, TheByteLimitIsAdjustable) {
  const std::int64_t original = max_bytes();
  set_max_bytes(40);
  EXPECT_EQ(checked_element_count(float32, {10}, "x"), 10);
  EXPECT_TRUE(refuses([] { checked_element_count(float32, {11}, "x"); },
                      "44 bytes, above the limit of 40"));
  EXPECT_TRUE(refuses([] { set_max_bytes(0); }, "must be positive"));
  set_max_bytes(original);
}

TEST(Layout, FillsInAndChecksStrides) {
  EXPECT_EQ(with_strides({uint8, {2, 3, 4}}, "x").strides, (Shape{12, 4, 1}));
  EXPECT_EQ(with_strides({uint8, {2, 3}, {0, -1}}, "x").strides, (Shape{0, -1}));
  EXPECT_NO_THROW(with_strides({uint8, {0, kMaxAxisLength, kMaxAxisLength, kMaxAxisLength}}, "x"));
  EXPECT_TRUE(refuses([] { with_strides({uint8, {2, 3}, {1}}, "x"); }, "one stride per axis"));
  for (const std::int64_t stride :
       {std::int64_t{1} << 62, std::numeric_limits<std::int64_t>::min()}) {
    EXPECT_TRUE(refuses([&] { with_strides({uint8, {3}, {stride}}, "x"); }, "overflow"));
  }
}

TEST(Layout, AnOutputsElementsMustBeDistinct) {
  for (const Shape& strides : {Shape{3, 0, 1}, Shape{1, 1, 2}, Shape{-7, 99, 2}}) {
    EXPECT_NO_THROW(require_distinct_elements({uint8, {2, 1, 3}, strides}, "x"));
  }
  for (const Shape& strides : {Shape{0, 1}, Shape{1, 1}, Shape{2, -1}}) {
    EXPECT_THROW(require_distinct_elements({uint8, {2, 3}, strides}, "x"), Error);
  }
}

TEST(Layout, ByteRangesAndOverlap) {
  const ByteRange range = byte_range({float32, {2, 3}, {-5, 1}});
  EXPECT_EQ(range.begin, -20);
  EXPECT_EQ(range.end, 12);
  const std::array<char, 64> memory{};
  EXPECT_TRUE(overlap(&memory[30], range, &memory[41], {0, 4}));
  EXPECT_FALSE(overlap(&memory[30], range, &memory[42], {0, 4}));
  EXPECT_TRUE(overlap(&memory[30], range, &memory[7], {0, 4}));
  EXPECT_FALSE(overlap(&memory[30], range, &memory[6], {0, 4}));
  EXPECT_FALSE(overlap(&memory[30], range, &memory[30], byte_range({uint8, {0}, {1}})));
}

}  // namespace
}  // namespace halfpixel::test
