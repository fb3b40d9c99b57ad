// Pieces of error messages.
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <string>

namespace halfpixel {

// The shortest text that reads back as the value, in float32 if that holds it.
inline std::string number_text(double value) {
  std::array<char, 32> text{};
  char* const limit = text.data() + text.size();
  const auto narrow = static_cast<float>(value);
  return {text.data(), narrow == value ? std::to_chars(text.data(), limit, narrow).ptr
                                       : std::to_chars(text.data(), limit, value).ptr};
}

// "1 axis", "3 axes"
inline std::string counted(std::size_t count, const char* one, const char* many) {
  return std::to_string(count) + " " + (count == 1 ? one : many);
}

// To so many significant digits.
inline std::string rounded_text(double value, int digits) {
  std::array<char, 32> text{};
  char* const limit = text.data() + text.size();
  return {text.data(),
          std::to_chars(text.data(), limit, value, std::chars_format::general, digits).ptr};
}

}  // namespace halfpixel
