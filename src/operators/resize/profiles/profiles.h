// What each package chooses for a Resize.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "operators/profiles.h"

namespace halfpixel::conventions {

class ResizeCall;

// What a package with an interface of its own does unless it is told otherwise. The rest of its
// filter follows from the mode and the transformation: see ResizeCall's fix_filter and fix_nearest.
struct OwnDefaults {
  ResizeMode mode;
  CoordinateTransformation nearest_transformation;
  bool premultiplies_alpha = false;
};

struct ResizeProfile {
  Choices (*choices)(const ResizeCall& call);
  std::optional<OwnDefaults> defaults{};  // Absent if the package takes ONNX nodes.
};

ResizeProfile resize_profile(const Profile& profile);

// One way to call a package that has an interface of its own.
struct OwnCall {
  std::string_view package;
  std::string_view words;  // What the package calls it, as in INTER_AREA.
  ResizeMode mode;
  CoordinateTransformation transformation = CoordinateTransformation::half_pixel;
  bool antialias = false;

  // The lists and types of these options, with this call's attributes.
  [[nodiscard]] ResizeOptions with_lists_of(ResizeOptions options) const;
};

// The likelier first.
std::span<const OwnCall> own_calls();

// The choices that `options.like` makes, for its caller; the answer's if it is absent.
Choices choices_of_call(const TensorLayout& input, const ResizeOptions& options);

// The options without `like`, and with its package's defaults for what they leave out.
ResizeOptions options_of_answer(const TensorLayout& input, const ResizeOptions& options);

// Throws Error, with the reason, where a profile does not model the call. `options.like` is not
// read. The call is taken as exported from the package: exporters spell ONNX's defaults out
// whatever the package does, so those count as left out.
Choices choices_for(const Convention& convention, const TensorLayout& input,
                    const ResizeOptions& options, Fidelity fidelity = Fidelity::checked);

}  // namespace halfpixel::conventions
