// Cells of 8-bit samples whose weights have a small denominator, as at scales of 2, 4, 3/2 and 1/2.
// Whole sums then fit 16 bits, which have twice the lanes of float32. What follows shows that
// they round as the exact ones do, so it leaves no doubts.
//
// Why this is exact. The symbols are those of docs/proofs.md.
//
// Two taps on each axis, from 8 bits into the same type, with weights that are not negative.
// Let D ≤ 128, or D ≤ 64 if it is odd. A result that is no tie is then at least 1/128 from one.
// The kernel finds h, which is 128·y in 16 bits:
//
// - If D divides 128, the weights are whole over 128, and h = 128·y.
// - Otherwise they are whole over N = D·⌊256/D⌋, so that the sum S = N·y is below 2¹⁶. With c =
//   ⌈2²³/N⌉, which is below 2¹⁶ too, h = ⌊S·c / 2¹⁶⌋. S·c / 2¹⁶ exceeds 128·y by less than 1.
//
// A tie makes 128·y whole, so h equals it. Any other y gives an h that is strictly on its own
// side of the tie. So h/128 rounds as y does. Its low byte tells whether it is a tie with an
// even whole part; then 1 is taken off, and all else rounds half up. An odd zero point swaps
// even and odd (R8). Signed samples are read as 128 too large, which changes no tie.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "operators/resize/cpu/cell_table.h"
#include "operators/resize/cpu/methods/rows_first.h"

namespace halfpixel::cpu {
namespace {

constexpr std::int64_t kOne = 128;  // Results have 7 bits of fraction.
// The filtered row and the table of such a strip stay in the first cache.
constexpr double kWidestStrip = 3072;

// How many lanes share their windows. Packing takes as many from each of two vectors, by turns.
int lanes_of_window(const ResizeKernels& kernels) {
  return kernels.vector_bytes / (kernels.splits_byte_windows ? 4 : 2);
}

bool is_in_order(const Nest& nest, const ResizeKernels& kernels) {
  return nest.channels() % kernels.vector_bytes == 0;
}

// From the first window to the second: 0 if one serves, and nothing if two do not.
std::optional<int> window_step(const Nest& nest, const ResizeKernels& kernels) {
  if (is_in_order(nest, kernels)) return nest.channels();
  const std::int64_t spread = widest_spread(nest, lanes_of_window(kernels));
  const int window = kernels.byte_window;
  if (spread + nest.channels() < window) return 0;
  if (spread + nest.channels() < 2 * std::int64_t{window}) return window;
  return spread < window ? std::optional(nest.channels()) : std::nullopt;
}

CellTable::Format ordered_format(int vector_bytes) {
  constexpr int kRecords = kCellGroup / 2;
  const auto write = [=](std::span<const CellLane> group, std::int32_t* sources,
                         std::byte* record) {
    for (std::ptrdiff_t i = 0; i < kRecords; ++i) {
      const CellLane& lane = group[i * vector_bytes];
      sources[2 * i] = lane.left - lane.left % vector_bytes;  // A spare record repeats the last.
      const auto pair =
          static_cast<std::uint32_t>(lane.left_weight + 256 * lane.right_weight) * 0x10001;
      std::memcpy(record + i * sizeof(pair), &pair, sizeof(pair));
    }
  };
  return {.outputs = kRecords * vector_bytes,
          .records = kRecords,
          .record_bytes = sizeof(std::uint32_t),
          .weight_bytes = sizeof(float),
          .in_order = true,
          .write = write};
}

CellTable::Format format_for(const PassContext& context, int step) {
  const int vector_bytes = context.kernels.vector_bytes;
  if (is_in_order(context.nest, context.kernels)) return ordered_format(vector_bytes);
  const int window = context.kernels.byte_window;
  const int lanes = vector_bytes / 2;
  const int sharing = lanes_of_window(context.kernels);
  const auto write = [=](std::span<const CellLane> group, std::int32_t* sources,
                         std::byte* record) {
    for (int vector = 0; vector < kCellGroup;
         ++vector, sources += 2, record += std::ptrdiff_t{2} * vector_bytes) {
      for (int first = 0; first < lanes; first += sharing) {
        const auto outputs =
            group.subspan(vector / 2 * 2 * lanes + vector % 2 * sharing + 2 * first, sharing);
        const std::int32_t source = std::ranges::min(outputs, {}, &CellLane::left).left;
        sources[first / sharing] = source;
        const auto index = [&](std::int32_t sample) {
          return static_cast<std::byte>(sample - source +
                                        (sample - source < window ? 0 : window - step));
        };
        std::byte* taps = record + std::ptrdiff_t{2} * first;
        for (const CellLane& each : outputs) {
          taps[0] = index(each.left);
          taps[1] = index(each.right);
          taps[vector_bytes] = static_cast<std::byte>(static_cast<int>(each.left_weight));
          taps[vector_bytes + 1] = static_cast<std::byte>(static_cast<int>(each.right_weight));
          taps += 2;
        }
      }
    }
  };
  return {.outputs = kCellGroup * lanes,
          .records = kCellGroup,
          .record_bytes = 2 * vector_bytes,
          .weight_bytes = sizeof(float),
          .step = step,
          .write = write};
}

// The weights down the columns are this many times whole, to fill the sums' bits.
std::int64_t multiple_for(std::int64_t denominator) {
  return (kOne % denominator == 0 ? kOne : 2 * kOne) / denominator;
}

class ShortCells final : public RowsFirst {
 public:
  ShortCells(const PassContext& context, int step, bool has_odd_zero)
      : RowsFirst(context, {RowWay::Kind::broadcast}, false),
        denominator_(sums_.denominators.x * sums_.denominators.y),
        table_(context, format_for(context, step),
               PassWeights(nest_.x.taps, WeightType::float64, sums_.denominators.x, 1),
               PassWeights(nest_.y.taps, WeightType::float32, sums_.denominators.y,
                           static_cast<double>(multiple_for(denominator_))),
               layout_),
        rounding_{.ties_to_odd = has_odd_zero} {
    const std::int64_t total = denominator_ * multiple_for(denominator_);
    if (total != kOne)
      rounding_.reciprocal = static_cast<std::uint16_t>(divide_up(kOne << 16, total));
  }

