// The choices that a runtime makes in a Resize, one to a row.
#pragma once

#include <string>
#include <vector>

#include "operators/last_step_rows.h"
#include "operators/resize/diagnosis/departure.h"
#include "operators/resize/diagnosis/geometry.h"

namespace halfpixel::diagnose {

struct ResizeFacts : LastStep {
  TypeFacts input{};  // Of a scalar.
  ResizeOptions options{};
  ResizeGeometry geometry{};
  std::vector<std::string> scales{};  // Of each axis, as in "5/2".

  [[nodiscard]] bool has_ties() const { return reads == Reads::one_sample || geometry.crops; }
};

using ResizeRow = ChoiceRow<ResizeDeparture, ResizeFacts>;
using ResizeTable = ChoiceTable<ResizeDeparture, ResizeFacts>;

const std::vector<ResizeRow>& resize_rows();

// The rows that other files make. Each takes its turn.
namespace rows {

ResizeRow output_length(int turn);
ResizeRow fractional_length(int turn);
ResizeRow same_shape(int turn);
ResizeRow scale(int turn);
ResizeRow edge(int turn);
ResizeRow outside(int turn);
ResizeRow nearest_ties(int turn);
ResizeRow zero_weights(int turn);
ResizeRow input_overflow(int turn);

ResizeRow nearest_mode(int turn);
ResizeRow transformation(int turn);
ResizeRow antialias(int turn);
ResizeRow exclude_outside(int turn);
ResizeRow cubic_coeff_a(int turn);
ResizeRow mode(int turn);
ResizeRow policy(int turn);
ResizeRow axes(int turn);
ResizeRow extrapolation(int turn);

ResizeRow border(int turn);
ResizeRow seam(int turn);
ResizeRow borrowed_ratio(int turn);
ResizeRow signedness(int turn);

ResizeRow float_coordinate(int turn);
ResizeRow precision(int turn);
ResizeRow weight_bits(int turn);
ResizeRow step(int turn);
ResizeRow phase(int turn);
ResizeRow between(int turn);

using List = Candidates<ResizeDeparture>;
using Change = const ResizeDeparture&;
using Call = const ResizeFacts&;

// The place of scale() among the rows.
int slot_of_scale();

inline bool is_nearest(Change rest, Call call) {
  return rest.mode.value_or(call.options.mode) == ResizeMode::nearest;
}

// A row's may_matter, for a choice that concerns weights.
inline bool has_weights(Change /*change*/, Change rest, Call call) {
  return !is_nearest(rest, call);
}

// Whether one of the two frees nearest's ties while the other decides them. Free ties would then
// pass for any pattern of ties.
bool both_settle_ties(Change change, Change rest, Call call);

}  // namespace rows
}  // namespace halfpixel::diagnose
