// Profiles: for each call of an operator, the row of choices that a real package makes.
#pragma once

#include <cstdint>
#include <optional>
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

// What a package with an interface of its own does unless it is told otherwise. The rest of its
// filter follows from the mode and the transformation: see ResizeCall's fix_filter and fix_nearest.
struct OwnDefaults {
  ResizeMode mode;
  CoordinateTransformation nearest_transformation;
  bool premultiplies_alpha = false;
};

struct Profile {
  Package package;
  std::string_view name;
  std::string_view checked_against;
  Choices (*resize)(const ResizeCall& call);
  std::optional<OwnDefaults> defaults{};  // Absent if the package takes ONNX nodes.
};

// Where the options of a Resize come from. It matters only to a profile with OwnDefaults.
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
  Choices choices{};
  Caller caller = Caller::program;
};

Convention called_by(Caller caller, const Convention& convention);

// The choices that `options.like` makes, for its caller; the answer's if it is absent.
Choices choices_of_call(const TensorLayout& input, const ResizeOptions& options);

// The options without `like`, and with its package's defaults for what they leave out.
ResizeOptions options_of_answer(const TensorLayout& input, const ResizeOptions& options);

// Each throws Error, with the reason, where a profile does not model the call. `options.like` is
// not read. A Resize is taken as exported from the package: exporters spell ONNX's defaults out
// whatever the package does, so those count as left out. `dynamic` tells DynamicQuantizeLinear from
// the QuantizeLinear that it ends with.
Choices choices_for(const Convention& convention, const TensorLayout& input,
                    const ResizeOptions& options, Fidelity fidelity = Fidelity::vouched);
Choices choices_for(const Convention& convention, const QuantizeSpec& spec, bool dynamic = false,
                    Fidelity fidelity = Fidelity::vouched);

}  // namespace halfpixel::conventions
