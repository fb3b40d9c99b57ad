// What a host process may do around the library.
#pragma once

#include <gtest/gtest.h>

#include <cfenv>
#include <cstdint>
#include <functional>
#include <string_view>

namespace halfpixel::test {

// While it lives, this thread rounds in `rounding_mode` and, on x86-64 and AArch64, flushes
// subnormals to zero.
class HostileFloatEnvironment {
 public:
  explicit HostileFloatEnvironment(int rounding_mode);
  ~HostileFloatEnvironment();
  HostileFloatEnvironment(const HostileFloatEnvironment&) = delete;
  HostileFloatEnvironment& operator=(const HostileFloatEnvironment&) = delete;

  // Whether the settings and the flags are still as the constructor left them.
  [[nodiscard]] bool unchanged() const;

 private:
  std::fenv_t original_{};
  std::uint64_t state_ = 0;
};

// Whether this thread rounds to nearest and keeps subnormals, judged by its arithmetic.
bool arithmetic_is_default();

// Whether `body` returns true in a forked child.
bool succeeds_in_child(const std::function<bool()>& body);

// Whether `body` throws Error with `words` in its message.
testing::AssertionResult refuses(const std::function<void()>& body, std::string_view words);

}  // namespace halfpixel::test
