// Turns bytes into arguments of the C interface, good and bad. A call must succeed, or be refused
// with a message and its output unwritten. Buffers are of their exact sizes, for the sanitizers.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string>
#include <vector>

#include "core/layout.h"
#include "fuzz/byte_draws.h"
#include "halfpixel/c_api.h"
#include "support/draws.h"
#include "support/guarded_memory.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

constexpr std::int64_t kMostBytes = 1 << 16;
constexpr std::byte kUnwritten{0xa5};

// The value, or now and then any other.
template <class Int>
Int spoil(Int value) {
  using Limits = std::numeric_limits<Int>;
  if (!one_in(40)) return value;
  return one_of(std::array<Int, 7>{
      0, static_cast<Int>(-1), static_cast<Int>(value + 1U), Limits::min(), Limits::max(),
      std::numeric_limits<std::int32_t>::max(), static_cast<Int>(draw_bits())});
}

template <class Value>
Value* or_null(Value* pointer) {
  return one_in(100) ? nullptr : pointer;
}

std::int32_t draw_constant(int low, int high) {
  return spoil(static_cast<std::int32_t>(between(low, high)));
}

double draw_real(int low, int high) {
  if (one_in(20)) return std::bit_cast<double>(draw_bits());
  return static_cast<double>(between(low, high)) / 10;
}

// A caller may lie about values, but not about how much memory it has.
template <class Value>
std::int32_t draw_count(const std::vector<Value>& values) {
  const auto count = static_cast<std::int32_t>(values.size());
  return std::min(spoil(count), count);
}

