// Each row was measured on x86-64, in the release that its profile names.
#include "operators/quantize/conventions/profiles.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/element_type.h"
#include "core/layout.h"
#include "operators/quantize/conventions/formula.h"

namespace halfpixel::conventions {
namespace {

using enum ElementType;
using Operation = QuantizeSpec::Operation;
using Types = std::initializer_list<ElementType>;

// A call as a profile sees it.
class QuantizeCall {
 public:
  QuantizeCall(const Profile& profile, const QuantizeSpec& spec, bool dynamic,
               Fidelity fidelity = Fidelity::checked)
      : profile_(profile), spec_(spec), dynamic_(dynamic), fidelity_(fidelity) {}

  [[nodiscard]] const QuantizeSpec& spec() const { return spec_; }
  [[nodiscard]] bool dequantizes() const { return spec_.operation == Operation::dequantize; }
  [[nodiscard]] bool is_fake() const { return spec_.operation == Operation::fake_quantize; }
  [[nodiscard]] ElementType codes() const {
    return dequantizes() ? spec_.input.type : spec_.output_type;
  }

  [[nodiscard]] bool per_tensor() const { return axes_with_own_scales() == 0; }

  void require(bool modelled, std::string_view what) const {
    if (modelled || fidelity_ == Fidelity::guessed) return;
    const std::string_view name = dynamic_        ? "dynamic_quantize_linear"
                                  : is_fake()     ? "fake_quantize"
                                  : dequantizes() ? "dequantize_linear"
                                                  : "quantize_linear";
    throw Error(std::string(name) + ": the profile " + std::string(profile_.name) +
                " does not model " + std::string(what));
  }

  void require_operator(bool modelled) const { require(modelled, "this operator"); }
  void require_static() const { require_operator(!dynamic_); }
  void require_linear() const { require_operator(!is_fake()); }

  void require_codes(Types types) const { require_type("the quantized type", codes(), types); }

  // The real values, the scale or the bounds, and the precision have one type, among these.
  void require_reals(Types types) const {
    const ElementType type = dequantizes() ? spec_.output_type : spec_.input.type;
    require_type(dequantizes() ? "an output of type" : "an input of type", type, types);
    const std::string beside = " beside " + std::string(facts_of(type).name) + " values";
    for (std::size_t i = 0; i < (is_fake() ? spec_.parameters.size() : 1); ++i) {
      require_type(is_fake() ? "a bound of type" : "a scale of type", spec_.parameters[i].type,
                   {type}, beside);
    }
    if (spec_.precision) require_type("the precision", *spec_.precision, {type}, beside);
  }

  void require_unblocked() const {
    const auto is_long = [](std::int64_t block) { return block > 1; };
    require(axes_with_own_scales() < 2 && std::ranges::none_of(scale().blocks, is_long),
            "blocked quantization");
  }

  void require_whole_blocks() const {
    for (std::size_t axis = 0; axis < scale().blocks.size(); ++axis) {
      require(spec_.input.shape[axis] % scale().blocks[axis] == 0, "a last block that is short");
    }
  }

 private:
  [[nodiscard]] const ParameterSpec& scale() const { return spec_.parameters.front(); }

  [[nodiscard]] std::int64_t axes_with_own_scales() const {
    return std::ssize(scale().strides) - std::ranges::count(scale().strides, 0);
  }

  void require_type(const std::string& what, ElementType type, Types types,
                    const std::string& where = "") const {
    require(std::ranges::count(types, type) > 0,
            what + " " + std::string(facts_of(type).name) + where);
  }

