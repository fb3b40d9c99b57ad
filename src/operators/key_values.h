// The kinds of value that a key may have. Each parses, prints, and says what it allows.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halfpixel::conventions {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// An enumeration or a bool, with the names of its values from 0 on.
template <class Enum>
struct Named {
  std::vector<std::string_view> names;

  [[nodiscard]] std::optional<Enum> parse(std::string_view text) const {
    const auto name = std::ranges::find(names, text);
    return name == names.end() ? std::nullopt
                               : std::optional(static_cast<Enum>(name - names.begin()));
  }
  [[nodiscard]] std::string print(Enum value) const {
    return std::string(names[static_cast<std::size_t>(value)]);
  }
  [[nodiscard]] std::string allowed() const {
    std::string text;
    for (const std::string_view& name : names) {
      text += text.empty() ? "" : &name == &names.back() ? " or " : ", ";
      text += name;
    }
    return text;
  }
  [[nodiscard]] std::vector<std::string> usual_values() const {
    return {names.begin(), names.end()};
  }
};

// ONNX writes its flags as 0 and 1.
struct Flag : Named<bool> {
  Flag() : Named{{"false", "true"}} {}

  [[nodiscard]] std::optional<bool> parse(std::string_view text) const {
    if (text == "0" || text == "1") return text == "1";
    return Named::parse(text);
  }
};

template <class Number>
struct InRange {
  Number low, high;
  const char* words;  // "a whole number from 0 to 32"

  [[nodiscard]] std::optional<Number> parse(std::string_view text) const {
    // As a double, so that 8.0 is a whole number too.
    const auto value = parse_number<double>(text);
    if (!value || !(*value >= low && *value <= high) || static_cast<Number>(*value) != *value) {
      return std::nullopt;
    }
    return static_cast<Number>(*value);
  }
  [[nodiscard]] static std::string print(Number value) {
    std::string text(32, ' ');
    text.resize(std::to_chars(text.data(), text.data() + text.size(), value).ptr - text.data());
    return text;
  }
  [[nodiscard]] std::string allowed() const { return words; }
  [[nodiscard]] std::vector<std::string> usual_values() const {
    if (low < 0 || high < 1) return {"0", "1", "-1", "-0.5", "-0.75", "1e-6", "1e-5"};
    std::vector<std::string> values;
    for (auto each = static_cast<int>(low); each <= high; ++each) {
      values.push_back(std::to_string(each));
    }
    return values;
  }
};

// A set of axes as bits, written "2,3".
struct AxisSet {
  [[nodiscard]] static std::optional<std::uint64_t> parse(std::string_view text) {
    std::uint64_t axes = 0;
    for (std::size_t begin = 0; text != "none" && begin <= text.size();) {
      const std::size_t end = std::min(text.find(',', begin), text.size());
      const auto axis = parse_number<unsigned>(text.substr(begin, end - begin));
      if (!axis || *axis >= 64) return std::nullopt;
      axes |= std::uint64_t{1} << *axis;
      begin = end + 1;
    }
    return axes;
  }
  [[nodiscard]] static std::string print(std::uint64_t axes) {
    std::string text;
    for (int axis = 0; axis < 64; ++axis) {
      if (((axes >> axis) & 1) != 0)
        text.append(text.empty() ? "" : ",").append(std::to_string(axis));
    }
    return text.empty() ? "none" : text;
  }
  [[nodiscard]] static std::string allowed() {
    return "axes from 0 to 63 with commas between them, or none";
  }
  [[nodiscard]] static std::vector<std::string> usual_values() { return {"none"}; }
};

// A value that may be absent, which is written as a word.
template <class Kind>
struct OrElse {
  using Value = typename decltype(std::declval<Kind>().parse({}))::value_type;

  Kind kind;
  const char* absent;

  [[nodiscard]] std::optional<std::optional<Value>> parse(std::string_view text) const {
    if (text == absent) return std::optional<std::optional<Value>>(std::in_place);
    const std::optional<Value> value = kind.parse(text);
    if (!value) return std::nullopt;
    return std::optional<std::optional<Value>>(std::in_place, value);
  }
  [[nodiscard]] std::string print(const std::optional<Value>& value) const {
    return value ? kind.print(*value) : absent;
  }
  [[nodiscard]] std::string allowed() const { return kind.allowed() + "; or " + absent; }
  [[nodiscard]] std::vector<std::string> usual_values() const {
    std::vector<std::string> values = kind.usual_values();
    values.emplace_back(absent);
    return values;
  }
};
template <class Kind>
OrElse(Kind, const char*) -> OrElse<Kind>;

}  // namespace halfpixel::conventions
