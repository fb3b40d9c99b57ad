#include "support/quantize_runs.h"

#include <algorithm>
#include <bit>

#include "core/element_type.h"
#include "core/layout.h"
#include "cpu/planning.h"
#include "support/executors.h"

namespace halfpixel::test {
namespace {

constexpr std::size_t kMostOperands = 5;

// The bytes of a packed tensor. `filler` supplies the spare bits of the last one.
std::vector<std::byte> packed(const Tensor& tensor, std::byte filler) {
  const int bits = facts_of(tensor.type).bits;
  std::vector<std::byte> stream;
  unsigned pending = 0;
  int held = 0;
  for (const std::byte element : tensor.bytes) {
    pending |= std::to_integer<unsigned>(element) << held;
    held += bits;
    if (held < 8) continue;
    stream.push_back(static_cast<std::byte>(pending));
    pending >>= 8;
    held -= 8;
  }
  if (held > 0) stream.push_back(static_cast<std::byte>(pending) | (filler << held));
  return stream;
}

void unpack(std::span<const std::byte> stream, Tensor& tensor) {
  const int bits = facts_of(tensor.type).bits;
  std::size_t place = 0;
  for (std::byte& element : tensor.bytes) {
    auto window = std::to_integer<unsigned>(stream[place / 8]);
    if (place / 8 + 1 < stream.size())
      window |= std::to_integer<unsigned>(stream[place / 8 + 1]) << 8;
    element = static_cast<std::byte>((window >> (place % 8)) % (1U << bits));
    place += bits;
  }
}

// One run's buffers. Bits that belong to no element hold the poison too.
class Buffers {
 public:
  Buffers(const QuantizeCase& call, Edge edge)
      : call_(call), edge_(edge), poison_(edge == Edge::end ? std::byte{0xff} : std::byte{0x5a}) {}

  const void* place_operand(std::size_t index) {
    thread_local std::array<GuardedMemory, kMostOperands> memory;
    const TensorLayout layout = with_strides(call_.layout(index), "an operand");
    const ByteRange range = byte_range(layout, call_.options.packing);
    std::byte* const data = place(memory.at(index), range).data() - range.begin;
    Tensor tensor = call_.operands[index].tensor;
    if (is_packed(layout.type, call_.options.packing)) {
      std::ranges::copy(packed(tensor, poison_), data);
      return data;
    }
    if (const int bits = facts_of(layout.type).bits; bits < 8) {
      for (std::byte& element : tensor.bytes) element |= poison_ << bits;
    }
    if (call_.operands[index].strides.empty()) {
      std::ranges::copy(tensor.bytes, data);
    } else {
      scatter(tensor, layout.strides, data);
    }
    return data;
  }

  std::byte* place_output(const TensorLayout& layout) {
    const ByteRange range = byte_range(layout, call_.options.packing);
    output_span_ = place(output_memory(), range);
    return output_ = output_span_.data() - range.begin;
  }

  // Returns whether nothing but the elements was written, with zeros to fill a packed last byte.
  bool read_output(const TensorLayout& layout, Tensor& output) const {
    bool clean = output_memory().margins_intact();
    if (is_packed(layout.type, call_.options.packing)) {
      unpack(output_span_, output);
      clean = clean && std::ranges::equal(packed(output, std::byte{0}), output_span_);
    } else if (call_.output_strides.empty()) {
      std::ranges::copy(output_span_, output.bytes.begin());
    } else {
      gather(output_, layout.strides, output);
      Tensor poisoned = output;
      std::ranges::fill(poisoned.bytes, poison_);
      scatter(poisoned, layout.strides, output_);
      clean = clean && all_equal(output_span_, poison_);
    }
    return clean;
  }

 private:
  static GuardedMemory& output_memory() {
    thread_local GuardedMemory memory;
    return memory;
  }

  std::span<std::byte> place(GuardedMemory& memory, ByteRange range) const {
    return memory.place(range.end - range.begin, edge_, call_.misalignment, poison_);
  }

