// What a runtime may have done, as the search sees it. An operator's problem makes the variants and
// knows what they mean; the search knows only what stands here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "halfpixel/explain.h"

namespace halfpixel::conventions {
struct Choices;
}

namespace halfpixel::diagnose {

enum class Aspect : std::uint8_t {
  formula,     // What is computed.
  attribute,   // The call was misread. Each value of an attribute is an explanation of its own.
  arithmetic,  // How numbers are kept.
};

// What ONNX's text says of a variant.
enum class Openness : std::uint8_t {
  forbidden,    // The text says otherwise, so it is wrong however little it changes.
  bounded,      // It is a way to do the arithmetic, which only the bound of `rounding` can excuse.
  open,         // The text leaves it open.
  if_harmless,  // Likewise, if it only decides ties, or moves an integer by at most 1.
};

// How unlikely a variant is before any output is seen, in bits. docs/verdicts.md has the method.
namespace cost {
inline constexpr double kPlain = 1;
inline constexpr double kCast = 1.25;  // Beside a tie rule that fits as well, it comes second.
inline constexpr double kFloat = 2;    // One of the ways to write a formula in wide floats.
inline constexpr double kUncommon = 3;
inline constexpr double kSeldom = 5;
inline constexpr double kOneSetting = 8;   // One of a few dozen, such as a width or a 16-bit type.
inline constexpr double kFixedPoint = 12;  // One of hundreds of widths and roundings.
inline constexpr double kCoarse = 17;  // So few bits that it fits far more often than it is built.
}  // namespace cost

// How much a variant that fits is to be believed, and what else to try beside it.
struct Nature {
  double cost = cost::kPlain;
  // It is one of many that each move some elements far. It is searched only if it mends some.
  bool is_screened = false;
  bool may_bias = false;             // On a gentle slope it looks like a shift of the samples.
  bool changes_filter = false;       // Its outputs read other samples than the call's do.
  bool narrows_type = false;         // Its own bound is wide enough to hide a second cause.
  bool frees_ties = false;           // It computes the answer, but lets each tie fall either way.
  bool may_tip_ties = false;         // It is harmless if the variant that frees ties covers it.
  bool lets_errors_through = false;  // It turns a detail of honest arithmetic into a step or a NaN.
  // With enough bits, arithmetic comes as near the answer as any printed digits could tell. So
  // digits need to rule out only the variants that stand for all of it.
  bool stands_for_arithmetic = false;
  bool hides_until_refined = false;  // It may be no nearer until the right arithmetic is added.
  bool hides_others = false;         // Alone it moves only last bits, but it tips a coarse cause.
  // With a variant of this slot added, a relative of this one may give the same output.
  std::optional<int> mimicked_with{};
};

class Variant;

// The answer, with these variants applied in order. It is empty for the answer itself.
using Hypothesis = std::vector<const Variant*>;

// One departure from the answer, with one cause. A problem makes each only once, so two are the
// same if their addresses are.
class Variant {
 public:
  virtual ~Variant() = default;

  [[nodiscard]] virtual Cause describe() const = 0;

  // False if it could change nothing, given the rest of the hypothesis.
  [[nodiscard]] virtual bool may_matter(const Hypothesis& rest) const = 0;

  // Roughly the most that it moves an output; infinite where there is no telling. It only spares
  // the search variants that are far too fine for the differences at hand.
  [[nodiscard]] virtual double largest_effect(const Hypothesis& rest) const = 0;

  // False where it says nothing of the output, which is then no evidence for it.
  [[nodiscard]] virtual bool concerns(std::int64_t /*position*/) const { return true; }

  // Sets those of its keys that a convention has.
  virtual void apply_to(conventions::Choices& /*choices*/) const {}

  // Variants of one slot exclude one another. The simplest slots have the lowest numbers.
  int slot = 0;
  std::string_view cause;
  Aspect aspect = Aspect::formula;
  bool sets_shape = false;
  Openness openness = Openness::forbidden;
  bool is_ordinary = false;       // Honest arithmetic for a float output, which is no cause.
  bool is_of_any_kernel = false;  // It is a Fault, which no operator's problem knows.
  Nature nature;
};

// Variants of one slot and one family differ in small things, such as a tie rule, and give outputs
// much alike. The search adds only those that lead, and then tries their relatives.
struct Entry {
  const Variant* variant = nullptr;
  int family = 0;  // Negative for one that has no settings, and so no relatives.
  bool leads = true;
};

inline bool any_has(const Hypothesis& hypothesis, bool Nature::* property) {
  return std::ranges::any_of(hypothesis,
                             [&](const Variant* variant) { return variant->nature.*property; });
}

inline bool is_forbidden(const Variant* variant) {
  return variant->openness == Openness::forbidden;
}

inline bool is_arithmetic(const Variant* variant) { return variant->aspect == Aspect::arithmetic; }

// Settings of one cause, such as two numbers of bits, are one explanation; attributes are not.
inline bool same_cause(const Variant* first, const Variant* second) {
  return first->aspect == Aspect::attribute ? first == second : first->cause == second->cause;
}

inline void sort_by_slot(Hypothesis& hypothesis) {
  std::ranges::sort(hypothesis, {}, [](const Variant* variant) { return variant->slot; });
}

}  // namespace halfpixel::diagnose
