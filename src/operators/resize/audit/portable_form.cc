#include "operators/resize/audit/portable_form.h"

#include <algorithm>

#include "core/float_environment.h"
#include "operators/keys.h"
#include "operators/resize/audit/geometry.h"
#include "operators/resize/audit/hazards.h"
#include "operators/resize/audit/node_choices.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/spec.h"

namespace halfpixel::audit {
namespace {

std::size_t count_hazards(const TensorLayout& input, const ResizeOptions& options,
                          const Question& question) {
  std::size_t count = 0;
  for (const Hazard& hazard : geometry_hazards(input, options, question).hazards) {
    count += 1 + hazard.runtimes.size();
  }
  return count;
}

std::string why_none(Freedom freedom) {
  if (!freedom.fixed_shape) return "a portable form would hold at one size only";
  return std::string("ONNX has no other way to state its geometry") +
         (freedom.takes_sizes ? "" : " without sizes, which come with opset 11");
}

PortableForm gathers_of(const Geometry& target) {
  PortableForm form;
  for (std::size_t axis = 0; axis < target.spec().axes.size(); ++axis) {
    if (!target.spec().axes[axis].resized) continue;
    const std::vector<std::int64_t>& samples = target.samples(axis);
    if (std::ranges::count(samples, kExtrapolated) != 0) {
      return {.obstacle = "a Gather cannot extrapolate, as this crop does"};
    }
    form.gathers[static_cast<std::int64_t>(axis)] = samples;
  }
  // A source that only copies: one Gather keeps the node's output.
  if (form.gathers.empty()) {
    const std::size_t last = target.spec().axes.size() - 1;
    form.gathers[static_cast<std::int64_t>(last)] = target.samples(last);
  }
  return form;
}

}  // namespace

PortableForm portable_form(const TensorLayout& input, const ResizeOptions& options,
                           const Question& question, Freedom freedom) {
  const DefaultFloatEnvironment environment;
  const Geometry target(input, options, source_choices(question.against, input, options));
  const conventions::AttributeChoices& attributes = target.choices().attributes;

  // The plainest form comes first, and a later one must have fewer hazards to replace it.
  ResizeOptions restated = conventions::with_attributes(options, attributes);
  restated.declared_shape.clear();
  for (std::int64_t& axis : restated.axes) axis += axis < 0 ? std::ssize(input.shape) : 0;
  std::vector<ResizeOptions> candidates;
  if (attributes != conventions::AttributeChoices{} || restated.axes != options.axes) {
    candidates.push_back(restated);
  }
  if (freedom.fixed_shape && freedom.takes_sizes) {
    candidates.push_back(with_sizes(restated, target.spec().output_shape()));
  }
  PortableForm best{.obstacle = why_none(freedom)};
  std::size_t fewest = count_hazards(input, options, question);
  for (const ResizeOptions& candidate : candidates) {
    // Attributes alone are the source's own at every size, even where a tie or a length is left.
    const bool is_restated =
        candidate.sizes == restated.sizes &&
        candidate.keep_aspect_ratio_policy == restated.keep_aspect_ratio_policy;
    const bool is_faithful =
        is_restated
            ? target.choices().geometry.scale != conventions::ScaleReading::from_corners
            : Geometry(input, candidate, {}).departures_from(target, Detail::reason).empty();
    if (!is_faithful) continue;
    if (const std::size_t count = count_hazards(input, candidate, question); count < fewest) {
      fewest = count;
      best = {.attributes = conventions::print_choices({.attributes = attributes}),
              .sizes = is_restated ? Shape{} : candidate.sizes};
    }
  }
  if (fewest > 0 && options.mode == ResizeMode::nearest && freedom.fixed_shape) {
    PortableForm gathers = gathers_of(target);
    if (gathers.obstacle.empty() || !best.obstacle.empty()) return gathers;
  }
  return best;
}

}  // namespace halfpixel::audit
