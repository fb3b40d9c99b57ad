#include "operators/quantize/spec.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/element_type.h"
#include "core/layout.h"
#include "core/text.h"
#include "halfpixel/error.h"

namespace halfpixel {
namespace {

using enum ElementType;
using std::to_string;
using Types = std::span<const ElementType>;

constexpr std::array kFloats{float32, float16, bfloat16};
constexpr std::array kPrecisions{float32, float16, bfloat16, float64};
constexpr std::array kQuantizeInputs{float32, float16, bfloat16, int32};
constexpr std::array kQuantizeScales{float32, float16, bfloat16, int32, float8e8m0};
constexpr std::array kDequantizeScales{float32, float16, bfloat16, float8e8m0};
constexpr std::array kDequantizeInputs{uint8,        int8,           uint16,     int16,
                                       uint4,        int4,           uint2,      int2,
                                       float8e4m3fn, float8e4m3fnuz, float8e5m2, float8e5m2fnuz,
                                       float6e2m3,   float6e3m2,     float4e2m1, int32};
constexpr Types kQuantizeOutputs = Types(kDequantizeInputs).first(kDequantizeInputs.size() - 1);

constexpr std::int64_t kMaxLevels = std::int64_t{1} << 32;

std::string name_of(ElementType type) {
  const TypeFacts facts = facts_of(type);
  return facts.kind == Kind::unknown
             ? "the unknown element type " + to_string(static_cast<int>(type))
             : std::string(facts.name);
}

// "float32, float16 or bfloat16"
std::string alternatives(Types types) {
  std::string text = name_of(types.front());
  for (std::size_t i = 1; i < types.size(); ++i) {
    text += i + 1 == types.size() ? " or " : ", ";
    text += name_of(types[i]);
  }
  return text;
}

std::int64_t divide_up(std::int64_t length, std::int64_t divisor) {
  return (length / divisor) + (length % divisor != 0 ? 1 : 0);
}

bool is_single(const Shape& shape) { return shape.empty() || shape == Shape{1}; }

// How a scale and its zero point lie along the input.
struct Granularity {
  enum class Form : std::uint8_t { per_tensor, per_axis, blocked };

  Form form = Form::per_tensor;
  std::size_t axis = 0;
  std::int64_t block_size = 1;
};

// Builds one operator's spec, and puts its name on each error.
class SpecReader {
 public:
  SpecReader(std::string_view name, QuantizeSpec::Operation operation, Packing packing)
      : prefix_(std::string(name) + ": ") {
    if (packing != Packing::packed && packing != Packing::byte_each) {
      refuse("packing has the unknown value " + to_string(static_cast<int>(packing)));
    }
    spec_.operation = operation;
    spec_.packing = packing;
  }

  [[noreturn]] void refuse(const std::string& fault) const { throw Error(prefix_ + fault); }
  [[noreturn]] void refuse_type(const std::string& fault) const {
    throw TypeError(prefix_ + fault);
  }

  void require_type(const std::string& what, ElementType type, Types allowed,
                    const char* advice = "") const {
    if (std::ranges::find(allowed, type) != allowed.end()) return;
    refuse_type(what + " is " + name_of(type) + "; it must be " + alternatives(allowed) + advice);
  }

  [[nodiscard]] TensorLayout read_tensor(const std::string& what, const TensorLayout& layout,
                                         Types allowed) const {
    require_type(what, layout.type, allowed, ", so cast it first");
    checked_element_count(layout.type, layout.shape, prefix_ + what, spec_.packing);
    return with_strides(layout, prefix_ + what, spec_.packing);
  }

  void read_input(const TensorLayout& input, Types allowed) {
    spec_.input = read_tensor("the input", input, allowed);
  }

  void read_scale_and_zero_point(const TensorLayout& scale, Types scale_types,
                                 const std::optional<TensorLayout>& zero_point, std::int64_t axis,
                                 std::int64_t block_size) {
    const TensorLayout strided = read_tensor("the scale", scale, scale_types);
    const Granularity granularity = read_granularity(scale.shape, axis, block_size);
    add_parameter(strided, granularity);
    if (!zero_point) return;

    const bool one_scale =
        std::ranges::all_of(scale.shape, [](auto length) { return length == 1; });
    const bool one_each = one_scale && is_single(zero_point->shape);
    if (!one_each && zero_point->shape != scale.shape) {
      refuse("the zero point has shape " + to_text(zero_point->shape) +
             " but the scale has shape " + to_text(scale.shape) +
             "; give one zero point for each scale, in the same shape");
    }
    add_parameter(read_tensor("the zero point", *zero_point, kDequantizeInputs),
                  one_each ? Granularity{} : granularity);
  }

