#include "operators/resize/planner.h"

#include <optional>
#include <utility>

#include "core/layout.h"
#include "core/made_once.h"
#include "operators/resize/conventions/alpha.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/profiles/profiles.h"

namespace halfpixel::conventions {
namespace {

// Other values of m and L are just another spec, so the answer's kernels can run them.
bool changes_only_lengths(const Choices& choices) {
  Choices lengths;
  lengths.geometry.output_length = choices.geometry.output_length;
  lengths.geometry.integer_length = choices.geometry.integer_length;
  return choices == lengths && choices != Choices{};
}

class Evaluated final : public ConventionalResize {
 public:
  Evaluated(const TensorLayout& input, const ResizeOptions& options, const Choices& choices,
            TensorLayout output, bool premultiplies)
      : evaluator_(premultiplies ? TensorLayout{input.type, input.shape} : input, options, choices),
        output_(std::move(output)) {
    if (premultiplies) input_with_alpha_ = with_strides(input, "resize: the input");
    evaluator_.prepare();
  }

  [[nodiscard]] std::size_t table_bytes() const override { return evaluator_.table_bytes(); }

  void run(const void* input, void* output, const Execution& execution) const override {
    if (!input_with_alpha_) return evaluator_.run(input, output, execution, output_.strides);
    const auto weighted = premultiplied(input, *input_with_alpha_);
    evaluator_.run(weighted.data(), output, execution, output_.strides);
    unpremultiply(output, output_);
  }

 private:
  ResizeEvaluator evaluator_;
  TensorLayout output_;
  // If it is present, the evaluator reads a dense, premultiplied copy of this.
  std::optional<TensorLayout> input_with_alpha_;
};

class Planner final : public ResizePlanner {
 public:
  static Planner make() { return {}; }

  [[nodiscard]] ResizeSpec spec(const TensorLayout& input,
                                const ResizeOptions& options) const override {
    return read_resize_like(input, options, choices_of_call(input, options));
  }

  [[nodiscard]] std::unique_ptr<const ConventionalResize> plan(
      const TensorLayout& input, const ResizeOptions& options,
      const TensorLayout& output) const override {
    const Choices choices = choices_of_call(input, options);
    if (changes_only_lengths(choices)) return nullptr;
    const bool premultiplies = choices.sums.premultiplies_alpha &&
                               filters_alpha(input, read_resize_like(input, options, choices));
    return std::make_unique<Evaluated>(input, options, choices, output, premultiplies);
  }
};

}  // namespace

const ResizePlanner& resize_planner() { return made_once<Planner, Planner::make>(); }

}  // namespace halfpixel::conventions
