// The kernels equal the CPU on every case of the gold suite that they cover.
#include "cases/suite.h"

#include <algorithm>
#include <iostream>
#include <map>

#include "cuda/device_runs.h"

namespace halfpixel::test {
namespace {

Tensor tensor_from(const cases::Tensor& given) {
  Tensor tensor(given.layout().type, given.shape());
  std::copy_n(given.data(), tensor.bytes.size(), tensor.bytes.begin());
  return tensor;
}

QuantizeCase linear_case(const cases::Operation& operation) {
  const QuantizeSpec spec = cases::quantize_spec(operation);
  const bool quantizes = operation.kind == halfpixel::Operator::quantize;
  QuantizeCase call{.operation = quantizes ? Operator::quantize : Operator::dequantize,
                    .options = {.axis = operation.attribute<std::int64_t>("axis", 1),
                                .block_size = operation.attribute<std::int64_t>("block_size", 0),
                                .output_type = spec.output_type,
                                .precision = spec.precision,
                                .saturate = spec.saturate}};
  for (const cases::Operand& each : operation.operands) {
    call.operands.push_back({tensor_from(each.tensor)});
  }
  return call;
}

using CudaSuite = OnDevice;

TEST_P(CudaSuite, EveryCoveredCase) {
  using Kind = halfpixel::Operator;
  std::map<Kind, int> equal;
  std::map<std::string, int> refused;
  for (std::int64_t index = 0; index < cases::suite_size(); ++index) {
    const auto [name, operation] = cases::case_at(index, 0);
    if (operation.kind == Kind::dynamic_quantize || operation.kind == Kind::fake_quantize) continue;
    try {
      ASSERT_TRUE(operation.kind == Kind::resize
                      ? equals_cpu(ResizeCase{tensor_from(operation.data()),
                                              cases::resize_options(operation)})
                      : equals_cpu(linear_case(operation)))
          << name;
      ++equal[operation.kind];
    } catch (const Error& error) {
      ASSERT_TRUE(is_uncovered(error)) << name << ": " << error.what();
      ASSERT_EQ(operation.kind, Kind::resize) << name << ": " << error.what();
      ++refused[error.what()];
    }
  }
  int refusals = 0;
  for (const auto& [reason, count] : refused) {
    std::cout << count << " refused: " << reason << "\n";
    refusals += count;
  }
  std::cout << "equal: " << equal[Kind::resize] << " Resize, " << equal[Kind::quantize]
            << " QuantizeLinear, " << equal[Kind::dequantize] << " DequantizeLinear\n";
  EXPECT_GT(equal[Kind::resize], 5 * refusals);
  EXPECT_GT(std::min(equal[Kind::quantize], equal[Kind::dequantize]), 0);
}

INSTANTIATE_TEST_SUITE_P(, CudaSuite, OnDevice::names(), OnDevice::label);

}  // namespace
}  // namespace halfpixel::test
