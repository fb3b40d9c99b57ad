// What each side of a question does with a Resize node, and what follows where its profile refuses.
#pragma once

#include <optional>

#include "arithmetic/choices.h"
#include "operation/hazards.h"

namespace halfpixel::audit {

// Whether it is the profile of a package that reads no ONNX, and that models are exported from.
bool is_framework(const Convention& convention);

// With these lengths in place of its scales, and no aspect ratio policy.
ResizeOptions with_sizes(ResizeOptions options, const Shape& output);

// The choices of a model's source; the answer's if there is none. Where a framework has no such
// call, they are those of the call that the node must have been exported from, with the attributes
// that the export misstated. Throws Error where there are none.
conventions::Choices source_choices(const std::optional<Convention>& source,
                                    const TensorLayout& input, const ResizeOptions& options);

// Each answer that is absent has left a hazard or a doubt in `findings`.
class NodeChoices {
 public:
  NodeChoices(const TensorLayout& input, const ResizeOptions& options, const Question& question,
              Findings& findings)
      : input_(input), options_(options), question_(question), findings_(findings) {}

  std::optional<conventions::Choices> of_source();
  std::optional<conventions::Choices> of(const Runtime& runtime);

 private:
  const TensorLayout& input_;
  const ResizeOptions& options_;
  const Question& question_;
  Findings& findings_;
};

}  // namespace halfpixel::audit
