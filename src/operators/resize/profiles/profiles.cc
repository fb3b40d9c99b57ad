// How a profile reads the options of a Resize, which depends on where they come from.
#include "operators/resize/profiles/profiles.h"

#include <string>

#include "operators/resize/conventions/alpha.h"
#include "operators/resize/conventions/call.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/names.h"

namespace halfpixel::conventions {
namespace {

// Taking the package's mode would drop, without a word, an attribute that only another mode uses.
void require_mode_unless_plain(const Profile& profile, ResizeMode own,
                               const ResizeOptions& options) {
  const bool is_nearest = own == ResizeMode::nearest;
  if (is_nearest ? options.antialias.value() : options.nearest_mode.is_stated()) {
    throw Error("resize: the profile " + std::string(profile.name) + " has the default mode " +
                std::string(name_of(own)) + ", which has no " +
                (is_nearest ? "antialias" : "nearest_mode") + "; give a mode");
  }
}

// The mode and the transformation, where they are left out and the package's are not ONNX's.
AttributeChoices own_defaults(const Profile& profile, const OwnDefaults& own,
                              const ResizeOptions& options) {
  AttributeChoices taken;
  if (!options.mode.is_stated()) {
    require_mode_unless_plain(profile, own.mode, options);
    if (own.mode != options.mode) taken.mode = own.mode;
  }
  // Only a package's centred nearest rounds so.
  const bool asks_for_centres = options.nearest_mode == NearestMode::round_prefer_ceil;
  const auto& transformation = options.coordinate_transformation_mode;
  if (taken.mode.value_or(options.mode) == ResizeMode::nearest && !transformation.is_stated() &&
      !asks_for_centres && own.nearest_transformation != transformation) {
    taken.transformation = own.nearest_transformation;
  }
  return taken;
}

Choices choices_of_own_call(const Profile& profile, const OwnDefaults& own,
                            const TensorLayout& input, const ResizeOptions& options) {
  const AttributeChoices taken = own_defaults(profile, own, options);
  const ResizeOptions completed = with_attributes(options, taken);
  const ResizeCall call(profile.name, input, completed, Fidelity::checked);
  Choices choices = resize_profile(profile).choices(call);
  choices.attributes.mode = taken.mode;
  if (taken.transformation) choices.attributes.transformation = taken.transformation;
  choices.sums.premultiplies_alpha = own.premultiplies_alpha && !call.is_nearest() &&
                                     has_alpha(input) && call.plane().width + 2 == call.rank();
  return choices;
}

ResizeOptions with_defaults_left_out(ResizeOptions options) {
  const ResizeOptions defaults;
  const auto leave_out = [&](auto member) {
    if ((options.*member).value() == (defaults.*member).value()) options.*member = defaults.*member;
  };
  leave_out(&ResizeOptions::nearest_mode);
  leave_out(&ResizeOptions::antialias);
  leave_out(&ResizeOptions::exclude_outside);
  leave_out(&ResizeOptions::cubic_coeff_a);
  return options;
}

Choices no_resize(const ResizeCall& call) {
  call.refuse("a Resize", "it is a profile of integer layers");
}

}  // namespace

ResizeProfile resize_profile(const Profile& profile) {
  using enum CoordinateTransformation;
  using enum ResizeMode;
  switch (profile.package) {
    case Package::onnxruntime: return {onnxruntime_resize};
    case Package::openvino: return {openvino_resize};
    case Package::tvm: return {tvm_resize};
    case Package::pytorch: return {pytorch_resize, OwnDefaults{nearest, asymmetric}};
    case Package::tflite: return {tflite_resize, OwnDefaults{linear, half_pixel}};
    case Package::opencv: return {opencv_resize, OwnDefaults{linear, asymmetric}};
    case Package::tosa:
    case Package::cmsis_nn: return {no_resize};
    case Package::pillow: break;
  }
  return {pillow_resize, OwnDefaults{cubic, half_pixel, /*premultiplies_alpha=*/true}};
}

Choices choices_for(const Convention& convention, const TensorLayout& input,
                    const ResizeOptions& options, Fidelity fidelity) {
  const Definition& definition = convention.definition();
  if (definition.profile == nullptr) {
    const ScopedChoices& scoped = definition.choices;
    switch (scoped.in(Scope::resize).attributes.mode.value_or(options.mode)) {
      case ResizeMode::nearest: return scoped.in(Scope::nearest);
      case ResizeMode::linear: return scoped.in(Scope::linear);
      case ResizeMode::cubic: return scoped.in(Scope::cubic);
      default: return scoped.in(Scope::resize);
    }
  }
  const ResizeOptions exported = with_defaults_left_out(options);
  return resize_profile(*definition.profile)
      .choices(ResizeCall(definition.profile->name, input, exported, fidelity));
}

Choices choices_of_call(const TensorLayout& input, const ResizeOptions& options) {
  if (!options.like) return {};
  const Definition& definition = options.like->definition();
  const Profile* profile = definition.profile;
  if (profile == nullptr) return choices_for(*options.like, input, options);
  if (profile->package == Package::tflite && definition.setting != "default") {
    throw Refusal(definition.name, Ground::unmodelled, "a Resize",
                  "only the default kernels' is known");
  }
  const auto defaults = resize_profile(*profile).defaults;
  if (!defaults) return choices_for(*options.like, input, options);
  if (definition.caller == Caller::node) {
    return resize_profile(*profile).choices(
        ResizeCall(profile->name, input, options, Fidelity::checked));
  }
  return choices_of_own_call(*profile, *defaults, input, options);
}

ResizeOptions options_of_answer(const TensorLayout& input, const ResizeOptions& options) {
  ResizeOptions plain = options;
  plain.like.reset();
  const Profile* profile = options.like ? options.like->definition().profile : nullptr;
  if (profile == nullptr || !resize_profile(*profile).defaults) return plain;
  AttributeChoices taken = choices_of_call(input, options).attributes;
  // A profile may spell a stated transformation another way, to model the package's formula.
  if (options.coordinate_transformation_mode.is_stated()) taken.transformation.reset();
  return with_attributes(plain, taken);
}

}  // namespace halfpixel::conventions
