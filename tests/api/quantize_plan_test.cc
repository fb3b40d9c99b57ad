// What the quantization plans promise besides their answers.
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "core/element_type.h"
#include "support/allocations.h"
#include "support/executors.h"
#include "support/host.h"
#include "support/quantize_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using Bytes = std::vector<std::uint8_t>;

// Every operator, on its fast and on its exact arithmetic. `scale` should suit the data.
std::vector<QuantizeCase> each_operator(std::int64_t count, Data data, float scale) {
  const Tensor input = generate(float32, {count}, data, 1);
  const Tensor whole = generate(int32, {count}, Data::binades, 1);
  return {quantize_case(input, scalar(float32, scale), scalar(int8, 3)),
          quantize_case(input, scalar(float32, scale), scalar(float8e4m3fn, 2)),
          quantize_case(input, scalar(bfloat16, scale), scalar(int4, -1)),
          quantize_case(whole, scalar(int32, 77), scalar(int16, 3)),
          dequantize_case(generate(uint8, {count}, Data::ordinary, 1), scalar(float32, scale),
                          scalar(uint8, 9)),
          dequantize_case(whole, scalar(float32, scale), {}, {.output_type = bfloat16}),
          dynamic_case(input),
          fake_case(input, {-7 * scale, 9 * scale, -scale, 5 * scale}, 256)};
}

class QuantizePlans : public OnTarget {
 protected:
  static std::vector<const void*> data_of(const QuantizeCase& call) {
    std::vector<const void*> data;
    data.reserve(call.operands.size());
    for (const Operand& operand : call.operands) data.push_back(operand.tensor.bytes.data());
    return data;
  }

  static std::vector<std::byte> run(const AnyPlan& plan, const QuantizeCase& call,
                                    const Execution& execution) {
    Tensor output(plan.output.type, plan.output.shape);
    plan.run(data_of(call), output.bytes.data(), execution);
    return output.bytes;
  }

  std::vector<QuantizeCase> calls_ = each_operator(20000, Data::ordinary, 0.3F);
};

TEST_P(QuantizePlans, RunWithoutAllocating) {
  for (const QuantizeCase& call : calls_) {
    const AnyPlan plan = plan_on(target(), call);
    std::vector<std::byte> output = run(plan, call, {3});  // Starts the pool's threads.
    const std::vector<const void*> data = data_of(call);
    const std::int64_t before = allocations();
    plan.run(data, output.data(), {3});
    EXPECT_EQ(allocations(), before) << reproducer(call);
  }
}

TEST_P(QuantizePlans, IgnoreAndKeepTheHostsFloatSettings) {
  for (const auto& [data, scale] : {std::pair{Data::holes, 0.3F}, {Data::subnormal, 3e-40F}}) {
    for (const QuantizeCase& call : each_operator(300, data, scale)) {
      const Answer expected = reference_answer(call);
      for (const int rounding : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
        const HostileFloatEnvironment host(rounding);
        EXPECT_TRUE(target_gives(target(), call, expected)) << "rounding mode " << rounding;
        EXPECT_TRUE(host.unchanged());
      }
    }
  }
}

TEST_P(QuantizePlans, ManyThreadsShareOne) {
  for (const QuantizeCase& call : calls_) {
    const AnyPlan plan = plan_on(target(), call);
    const std::vector<std::byte> expected = run(plan, call, {1});
    std::atomic<int> right{0};
    std::vector<std::thread> callers(4);
    for (std::thread& caller : callers) {
      caller = std::thread([&] {
        for (int threads = 0; threads < 4; ++threads)
          right += run(plan, call, {threads}) == expected ? 1 : 0;
      });
    }
    for (std::thread& caller : callers) caller.join();
    EXPECT_EQ(right, 16) << reproducer(call);
  }
}

TEST_P(QuantizePlans, HandTheirTasksToAHostsExecutor) {
  for (const QuantizeCase& call : calls_) {
    const AnyPlan plan = plan_on(target(), call);
    BackwardExecutor executor;
    EXPECT_TRUE(run(plan, call, {4, &executor}) == run(plan, call, {1})) << reproducer(call);
    EXPECT_GT(executor.calls, 0) << reproducer(call);
  }
}

INSTANTIATE_TEST_SUITE_P(, QuantizePlans, OnTarget::names(), OnTarget::label);