  void read_bound(const std::string& name, const TensorLayout& layout) {
    const TensorLayout bound = read_tensor(name, layout, kFloats);
    const Shape& shape = spec_.input.shape;
    const auto fits = [](std::int64_t own, std::int64_t input) { return own == 1 || own == input; };
    if (bound.shape.size() > shape.size() ||
        !std::equal(bound.shape.rbegin(), bound.shape.rend(), shape.rbegin(), fits)) {
      refuse(name + " has shape " + to_text(bound.shape) + " but the input has shape " +
             to_text(shape) + "; a bound must broadcast to the input's shape (Q6)");
    }
    add_parameter(bound, shape.size() - bound.shape.size());
  }

  QuantizeSpec finish(ElementType output_type) {
    checked_element_count(output_type, spec_.input.shape, prefix_ + "the output", spec_.packing);
    spec_.output_type = output_type;
    return std::move(spec_);
  }

 private:
  [[nodiscard]] std::size_t read_axis(std::int64_t axis) const {
    const std::size_t rank = spec_.input.shape.size();
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count) {
      refuse("axis is " + to_string(axis) + " but the input has " + counted(rank, "axis", "axes") +
             "; with more than one scale it must be from " + to_string(-count) + " to " +
             to_string(count - 1));
    }
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
  }

  [[noreturn]] void refuse_scale(const Shape& scale, const std::string& rule) const {
    refuse("the scale has shape " + to_text(scale) + " but the input has shape " +
           to_text(spec_.input.shape) + "; " + rule);
  }

  // ONNX's range, [⌈D/S⌉, ⌈D/(S − 1)⌉ − 1], holds just the sizes that cut D elements into S blocks.
  void check_block_size(std::int64_t block_size, std::size_t axis, std::int64_t blocks) const {
    const std::int64_t length = spec_.input.shape[axis];
    if (divide_up(length, block_size) == blocks || (length == 0 && blocks == 1)) return;

    std::string remedy = "no block size gives that many";
    if (blocks == 1) {
      remedy = "it must be at least " + to_string(length);
    } else if (blocks > 1 && divide_up(length, blocks) < divide_up(length, blocks - 1)) {
      remedy = "it must be from " + to_string(divide_up(length, blocks)) + " to " +
               to_string(divide_up(length, blocks - 1) - 1);
    }
    refuse("block_size is " + to_string(block_size) + " but axis " + to_string(axis) + " has " +
           counted(length, "element", "elements") + " and " + counted(blocks, "scale", "scales") +
           "; " + remedy);
  }

  [[nodiscard]] Granularity read_granularity(const Shape& scale, std::int64_t named_axis,
                                             std::int64_t block_size) const {
    const Shape& shape = spec_.input.shape;
    if (block_size < 0) {
      refuse("block_size is " + to_string(block_size) +
             "; it must be positive, or 0 for no blocks");
    }
    if (is_single(scale)) {
      // Only a vector can mean this as its one block.
      if (block_size > 0 && scale.size() == 1 && shape.size() == 1)
        check_block_size(block_size, 0, 1);
      return {};
    }
    if (shape.empty()) refuse_scale(scale, "a scalar takes one scale, of shape [] or [1]");

    const std::size_t axis = read_axis(named_axis);
    if (block_size == 0) {
      if (scale != Shape{shape[axis]}) {
        refuse_scale(scale, "give one scale, or " + to_text({shape[axis]}) + " for axis " +
                                to_string(axis) + ", or the input's rank with a block_size");
      }
      return {Granularity::Form::per_axis, axis};
    }

    Shape blocked = shape;
    if (scale.size() == shape.size()) blocked[axis] = scale[axis];
    if (scale != blocked) {
      blocked[axis] = divide_up(shape[axis], block_size);
      refuse_scale(scale, "blocks of " + to_string(block_size) + " along axis " + to_string(axis) +
                              " need a scale of shape " + to_text(blocked));
    }
    check_block_size(block_size, axis, scale[axis]);
    return {Granularity::Form::blocked, axis, scale[axis] > 1 ? block_size : 1};
  }

