#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "host.h"

namespace halfpixel::plugin {

// A node's attributes. The host shows a node in one form as it assigns it, and in another as it
// makes its kernel.
class Attributes {
 public:
  explicit Attributes(Ort::ConstNode node) : source_(node), version_(node.GetSinceVersion()) {}
  explicit Attributes(Ort::ConstKernelInfo info)
      : source_(info), version_(info.GetOperatorSinceVersion()) {}

  // The opset that last changed the operator.
  [[nodiscard]] int version() const { return version_; }

  [[nodiscard]] std::int64_t integer(const char* name, std::int64_t absent) const {
    return get(name, absent);
  }
  [[nodiscard]] float real(const char* name, float absent) const { return get(name, absent); }
  [[nodiscard]] std::string text(const char* name, const std::string& absent) const {
    return get(name, absent);
  }
  template <class Item>
  [[nodiscard]] std::vector<Item> list(const char* name) const {
    return get(name, std::vector<Item>{});
  }

 private:
  template <class Value>
  static constexpr bool kIsList =
      !std::is_arithmetic_v<Value> && !std::is_same_v<Value, std::string>;

  template <class Value>
  Value get(const char* name, const Value& absent) const {
    return std::visit([&](auto source) { return read(source, name, absent); }, source_);
  }

  // The host has checked each attribute's type against the schema, so a failure means absence.
  template <class Value>
  static Value read(Ort::ConstKernelInfo info, const char* name, const Value& absent) {
    try {
      if constexpr (kIsList<Value>) {
        return info.GetAttributes<typename Value::value_type>(name);
      } else {
        return info.GetAttribute<Value>(name);
      }
    } catch (const Ort::Exception&) {
      return absent;
    }
  }

  template <class Value>
  static Value read(Ort::ConstNode node, const char* name, const Value& absent) {
    Ort::ConstOpAttr attribute;
    if (!node.GetAttributeByName(name, attribute).IsOK() || attribute == nullptr) return absent;
    Value value{};
    if constexpr (kIsList<Value>) {
      return attribute.GetValueArray(value).IsOK() ? value : absent;
    } else {
      return attribute.GetValue(value).IsOK() ? value : absent;
    }
  }

  std::variant<Ort::ConstNode, Ort::ConstKernelInfo> source_;
  int version_;
};

}  // namespace halfpixel::plugin