class Buffer {
 public:
  Buffer(std::int32_t type, Shape lengths, Packing packing = Packing::byte_each)
      : shape_(std::move(lengths)), strides_(one_in(4) ? draw_strides(shape_) : Shape{}) {
    for (Shape* list : {&shape_, &strides_})
      std::ranges::transform(*list, list->begin(), spoil<std::int64_t>);
    layout = {spoil(type), draw_count(shape_), or_null(shape_.data()), strides_.data()};
    const ByteRange range = range_of(packing);
    discard_unless(range.end - range.begin <= kMostBytes);
    memory.assign(range.end - range.begin, kUnwritten);
    data_ = or_null(memory.data() - range.begin);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  const halfpixel_input* input() {
    Random random(between(0, 255));
    for (std::byte& byte : memory) byte = std::byte(random.bits());
    input_ = {data_, layout};
    return or_null(&input_);
  }

  const halfpixel_output* output() {
    output_ = {data_, layout};
    return or_null(&output_);
  }

  halfpixel_layout layout{};
  std::vector<std::byte> memory;

 private:
  // Empty where no call may accept the layout.
  [[nodiscard]] ByteRange range_of(Packing packing) const {
    const auto first = [&](const Shape& list) {
      return list.empty() ? list : Shape(list.begin(), list.begin() + std::max(layout.rank, 0));
    };
    const TensorLayout given{static_cast<ElementType>(layout.type), first(shape_), first(strides_)};
    try {
      checked_element_count(given.type, given.shape, "", packing);
      return byte_range(with_strides(given, "", packing), packing);
    } catch (const Error&) {
      return {};
    }
  }

  Shape shape_;
  Shape strides_;
  std::byte* data_ = nullptr;
  halfpixel_input input_{};
  halfpixel_output output_{};
};

template <class Struct>
Struct with_any_size(Struct defaults) {
  const std::uint32_t size = spoil(defaults.struct_size);
  // A size that a later release might have would be a lie about memory.
  if (size < sizeof defaults || size > 1024) defaults.struct_size = size;
  return defaults;
}

halfpixel_execution draw_execution() {
  halfpixel_execution execution = with_any_size(halfpixel_execution_defaults());
  execution.threads = draw_constant(1, 4);
  execution.parallel_for = [](void* /*pool*/, int count, halfpixel_task task, void* context) {
    while (count-- > 0) task(context, count);
  };
  return execution;
}

Shape draw_lengths() {
  Shape shape(between(0, 4));
  for (std::int64_t& length : shape) length = one_in(30) ? 0 : between(1, 5);
  return shape;
}

std::int32_t draw_type(std::int32_t usual) {
  return one_in(2) ? static_cast<std::int32_t>(between(1, HALFPIXEL_FLOAT6E3M2)) : usual;
}

// Makes the call after a failure of its own, so that a stale message shows.
template <class Call>
testing::AssertionResult behaves(const Buffer& output, const Call& call) {
  halfpixel_set_max_bytes(-1);
  const std::string stale = halfpixel_last_error();
  const halfpixel_status status = call();
  const std::string message = halfpixel_last_error();
  const bool refused = status == HALFPIXEL_INVALID_ARGUMENT || status == HALFPIXEL_INVALID_TYPE;
  if (status == HALFPIXEL_OK ||
      (refused && !message.empty() && message != stale && all_equal(output.memory, kUnwritten))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ", message: " << message;
}

halfpixel_status resize_by_plan(const halfpixel_input& input,
                                const halfpixel_resize_options* options,
                                const halfpixel_output& output,
                                const halfpixel_execution* execution) {
  halfpixel_resize_plan* plan = nullptr;
  std::size_t bytes = 0;
  halfpixel_status status =
      halfpixel_resize_plan_create(&input.layout, options, &output.layout, or_null(&plan));
  if (status != HALFPIXEL_OK) return status;
  status = halfpixel_resize_plan_workspace_bytes(or_null(plan), execution, or_null(&bytes));
  std::vector<std::byte> workspace(std::min(spoil(bytes), bytes));
  if (status == HALFPIXEL_OK) {
    status = halfpixel_resize_plan_run(or_null(plan), input.data, output.data, workspace.data(),
                                       workspace.size(), execution);
  }
  halfpixel_resize_plan_destroy(plan);
  return status;
}

testing::AssertionResult check_resize() {
  Shape shape = draw_lengths();
  Buffer x(draw_type(HALFPIXEL_UINT8), shape);
  Shape axes = shuffled_axes(std::ssize(shape));
  axes.resize(one_in(2) ? between(0, std::ssize(axes)) : 0);
  Shape sizes;
  std::vector<double> scales;
  std::vector<double> roi;
  const bool by_sizes = one_in(2);
  for (std::size_t named = axes.empty() ? shape.size() : axes.size(); named > 0; --named) {
    if (by_sizes) sizes.push_back(spoil(between(0, 8)));
    if (!by_sizes || one_in(100)) scales.push_back(draw_real(1, 25));
    roi.insert(roi.end(), {draw_real(-5, 15), draw_real(-5, 15)});
  }
  std::ranges::transform(axes, axes.begin(), spoil<std::int64_t>);
  const std::array<halfpixel_quantization, 2> sides{
      {{draw_real(1, 30), spoil(between(0, 9))}, {draw_real(1, 30), spoil(between(0, 9))}}};
  const auto options =
      with_any_size<halfpixel_resize_options>({sizeof(halfpixel_resize_options),
                                               draw_constant(0, 2),
                                               draw_constant(0, 6),
                                               draw_constant(0, 4),
                                               draw_constant(0, by_sizes ? 2 : 0),
                                               draw_constant(0, 1),
                                               draw_constant(0, 1),
                                               std::bit_cast<float>(spoil(0U)),
                                               draw_real(-10, 0),
                                               or_null(scales.data()),
                                               or_null(sizes.data()),
                                               or_null(axes.data()),
                                               or_null(roi.data()),
                                               draw_count(scales),
                                               draw_count(sizes),
                                               draw_count(axes),
                                               draw_count(roi),
                                               one_in(5) ? &sides.front() : nullptr,
                                               one_in(5) ? &sides.back() : nullptr,
                                               nullptr});
  halfpixel_resize_shape(or_null(&x.layout), or_null(&options), or_null(shape.data()));
  Buffer y(one_in(4) ? draw_type(HALFPIXEL_FLOAT32) : x.layout.type, shape);
  const halfpixel_execution execution = draw_execution();
  const halfpixel_input* input = x.input();
  const halfpixel_output* output = y.output();
  return behaves(y, [&] {
    return input != nullptr && output != nullptr && one_in(2)
               ? resize_by_plan(*input, &options, *output, &execution)
               : halfpixel_resize(input, or_null(&options), output, &execution);
  });
}

testing::AssertionResult check_linear() {
  const bool quantizes = one_in(2);
  const Shape shape = draw_lengths();
  const std::int64_t axis = between(0, std::max<std::int64_t>(std::ssize(shape) - 1, 0));
  const std::int64_t block = shape.empty() ? 0 : between(0, 3);
  Shape parameters = block > 0 ? shape : Shape{};
  if (block > 0) parameters[axis] = (shape[axis] + block - 1) / block;
  if (block == 0 && !shape.empty() && one_in(2)) parameters = {shape[axis]};
  const auto options = with_any_size<halfpixel_quantize_options>(
      {sizeof(halfpixel_quantize_options), draw_constant(0, 1), spoil(axis), spoil(block),
       one_in(4) ? draw_type(HALFPIXEL_FLOAT16) : 0, draw_constant(0, 1), nullptr});
  const auto packing = static_cast<Packing>(options.packing);
  const std::int32_t code_type = draw_type(HALFPIXEL_INT4);
  const std::int32_t real_type = one_in(3) ? draw_type(HALFPIXEL_FLOAT16) : HALFPIXEL_FLOAT32;
  Buffer x(quantizes ? real_type : code_type, shape, packing);
  Buffer y(quantizes ? code_type : real_type, shape, packing);
  Buffer scale(real_type, parameters, packing);
  Buffer zero_point(code_type, parameters, packing);
  const halfpixel_execution execution = draw_execution();
  const auto operation = quantizes ? halfpixel_quantize_linear : halfpixel_dequantize_linear;
  const std::array inputs{x.input(), scale.input(), one_in(3) ? nullptr : zero_point.input()};
  return behaves(y, [&] {
    return operation(inputs[0], inputs[1], inputs[2], &options, y.output(), &execution);
  });
}

testing::AssertionResult check_dynamic() {
  const Shape shape = draw_lengths();
  Buffer x(HALFPIXEL_FLOAT32, shape);
  Buffer y(HALFPIXEL_UINT8, shape);
  float scale = 0;
  std::uint8_t zero_point = 0;
  const halfpixel_execution execution = draw_execution();
  return behaves(y, [&] {
    return halfpixel_dynamic_quantize_linear(x.input(), y.output(), or_null(&scale),
                                             or_null(&zero_point), &execution);
  });
}

testing::AssertionResult check_fake() {
  const Shape shape = draw_lengths();
  const std::int32_t type = one_in(3) ? draw_type(HALFPIXEL_BFLOAT16) : HALFPIXEL_FLOAT32;
  Buffer x(type, shape);
  Buffer y(type, shape);
  Buffer low(type, one_in(2) ? shape : Shape{});
  Buffer high(HALFPIXEL_FLOAT32, one_in(4) ? draw_lengths() : Shape{1});
  const halfpixel_execution execution = draw_execution();
  const std::array inputs{x.input(), low.input(), high.input(), high.input(), low.input()};
  const std::int64_t levels = spoil(between(2, 256));
  return behaves(y, [&] {
    return halfpixel_fake_quantize(inputs[0], inputs[1], inputs[2], inputs[3], inputs[4], levels,
                                   y.output(), &execution);
  });
}

testing::AssertionResult check() {
  halfpixel_set_max_bytes(kMostBytes);
  return one_of(std::array{check_resize, check_resize, check_linear, check_dynamic, check_fake})();
}

}  // namespace
}  // namespace halfpixel::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  return halfpixel::test::check_with_bytes({bytes, size}, halfpixel::test::check);
}