  // The parameter's axes lie along the input's, from `first_axis` on.
  ParameterSpec& add_parameter(const TensorLayout& layout, std::size_t first_axis) {
    const std::size_t rank = spec_.input.shape.size();
    ParameterSpec parameter{layout.type, Shape(rank, 0), Shape(rank, 1)};
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
      if (layout.shape[axis] > 1) parameter.strides[first_axis + axis] = layout.strides[axis];
    }
    return spec_.parameters.emplace_back(std::move(parameter));
  }

  void add_parameter(const TensorLayout& layout, const Granularity& granularity) {
    if (granularity.form == Granularity::Form::blocked) {
      add_parameter(layout, 0).blocks[granularity.axis] = granularity.block_size;
    } else {
      add_parameter(layout, granularity.axis);
    }
  }

  std::string prefix_;
  QuantizeSpec spec_;
};

}  // namespace

QuantizeSpec read_quantize(const TensorLayout& input, const TensorLayout& scale,
                           const std::optional<TensorLayout>& zero_point,
                           const QuantizeOptions& options) {
  SpecReader reader("quantize_linear", QuantizeSpec::Operation::quantize, options.packing);
  reader.read_input(input, kQuantizeInputs);
  if (zero_point) {
    reader.require_type("the zero point", zero_point->type, kQuantizeOutputs,
                        ", since it names the output's type");
  }
  const ElementType output_type =
      options.output_type.value_or(zero_point ? zero_point->type : uint8);
  reader.require_type("output_dtype", output_type, kQuantizeOutputs);
  if (zero_point && zero_point->type != output_type) {
    reader.refuse_type("output_dtype is " + name_of(output_type) + " but the zero point is " +
                       name_of(zero_point->type) + "; they must have the same type");
  }
  if (options.precision) reader.require_type("precision", *options.precision, kPrecisions, " (Q1)");
  reader.read_scale_and_zero_point(scale, kQuantizeScales, zero_point, options.axis,
                                   options.block_size);

  QuantizeSpec spec = reader.finish(output_type);
  spec.saturate = options.saturate;
  spec.precision = options.precision;
  if (!spec.precision && facts_of(scale.type).is_float()) spec.precision = scale.type;  // Q1
  return spec;
}

QuantizeSpec read_dequantize(const TensorLayout& input, const TensorLayout& scale,
                             const std::optional<TensorLayout>& zero_point,
                             const DequantizeOptions& options) {
  SpecReader reader("dequantize_linear", QuantizeSpec::Operation::dequantize, options.packing);
  reader.read_input(input, kDequantizeInputs);
  if (zero_point && zero_point->type != input.type) {
    reader.refuse_type("the zero point is " + name_of(zero_point->type) + " but the input is " +
                       name_of(input.type) + "; they must have the same type");
  }
  reader.read_scale_and_zero_point(scale, kDequantizeScales, zero_point, options.axis,
                                   options.block_size);
  const ElementType output_type =
      options.output_type.value_or(scale.type == float8e8m0 ? float32 : scale.type);
  reader.require_type("output_dtype", output_type, kFloats);
  return reader.finish(output_type);
}

QuantizeSpec read_dynamic_quantize(const TensorLayout& input) {
  SpecReader reader("dynamic_quantize_linear", QuantizeSpec::Operation::quantize, Packing::packed);
  reader.read_input(input, std::array{float32});
  reader.read_scale_and_zero_point({float32}, kFloats, TensorLayout{uint8}, 0, 0);
  QuantizeSpec spec = reader.finish(uint8);
  spec.precision = float32;
  return spec;
}

QuantizeSpec read_fake_quantize(const TensorLayout& input,
                                const FakeQuantizeBounds<TensorLayout>& bounds,
                                std::int64_t levels) {
  SpecReader reader("fake_quantize", QuantizeSpec::Operation::fake_quantize, Packing::packed);
  reader.read_input(input, kFloats);
  reader.read_bound("input_low", bounds.input_low);
  reader.read_bound("input_high", bounds.input_high);
  reader.read_bound("output_low", bounds.output_low);
  reader.read_bound("output_high", bounds.output_high);
  if (levels < 2 || levels > kMaxLevels) {
    reader.refuse("levels is " + to_string(levels) +
                  "; it must be at least 2 and at most 2^32 (Q6)");
  }
  QuantizeSpec spec = reader.finish(input.type);
  spec.precision = float32;
  spec.levels = levels;
  return spec;
}

}  // namespace halfpixel
