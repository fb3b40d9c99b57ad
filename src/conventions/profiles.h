// Profiles: for each call of an operator, the row of choices that a real package makes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "conventions/choices.h"
#include "halfpixel/convention.h"

namespace halfpixel {
struct QuantizeSpec;
}

namespace halfpixel::conventions {

enum class Package : std::uint8_t { onnxruntime, openvino, tvm, pytorch, tflite, opencv, pillow };

class ResizeCall;

// Whether a profile must give its package's bits, or may give the nearest row that it has for a
// type or a corner that it does not model. Such a guess is of use only where it is then tested.
enum class Fidelity : std::uint8_t { vouched, guessed };

struct Profile {
  Package package;
  std::string_view name;
  std::string_view checked_against;
  Choices (*resize)(const ResizeCall& call);
};

// What a Convention holds: a profile, or one row of choices for every call.
struct Definition {
  std::string name;
  std::vector<std::string> checked_against;
  const Profile* profile = nullptr;
  Choices choices{};
};

// Each throws Error, with the reason, where a profile does not model the call. `options.like` is
// not read. `dynamic` tells DynamicQuantizeLinear from the QuantizeLinear that it ends with.
Choices choices_for(const Convention& convention, const TensorLayout& input,
                    const ResizeOptions& options, Fidelity fidelity = Fidelity::vouched);
Choices choices_for(const Convention& convention, const QuantizeSpec& spec, bool dynamic = false,
                    Fidelity fidelity = Fidelity::vouched);

}  // namespace halfpixel::conventions
