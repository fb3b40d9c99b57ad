#include "operators/quantize/conventions/evaluator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>

#include "arithmetic/small_float.h"
#include "core/binary_number.h"
#include "core/layout.h"
#include "core/parallel.h"
#include "cpu/packing.h"
#include "operators/quantize/conventions/formula.h"

namespace halfpixel::conventions {
namespace {

constexpr std::size_t kMaxParameters = 4;
constexpr std::int64_t kChunk = 512;
constexpr std::int64_t kLeastShare = 16 * kChunk;  // Of elements, for a thread.
static_assert(kChunk % cpu::kPackedGroup == 0, "chunks must not share a packed byte");

// A tensor that has a value for each element of the input, as the input itself does.
class Source {
 public:
  Source(const ParameterSpec& tensor, const QuantizeSpec& spec)
      : type_(facts_of(tensor.type)),
        packed_(is_packed(tensor.type, spec.packing)),
        shape_(spec.input.shape),
        strides_(tensor.strides),
        blocks_(tensor.blocks) {}

  // Whether the test holds for all of the values, each of which is read once.
  template <class Test>
  [[nodiscard]] bool all_of(const void* data, const Test& test, std::size_t axis = 0,
                            std::int64_t offset = 0) const {
    if (axis == shape_.size()) return test(load(data, offset));
    const std::int64_t count = (shape_[axis] + blocks_[axis] - 1) / blocks_[axis];
    for (std::int64_t i = 0; i < count && (i == 0 || strides_[axis] != 0); ++i) {
      if (!all_of(data, test, axis + 1, offset + (i * strides_[axis]))) return false;
    }
    return true;
  }

  // The values for `count` elements of one row, from a position on. They are stored `step` apart.
  void read(const void* data, std::int64_t position, std::int64_t count, double* values,
            std::int64_t step = 1) const {
    std::int64_t offset = 0;
    std::int64_t rest = position;
    for (std::size_t axis = shape_.size(); axis-- > 0; rest /= shape_[axis]) {
      if (strides_[axis] != 0) offset += rest % shape_[axis] / blocks_[axis] * strides_[axis];
    }
    const bool constant = shape_.empty() || strides_.back() == 0;
    std::int64_t block_end =
        constant ? count : blocks_.back() - (position % shape_.back() % blocks_.back());
    double value = load(data, offset);
    for (std::int64_t i = 0; i < count; ++i) {
      if (i == block_end) {
        value = load(data, offset += strides_.back());
        block_end += blocks_.back();
      }
      values[i * step] = value;
    }
  }

 private:
  [[nodiscard]] double load(const void* data, std::int64_t offset) const {
    const auto* const bytes = static_cast<const std::byte*>(data);
    std::uint64_t bits = 0;
    if (packed_) {
      cpu::unpack(type_.bits, bytes, offset, 1, reinterpret_cast<std::byte*>(&bits));
    } else if (type_.bits == 32 && type_.is_float()) {  // The usual input, in one instruction.
      float value = 0;
      std::memcpy(&value, bytes + (offset * 4), 4);
      return value;
    } else {
      std::memcpy(&bits, bytes + (offset * type_.bytes()), type_.bytes());
    }
    return element_value(type_, bits & low_ones(type_.bits));
  }

  TypeFacts type_;
  bool packed_;
  Shape shape_;
  Shape strides_;
  Shape blocks_;
};

}  // namespace

struct QuantizeEvaluator::State {
  State(const QuantizeSpec& spec, const Choices& choices)
      : formula(spec, choices),
        shape(spec.input.shape),
        count(std::ranges::count(shape, 0) > 0
                  ? 0
                  : std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies())),
        type(facts_of(spec.output_type)),
        packed(is_packed(spec.output_type, spec.packing)),
        input({spec.input.type, spec.input.strides, Shape(shape.size(), 1)}, spec) {
    for (const ParameterSpec& parameter : spec.parameters) parameters.emplace_back(parameter, spec);
  }

  [[nodiscard]] QuantizeFormula formula_for(std::span<const void* const> data) const {
    const bool off_centre = formula.is_centred() && parameters.size() > 1 &&
                            !parameters[1].all_of(data[1], [](double zero) { return zero == 0; });
    return off_centre ? formula.uncentred() : formula;
  }

  // Calls visit(position, length) for each part of a row from `first` to the end of its chunk.
  template <class Visit>
  void for_each_row(std::int64_t first, const Visit& visit) const {
    const std::int64_t end = std::min(first + kChunk, count);
    const std::int64_t row = shape.empty() ? 1 : shape.back();
    for (std::int64_t position = first, length = 0; position < end; position += length) {
      length = std::min(end - position, row - (position % row));
      visit(position, length);
    }
  }

