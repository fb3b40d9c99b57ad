// The C interface gives C++'s results, and turns each bad argument into a status and a message.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "halfpixel/c_api.h"
#include "halfpixel/resize.h"
#include "support/allocations.h"
#include "support/data.h"

namespace halfpixel::test {
namespace {

template <class Enum>
constexpr bool same(int in_c, Enum in_cpp) {
  return in_c == static_cast<int>(in_cpp);
}

// The interface casts one to the other.
using enum ElementType;
static_assert(same(HALFPIXEL_FLOAT32, float32) && same(HALFPIXEL_UINT8, uint8) &&
              same(HALFPIXEL_INT8, int8) && same(HALFPIXEL_UINT16, uint16) &&
              same(HALFPIXEL_INT16, int16) && same(HALFPIXEL_INT32, int32) &&
              same(HALFPIXEL_INT64, int64) && same(HALFPIXEL_BOOL, boolean) &&
              same(HALFPIXEL_FLOAT16, float16) && same(HALFPIXEL_FLOAT64, float64) &&
              same(HALFPIXEL_UINT32, uint32) && same(HALFPIXEL_UINT64, uint64) &&
              same(HALFPIXEL_COMPLEX64, complex64) && same(HALFPIXEL_COMPLEX128, complex128) &&
              same(HALFPIXEL_BFLOAT16, bfloat16) && same(HALFPIXEL_FLOAT8E4M3FN, float8e4m3fn) &&
              same(HALFPIXEL_FLOAT8E4M3FNUZ, float8e4m3fnuz) &&
              same(HALFPIXEL_FLOAT8E5M2, float8e5m2) &&
              same(HALFPIXEL_FLOAT8E5M2FNUZ, float8e5m2fnuz) && same(HALFPIXEL_UINT4, uint4) &&
              same(HALFPIXEL_INT4, int4) && same(HALFPIXEL_FLOAT4E2M1, float4e2m1) &&
              same(HALFPIXEL_FLOAT8E8M0, float8e8m0) && same(HALFPIXEL_UINT2, uint2) &&
              same(HALFPIXEL_INT2, int2) && same(HALFPIXEL_FLOAT6E2M3, float6e2m3) &&
              same(HALFPIXEL_FLOAT6E3M2, float6e3m2));
using enum ResizeMode;
static_assert(same(HALFPIXEL_NEAREST, nearest) && same(HALFPIXEL_LINEAR, linear) &&
              same(HALFPIXEL_CUBIC, cubic));
using enum CoordinateTransformation;
static_assert(same(HALFPIXEL_HALF_PIXEL, half_pixel) &&
              same(HALFPIXEL_HALF_PIXEL_SYMMETRIC, half_pixel_symmetric) &&
              same(HALFPIXEL_PYTORCH_HALF_PIXEL, pytorch_half_pixel) &&
              same(HALFPIXEL_ASYMMETRIC, asymmetric) &&
              same(HALFPIXEL_TF_HALF_PIXEL_FOR_NN, tf_half_pixel_for_nn) &&
              same(HALFPIXEL_ALIGN_CORNERS, align_corners) &&
              same(HALFPIXEL_TF_CROP_AND_RESIZE, tf_crop_and_resize));
static_assert(same(HALFPIXEL_ROUND_PREFER_FLOOR, NearestMode::round_prefer_floor) &&
              same(HALFPIXEL_ROUND_PREFER_CEIL, NearestMode::round_prefer_ceil) &&
              same(HALFPIXEL_FLOOR, NearestMode::floor) &&
              same(HALFPIXEL_CEIL, NearestMode::ceil) &&
              same(HALFPIXEL_OPSET10, NearestMode::opset10));
static_assert(same(HALFPIXEL_STRETCH, AspectRatioPolicy::stretch) &&
              same(HALFPIXEL_NOT_LARGER, AspectRatioPolicy::not_larger) &&
              same(HALFPIXEL_NOT_SMALLER, AspectRatioPolicy::not_smaller));

testing::AssertionResult failed(halfpixel_status status, halfpixel_status expected,
                                const std::string& words) {
  const std::string message = halfpixel_last_error();
  if (status == expected && message.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ", message: " << message;
}

halfpixel_layout dense(std::int32_t type, const Shape& shape) {
  return {type, static_cast<std::int32_t>(shape.size()), shape.data(), nullptr};
}

using PlanPointer =
    std::unique_ptr<halfpixel_resize_plan, decltype(&halfpixel_resize_plan_destroy)>;

// Widens {0, 7} to {0, 2, 5, 7}.
class CResize : public testing::Test {
 protected:
  static constexpr std::array<std::uint8_t, 4> kAnswer{0, 2, 5, 7};
  static constexpr std::array<std::uint8_t, 4> kUnwritten{9, 9, 9, 9};

  CResize() {
    options_.mode = HALFPIXEL_LINEAR;
    options_.scales = &scale_;
    options_.scales_count = 1;
  }

  halfpixel_status run() { return halfpixel_resize(&input_, &options_, &output_, &execution_); }

  PlanPointer plan() {
    halfpixel_resize_plan* made = nullptr;
    EXPECT_EQ(halfpixel_resize_plan_create(&input_.layout, &options_, &output_.layout, &made),
              HALFPIXEL_OK);
    return {made, halfpixel_resize_plan_destroy};
  }

  Shape x_shape_{2};
  Shape y_shape_{4};
  double scale_ = 2;
  std::array<std::uint8_t, 2> x_{0, 7};
  std::array<std::uint8_t, 4> y_ = kUnwritten;
  halfpixel_input input_{x_.data(), dense(HALFPIXEL_UINT8, x_shape_)};
  halfpixel_output output_{y_.data(), dense(HALFPIXEL_UINT8, y_shape_)};
  halfpixel_resize_options options_ = halfpixel_resize_defaults();
  halfpixel_execution execution_ = halfpixel_execution_defaults();
};

TEST_F(CResize, GivesTheAnswer) {
  ASSERT_EQ(halfpixel_resize(&input_, &options_, &output_, nullptr), HALFPIXEL_OK);
  EXPECT_EQ(y_, kAnswer);
}

TEST_F(CResize, PassesOnEveryOption) {
  const Tensor x = generate(int8, {9, 2, 11}, Data::ordinary, 1);
  const ResizeOptions in_cpp{.sizes = {5, 30},
                             .axes = {2, 0},
                             .roi = {0.1, -0.2, 0.9, 1},
                             .mode = cubic,
                             .coordinate_transformation_mode = tf_crop_and_resize,
                             .keep_aspect_ratio_policy = AspectRatioPolicy::not_larger,
                             .antialias = true,
                             .exclude_outside = true,
                             .cubic_coeff_a = -0.5,
                             .extrapolation_value = 3,
                             .output_type = uint16,
                             .input_quantization = Quantization{0.5, -3},
                             .output_quantization = Quantization{0.01, 30000}};
  Tensor expected(uint16, resize_output(x.layout(), in_cpp).shape);
  resize(x.bytes.data(), x.layout(), in_cpp, expected.bytes.data());

  const halfpixel_quantization from{0.5, -3};
  const halfpixel_quantization into{0.01, 30000};
  options_ = halfpixel_resize_defaults();
  options_.mode = HALFPIXEL_CUBIC;
  options_.coordinate_transformation_mode = HALFPIXEL_TF_CROP_AND_RESIZE;
  options_.keep_aspect_ratio_policy = HALFPIXEL_NOT_LARGER;
  options_.antialias = options_.exclude_outside = 1;
  options_.extrapolation_value = 3;
  options_.cubic_coeff_a = -0.5;
  options_.sizes = in_cpp.sizes.data();
  options_.axes = in_cpp.axes.data();
  options_.roi = in_cpp.roi.data();
  options_.sizes_count = options_.axes_count = 2;
  options_.roi_count = 4;
  options_.input_quantization = &from;
  options_.output_quantization = &into;
  input_ = {x.bytes.data(), dense(HALFPIXEL_INT8, x.shape)};
  Shape shape(3);
  ASSERT_EQ(halfpixel_resize_shape(&input_.layout, &options_, shape.data()), HALFPIXEL_OK);
  ASSERT_EQ(shape, expected.shape);
  Tensor y(uint16, shape);
  output_ = {y.bytes.data(), dense(HALFPIXEL_UINT16, shape)};
  ASSERT_EQ(run(), HALFPIXEL_OK);
  EXPECT_EQ(y.bytes, expected.bytes);
}

TEST_F(CResize, GivesAConventionsBits) {
  const halfpixel_setting choice{"rounding", "ceil"};
  halfpixel_convention* like = nullptr;
  ASSERT_EQ(halfpixel_convention_create(&choice, 1, &like), HALFPIXEL_OK);
  options_.like = like;
  const PlanPointer made = plan();
  halfpixel_convention_destroy(like);
  ASSERT_EQ(halfpixel_resize_plan_run(made.get(), x_.data(), y_.data(), nullptr, 0, nullptr),
            HALFPIXEL_OK);
  EXPECT_EQ(y_, (std::array<std::uint8_t, 4>{0, 2, 6, 7}));
  EXPECT_TRUE(failed(halfpixel_convention_profile("gimp", &like), HALFPIXEL_INVALID_ARGUMENT,
                     "'gimp' is not a profile"));
  EXPECT_EQ(like, nullptr);
}

TEST_F(CResize, FollowsStrides) {
  const std::int64_t backward = -1;
  output_.data = &y_.back();
  output_.layout.strides = &backward;
  ASSERT_EQ(run(), HALFPIXEL_OK);
  EXPECT_EQ(y_, (std::array<std::uint8_t, 4>{7, 5, 2, 0}));
  input_.data = &x_.back();
  input_.layout.strides = &backward;
  ASSERT_EQ(run(), HALFPIXEL_OK);
  EXPECT_EQ(y_, kAnswer);
}

TEST_F(CResize, RefusesEachBadArgumentAndWritesNothing) {
  struct Fault {
    std::function<void()> make;
    std::string words;
    halfpixel_status status = HALFPIXEL_INVALID_ARGUMENT;
  };
  const Shape longer{5};
  const Shape open{-1};
  const Shape matrix{2, 2};
  const std::vector<Fault> faults{
      {[&] { input_.data = nullptr; }, "input is a null pointer"},
      {[&] { output_.data = nullptr; }, "output is a null pointer"},
      {[&] { input_.data = y_.data(); }, "overlaps"},
      {[&] { input_.layout.shape = nullptr; }, "input has rank 1 but a null shape"},
      {[&] { output_.layout.rank = -1; }, "output has rank -1"},
      {[&] { output_.layout = dense(HALFPIXEL_UINT8, longer); }, "5"},
      {[&] { output_.layout = dense(HALFPIXEL_UINT8, open); }, "[-1]"},
      {[&] { output_.layout = dense(HALFPIXEL_UINT8, matrix); }, "[2, 2]"},
      {[&] { output_.layout.rank = 0; }, "output has shape []"},
      {[&] { input_.layout.type = 8; }, "element type 8", HALFPIXEL_INVALID_TYPE},
      {[&] { output_.layout.type = HALFPIXEL_BOOL; }, "bool", HALFPIXEL_INVALID_TYPE},
      {[&] { options_.scales = nullptr; }, "options->scales is a null pointer"},
      {[&] { options_.axes_count = -1; }, "options->axes_count is -1"},
      {[&] { options_.mode = 5; }, "mode"},
      {[&] { options_.coordinate_transformation_mode = -1; }, "coordinate_transformation_mode"},
      {[&] { options_.struct_size = 0; }, "options->struct_size is 0"},
      {[&] { execution_.struct_size = 0xdeadbeef; }, "execution->struct_size"},
      {[&] { execution_.threads = -1; }, "threads"},
  };
  const auto good = std::tuple(input_, output_, options_, execution_);
  for (const Fault& fault : faults) {
    fault.make();
    EXPECT_TRUE(failed(run(), fault.status, fault.words)) << fault.words;
    EXPECT_EQ(y_, kUnwritten) << fault.words;
    std::tie(input_, output_, options_, execution_) = good;
  }
}

TEST_F(CResize, NamesEachNullPointer) {
  const auto names = [](halfpixel_status status, const std::string& name) {
    return failed(status, HALFPIXEL_INVALID_ARGUMENT, name + " is a null pointer");
  };
  std::size_t bytes = 0;
  EXPECT_TRUE(
      names(halfpixel_resize(nullptr, &options_, &output_, nullptr), "halfpixel_resize: input"));
  EXPECT_TRUE(names(halfpixel_resize(&input_, &options_, nullptr, nullptr), "output"));
  EXPECT_TRUE(names(halfpixel_resize_shape(&input_.layout, &options_, nullptr), "shape"));
  EXPECT_TRUE(names(
      halfpixel_resize_plan_create(&input_.layout, &options_, &output_.layout, nullptr), "plan"));
  EXPECT_TRUE(names(halfpixel_resize_plan_workspace_bytes(nullptr, nullptr, &bytes), "plan"));
  EXPECT_TRUE(
      names(halfpixel_resize_plan_workspace_bytes(plan().get(), nullptr, nullptr), "bytes"));
  EXPECT_TRUE(
      names(halfpixel_resize_plan_run(nullptr, x_.data(), y_.data(), nullptr, 0, nullptr), "plan"));
  halfpixel_resize_plan_destroy(nullptr);
}

TEST_F(CResize, TakesALaterReleasesStructUnlessItSetsANewField) {
  struct {
    halfpixel_resize_options known;
    std::int64_t added;
  } later{options_, 0};
  later.known.struct_size = sizeof later;
  ASSERT_EQ(halfpixel_resize(&input_, &later.known, &output_, nullptr), HALFPIXEL_OK);
  EXPECT_EQ(y_, kAnswer);
  later.added = 1;
  EXPECT_TRUE(failed(halfpixel_resize(&input_, &later.known, &output_, nullptr),
                     HALFPIXEL_INVALID_ARGUMENT, "use a later release"));
}

TEST_F(CResize, APlanKeepsNoPointerAndRunsWithoutAllocating) {
  const PlanPointer made = plan();
  scale_ = 0;
  x_shape_[0] = y_shape_[0] = 0;
  execution_.threads = 1;
  std::size_t bytes = 0;
  ASSERT_EQ(halfpixel_resize_plan_workspace_bytes(made.get(), &execution_, &bytes), HALFPIXEL_OK);
  std::vector<std::byte> workspace(bytes);
  const auto run_with = [&](void* memory, std::size_t size) {
    y_ = kUnwritten;
    return halfpixel_resize_plan_run(made.get(), x_.data(), y_.data(), memory, size, &execution_);
  };
  const std::int64_t before = allocations();
  EXPECT_EQ(run_with(workspace.data(), bytes), HALFPIXEL_OK);
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(y_, kAnswer);
  EXPECT_EQ(run_with(nullptr, 0), HALFPIXEL_OK);
  EXPECT_EQ(y_, kAnswer);
  EXPECT_TRUE(failed(run_with(workspace.data(), bytes - 1), HALFPIXEL_INVALID_ARGUMENT, "needs"));
}

TEST_F(CResize, RefusesAWorkspaceThatOverlapsATensor) {
  const PlanPointer made = plan();
  std::size_t bytes = 0;
  ASSERT_EQ(halfpixel_resize_plan_workspace_bytes(made.get(), nullptr, &bytes), HALFPIXEL_OK);
  std::vector<std::byte> arena(bytes + y_.size());
  const auto run_with = [&](const void* input, void* output) {
    return halfpixel_resize_plan_run(made.get(), input, output, arena.data(), arena.size(),
                                     nullptr);
  };
  const std::string words = "the workspace overlaps";
  EXPECT_TRUE(failed(run_with(arena.data(), y_.data()), HALFPIXEL_INVALID_ARGUMENT, words));
  EXPECT_TRUE(failed(run_with(x_.data(), &arena[bytes - 1]), HALFPIXEL_INVALID_ARGUMENT, words));
  EXPECT_EQ(run_with(x_.data(), &arena[bytes]), HALFPIXEL_OK);
}

TEST_F(CResize, GivesAShapeThatFitsTheByteLimitOnlyInANarrowerType) {
  const std::int64_t before = max_bytes();
  input_.layout.type = HALFPIXEL_FLOAT32;
  set_max_bytes(8);
  std::int64_t length = 0;
  const halfpixel_status status = halfpixel_resize_shape(&input_.layout, &options_, &length);
  set_max_bytes(before);
  EXPECT_EQ(status, HALFPIXEL_OK);
  EXPECT_EQ(length, 4);
}

TEST_F(CResize, AFailedPlanIsNull) {
  const PlanPointer earlier = plan();
  halfpixel_resize_plan* made = earlier.get();
  EXPECT_TRUE(failed(halfpixel_resize_plan_create(&input_.layout, nullptr, &output_.layout, &made),
                     HALFPIXEL_INVALID_ARGUMENT, "scales"));
  EXPECT_EQ(made, nullptr);
}

TEST_F(CResize, TheByteLimitRefusesALargerTensor) {
  const std::int64_t before = max_bytes();
  ASSERT_EQ(halfpixel_set_max_bytes(3), HALFPIXEL_OK);
  const halfpixel_status status = run();
  set_max_bytes(before);
  EXPECT_TRUE(failed(status, HALFPIXEL_INVALID_ARGUMENT, "above the limit of 3"));
  EXPECT_TRUE(failed(halfpixel_set_max_bytes(-1), HALFPIXEL_INVALID_ARGUMENT, "-1"));
}

TEST_F(CResize, EachThreadHasItsOwnMessage) {
  ASSERT_NE(halfpixel_resize(nullptr, &options_, &output_, nullptr), HALFPIXEL_OK);
  const std::string ours = halfpixel_last_error();
  std::thread([] {
    EXPECT_STREQ(halfpixel_last_error(), "");
    EXPECT_NE(halfpixel_set_max_bytes(-1), HALFPIXEL_OK);
  }).join();
  ASSERT_EQ(run(), HALFPIXEL_OK);
  EXPECT_EQ(halfpixel_last_error(), ours);
}

// Large enough to be shared among threads.
class CHostPool : public CResize {
 protected:
  CHostPool() {
    input_ = {image_.bytes.data(), dense(HALFPIXEL_FLOAT32, image_.shape)};
    output_ = {result_.bytes.data(), dense(HALFPIXEL_FLOAT32, result_.shape)};
    options_.scales = nullptr;
    options_.scales_count = 0;
    options_.sizes = result_.shape.data();
    options_.sizes_count = 2;
    execution_.threads = 3;
  }

  Tensor image_ = generate(float32, {600, 700}, Data::ordinary, 1);
  Tensor result_{float32, {900, 1001}};
};

TEST_F(CHostPool, RunsTheTasks) {
  Tensor expected(float32, result_.shape);
  resize(image_.bytes.data(), image_.layout(), {.sizes = result_.shape, .mode = linear},
         expected.bytes.data());
  int tasks = 0;
  execution_.pool = &tasks;
  execution_.parallel_for = [](void* pool, int count, halfpixel_task task, void* context) {
    *static_cast<int*>(pool) += count;
    while (count-- > 0) task(context, count);
  };
  ASSERT_EQ(run(), HALFPIXEL_OK);
  EXPECT_EQ(tasks, 3);
  EXPECT_TRUE(result_.bytes == expected.bytes);
}

TEST_F(CHostPool, NoExceptionOfItsCrossesTheInterface) {
  execution_.parallel_for = [](void*, int, halfpixel_task, void*) { throw std::bad_alloc(); };
  EXPECT_TRUE(failed(run(), HALFPIXEL_OUT_OF_MEMORY, "halfpixel_resize: out of memory"));
  execution_.parallel_for = [](void*, int, halfpixel_task, void*) {
    throw std::runtime_error(std::string(5000, 'x'));
  };
  EXPECT_TRUE(failed(run(), HALFPIXEL_INTERNAL_ERROR, "halfpixel_resize: xxx"));
  execution_.parallel_for = [](void*, int, halfpixel_task, void*) { throw Shape{}; };
  EXPECT_TRUE(failed(run(), HALFPIXEL_INTERNAL_ERROR, "unknown type"));
}

class CQuantize : public testing::Test {
 protected:
  [[nodiscard]] halfpixel_input scalar(const float& value) const {
    return {&value, dense(HALFPIXEL_FLOAT32, no_axes_)};
  }

  Shape no_axes_;
  Shape four_{4};
  std::array<float, 4> x_{-1, 0.25, 0.75, 1000};
  halfpixel_input input_{x_.data(), dense(HALFPIXEL_FLOAT32, four_)};
  float half_ = 0.5;
  halfpixel_input scale_ = scalar(half_);
  std::array<std::uint8_t, 4> y_{};
  halfpixel_output output_{y_.data(), dense(HALFPIXEL_UINT8, four_)};
  halfpixel_quantize_options options_ = halfpixel_quantize_defaults();
};

TEST_F(CQuantize, QuantizesAndDequantizes) {
  const std::uint8_t zero = 3;
  const halfpixel_input zero_point{&zero, dense(HALFPIXEL_UINT8, no_axes_)};
  ASSERT_EQ(halfpixel_quantize_linear(&input_, &scale_, &zero_point, nullptr, &output_, nullptr),
            HALFPIXEL_OK);
  EXPECT_EQ(y_, (std::array<std::uint8_t, 4>{1, 3, 5, 255}));
  const halfpixel_input levels{y_.data(), output_.layout};
  const halfpixel_output values{x_.data(), input_.layout};
  ASSERT_EQ(halfpixel_dequantize_linear(&levels, &scale_, &zero_point, nullptr, &values, nullptr),
            HALFPIXEL_OK);
  EXPECT_EQ(x_, (std::array<float, 4>{-1, 0, 1, 126}));
}

TEST_F(CQuantize, PassesOnEveryOption) {
  const auto quantized = [&] {
    y_ = {};
    EXPECT_EQ(halfpixel_quantize_linear(&input_, &scale_, nullptr, &options_, &output_, nullptr),
              HALFPIXEL_OK)
        << halfpixel_last_error();
    return std::vector<int>(y_.begin(), y_.end());
  };
  x_[1] = 0.25001F;  // A tie in float16.
  EXPECT_EQ(quantized()[1], 1);
  options_.precision = HALFPIXEL_FLOAT16;
  EXPECT_EQ(quantized()[1], 0);

  output_.layout.type = HALFPIXEL_FLOAT8E4M3FN;
  EXPECT_EQ(quantized()[3], 0x7e);
  options_.saturate = 0;
  EXPECT_EQ(quantized()[3], 0x7f);

  const std::array<float, 2> scales{0.25, 250};
  const Shape two{2};
  scale_ = {scales.data(), dense(HALFPIXEL_FLOAT32, two)};
  output_.layout.type = HALFPIXEL_INT4;
  options_.axis = 0;
  options_.block_size = 2;
  EXPECT_EQ(quantized(), (std::vector{0x1c, 0x40, 0, 0}));
  options_.packing = HALFPIXEL_BYTE_EACH;
  EXPECT_EQ(quantized(), (std::vector{0xc, 1, 0, 4}));
}

TEST_F(CQuantize, RefusesBadArguments) {
  const auto quantize = [&](const halfpixel_input* scale) {
    return halfpixel_quantize_linear(&input_, scale, nullptr, &options_, &output_, nullptr);
  };
  EXPECT_TRUE(failed(quantize(nullptr), HALFPIXEL_INVALID_ARGUMENT, "scale is a null pointer"));
  options_.packing = 2;
  EXPECT_TRUE(failed(quantize(&scale_), HALFPIXEL_INVALID_ARGUMENT, "packing"));
  options_.packing = HALFPIXEL_PACKED;
  options_.precision = HALFPIXEL_INT8;
  EXPECT_TRUE(failed(quantize(&scale_), HALFPIXEL_INVALID_TYPE, "precision"));
  options_.precision = 0;
  output_.layout.rank = 0;
  EXPECT_TRUE(failed(quantize(&scale_), HALFPIXEL_INVALID_ARGUMENT, "the result has [4]"));
  EXPECT_EQ(y_, (std::array<std::uint8_t, 4>{}));
}

TEST_F(CQuantize, DynamicQuantizationReportsItsChoice) {
  x_ = {-10, 0, 1, 500};
  float scale = 0;
  std::uint8_t zero_point = 0;
  ASSERT_EQ(halfpixel_dynamic_quantize_linear(&input_, &output_, &scale, &zero_point, nullptr),
            HALFPIXEL_OK);
  EXPECT_EQ(scale, 2);
  EXPECT_EQ(zero_point, 5);
  EXPECT_EQ(y_, (std::array<std::uint8_t, 4>{0, 5, 5, 255}));
  output_.layout.type = HALFPIXEL_INT8;
  EXPECT_TRUE(
      failed(halfpixel_dynamic_quantize_linear(&input_, &output_, &scale, &zero_point, nullptr),
             HALFPIXEL_INVALID_TYPE, "the output is int8 but the result is uint8"));
}

TEST_F(CQuantize, FakeQuantizes) {
  const std::array<float, 4> ends{0, 1, 10, 20};
  const std::array bounds{scalar(ends[0]), scalar(ends[1]), scalar(ends[2]), scalar(ends[3])};
  const auto& [input_low, input_high, output_low, output_high] = bounds;
  std::array<float, 4> y{};
  const halfpixel_output output{y.data(), input_.layout};
  ASSERT_EQ(halfpixel_fake_quantize(&input_, &input_low, &input_high, &output_low, &output_high, 5,
                                    &output, nullptr),
            HALFPIXEL_OK);
  EXPECT_EQ(y, (std::array<float, 4>{10, 12.5, 17.5, 20}));
}

TEST(CInterface, HasTheLibrarysVersion) { EXPECT_EQ(halfpixel_version(), version()); }

}  // namespace
}  // namespace halfpixel::test
