#include "operators/resize/preprocess/settings.h"

#include <algorithm>
#include <functional>
#include <sstream>

#include "core/element_type.h"
#include "core/layout.h"
#include "operators/key_values.h"
#include "operators/resize/names.h"

namespace halfpixel::preprocess {
namespace {

using conventions::Flag;
using conventions::InRange;
using conventions::Named;

constexpr std::string_view kHeading = "halfpixel_preprocessor";
constexpr int kFormatVersion = 1;

constexpr InRange<std::int64_t> kLength{1, 1 << 24, "a whole number from 1 to 16777216"};
constexpr InRange<double> kPositive{1e-30, 1e30, "a positive number"};
constexpr std::array kTypes{ElementType::float32, ElementType::float16, ElementType::bfloat16,
                            ElementType::uint8,   ElementType::int8,    ElementType::uint16,
                            ElementType::int16};

[[noreturn]] void refuse(const std::string& fault) { throw Error("preprocess: " + fault); }

// One value for all, or one for each with commas between them.
template <std::size_t kCount, class Number>
struct Several {
  InRange<Number> each;

  [[nodiscard]] std::optional<std::array<Number, kCount>> parse(std::string_view text) const {
    std::array<Number, kCount> values{};
    std::size_t count = 0;
    for (std::size_t begin = 0; begin <= text.size(); ++count) {
      const std::size_t end = std::min(text.find(',', begin), text.size());
      const std::optional<Number> value = each.parse(text.substr(begin, end - begin));
      if (!value || count == kCount) return {};
      std::fill(values.begin() + static_cast<std::ptrdiff_t>(count), values.end(), *value);
      begin = end + 1;
    }
    return count == 1 || count == kCount ? std::optional(values) : std::nullopt;
  }
  [[nodiscard]] std::string allowed() const {
    return each.allowed() + ", or " + std::to_string(kCount) + " such with commas between them";
  }
};

struct Key {
  std::string_view name;
  std::function<void(const std::string&)> read;
};

template <class Field, class Kind>
Key key(std::string_view name, Field& field, Kind kind) {
  return {name, [name, &field, kind = std::move(kind)](const std::string& text) {
            const auto value = kind.parse(text);
            if (!value) refuse(std::string(name) + " is '" + text + "'; give " + kind.allowed());
            const auto& parsed = *value;
            field = parsed;
          }};
}

struct TypeNames : Named<std::size_t> {
  TypeNames() {
    for (const ElementType type : kTypes) names.push_back(facts_of(type).name);
  }
  [[nodiscard]] std::optional<ElementType> parse(std::string_view text) const {
    const std::optional<std::size_t> index = Named::parse(text);
    return index ? std::optional(kTypes.at(*index)) : std::nullopt;
  }
};

std::vector<Key> keys_of(Settings& it) {
  const Named<Offset> offsets{{"floor", "ceil", "half_even"}};
  return {
      key("alpha", it.alpha, Named<Alpha>{{"drop", "over_white", "over_white_float32"}}),
      key("resize", it.resize,
          Named<SizeRule>{{"none", "fixed", "shortest_edge", "inside", "cover"}}),
      key("size", it.size, Several<2, std::int64_t>{kLength}),
      key("longest_edge", it.longest_edge, kLength),
      key("size_rounding", it.size_rounding, Named<SizeRounding>{{"nearest", "floor", "quotient"}}),
      key("multiple", it.multiple, kLength),
      {"like", [&](const std::string& name) { it.filter.like = Convention::profile(name); }},
      key("mode", it.filter.mode, Named<ResizeMode>{{kModes.begin(), kModes.end()}}),
      key("antialias", it.filter.antialias, Flag()),
      key("coordinate_transformation_mode", it.filter.coordinate_transformation_mode,
          Named<CoordinateTransformation>{{kTransformations.begin(), kTransformations.end() - 1}}),
      key("crop", it.crop, Several<2, std::int64_t>{kLength}),
      key("crop_rounding", it.crop_rounding, offsets),
      key("pad_rounding", it.pad_rounding, offsets),
      key("fill", it.fill, Several<kColours, std::int64_t>{{0, 255, "a level from 0 to 255"}}),
      key("pad_batch", it.pad_batch, Flag()),
      key("order", it.is_bgr, Named<bool>{{"rgb", "bgr"}}),
      key("rescale", it.rescale,
          Named<Rescale>{{"none", "divide", "multiply", "multiply_float64", "fused"}}),
      key("factor", it.factor, kPositive),
      key("mean", it.mean, Several<kColours, double>{{-1e30, 1e30, "a number"}}),
      key("std", it.deviation, Several<kColours, double>{kPositive}),
      key("layout", it.is_hwc, Named<bool>{{"chw", "hwc"}}),
      key("dtype", it.type, TypeNames()),
      key("scale", it.scale, kPositive),
      key("zero_point", it.zero_point,
          InRange<std::int64_t>{-32768, 65535, "a whole number that the dtype holds"}),
  };
}

// No setting may be silently idle.
void require_agreement(const Settings& it) {
  if ((it.resize == SizeRule::none) == it.size.has_value()) {
    refuse(it.size ? "size needs a rule under resize" : "resize needs a size");
  }
  if (it.resize == SizeRule::shortest_edge && it.size && (*it.size)[0] != (*it.size)[1]) {
    refuse("shortest_edge takes one length as its size");
  }
  if (it.longest_edge && it.resize != SizeRule::shortest_edge) {
    refuse("longest_edge bounds only the rule shortest_edge; to fix that edge, use inside");
  }
  if (it.factor && it.rescale == Rescale::none) refuse("factor needs a formula under rescale");
  const TypeFacts type = facts_of(it.type);
  if (type.is_float() && (it.scale || it.zero_point)) {
    refuse("scale and zero_point need an integer dtype");
  }
  const bool has_reals = it.rescale != Rescale::none || it.deviation != Settings().deviation;
  if (type.is_int() && has_reals && !it.scale) refuse("an integer dtype needs a scale here");
  const std::int64_t low = type.is_signed_int() ? -(std::int64_t{1} << (type.bits - 1)) : 0;
  if (it.zero_point && (*it.zero_point < low || (*it.zero_point - low) >> type.bits != 0)) {
    refuse("zero_point is beyond the range of " + std::string(type.name));
  }
}

}  // namespace

Settings parse_settings(const std::vector<Choice>& given) {
  Settings settings;
  const std::vector<Key> keys = keys_of(settings);
  for (const auto& [name, value] : given) {
    const auto known = std::ranges::find(keys, name, &Key::name);
    if (known == keys.end()) {
      Named<int> all;
      for (const Key& each : keys) all.names.push_back(each.name);
      refuse("'" + name + "' is not a setting; give " + all.allowed());
    }
    if (std::ranges::count(given, name, &Choice::key) > 1) refuse(name + " is given twice");
    known->read(value);
  }
  require_agreement(settings);
  return settings;
}

std::vector<Choice> read_plan_text(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::istringstream words{std::string(text)};
  std::string heading;
  int version = 0;
  if (!(words >> heading >> version) || heading != kHeading || version < 1) {
    refuse("a plan is UTF-8 text that starts with '" + std::string(kHeading) + " 1'");
  }
  if (version > kFormatVersion) {
    refuse("the plan has format version " + std::to_string(version) + "; upgrade halfpixel");
  }
  std::vector<Choice> settings;
  for (Choice each; words >> each.key; settings.push_back(each)) {
    // Every part of a plan is a plan too, so a file that was cut short must not pass for one.
    if (each.key == "end") {
      if (words >> each.key) refuse("the plan goes on after 'end'");
      return settings;
    }
    words >> each.value;
  }
  refuse("the plan lacks its last line, 'end'; it may have been cut short");
}

std::string plan_text(const std::vector<Choice>& settings) {
  std::string text = std::string(kHeading) + " " + std::to_string(kFormatVersion) + "\n";
  for (const auto& [name, value] : settings) text.append(name).append(" ").append(value) += "\n";
  return text + "end\n";
}

}  // namespace halfpixel::preprocess
