#include <array>
#include <functional>
#include <numeric>
#include <span>

#include "core/made_once.h"
#include "operators/key_values.h"
#include "operators/keys.h"
#include "operators/resize/names.h"

namespace halfpixel::conventions {
namespace {

struct Key {
  std::string_view name;
  std::string allowed;
  std::vector<std::string> usual_values;
  std::function<bool(std::string_view text, Choices&)> parse;
  std::function<std::string(const Choices&)> print;
  std::function<bool(const Choices&)> is_changed;
};

// Adds the keys of one member of Choices.
template <class Group>
struct GroupKeys {
  std::vector<Key>& keys;
  Group Choices::* group;

  template <class Value, class Kind>
  void operator()(std::string_view name, Value Group::* field, const Kind& kind) const {
    keys.push_back({name, kind.allowed(), kind.usual_values(),
                    [kind, field, in = group](std::string_view text, Choices& choices) {
                      const auto value = kind.parse(text);
                      if (value) choices.*in.*field = *value;
                      return value.has_value();
                    },
                    [kind, field, in = group](const Choices& choices) {
                      return kind.print(choices.*in.*field);
                    },
                    [field, in = group](const Choices& choices) {
                      static constexpr Group kAnswer{};
                      return choices.*in.*field != kAnswer.*field;
                    }});
  }
};

Named<Rounding> roundings() {
  return {{"half_even", "half_up", "half_down", "half_away", "half_toward_zero", "floor", "ceil",
           "toward_zero"}};
}

Named<Precision> precisions() { return {{"exact", "float16", "bfloat16", "float32", "float64"}}; }

constexpr InRange<int> kBitCount{0, 32, "a whole number from 0 to 32"};
constexpr OrElse kBits{kBitCount, "none"};

void add_attribute_keys(const GroupKeys<AttributeChoices>& add) {
  using Of = AttributeChoices;
  const auto attribute = [&](std::string_view name, auto field, auto kind) {
    add(name, field, OrElse{std::move(kind), "as_given"});
  };
  constexpr double kGreatest = std::numeric_limits<double>::max();
  attribute("mode", &Of::mode, Named<ResizeMode>{{kModes.begin(), kModes.end()}});
  attribute("coordinate_transformation_mode", &Of::transformation,
            Named<CoordinateTransformation>{{kTransformations.begin(), kTransformations.end()}});
  attribute("nearest_mode", &Of::nearest_mode,
            Named<NearestMode>{{kNearestModes.begin(), kNearestModes.end()}});
  attribute("antialias", &Of::antialias, Flag{});
  attribute("exclude_outside", &Of::exclude_outside, Flag{});
  attribute("cubic_coeff_a", &Of::cubic_coeff_a,
            InRange<double>{-kGreatest, kGreatest, "a finite number"});
  attribute("keep_aspect_ratio_policy", &Of::aspect_policy,
            Named<AspectRatioPolicy>{{kPolicies.begin(), kPolicies.end()}});
}

void add_geometry_keys(const GroupKeys<GeometryChoices>& add) {
  using Of = GeometryChoices;
  add("scale", &Of::scale,
      Named<ScaleReading>{{"simplest", "stored", "from_sizes", "from_corners"}});
  add("output_length", &Of::output_length,
      Named<OutputLength>{{"larger", "simplest", "stored", "float32_product", "float64_product",
                           "nudged", "rounded", "cropped"}});
  add("integer_length", &Of::integer_length, Flag{});
  add("same_shape", &Of::same_shape,
      Named<SameShape>{
          {"resample", "copy_tensor", "copy_axis", "copy_unit_scale", "copy_or_double"}});
  add("always_resampled", &Of::always_resampled, AxisSet{});
  add("lobes", &Of::lobes, InRange<int>{1, 8, "a whole number from 1 to 8"});
}

void add_coordinate_keys(const GroupKeys<CoordinateChoices>& add) {
  using Of = CoordinateChoices;
  add("coordinate_precision", &Of::precision, precisions());
  add("coordinate_formula", &Of::formula,
      Named<CoordinateFormula>{
          {"divide", "divide_ratio", "multiply", "fused", "reciprocal", "offset", "accumulate"}});
  add("coordinate_stored_as", &Of::stored_as, precisions());
  add("nearest_tolerance", &Of::nearest_tolerance,
      InRange<double>{0, 0.5, "a number from 0 to 0.5"});

  constexpr InRange<int> kBias{-1024, 1024, "a whole number from -1024 to 1024"};
  add("step_bits", &Of::step_bits, kBits);
  add("step_rounding", &Of::step_rounding, roundings());
  add("step_bias", &Of::step_bias, kBias);
  add("start_rounding", &Of::start_rounding, roundings());
  add("start_bias", &Of::start_bias, kBias);
  add("phase_bits", &Of::phase_bits, kBits);
  add("phase_rounding", &Of::phase_rounding, roundings());
  add("nearest_ties", &Of::nearest_ties,
      Named<NearestTies>{{"as_given", "half_even", "half_away"}});
  add("extrapolates", &Of::extrapolates, Flag{});
}

void add_weight_keys(const GroupKeys<WeightChoices>& add) {
  using Of = WeightChoices;
  add("edge", &Of::edge, Named<Edge>{{"clamp", "zero", "wrap", "reflect", "symmetric"}});
  add("area_form", &Of::area_form,
      Named<AreaForm>{{"overlap", "centres", "touched", "trimmed", "pair"}});
  add("weight_precision", &Of::precision, precisions());
  add("window", &Of::window,
      Named<Window>{
          {"neighbours", "clamped", "halved", "merged", "support", "support_reciprocal", "phase"}});
  add("cubic_formula", &Of::cubic_formula,
      Named<CubicFormula>{{"horner", "factored", "complement", "products", "powers"}});

  add("weight_bits", &Of::bits, kBits);
  add("weight_rounding", &Of::rounding, roundings());
  add("weight_sum", &Of::sum, Named<WeightSum>{{"uncorrected", "first", "largest"}});
  add("weight_word_bits", &Of::word_bits,
      OrElse{InRange<int>{2, 32, "a whole number from 2 to 32"}, "none"});
}

void add_sum_keys(const GroupKeys<SumChoices>& add) {
  using Of = SumChoices;
  add("pass_order", &Of::order, Named<PassOrder>{{"last_axis_first", "first_axis_first"}});
  add("sum_precision", &Of::precision, precisions());
  add("sum_form", &Of::form,
      Named<SumForm>{{"plain", "fused", "fused_first", "fused_mixed", "fused_tail", "difference",
                      "joint", "joint_chain", "mean", "mean_by_axis"}});
  add("adds_half", &Of::adds_half, Flag{});
  add("dequantize_first", &Of::dequantize_first, Flag{});
  add("between_bits", &Of::between_bits, kBits);
  add("between_rounding", &Of::between_rounding, roundings());
  add("between_saturates", &Of::between_saturates, Flag{});
  add("between_precision", &Of::between_precision, precisions());
  add("product_bits", &Of::product_bits, kBits);
  add("premultiplies_alpha", &Of::premultiplies_alpha, Flag{});
}

void add_quantizer_keys(const GroupKeys<QuantizerChoices>& add) {
  using Of = QuantizerChoices;
  add("reciprocal_scale", &Of::reciprocal, Flag{});
  add("quantizer_precision", &Of::precision, OrElse{precisions(), "as_given"});
  add("zero_point", &Of::zero_point,
      Named<ZeroPoint>{{"after_rounding", "before_rounding", "ignored", "fused"}});
  add("lowering", &Of::lowering,
      Named<Lowering>{{"none", "formula", "decomposed", "centred", "fused", "nudged", "affine"}});
  add("fused_dequantize", &Of::fused_dequantize, Flag{});
  add("reals_stored_as", &Of::reals_stored_as, precisions());
  add("quotient_stored_as", &Of::quotient_stored_as, precisions());
  add("quantizer_adds_half", &Of::adds_half, Flag{});
}

void add_output_keys(const GroupKeys<OutputChoices>& add) {
  using Of = OutputChoices;
  add("rounding", &Of::rounding, roundings());
  add("plus_half", &Of::plus_half, Flag{});
  add("overflow", &Of::overflow,
      Named<Overflow>{{"saturate", "wrap", "int32", "int32_capped", "int32_wrap", "carry"}});
  add("range", &Of::range, Named<Range>{{"full", "narrow", "other_sign", "non_negative", "half"}});
  add("clamps_first", &Of::clamps_first, Flag{});
  add("nan_to", &Of::nan, Named<NanTo>{{"lowest", "highest", "zero", "zero_point", "clamped"}});
  add("zero_weights_count", &Of::zero_weights_count, Flag{});
}

void add_requantize_keys(const GroupKeys<RequantizeChoices>& add) {
  using Of = RequantizeChoices;
  add("scaling", &Of::scaling,
      Named<Scaling>{
          {"exact", "float32", "float32_reciprocal", "float32_steps", "float64", "fixed_point"}});
  add("multiplier_bits", &Of::multiplier_bits, InRange<int>{1, 32, "a whole number from 1 to 32"});
  add("shift", &Of::shift, OrElse{InRange<int>{0, 63, "a whole number from 0 to 63"}, "own"});
  add("multiplier_from_float32", &Of::from_float32, Flag{});
  add("double_rounding", &Of::double_rounding, Flag{});
}

void add_layer_keys(const GroupKeys<LayerChoices>& add) {
  using Of = LayerChoices;
  add("pair_saturation", &Of::pair_saturation, Named<Pairs>{{"none", "flat", "pixel"}});
  add("accumulator_bits", &Of::accumulator_bits,
      OrElse{InRange<int>{8, 48, "a whole number from 8 to 48"}, "none"});
  add("accumulator_saturates", &Of::accumulator_saturates, Flag{});
  add("float32_sums", &Of::float32_sums, Flag{});
  add("wraps_first", &Of::wraps_first, Flag{});
  add("clips_input_codes", &Of::clips_input_codes, Flag{});
  add("pads_with_code_zero", &Of::pads_with_code_zero, Flag{});
  add("bias", &Of::bias, Named<Bias>{{"stored", "ignores_scale", "float32", "float32_reciprocal"}});
  add("add_form", &Of::add_form,
      Named<AddForm>{{"plain", "fused", "shared_shift", "shifted", "shifted_once", "each_input"}});
  add("add_bits", &Of::add_bits, InRange<int>{0, 30, "a whole number from 0 to 30"});
  add("pool_form", &Of::pool_form,
      Named<PoolForm>{
          {"plain", "divided_multiplier", "code_sum", "reciprocal_count", "quantized_twice"}});
  add("count_include_pad", &Of::count_include_pad, OrElse{Flag{}, "as_given"});
  add("rational_functions", &Of::rational_functions, Flag{});
}

std::vector<Key> make_keys() {
  std::vector<Key> keys;
  add_attribute_keys({keys, &Choices::attributes});
  add_geometry_keys({keys, &Choices::geometry});
  add_coordinate_keys({keys, &Choices::coordinates});
  add_weight_keys({keys, &Choices::weights});
  add_sum_keys({keys, &Choices::sums});
  add_quantizer_keys({keys, &Choices::quantizer});
  add_output_keys({keys, &Choices::output});
  add_requantize_keys({keys, &Choices::requantize});
  add_layer_keys({keys, &Choices::layer});
  return keys;
}

const std::vector<Key>& all_keys() { return made_once<std::vector<Key>, make_keys>(); }

// Levenshtein's, one row at a time.
std::size_t edit_distance(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == second[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

[[noreturn]] void refuse_key(const std::string& name) {
  const auto distance = [&](const Key& key) { return edit_distance(name, key.name); };
  const Key& nearest = *std::ranges::min_element(all_keys(), {}, distance);
  std::string message = "convention: '" + name + "' is not a key; ";
  if (distance(nearest) <= 2)
    throw Error(message + "did you mean '" + std::string(nearest.name) + "'?");
  Named<int> keys;
  for (const Key& key : all_keys()) keys.names.push_back(key.name);
  throw Error(message + "give " + keys.allowed());
}

struct ScopeName {
  std::string_view name;
  Scope within;  // It has that one's choices, but for its own.
};

// In the order of Scope.
constexpr std::array<ScopeName, kScopeCount> kScopes{{
    {"", Scope::all},
    {"resize", Scope::all},
    {"nearest", Scope::resize},
    {"linear", Scope::resize},
    {"cubic", Scope::resize},
    {"quantize", Scope::all},
    {"dequantize", Scope::all},
    {"conv", Scope::all},
    {"depthwise", Scope::conv},
    {"matmul", Scope::all},
    {"add", Scope::all},
    {"mul", Scope::all},
    {"pool", Scope::all},
    {"global_pool", Scope::pool},
    {"function", Scope::all},
    {"move", Scope::all},
}};

// "conv.rounding" as "conv" and "rounding".
std::pair<std::string, std::string> split(const std::string& key) {
  const std::size_t dot = key.find('.');
  if (dot == std::string::npos) return {"", key};
  const std::string scope = key.substr(0, dot);
  Named<int> scopes;
  for (const ScopeName& each : std::span(kScopes).subspan(1)) scopes.names.push_back(each.name);
  if (!scopes.parse(scope)) {
    throw Error("convention: '" + key + "' is not a key; before the dot, give " + scopes.allowed());
  }
  return {scope, key.substr(dot + 1)};
}

}  // namespace

ScopedChoices parse_choices(const std::vector<Choice>& choices) {
  ScopedChoices parsed;
  for (std::size_t index = 0; index < kScopeCount; ++index) {
    Choices& own = parsed.each[index] = parsed.in(kScopes[index].within);
    for (const Choice& choice : choices) {
      const auto [scope, name] = split(choice.key);
      if (scope != kScopes[index].name) continue;
      const auto key = std::ranges::find(all_keys(), name, &Key::name);
      if (key == all_keys().end()) refuse_key(name);
      if (std::ranges::count(choices, choice.key, &Choice::key) > 1) {
        throw Error("convention: " + choice.key + " is given more than once");
      }
      if (!key->parse(choice.value, own)) {
        throw Error("convention: " + choice.key + " is '" + choice.value + "'; it must be " +
                    key->allowed);
      }
    }
  }
  return parsed;
}

std::vector<Choice> print_choices(const ScopedChoices& choices) {
  std::vector<Choice> printed = print_choices(choices.in(Scope::all));
  for (std::size_t index = 1; index < kScopeCount; ++index) {
    const Choices& outer = choices.in(kScopes[index].within);
    if (choices.each[index] == outer) continue;
    for (const Key& key : all_keys()) {
      std::string value = key.print(choices.each[index]);
      if (value == key.print(outer)) continue;
      printed.push_back(
          {std::string(kScopes[index].name).append(".").append(key.name), std::move(value)});
    }
  }
  return printed;
}

std::vector<Choice> print_choices(const Choices& choices) {
  std::vector<Choice> printed;
  for (const Key& key : all_keys()) {
    if (key.is_changed(choices)) printed.push_back({std::string(key.name), key.print(choices)});
  }
  return printed;
}

std::vector<Choices> one_key_away(const Choices& choices) {
  std::vector<Choices> all;
  for (const Key& key : all_keys()) {
    for (const std::string& value : key.usual_values) {
      Choices changed = choices;
      if (key.parse(value, changed) && changed != choices) all.push_back(changed);
    }
  }
  return all;
}

}  // namespace halfpixel::conventions

namespace halfpixel {

std::vector<ChoiceKey> choice_keys() {
  std::vector<ChoiceKey> keys;
  for (const conventions::Key& key : conventions::all_keys()) {
    keys.push_back({std::string(key.name), key.allowed, key.print({})});
  }
  return keys;
}

}  // namespace halfpixel
