// Other people's arithmetic. Put a Convention in an operator's options, as `like`, to get its bits
// instead of the answer's. The choices and the profiles are listed in docs/profiles.md.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

struct ResizeOptions;
struct QuantizeOptions;

namespace conventions {
struct Definition;
}

// Such as {"weight_bits", "8"} or {"rounding", "half_up"}.
struct Choice {
  std::string key;
  std::string value;

  bool operator==(const Choice&) const = default;
};

// The answer with some choices changed. It is immutable and cheap to copy.
class Convention {
 public:
  // Throws Error, naming the key and what it allows, on an unknown, repeated or bad choice.
  explicit Convention(const std::vector<Choice>& choices, std::string name = "custom");
  Convention(std::initializer_list<Choice> choices, std::string name = "custom");

  // The convention of a real package, perhaps with a setting, as in "onnxruntime:cpu=vnni". Throws
  // Error, listing the profiles, on an unknown name.
  static Convention profile(std::string_view name);
  static std::vector<std::string_view> profile_names();

  [[nodiscard]] const std::string& name() const;

  // The releases that a profile was checked against, such as "pillow 13.0.0"; else empty.
  [[nodiscard]] const std::vector<std::string>& checked_against() const;

  // The choices that differ from the answer's. A profile has none of its own, since they depend on
  // the call: see resize_choices().
  [[nodiscard]] std::vector<Choice> choices() const;

  // For the library's own use.
  explicit Convention(std::shared_ptr<const conventions::Definition> definition);
  [[nodiscard]] const conventions::Definition& definition() const { return *definition_; }

 private:
  std::shared_ptr<const conventions::Definition> definition_;
};

// A key that a convention may set.
struct ChoiceKey {
  std::string key;
  std::string allowed;  // In words.
  std::string answer;   // Its value in the answer.
};
std::vector<ChoiceKey> choice_keys();

// The choices that `options.like` makes for this call. A Convention of them gives the same bits.
std::vector<Choice> resize_choices(const TensorLayout& input, const ResizeOptions& options);

// What one output index reads. Numbers are decimal text, since they may be of any size.
struct OutputTaps {
  std::string coordinate;               // "9/10", or "3".
  std::vector<std::int64_t> samples;    // Empty where the output is extrapolated.
  std::vector<std::string> numerators;  // One for each sample.
  std::string denominator;              // 2^weight_bits where the weights are fixed-point.
};

struct TapTable {
  std::int64_t axis = 0;
  std::int64_t input_length = 0;
  std::vector<OutputTaps> outputs;
};

// The exact table of each resized axis, in the order of the passes: those of `options.like`, or the
// answer's if it is absent.
std::vector<TapTable> tap_tables(const TensorLayout& input, const ResizeOptions& options);

// A convention's output less the answer, on given data, in units of the output's values.
struct Deviation {
  std::int64_t elements = 0;
  std::int64_t differing = 0;
  // Those of them where either side is NaN or infinite. The figures below leave these out.
  std::int64_t non_finite = 0;
  double worst_error = 0;  // A magnitude.
  Shape worst_index{};     // Empty if worst_error is 0.
  double mean_error = 0;   // Of the magnitudes.
  double mean_bias = 0;
};

// Each throws Error if `options.like` is absent, or gives another shape than the answer has. The
// answer too takes a package's defaults for the attributes that are left out.
Deviation resize_deviation(const TensorView& input, const ResizeOptions& options,
                           const Execution& execution = {});
Deviation quantize_deviation(const TensorView& input, const TensorView& scale,
                             const TensorView* zero_point, const QuantizeOptions& options,
                             const Execution& execution = {});

}  // namespace halfpixel
