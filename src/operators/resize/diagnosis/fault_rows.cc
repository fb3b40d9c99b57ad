// The rows for the bugs of real kernels, which nobody designs.
#include "operators/resize/diagnosis/rows.h"

namespace halfpixel::diagnose::rows {
namespace {

using namespace conventions;
using std::to_string;

// An output goes blank where rounding takes its coordinate past the end, so that is part of it.
void copy_border(Change from, ResizeDeparture& to) {
  to.choices.faults.border = from.choices.faults.border;
  const CoordinateChoices& own = from.choices.coordinates;
  if (from.choices.faults.border != Border::blank || own.precision == Precision::exact) return;
  to.choices.coordinates.precision = own.precision;
  to.choices.coordinates.formula = own.formula;
}

void add_borders(Call call, List& list) {
  using enum Border;
  if (call.geometry.crops) return;
  for (const Border each : {truncated, extrapolated, shifted, blank}) {
    list.add().choices.faults.border = each;
  }
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    list.add().choices = {
        .coordinates = {.precision = precision, .formula = CoordinateFormula::divide_ratio},
        .faults = {.border = blank}};
  }
}

Cause describe_border(Change change, Call /*call*/) {
  using enum Border;
  std::string sentence = phrase(
      change.choices.faults.border,
      {{truncated, "It truncated a negative coordinate to index 0, and so extrapolated there"},
       {extrapolated, "It extrapolated beyond the first and the last sample"},
       {shifted, "It raised a negative coordinate's index to 0, but kept its fraction"},
       {blank, "It gave 0 where a coordinate lies beyond the first or the last sample"}});
  if (const Precision own = change.choices.coordinates.precision; own != Precision::exact) {
    sentence += ", as one may by rounding in " + text_of(own);
  }
  return because("R5", sentence + ".");
}

void add_seams(Call call, List& list) {
  using enum Seam;
  std::vector<std::uint64_t> sets;
  std::uint64_t all = 0;
  std::int64_t longest = 0;
  for (const std::size_t axis : call.resampled_axes) {
    if (axis >= 64) return;
    all |= sets.emplace_back(std::uint64_t{1} << axis);
    const AxisGeometry& line = call.geometry.axes[axis];
    longest = std::max({longest, line.input_length, line.output_length});
  }
  if (sets.size() > 1) sets.push_back(all);
  for (const std::int64_t tile : {16, 8, 32, 64, 4, 128, 256, 12, 24, 48}) {
    for (const std::uint64_t axes : sets) {
      for (const Seam seam :
           {input_by_floor, input_by_centre, output_cells, output_floors, last_of_output}) {
        for (const bool zero : {false, true}) {
          if (tile >= longest) continue;
          list.add().choices.faults = {
              .seam = seam, .tile = tile, .tiled_axes = axes, .seam_reads_zero = zero};
        }
      }
    }
  }
}

Cause describe_seam(Change change, Call call) {
  const FaultChoices& own = change.choices.faults;
  std::string axes;
  for (const std::size_t axis : call.resampled_axes) {
    if (((own.tiled_axes >> axis) & 1) == 0) continue;
    axes += (axes.empty() ? "axis " : " and ") + to_string(axis);
  }
  const std::string unit = own.seam <= Seam::input_by_floor ? " samples" : " outputs";
  return because("R5", "It worked on " + axes + " in tiles of " + to_string(own.tile) + unit +
                           ", and beyond a tile's edge it " +
                           (own.seam_reads_zero ? "read zeros." : "repeated the edge sample."));
}

void add_borrowed_ratios(Call call, List& list) {
  const std::vector<AxisGeometry>& axes = call.geometry.axes;
  if (call.geometry.crops) return;
  for (std::size_t first = 0; first + 1 < axes.size(); ++first) {
    const std::size_t second = first + 1;
    const auto is_spatial = [&](std::size_t axis) {
      return axes[axis].resized || (call.resampled_axes.size() == 1 && axes[axis].input_length > 1);
    };
    if (!is_spatial(first) || !is_spatial(second) || axes[first].step == axes[second].step)
      continue;
    list.add().choices.faults.borrowed_ratio = {second, first};
    list.add().choices.faults.borrowed_ratio = {first, second};
    list.add().choices.faults = {.borrowed_ratio = {{first, second}}, .borrows_both = true};
  }
}

Cause describe_borrowed_ratio(Change change, Call /*call*/) {
  const FaultChoices& own = change.choices.faults;
  const auto [axis, other] = own.borrowed_ratio.value_or(std::pair(0, 0));
  return because("R3", "It stepped through axis " + to_string(axis) + " by the ratio of axis " +
                           to_string(other) + (own.borrows_both ? ", and the reverse." : "."));
}

}  // namespace

ResizeRow border(int turn) {
  return {
      .turn = turn,
      .copy_keys = copy_border,
      .candidates = add_borders,
      .cause = always<"edge-handling">,
      .sentence = describe_border,
      .nature = [](Change, Call) { return Nature{.cost = cost::kUncommon, .is_screened = true}; }};
}

ResizeRow seam(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) {
            auto& own = d.choices.faults;
            return std::tie(own.seam, own.tile, own.tiled_axes, own.seam_reads_zero);
          }),
          .candidates = add_seams,
          .cause = always<"tile-seam">,
          .sentence = describe_seam,
          .nature = [](Change, Call) {
            return Nature{.cost = cost::kOneSetting, .is_screened = true};
          }};
}

ResizeRow borrowed_ratio(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) {
            return std::tie(d.choices.faults.borrowed_ratio, d.choices.faults.borrows_both);
          }),
          .candidates = add_borrowed_ratios,
          .cause = always<"swapped-axes">,
          .sentence = describe_borrowed_ratio,
          .nature = costs<cost::kUncommon>};
}

ResizeRow signedness(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.misreading); }),
          .candidates =
              [](Call call, List& list) {
                if (!can_be_misread(call.input) || call.geometry.copies) return;
                list.add().misreading = Misreading::throughout;
                list.add().misreading = Misreading::codes;
              },
          .cause = always<"signedness">,
          .sentence =
              [](Change change, Call call) {
                const bool is_all = change.misreading == Misreading::throughout;
                return other_sign(is_all ? "all its codes" : "the input", call.input);
              },
          .nature = costs<cost::kUncommon>};
}

}  // namespace halfpixel::diagnose::rows