  const Profile& profile_;
  const QuantizeSpec& spec_;
  bool dynamic_;
  Fidelity fidelity_;
};

const Choices kFloat32Dequantize{.quantizer = {.precision = Precision::float32}};

// The same, but with x − z taken in int32, which only an int32 input can tell.
Choices integer_dequantize(const QuantizeCall& call) {
  Choices choices = kFloat32Dequantize;
  if (call.codes() == int32 && call.spec().parameters.size() > 1) {
    choices.output.overflow = Overflow::wrap;
  }
  return choices;
}

Choices onnxruntime(const QuantizeCall& call) {
  call.require_linear();
  call.require_reals({float32, float16});
  call.require_codes({uint8, int8, uint16, int16, uint4, int4, uint2, int2, int32, float8e4m3fn,
                      float8e4m3fnuz, float8e5m2, float8e5m2fnuz});
  if (call.dequantizes()) return integer_dequantize(call);
  if (facts_of(call.codes()).is_int()) return {};
  return {.quantizer = {.zero_point = ZeroPoint::ignored},
          .output = {.overflow = call.spec().saturate ? Overflow::saturate : Overflow::carry}};
}

Choices openvino(const QuantizeCall& call) {
  call.require_static();
  // The level is bit for bit. Its value is within rounding: an optimiser recomputes the bounds.
  if (call.is_fake()) {
    call.require_reals({float32});
    return {.quantizer = {.lowering = Lowering::decomposed}};
  }
  call.require_whole_blocks();
  call.require_codes({uint8, int8, uint16, int16, uint4, int4, int32});
  if (call.dequantizes()) {
    call.require_reals({float32});
    return {.quantizer = {.fused_dequantize = true}};
  }
  call.require_reals({float32, float16});
  return {.quantizer = {.lowering = Lowering::centred}};
}

Choices tvm(const QuantizeCall& call) {
  call.require_linear();
  call.require_unblocked();
  call.require_codes({uint8, int8, uint16, int16, int32});
  if (call.dequantizes()) {
    call.require_reals({float32});
    return integer_dequantize(call);
  }
  // It adds the zero point in the input's type, which must hold every code.
  call.require_reals({float32, facts_of(call.codes()).bits == 8 ? float16 : float32});
  return {.output = {.nan = NanTo::highest}};
}

// quantize_per_tensor(), quantize_per_channel(), dequantize() and the fake_quantize functions.
Choices pytorch(const QuantizeCall& call) {
  call.require_static();
  call.require_reals({float32});
  if (call.is_fake()) return {.quantizer = {.lowering = Lowering::affine}};
  call.require_unblocked();
  call.require_codes({uint8, int8, int32});
  if (call.dequantizes()) return call.per_tensor() ? integer_dequantize(call) : kFloat32Dequantize;
  if (!call.per_tensor())
    return {.quantizer = {.reciprocal = true}, .output = {.nan = NanTo::zero}};
  return {.quantizer = {.reciprocal = true},
          .output = {.overflow = Overflow::int32_capped, .nan = NanTo::highest}};
}

// The default interpreter gives 8 bits with one scale to XNNPACK, and the rest to its own kernels.
Choices tflite(const QuantizeCall& call) {
  call.require_linear();
  call.require_static();
  call.require_reals({float32});
  call.require_unblocked();
  call.require_codes({uint8, int8, int16});
  if (call.dequantizes()) {
    call.require(call.codes() != int16 || call.per_tensor(), "int16 with a scale for each channel");
    return {};
  }
  if (!call.per_tensor()) {
    return {.output = {.rounding = Rounding::half_away, .overflow = Overflow::int32}};
  }
  if (call.codes() != int16) {
    return {.quantizer = {.reciprocal = true}, .output = {.nan = NanTo::highest}};
  }
  const TensorLayout& input = call.spec().input;
  call.require(checked_element_count(input.type, input.shape, "the input") % 8 == 0,
               "int16 unless the elements come in whole groups of 8: it rounds the rest otherwise");
  return {.quantizer = {.reciprocal = true}, .output = {.overflow = Overflow::int32}};
}

bool is_usual(double size) { return size > 0 && std::isnormal(static_cast<float>(size)); }

bool is_identity(std::span<const double> parameters) {
  return parameters.front() == 1 && (parameters.size() == 1 || parameters[1] == 0);
}

}  // namespace

Choices choices_for(const Convention& convention, const QuantizeSpec& spec, bool dynamic,
                    Fidelity fidelity) {
  const Definition& definition = convention.definition();
  const bool dequantizes = spec.operation == QuantizeSpec::Operation::dequantize;
  if (definition.profile == nullptr) {
    return definition.choices.in(dequantizes ? Scope::dequantize : Scope::quantize);
  }
  const QuantizeCall call(*definition.profile, spec, dynamic, fidelity);
  switch (definition.profile->package) {
    case Package::onnxruntime: return onnxruntime(call);
    case Package::openvino: return openvino(call);
    case Package::tvm: return tvm(call);
    case Package::pytorch: return pytorch(call);
    case Package::tflite: {
      const Choices usual = tflite(call);
      if (definition.setting == "default") return usual;
      call.require(dequantizes || definition.setting != "builtin",
                   "a QuantizeLinear, whose tail is rounded otherwise than its vectors");
      return dequantizes ? Choices{} : Choices{.output = {.rounding = Rounding::half_away}};
    }
    // They have integer operators alone, and leave a network's float ends to its host.
    case Package::tosa:
    case Package::cmsis_nn:
      return spec.input.type == ElementType::int32 && !dequantizes ? rescale_of(definition)
                                                                   : Choices{};
    case Package::opencv:
    case Package::pillow: call.require(false, "quantization: the package has none");
  }
  return {};
}

void ValueGuard::check(const void* input, std::span<const void* const> parameters) const {
  using Values = std::span<const double>;
  const QuantizeCall call(*profile_, spec_, dynamic_);
  const Package package = profile_->package;
  if (dynamic_) {
    // What NaN does to their range depends on where it lies. They test for an empty range before
    // the division by 255, if at all.
    const ValueRange range = reader_.range_of(input);
    call.require(!range.has_nan, "an input with NaN");
    const bool guarded = package == Package::onnxruntime && range.low == range.high;
    call.require(guarded || (range.high - range.low) / 255 != 0,
                 "an input whose scale comes out 0");
  } else if (call.is_fake()) {
    call.require(
        reader_.all_of(parameters, [](Values bounds) { return is_usual(bounds[1] - bounds[0]); }),
        "an input_high that is not above input_low by a normal, finite amount");
    const auto has_zero_point = [&](Values bounds) {
      return bounds[0] == bounds[2] && bounds[1] == bounds[3] &&
             zero_is_a_level(bounds[0], bounds[1], static_cast<double>(spec_.levels - 1));
    };
    call.require(package != Package::pytorch || reader_.all_of(parameters, has_zero_point),
                 "bounds that no scale and whole zero point give");
  } else if (package == Package::tflite || (package == Package::openvino && !call.dequantizes())) {
    call.require(reader_.all_of(parameters, [](Values pair) { return is_usual(pair[0]); }),
                 "a scale that is not positive, normal and finite");
    call.require(package != Package::openvino || facts_of(call.codes()).bits != 16 ||
                     !reader_.all_of(parameters, is_identity),
                 "16 bits with scale 1 and zero point 0: the package then only casts");
  }
}

}  // namespace halfpixel::conventions
