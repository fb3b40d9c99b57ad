// Why a profile has no row of choices for a call.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "halfpixel/error.h"

namespace halfpixel::conventions {

enum class Ground : std::uint8_t {
  no_such_call,  // The package has no way to state the call, or raises an error on it.
  unmodelled,    // The package may well compute it, but the profile cannot say how.
  fault,         // The package takes the call, and is known to give a wrong result.
};

class Refusal : public Error {
 public:
  Refusal(const std::string& profile, Ground ground, const std::string& what,
          const std::string& why, std::string_view caller = "resize")
      : Error(std::string(caller) + ": the profile " + profile + " does not model " + what + "; " +
              why),
        ground_(ground),
        account_(what + ": " + why) {}

  [[nodiscard]] Ground ground() const { return ground_; }

  // What was asked, and what the package does with it.
  [[nodiscard]] const char* account() const { return account_.what(); }

 private:
  Ground ground_;
  Error account_;  // Unlike a string, it is copied without an exception.
};

}  // namespace halfpixel::conventions
