#include "halfpixel/convention.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/float_environment.h"
#include "operators/key_values.h"
#include "operators/keys.h"
#include "operators/profiles.h"
#include "operators/resize/planner.h"

namespace halfpixel {
namespace {

using conventions::Definition;
using conventions::Package;
using conventions::Profile;

constexpr std::array kProfiles{
    Profile{Package::onnxruntime, "onnxruntime", "onnxruntime 1.32.0"},
    Profile{Package::openvino, "openvino", "openvino 2026.5.1"},
    Profile{Package::tvm, "tvm", "apache-tvm 0.27.0.post1"},
    Profile{Package::pytorch, "pytorch", "torch 2.16.0"},
    Profile{Package::tflite, "tflite", "ai-edge-litert 2.4.1"},
    Profile{Package::opencv, "opencv", "opencv-python-headless 5.1.0.95"},
    Profile{Package::pillow, "pillow", "pillow 13.0.0"},
};

std::shared_ptr<const Definition> shared(Definition definition) {
  definition.resize_planner = &conventions::resize_planner();
  return std::make_shared<const Definition>(std::move(definition));
}

}  // namespace

Convention conventions::called_by(Caller caller, const Convention& convention) {
  auto definition = std::make_shared<Definition>(convention.definition());
  definition->caller = caller;
  return Convention(std::move(definition));
}

Convention::Convention(std::shared_ptr<const Definition> definition)
    : definition_(std::move(definition)) {}

Convention::Convention(const std::vector<Choice>& choices, std::string name) {
  const DefaultFloatEnvironment environment;
  definition_ = shared({std::move(name), {}, nullptr, conventions::parse_choices(choices)});
}

// Without this, a list of two choices could also be read as two pairs of iterators.
Convention::Convention(std::initializer_list<Choice> choices, std::string name)
    : Convention(std::vector<Choice>(choices), std::move(name)) {}

Convention Convention::profile(std::string_view name) {
  const auto* const profile = std::ranges::find(kProfiles, name, &Profile::name);
  if (profile == kProfiles.end()) {
    throw Error("convention: '" + std::string(name) + "' is not a profile; give " +
                conventions::Named<int>{profile_names()}.allowed());
  }
  return Convention(shared({std::string(name), {std::string(profile->checked_against)}, profile}));
}

std::vector<std::string_view> Convention::profile_names() {
  std::vector<std::string_view> names(kProfiles.size());
  std::ranges::transform(kProfiles, names.begin(), &Profile::name);
  return names;
}

const std::string& Convention::name() const { return definition_->name; }

const std::vector<std::string>& Convention::checked_against() const {
  return definition_->checked_against;
}

std::vector<Choice> Convention::choices() const {
  return conventions::print_choices(definition_->choices);
}

}  // namespace halfpixel
