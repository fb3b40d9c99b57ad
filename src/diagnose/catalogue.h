// The variants that the search tries, and what ONNX says of each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// Variants of one slot and one family differ in small things, such as a tie rule, and give outputs
// much alike. The search adds only those that lead, and then tries their relatives.
struct Entry {
  Variant variant;
  int family = 0;
  bool leads = true;
  int uses = 0;  // By the search.
};

// A set of entries, by their places in the catalogue, in rising order.
using Ids = std::vector<int>;

inline Ids with(Ids ids, int id) {
  ids.insert(std::ranges::upper_bound(ids, id), id);
  return ids;
}

inline Ids without(Ids ids, int id) {
  std::erase(ids, id);
  return ids;
}

// Those that set the shape come first, and the mode before all that depends on it. Within a slot,
// the likelier come first.
std::vector<Entry> catalogue(const Call& call);

// False if the variant could change nothing, given the rest of the hypothesis.
bool may_matter(const Variant& variant, const Hypothesis& rest, const Call& call);

// Roughly the most that a variant moves an output; infinite where there is no telling. It only
// spares the search variants that are far too fine for the differences at hand.
double largest_effect(const Variant& variant, const Hypothesis& rest, const Call& call);

// Honest arithmetic for a float output, which the bound covers and which is no cause.
bool is_ordinary(const Variant& variant, const Call& call);

enum class Licence : std::uint8_t {
  forbidden,    // ONNX's text says otherwise, so it is wrong however little it changes.
  none,         // It is a way to do the arithmetic, which only the bound of `rounding` can excuse.
  open,         // ONNX's text leaves it open.
  if_harmless,  // Likewise, if it only decides ties, or moves an integer by at most 1.
};
Licence licence_of(const Variant& variant, const Call& call);

inline bool is_forbidden(const Variant& variant, const Call& call) {
  return licence_of(variant, call) == Licence::forbidden;
}

}  // namespace halfpixel::diagnose