TEST(Quantization, InOneCall) {
  const std::array input{-1.0F, 0.0F, 254.0F};
  const TensorView view{input.data(), {float32, {3}}};
  const float two = 2;
  const float ten = 10;
  const std::uint8_t zero_point = 7;
  Bytes codes(3);
  quantize_linear(view, {&two}, TensorView{&zero_point, {uint8}}, {}, codes.data());
  EXPECT_EQ(codes, (Bytes{7, 7, 134}));

  std::array<float, 3> output{};
  dequantize_linear({codes.data(), {uint8, {3}}}, {&two}, {}, {}, output.data());
  EXPECT_EQ(output, (std::array{14.0F, 14.0F, 268.0F}));

  const DynamicQuantization chosen = dynamic_quantize_linear(view, codes.data());
  EXPECT_EQ(codes, (Bytes{0, 1, 255}));
  EXPECT_EQ(chosen.scale, 1);
  EXPECT_EQ(chosen.zero_point, 1);

  fake_quantize(view, {{&two}, {&ten}, {&ten}, {&two}}, 2, output.data());
  EXPECT_EQ(output, (std::array{10.0F, 10.0F, 2.0F}));
}

TEST(Quantization, PacksAsOnnxDoes) {
  const std::array input{1.0F, -2.0F, 0.0F, -1.0F, 1.0F};
  const float scale = 1;
  const auto bytes = [&](ElementType type, Packing packing) {
    Bytes output(5, 0xaa);
    quantize_linear({input.data(), {float32, {5}}}, {&scale}, {},
                    {.output_type = type, .packing = packing}, output.data());
    return output;
  };
  EXPECT_EQ(bytes(int4, Packing::packed), (Bytes{0xe1, 0xf0, 0x01, 0xaa, 0xaa}));
  EXPECT_EQ(bytes(int2, Packing::packed), (Bytes{0b11'00'10'01, 0x01, 0xaa, 0xaa, 0xaa}));
  // The codes are 8, 48, 0, 40 and 8.
  EXPECT_EQ(bytes(float6e2m3, Packing::packed), (Bytes{0x08, 0x0c, 0xa0, 0x08, 0xaa}));
  EXPECT_EQ(bytes(int4, Packing::byte_each), (Bytes{1, 14, 0, 15, 1}));
}

TEST(Quantization, RefusesBadBuffersBeforeWriting) {
  const DequantizePlan plan({int4, {9}}, {float32}, TensorLayout{int4});
  Bytes memory(100, 7);
  const auto run = [&](int input, int scale, int zero_point) {
    plan.run(&memory[input], &memory[scale], &memory[zero_point], &memory[20]);
  };
  EXPECT_TRUE(refuses([&] { run(16, 0, 0); }, "dequantize_linear: the output overlaps the input"));
  EXPECT_TRUE(refuses([&] { run(0, 17, 0); }, "overlaps the scale"));
  EXPECT_TRUE(refuses([&] { run(0, 0, 55); }, "overlaps the zero point"));
  EXPECT_TRUE(refuses([&] { plan.run(&memory[1], &memory[1], nullptr, &memory[20]); },
                      "the zero point is a null pointer"));
  EXPECT_TRUE(refuses([&] { plan.run(&memory[1], &memory[1], &memory[1], nullptr); },
                      "the output is a null pointer"));
  EXPECT_TRUE(refuses(
      [&] {
        QuantizePlan({float32, {1}}, {float32}, {})
            .run(&memory[1], &memory[1], &memory[1], &memory[20]);
      },
      "the plan was made without one"));
  EXPECT_TRUE(refuses([&] { dynamic_quantize_linear({&memory[1], {float32, {5}}}, &memory[20]); },
                      "overlaps the input"));
  const TensorView apart{&memory[1]};
  EXPECT_TRUE(
      refuses([&] { fake_quantize(apart, {apart, apart, apart, {&memory[23]}}, 2, &memory[20]); },
              "overlaps output_high"));
  EXPECT_EQ(memory, Bytes(100, 7));
  // Nine packed elements take five bytes.
  EXPECT_NO_THROW(run(15, 16, 56));
}

TEST(Quantization, RefusesBadOutputStrides) {
  const auto plan = [](ElementType type, const Shape& strides) {
    return QuantizePlan({float32, {2, 3}}, {float32}, {}, {.output_type = type}, strides);
  };
  EXPECT_TRUE(refuses([&] { plan(int8, {1, 1}); }, "its own place"));
  EXPECT_TRUE(
      refuses([&] { plan(int4, {1, 2}); }, "a packed int4 tensor must be dense and row-major"));
  EXPECT_EQ(plan(int4, {}).output().strides, (Shape{3, 1}));
}

TEST(Quantization, BoundsNeedANarrowIntegerType) {
  EXPECT_THROW(fake_quantize_bounds(1, 0, int32), TypeError);
  EXPECT_THROW(fake_quantize_bounds(1, 0, float8e5m2), TypeError);
  EXPECT_TRUE(
      refuses([] { fake_quantize_bounds(1, 8, int4); }, "is 8; for int4 it must be from -8 to 7"));
  EXPECT_EQ(fake_quantize_bounds(0.5, 65535, uint16).input_low, -32767.5);
}

}  // namespace
}  // namespace halfpixel::test
