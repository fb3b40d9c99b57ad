#pragma once

#include <cstdint>

namespace halfpixel {

// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. The host's
// settings and flags come back afterwards.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment();
  ~DefaultFloatEnvironment();
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
  std::uint64_t control_ = 0;
  std::uint64_t status_ = 0;
};

}  // namespace halfpixel
