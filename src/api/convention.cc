#include "halfpixel/convention.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/float_environment.h"
#include "core/made_once.h"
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
    Profile{Package::onnxruntime, "onnxruntime", "onnxruntime 1.32.0", "cpu", {"avx2", "vnni"}},
    Profile{Package::openvino, "openvino", "openvino 2026.5.1"},
    Profile{Package::tvm, "tvm", "apache-tvm 0.27.0.post1"},
    Profile{Package::pytorch,
            "pytorch",
            "torch 2.16.0",
            "engine",
            {"x86", "fbgemm", "qnnpack", "onednn"}},
    Profile{Package::tflite,
            "tflite",
            "ai-edge-litert 2.4.1",
            "kernels",
            {"default", "builtin", "reference", "micro"}},
    Profile{Package::opencv, "opencv", "opencv-python-headless 5.1.0.95"},
    Profile{Package::pillow, "pillow", "pillow 13.0.0"},
    Profile{Package::tosa, "tosa", "tosa-tools 2026.11.0", "rounding", {"single", "double"}},
    Profile{Package::cmsis_nn, "cmsis-nn", "", "rounding", {"double", "single"}},
};

std::shared_ptr<const Definition> shared(Definition definition) {
  definition.resize_planner = &conventions::resize_planner();
  return std::make_shared<const Definition>(std::move(definition));
}

// `text` is as "cpu=vnni".
std::string_view setting_of(const Profile& profile, std::string_view text) {
  const std::string opening = "convention: the profile " + std::string(profile.name) + " takes ";
  if (profile.setting.empty()) throw Error(opening + "no setting");
  conventions::Named<int> values{{profile.values.begin(), profile.values.end()}};
  std::erase(values.names, "");
  const std::string key = std::string(profile.setting) + "=";
  const auto index = text.starts_with(key) ? values.parse(text.substr(key.size())) : std::nullopt;
  if (!index) throw Error(opening + key + values.allowed() + ", not '" + std::string(text) + "'");
  return profile.values.at(*index);
}

std::vector<std::string> list_labels() {
  std::vector<std::string> labels;
  for (const Profile& profile : kProfiles) {
    if (profile.setting.empty()) labels.emplace_back(profile.name);
    for (const std::string_view value : profile.values) {
      if (value.empty()) continue;
      labels.push_back(
          std::string(profile.name).append(":").append(profile.setting).append("=").append(value));
    }
  }
  return labels;
}

}  // namespace

const std::vector<std::string>& conventions::profile_labels() {
  return made_once<std::vector<std::string>, list_labels>();
}

Convention conventions::called_by(Caller caller, const Convention& convention) {
  auto definition = std::make_shared<Definition>(convention.definition());
  definition->caller = caller;
  return Convention(std::move(definition));
}

Convention::Convention(std::shared_ptr<const Definition> definition)
    : definition_(std::move(definition)) {}

Convention::Convention(const std::vector<Choice>& choices, std::string name) {
  const DefaultFloatEnvironment environment;
  definition_ = shared({std::move(name), {}, nullptr, {}, conventions::parse_choices(choices)});
}

// Without this, a list of two choices could also be read as two pairs of iterators.
Convention::Convention(std::initializer_list<Choice> choices, std::string name)
    : Convention(std::vector<Choice>(choices), std::move(name)) {}

Convention Convention::profile(std::string_view name) {
  const std::size_t colon = name.find(':');
  const auto* const profile = std::ranges::find(kProfiles, name.substr(0, colon), &Profile::name);
  if (profile == kProfiles.end()) {
    throw Error("convention: '" + std::string(name) + "' is not a profile; give " +
                conventions::Named<int>{profile_names()}.allowed());
  }
  Definition definition{std::string(name), {}, profile, profile->values[0]};
  if (colon != std::string_view::npos) {
    definition.setting = setting_of(*profile, name.substr(colon + 1));
  }
  if (!profile->checked_against.empty()) {
    definition.checked_against.emplace_back(profile->checked_against);
  }
  return Convention(shared(std::move(definition)));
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