  // Calls visit(i, values) with the parameters of each element of such a part.
  template <class Visit>
  void for_each_element(std::span<const void* const> data, std::int64_t position,
                        std::int64_t length, const Visit& visit) const {
    std::array<double, kChunk * kMaxParameters> values;
    const std::int64_t used = std::ssize(parameters);
    for (std::int64_t k = 0; k < used; ++k) {
      parameters[k].read(data[k], position, length, &values[k], used);
    }
    for (std::int64_t i = 0; i < length; ++i) {
      visit(i, std::span<const double>(&values[i * used], used));
    }
  }

  [[nodiscard]] std::int64_t output_offset(std::int64_t position, const Shape& strides) const {
    if (strides.empty()) return position;
    std::int64_t offset = 0;
    for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
      offset += position % shape[axis] * strides[axis];
    }
    return offset;
  }

  void run_chunk(const QuantizeFormula& chosen, const void* source,
                 std::span<const void* const> data, std::int64_t first, std::byte* output,
                 const Shape& strides) const {
    const std::int64_t bytes = type.bytes();
    const std::int64_t step = packed || strides.empty() ? bytes : strides.back() * bytes;
    std::array<double, kChunk> x;
    std::array<std::byte, kChunk> unpacked;
    for_each_row(first, [&](std::int64_t position, std::int64_t length) {
      std::byte* const to = packed ? &unpacked[position - first]
                                   : output + (output_offset(position, strides) * bytes);
      input.read(source, position, length, x.data());
      for_each_element(data, position, length, [&](std::int64_t i, std::span<const double> values) {
        const std::uint64_t bits = chosen.bits_of(x[i], values);
        for (std::int64_t b = 0; b < bytes; ++b) {
          to[(i * step) + b] = static_cast<std::byte>(bits >> (8 * b));
        }
      });
    });
    if (packed)
      cpu::pack(type.bits, unpacked.data(), first, std::min(kChunk, count - first), output);
  }

  QuantizeFormula formula;
  Shape shape;
  std::int64_t count;
  TypeFacts type;  // Of the output.
  bool packed;
  Source input;
  std::vector<Source> parameters;
};

QuantizeEvaluator::QuantizeEvaluator(const QuantizeSpec& spec, const Choices& choices)
    : state_(std::make_shared<const State>(spec, choices)) {}

std::uint64_t QuantizeEvaluator::bits_of(double x, std::span<const double> parameters) const {
  return state_->formula.bits_of(x, parameters);
}

std::uint64_t QuantizeEvaluator::bits_at(const void* input, std::span<const void* const> parameters,
                                         std::int64_t position) const {
  double x = 0;
  state_->input.read(input, position, 1, &x);
  std::uint64_t bits = 0;
  state_->for_each_element(parameters, position, 1,
                           [&](std::int64_t /*i*/, std::span<const double> values) {
                             bits = state_->formula_for(parameters).bits_of(x, values);
                           });
  return bits;
}

void QuantizeEvaluator::run(const void* input, std::span<const void* const> parameters,
                            void* output, const Execution& execution,
                            const std::vector<std::int64_t>& output_strides) const {
  const State& state = *state_;
  const auto tasks = static_cast<int>(
      std::clamp<std::int64_t>(state.count / kLeastShare, 1, thread_limit(execution)));
  if (state.count == 0) return;
  const QuantizeFormula formula = state.formula_for(parameters);
  const std::int64_t chunks = (state.count + kChunk - 1) / kChunk;
  const std::int64_t share = (chunks + tasks - 1) / tasks;
  parallel_for(execution, tasks, [&](int task) {
    for (std::int64_t chunk = task * share; chunk < std::min((task + 1) * share, chunks); ++chunk) {
      state.run_chunk(formula, input, parameters, chunk * kChunk, static_cast<std::byte*>(output),
                      output_strides);
    }
  });
}

bool QuantizeEvaluator::all_of(std::span<const void* const> parameters,
                               const std::function<bool(std::span<const double>)>& test) const {
  bool holds = true;
  const auto apply = [&](std::int64_t /*i*/, std::span<const double> values) {
    holds = holds && test(values);
  };
  for (std::int64_t first = 0; holds && first < state_->count; first += kChunk) {
    state_->for_each_row(first, [&](std::int64_t position, std::int64_t length) {
      state_->for_each_element(parameters, position, length, apply);
    });
  }
  return holds;
}

ValueRange QuantizeEvaluator::range_of(const void* input) const {
  ValueRange range;
  static_cast<void>(state_->input.all_of(input, [&](double value) {
    const auto x = static_cast<float>(value);
    range = {std::min(range.low, x), std::max(range.high, x), range.has_nan || std::isnan(x)};
    return true;
  }));
  return range;
}

DynamicQuantization QuantizeEvaluator::choose_quantization(const ValueRange& range) const {
  return state_->formula.choose_quantization(range.low, range.high);
}

}  // namespace halfpixel::conventions