  const QuantizeCase& call_;
  Edge edge_;
  std::byte poison_;
  std::span<std::byte> output_span_;
  std::byte* output_ = nullptr;
};

testing::AssertionResult run_gives(const cpu::Target& target, const QuantizeCase& call,
                                   const Answer& expected, const RunSetting& setting) {
  const AnyPlan plan = plan_on(target, call, setting.scramble);
  Buffers buffers(call, setting.edge);
  std::vector<const void*> data(call.operands.size());
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = buffers.place_operand(i);
  BackwardExecutor executor;
  const Execution execution{setting.threads, setting.host_executor ? &executor : nullptr};
  Answer actual{Tensor(plan.output.type, plan.output.shape),
                plan.run(data, buffers.place_output(plan.output), execution)};
  if (!buffers.read_output(plan.output, actual.output)) {
    return testing::AssertionFailure() << " it wrote outside its elements";
  }
  testing::AssertionResult result = same_answer(actual, expected);
  if (result || actual.output.shape != call.input().shape) return result;
  for (std::int64_t i = 0; i < actual.output.numbers(); ++i) {
    if (actual.output.bits(i) == expected.output.bits(i)) continue;
    return result << "; the first has the input " << number_text(call.input(), i);
  }
  return result;
}

template <class Plan>
AnyPlan any_linear_plan(const Plan& plan) {
  return {plan.output(), [plan](AnyPlan::Data data, void* output, const Execution& execution) {
            plan.run(data[0], data[1], data.size() > 2 ? data[2] : nullptr, output, execution);
            return DynamicQuantization{};
          }};
}

// With a copy of each parameter for each block of the input.
QuantizeCase with_repeated_parameters(QuantizeCase call, std::int64_t block_size) {
  const std::int64_t blocks = (call.input().elements() + block_size - 1) / block_size;
  for (Operand& parameter : std::span(call.operands).subspan(1)) {
    const Tensor& single = parameter.tensor;
    parameter.tensor =
        vector_of_bits(single.type, std::vector<std::uint64_t>(blocks, single.bits(0)));
  }
  call.options.axis = 0;
  call.options.block_size = block_size == 1 ? 0 : block_size;
  return call;
}

}  // namespace

AnyPlan plan_on(const cpu::Target& target, const QuantizeCase& call, int scramble) {
  // The size varies the choices from case to case.
  const cpu::ScopedTarget scope(target, scramble * (call.input().bytes.size() + 1000));
  const TensorLayout input = call.layout(0);
  if (call.operation == Quantizer::quantize) {
    return any_linear_plan(QuantizePlan(input, call.layout(1), call.zero_point_layout(),
                                        call.options, call.output_strides));
  }
  if (call.operation == Quantizer::dequantize) {
    return any_linear_plan(DequantizePlan(input, call.layout(1), call.zero_point_layout(),
                                          call.dequantize_options(), call.output_strides));
  }
  if (call.operation == Quantizer::dynamic_quantize) {
    const DynamicQuantizePlan plan(input, call.output_strides, call.options.like);
    return {plan.output(), [plan](AnyPlan::Data data, void* output, const Execution& execution) {
              return plan.run(data[0], output, execution);
            }};
  }
  const FakeQuantizePlan plan(input, call.bound_layouts(), call.levels, call.output_strides,
                              call.options.like);
  return {plan.output(), [plan](AnyPlan::Data data, void* output, const Execution& execution) {
            plan.run(data[0], {data[1], data[2], data[3], data[4]}, output, execution);
            return DynamicQuantization{};
          }};
}

testing::AssertionResult same_answer(const Answer& actual, const Answer& expected) {
  const auto bits = [](const DynamicQuantization& chosen) {
    return std::pair{std::bit_cast<std::uint32_t>(chosen.scale), chosen.zero_point};
  };
  if (bits(actual.chosen) == bits(expected.chosen))
    return same_bits(actual.output, expected.output);
  return testing::AssertionFailure()
         << " chose " << hex_float(actual.chosen.scale) << " and " << int{actual.chosen.zero_point}
         << ", expected " << hex_float(expected.chosen.scale) << " and "
         << int{expected.chosen.zero_point};
}

testing::AssertionResult target_gives(const cpu::Target& target, const QuantizeCase& call,
                                      const Answer& expected,
                                      std::span<const RunSetting> settings) {
  for (const RunSetting& setting : settings) {
    const testing::AssertionResult result = run_gives(target, call, expected, setting);
    if (result) continue;
    return testing::AssertionFailure()
           << "on " << target.name << " with " << setting.threads << " threads"
           << (setting.host_executor ? " of a host" : "") << ", scramble " << setting.scramble
           << ":" << result.message() << reproducer(call);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult kernels_give(const QuantizeCase& call, const Answer& expected,
                                      std::span<const RunSetting> settings) {
  for (const cpu::Target& target : cpu::runnable_targets()) {
    testing::AssertionResult result = target_gives(target, call, expected, settings);
    if (!result) return result;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult every_form_gives(const QuantizeCase& call, const Answer& expected) {
  const std::span settings(kAllSettings);
  testing::AssertionResult result = kernels_give(call, expected, settings.first(1));
  QuantizeCase unpacked = call;
  unpacked.options.packing = Packing::byte_each;
  if (result) result = kernels_give(unpacked, expected, settings.subspan(1, 1));
  if (result)
    result = kernels_give(with_repeated_parameters(call, 1), expected, settings.subspan(3, 1));
  if (result && call.operation != Quantizer::fake_quantize) {
    result = kernels_give(with_repeated_parameters(call, 32), expected, settings.first(1));
  }
  return result;
}

testing::AssertionResult every_form_matches_reference(const QuantizeCase& call) {
  return every_form_gives(call, reference_answer(call));
}

}  // namespace halfpixel::test
