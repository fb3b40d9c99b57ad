// The kernels equal the CPU on every case of the gold suite that they cover.
#include "cases/suite.h"

#include <algorithm>
#include <iostream>
#include <map>

#include "cuda/device_runs.h"
#include "operators/list.h"
#include "operators/quantize/operators.h"
#include "operators/resize/operators.h"

namespace halfpixel::test {
namespace {

Tensor tensor_from(const halfpixel::Tensor& given) {
  Tensor tensor(given.layout().type, given.shape());
  std::copy_n(given.data(), tensor.bytes.size(), tensor.bytes.begin());
  return tensor;
}

QuantizeCase linear_case(Quantizer kind, const Operation& operation) {
  const QuantizerCall given = quantizer_call(kind, operation);
  QuantizeCase call{.operation = kind, .options = given.options};
  call.options.output_type = given.spec().output_type;
  call.options.packing = QuantizeOptions{}.packing;
  for (const halfpixel::Operand& each : operation.operands) {
    call.operands.push_back({tensor_from(each.tensor())});
  }
  return call;
}

using CudaSuite = OnDevice;

TEST_P(CudaSuite, EveryCoveredCase) {
  std::map<std::string_view, int> equal;
  std::map<std::string, int> refused;
  for (std::int64_t index = 0; index < gold_suite().size(); ++index) {
    const auto [name, operation] = gold_suite().case_at(index, 0);
    const Schema& schema = operation.op->schema();
    const bool resizes = schema.name.ends_with("Resize") || schema.name == "Upsample";
    const bool quantizes = schema.name == "QuantizeLinear";
    if (!resizes && !quantizes && schema.name != "DequantizeLinear") continue;
    try {
      ASSERT_TRUE(
          resizes ? equals_cpu(ResizeCase{tensor_from(operation.data()), resize_options(operation)})
                  : equals_cpu(linear_case(quantizes ? Quantizer::quantize : Quantizer::dequantize,
                                           operation)))
          << name;
      ++equal[resizes ? "Resize" : schema.name];
    } catch (const Error& error) {
      ASSERT_TRUE(is_uncovered(error)) << name << ": " << error.what();
      ASSERT_TRUE(resizes) << name << ": " << error.what();
      ++refused[error.what()];
    }
  }
  int refusals = 0;
  for (const auto& [reason, count] : refused) {
    std::cout << count << " refused: " << reason << "\n";
    refusals += count;
  }
  std::cout << "equal: " << equal["Resize"] << " Resize, " << equal["QuantizeLinear"]
            << " QuantizeLinear, " << equal["DequantizeLinear"] << " DequantizeLinear\n";
  EXPECT_GT(equal["Resize"], 5 * refusals);
  EXPECT_GT(std::min(equal["QuantizeLinear"], equal["DequantizeLinear"]), 0);
}

INSTANTIATE_TEST_SUITE_P(, CudaSuite, OnDevice::names(), OnDevice::label);

}  // namespace
}  // namespace halfpixel::test
