// The price of each step in cycles. `make refit` measures them for the CPU at hand, and rewrites
// that column. The narrow one is fitted on a Zen 3. The wide one is estimated from it, and not
// fitted.
#include "operators/resize/cpu/work.h"

namespace halfpixel::cpu {
namespace {

struct Price {
  Step step;
  double narrow;  // With vectors of 32 bytes.
  double wide;    // With vectors of 64.
};

using enum Step;

// clang-format off
constexpr auto kPrices = std::to_array<Price>({
    // Setting out on one row of the output.
    {row, 25.7, 25.7},
    // 64 bytes of the input, and of the output, on their way through the caches.
    {input_line, 4.77, 4.77},
    {output_line, 0.201, 0.2},
    // Converting samples into a buffer; finding their range; one slice's term of an outer sum.
    {widen, 1.81, 2.7},
    {scan, 3.2, 4.8},
    {slice_tap, 2, 3},
    // Waiting in the second cache for the next pass.
    {buffer, 0.0291, 0.5},
    // One tap of the pass that is fused with the rounding, and that rounding.
    {last_tap, 0.791, 1.2},
    {round, 1.47, 2.2},
    // Down the columns of the input: a converted tap; two taps of bytes; storing the sum.
    {source_tap, 0.8, 1.2},
    {byte_pair, 1.1, 1.4},
    {column_sum, 0.586, 0.88},
    // Adding a row of bytes to two moments, and weighing those.
    {moment_row, 0.0967, 0.3},
    {piece, 2.26, 3.4},
    // Converting a sample once, and adding it to one open sum.
    {scattered_row, 1.39, 2.1},
    {scattered_tap, 0.133, 0.2},
    // Along a row whose pixels fill vectors: for each pixel, and for each tap of each vector.
    {broadcast_pixel, 8.32, 8.32},
    {broadcast_tap, 1.36, 2},
    // Along transposed rows: moving a vector there or back; a vector of outputs; each of its taps.
    {transpose, 2.6, 5.5},
    {transposed_pixel, 0.692, 1},
    {transposed_tap, 1.54, 2.3},
    // Along a row by shuffles: a vector of outputs; a step of either kind that needs none; a fold; a tap of working
    // values, or two of bytes, from a single or a double window; loading a window.
    {shuffle_group, 1.19, 1.8},
    {lanes_in_order, 1.43, 2.1},
    {spread_sample, 0.763, 1.1},
    {fold, 0.905, 2},
    {lane_pick, 1.39, 1.5},
    {double_lane_pick, 3.08, 1.8},
    {byte_pick, 0.708, 1.1},
    {double_byte_pick, 1.14, 1.5},
    {window, 0.582, 1.1},
    {double_window, 0.701, 2.3},
    // Sliding, which only wide vectors do: those picks with their windows; a tap down the columns; 64 bytes of strided output.
    {slid_in_order, 2, 2},
    {slid_pick, 2.2, 2.2},
    {slid_double_pick, 3.6, 3.6},
    {slid_output, 1.1, 1.1},
    {slid_line, 2, 2},
    // Cells in float64, in pairs and in 16 bits: a filtered vector, and a vector of outputs.
    {cell_filter, 1.02, 1.5},
    {cell_output, 3.39, 5.1},
    {pair_in_order, 3.11, 4.7},
    {pair_pick, 5.86, 7.5},
    {pair_output, 4.04, 6.1},
    {short_in_order, 0.362, 0.54},
    {short_pick, 1.8, 2.7},
    {short_double_pick, 4.83, 4.5},
    {short_output, 3.9, 5.8},
    // A doubt's second estimate, and four of its taps.
    {refine, 44.8, 44.8},
    {refined_tap, 3.63, 3.63},
    // The rest are not fitted. In planning: an entry of a table, at part of its cost, since a plan may
    // serve one call or many; and a weight of 16 bits that must be searched for.
    {table_entry, 1, 1},
    {searched_weight, 40, 40},
    // In double-double.
    {wide_tap, 6, 9},
    {wide_round, 25, 38},
    {cycle, 1, 1},
});
// clang-format on

// The refit counts on it.
constexpr bool follows_the_steps() {
  for (std::size_t step = 0; step < kSteps; ++step) {
    if (kPrices.at(step).step != static_cast<Step>(step)) return false;
  }
  return kPrices.size() == kSteps;
}
static_assert(follows_the_steps());

constexpr Prices column(double Price::* width) {
  Prices prices{};
  for (const Price& each : kPrices)
    prices.at(static_cast<std::size_t>(each.step)) = static_cast<float>(each.*width);
  return prices;
}

}  // namespace

const Prices& prices_for(int vector_bytes) {
  static constexpr Prices kNarrow = column(&Price::narrow);
  static constexpr Prices kWide = column(&Price::wide);
  return vector_bytes < 64 ? kNarrow : kWide;
}

}  // namespace halfpixel::cpu
