#include "operators/resize/diagnosis/rows.h"

#include "core/made_once.h"

namespace halfpixel::diagnose {
namespace rows {
namespace {

using Last = LastStepRows<ResizeDeparture, ResizeFacts>;

// A copied element is not rounded, but a crop's extrapolation value is.
ResizeRow unless_copied(ResizeRow row) {
  row.may_matter = [](Change /*change*/, Change rest, Call call) {
    const ResizeGeometry& geometry = call.geometry;
    const bool keeps_bits =
        geometry.copies || (geometry.input_type == geometry.output_type &&
                            !call.options.input_quantization && !call.options.output_quantization);
    return !(is_nearest(rest, call) && keeps_bits) || geometry.crops;
  };
  return row;
}

// Simplest first. The number is each one's turn in the search: those that set the shape, the mode,
// the rest of the geometry, the attributes, the arithmetic, and then the last step.
std::vector<ResizeRow> make_rows() {
  return {output_length(3),
          fractional_length(4),
          same_shape(5),
          scale(7),
          float_coordinate(17),
          Last::zero_point(22),
          Last::reciprocal(23),
          unless_copied(Last::rounding(25)),
          precision(19),
          Last::lowering(24),
          Last::range(28),
          unless_copied(Last::overflow(29)),
          input_overflow(27),
          Last::nan(30),
          zero_weights(26),
          nearest_mode(11),
          transformation(10),
          antialias(13),
          exclude_outside(14),
          cubic_coeff_a(15),
          mode(6),
          policy(1),
          axes(2),
          extrapolation(16),
          edge(8),
          outside(9),
          nearest_ties(12),
          weight_bits(20),
          step(18),
          phase(18),
          between(21),
          border(8),
          borrowed_ratio(9),
          signedness(9),
          seam(9)};
}

bool decides_ties(Change departure, Call call) {
  const auto goes_to_nearest = [](NearestMode mode) {
    return mode == NearestMode::round_prefer_floor || mode == NearestMode::round_prefer_ceil;
  };
  const conventions::CoordinateChoices& coordinates = departure.choices.coordinates;
  const std::optional<NearestMode>& mode = departure.choices.attributes.nearest_mode;
  return coordinates.nearest_ties != conventions::NearestTies::as_given || coordinates.phase_bits ||
         coordinates.step_bits ||
         (mode && goes_to_nearest(*mode) && goes_to_nearest(call.options.nearest_mode));
}

}  // namespace

int slot_of_scale() {
  const std::vector<ResizeRow>& all = resize_rows();
  const auto found = std::ranges::find(all, scale(0).copy_keys, &ResizeRow::copy_keys);
  return static_cast<int>(found - all.begin());
}

bool both_settle_ties(Change change, Change rest, Call call) {
  return is_nearest(rest, call) && ((change.free_ties && decides_ties(rest, call)) ||
                                    (rest.free_ties && decides_ties(change, call)));
}

}  // namespace rows

const std::vector<ResizeRow>& resize_rows() {
  return made_once<std::vector<ResizeRow>, rows::make_rows>();
}

}  // namespace halfpixel::diagnose