  [[nodiscard]] bool run_proven(const PassRun& run, Rows target,
                                Doubts& /*doubts*/) const override {
    // The second window of a strip that has one pixel could lie far past it.
    if (run.tile.pixels.source_count == 1) return false;
    kernels_.short_cells[nest_.input_type](table_.tile(run, slices_.read(run), target), rounding_);
    return true;
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return RowsFirst::table_bytes() + table_.bytes();
  }

 private:
  std::int64_t denominator_;
  CellTable table_;
  ShortRounding rounding_;
};

}  // namespace

void propose_short_cells(const Job& job, std::vector<Proposal>& proposals) {
  const Nest& nest = job.nest;
  const std::int64_t denominator = job.denominators.x * job.denominators.y;
  // A result that is no tie must be a whole unit of the fraction from one.
  const std::int64_t largest = denominator % 2 == 0 ? kOne : kOne / 2;
  if (job.precision != WeightType::float32 || job.kernels.short_cells[nest.input_type] == nullptr ||
      !job.keeps_values() || denominator == 0 || denominator > largest ||
      job.denominators.x >= kOne || !suits_cells(job, job.width * 4) ||
      nest.x.taps->has_negative_weights || nest.y.taps->has_negative_weights) {
    return;
  }
  const std::optional<int> step = window_step(nest, job.kernels);
  if (!step) return;
  const double vectors =
      kCellGroup * std::ceil(2 * job.width / kCellGroup / job.kernels.vector_bytes);
  using Reading = std::pair<std::string_view, Step>;
  const auto [variant, filter] = is_in_order(nest, job.kernels)
                                     ? Reading{"in order", Step::short_in_order}
                                 : *step == 0 ? Reading{"one window", Step::short_pick}
                                              : Reading{"two windows", Step::short_double_pick};
  TileWishes tiles = cell_tiles(nest, kWidestStrip);
  tiles.rows *= 2;
  tiles.per_source = 1;
  tiles.most_samples = 0x1p18;
  proposals.push_back(
      {.method = "short cells",
       .variant = variant,
       .work = {{filter, job.source_rows * vectors}, {Step::short_output, vectors}},
       .sums = RowsFirst::sums_for(job, false),
       .tiles = tiles,
       .make = [step = *step, is_odd = job.map.input_zero % 2 != 0](const PassContext& context) {
         return std::make_unique<ShortCells>(context, step, is_odd);
       }});
}

}  // namespace halfpixel::cpu
