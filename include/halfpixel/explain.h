// Whether the output that some runtime gave is acceptable, and why it differs from the answer.
// docs/verdicts.md has the method.
//
// Each call takes an operator's arguments and the observed output, with any strides and any shape.
// It throws Error where the operator would, and TypeError if the output's type is not the
// operator's. With a `like` among the options, that convention's bits take the answer's place:
// any other bit is wrong, and the causes are those of the difference from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/convention.h"
#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "halfpixel/quantize_options.h"
#include "halfpixel/resize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

// `unjudged` is an output that would pass, but on evidence that a fault would pass on too.
enum class Verdict : std::int32_t { exact, allowed, rounding, wrong, unjudged };

std::string_view name_of(Verdict verdict);

// The stable name of every cause, "unwritten-output" and "unexplained" included.
std::vector<std::string_view> cause_names();

struct Cause {
  std::string name{};      // Stable, as in "scale-from-sizes".
  std::string rule{};      // The rule that it departs from, as in "R1"; may be empty.
  std::string sentence{};  // What the runtime did.
  // For "other-attribute": the attribute, and the value that the output is right for.
  std::string attribute{};
  std::string value{};
  double share = 1;      // Of the output's error, among the causes of its fit.
  std::string remedy{};  // What to do about it.
};

// Causes that together reproduce the output, none of which can be left out: up to three, or more
// where they are those of a profile. The largest comes first.
struct Fit {
  std::vector<Cause> causes{};
  bool allowed = false;      // ONNX leaves all of them open.
  bool bit_for_bit = false;  // Else to within rounding, or but for an unwritten part.
};

struct ProfileFit {
  std::string name{};
  bool bit_for_bit = false;
};

// Observed minus answer, in the output's own units. If the shapes differ, only `total` is set.
struct Differences {
  std::int64_t total = 0;       // Elements in the answer.
  std::int64_t count = 0;       // Those that differ. Any NaN equals any NaN.
  std::int64_t non_finite = 0;  // Those of them with a NaN or an infinity on either side.
  double max_error = 0;         // The largest finite difference, in magnitude.
  double mean_bias = 0;         // The sum of the finite differences, over `total`.
  // The mean of observed minus the unrounded sum, for a Resize that rounds to integers.
  std::optional<double> mean_bias_from_sum{};
  Shape first{};  // The first in row-major order.
  Shape worst{};
  Shape low{};  // The box that holds them all, both corners included.
  Shape high{};
  // In words, as in "only at index 0 of axis 3". Beside rounding, it is that of the large ones.
  std::string place{};
};

// Dense and row-major, with a byte for each element of fewer than 8 bits.
struct OwnedTensor {
  TensorLayout layout{};
  std::vector<std::byte> data{};
};

struct Explanation {
  Verdict verdict = Verdict::exact;
  // Each name in `fits` once, in their order; or "unexplained". Honest floating-point
  // arithmetic is no cause in a float output, so this is mostly empty for `rounding`.
  std::vector<std::string> causes{};
  // Simplest first. With more than one, this data cannot tell them apart.
  std::vector<Fit> fits{};
  // They reproduce the output too, but on evidence that could be chance. So they are no causes.
  std::vector<Fit> candidates{};
  std::vector<ProfileFit> profiles{};
  Shape expected_shape{};
  Shape observed_shape{};
  Differences differences{};
  std::string worked_element{};  // One differing element, in fractions.
  // Another first input for the same node, on which fits give different outputs. Absent if there is
  // one fit, or if no input tried separates any two. With no fit, it decides among the candidates.
  std::optional<OwnedTensor> separating_input{};
  // For each fit, a group number: those in different groups differ on `separating_input`.
  std::vector<int> separated_groups{};
  std::string report{};  // All of the above, as lines of text with no final new line.
  // It is wrong in more than `differences` measures, as in its type, so no limit excuses it.
  bool wrong_beyond_values = false;
};

// What a user accepts. By default, every verdict but `wrong` and `unjudged` passes.
struct Budget {
  bool strict = false;  // Only `exact` passes.
  // Fails if one of these causes is named.
  std::vector<std::string> fail_on{};
  // Replaces the verdict's own limit: an output of the right shape passes if no element is further
  // from the answer, even if it is `wrong`, and fails otherwise.
  std::optional<double> max_error{};
  // Fails if the mean bias is larger in magnitude.
  std::optional<double> max_bias{};
  bool allow_unjudged = false;
};

// Why the output fails, a sentence for each reason; empty if it passes. Throws Error on an unknown
// cause, and on a limit that is negative or NaN.
std::vector<std::string> failures(const Explanation& explanation, const Budget& budget = {});

// For floats that lost digits on their way, as printed ones do: each may be as far as
// max(absolute, relative·|itself|) from what the runtime gave. That is added to its bound. If it is
// so much that a fault would pass too, the verdict is `unjudged`.
struct Uncertainty {
  double absolute = 0;
  double relative = 0;
};

// With R8's parameters among the options, this takes Dequantize, Resize and Quantize as one unit.
Explanation explain_resize(const TensorView& input, const ResizeOptions& options,
                           const TensorView& observed, const Execution& execution = {},
                           const Uncertainty& uncertainty = {});

Explanation explain_quantize(const TensorView& input, const TensorView& scale,
                             const std::optional<TensorView>& zero_point,
                             const QuantizeOptions& options, const TensorView& observed,
                             const Execution& execution = {});

Explanation explain_dequantize(const TensorView& input, const TensorView& scale,
                               const std::optional<TensorView>& zero_point,
                               const DequantizeOptions& options, const TensorView& observed,
                               const Execution& execution = {},
                               const Uncertainty& uncertainty = {});

// The observed scale and zero point are judged too, where they are given.
Explanation explain_dynamic_quantize(const TensorView& input, const TensorView& observed,
                                     std::optional<float> observed_scale = {},
                                     std::optional<std::uint8_t> observed_zero_point = {},
                                     const Execution& execution = {});

Explanation explain_fake_quantize(const TensorView& input,
                                  const FakeQuantizeBounds<TensorView>& bounds, std::int64_t levels,
                                  const TensorView& observed, const Execution& execution = {},
                                  const Uncertainty& uncertainty = {});

// The float32 values from `low` to `high`, both included, in the order in which −0 is just below
// +0. For NaN, both ends are NaN.
struct QuantizerDifference {
  float low = 0;
  float high = 0;
  std::int64_t count = 0;  // Of bit patterns.
  // What each quantizer gives, throughout; NaN if it has wrapped round, and so varies.
  double first = 0;
  double second = 0;
};

// Every float32 input on which two QuantizeLinears with one float32 scale differ: in rising order,
// with NaN last. An absent convention is the answer. The scale is positive and finite. The type
// is any that QuantizeLinear writes; a small float takes the zero point 0.
std::vector<QuantizerDifference> compare_quantizers(const std::optional<Convention>& first,
                                                    const std::optional<Convention>& second,
                                                    float scale, std::int64_t zero_point,
                                                    ElementType type);

}  // namespace halfpixel
