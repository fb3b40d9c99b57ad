// Profiles: for each call of an operator, the row of choices that a real package makes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/convention.h"
#include "operators/keys.h"

namespace halfpixel::conventions {

enum class Package : std::uint8_t {
  onnxruntime,
  openvino,
  tvm,
  pytorch,
  tflite,
  opencv,
  pillow,
  tosa,
  cmsis_nn
};

class ResizePlanner;

// Whether a profile must give its package's bits, or may give the nearest row that it has for a
// type or a corner that it does not model. Such a guess is of use only where it is then tested.
enum class Fidelity : std::uint8_t { checked, guessed };

struct Profile {
  Package package;
  std::string_view name;
  std::string_view checked_against;  // Empty if it follows a text, and no package was run.
  // What may follow its name, as in onnxruntime:cpu=vnni. The first value is the default.
  std::string_view setting{};
  std::array<std::string_view, 4> values{};
};

// Where a call's options come from. It matters only to a package with an interface of its own.
enum class Caller : std::uint8_t {
  // What is left out takes the package's default, and what is stated is honoured or refused.
  program,
  // The same, but the mode and the transformation default to ONNX's, and no channel is alpha.
  node,
};

// What a Convention holds: a profile, or one row of choices for every call.
struct Definition {
  std::string name;
  std::vector<std::string> checked_against;
  const Profile* profile = nullptr;
  std::string_view setting{};  // Its value.
  ScopedChoices choices{};
  Caller caller = Caller::program;
  // Plans reach the conventions' code through this, so only a program that makes one links it.
  const ResizePlanner* resize_planner = nullptr;
};

// Each profile's name with each value of its setting.
const std::vector<std::string>& profile_labels();

// TOSA's RESCALE, which CMSIS-NN has too: a 31-bit multiplier, with one rounding or two.
inline Choices rescale_of(const Definition& definition) {
  const bool twice = definition.setting == "double";
  return {.output = {.rounding = twice ? Rounding::half_away : Rounding::half_up},
          .requantize = {.scaling = Scaling::fixed_point, .double_rounding = twice}};
}

Convention called_by(Caller caller, const Convention& convention);

}  // namespace halfpixel::conventions
