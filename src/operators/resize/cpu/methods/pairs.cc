// Cells of floats whose weights are multiples of 1/16, as at a scale of 2. Each sum is an exact
// high and an exact low part in float32, so adding them is the one rounding, and float64 is not
// needed. A tile that it does not cover goes to RowsFirst, in
// float64.
//
// Why this is exact. The symbols are those of docs/proofs.md.
//
// Two taps on each axis, between floats of up to 32 bits, with weights that are not negative.
// Their denominators X and Y are powers of two, and Y ≥ 2. Let M·(1 + 2⁻²⁰) ≤ 2ᵉ with −103 ≤ e
// ≤ 120. Let the grid be g = max(Y, 4)·2ᵉ⁻²⁴, and s = 1.5·2²³·g. All arithmetic is in float32.
// Along a row, from samples a and b with weights v and w:
//
//     t₁ = fma(v, a, s)      t₂ = fma(w, b, t₁)
//     H = t₂ − s             L = fma(v, a, s − t₁) + fma(w, b, t₁ − t₂)
//
// t₁ and t₂ stay within 2²²·g of s, where the last place is g. So the three differences are
// exact, and H is a multiple of g with |H| ≤ 2ᵉ. Each term of L is what one rounding lost, so
// |L| ≤ g. If the samples are multiples of q = X·Y·g·2⁻²⁴, L is a multiple of q/X and exact,
// and H + L = v·a + w·b.
//
// Down a column, each part becomes B + t·(A − B), with one fused multiply-add. B is a row that
// the output reads, so a row of weight zero has no effect, even if its parts are not exact. For
// the high parts, that is a multiple of g/Y and at most 2ᵉ. For the low parts, it is a multiple
// of g·2⁻²⁴ ≥ 2⁻¹⁴⁹ and at most g. Both are exact, and so are the differences, which are twice
// as large and Y times as coarse. Adding the two parts is then the one rounding. No high part
// is −0, so neither is the sum.
//
// Into 16 bits that sum is rounded to odd. The high part is a multiple of the low one's last
// place, so low − (sum − high) is exactly what the sum lost. Outputs that read a sample which q
// does not divide are settled, as around fine samples.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "operators/resize/cpu/cell_table.h"
#include "operators/resize/cpu/fine_samples.h"
#include "operators/resize/cpu/methods/rows_first.h"

namespace halfpixel::cpu {
namespace {

// With a larger one, too many samples of ordinary data are too fine for the low parts.
constexpr std::int64_t kLargestDenominator = 16;
// Of a power of two above the samples. Beyond them the low parts underflow, or the magic overflows.
constexpr int kLeastExponent = -103;
constexpr int kGreatestExponent = 120;
// The filtered row and the table of such a strip stay in the first cache.
constexpr double kWidestOrderedStrip = 2048;
constexpr double kWidestPickedStrip = 1024;

constexpr int kVectors = kCellGroup / 2;  // Of outputs, in a group.

bool is_in_order(const Nest& nest, const ResizeKernels& kernels) {
  return nest.channels() % (kVectors * kernels.float32.lanes) == 0;
}

// The kernel starts from the later of two rows, so each output must read that. Otherwise a fine
// sample in it would spoil an output that is not doubted.
bool ends_never_fall(const AxisTaps& taps) {
  for (std::size_t j = 1; j < taps.first.size(); ++j) {
    if (taps.first[j] + taps.count[j] < taps.first[j - 1] + taps.count[j - 1]) return false;
  }
  return true;
}

// AVX2 picks fastest by bytes, from a window for each half of the vector.
bool splits_windows(const Nest& nest, const ResizeKernels& kernels) {
  return kernels.splits_byte_windows && nest.input_type == ElementType::float32;
}

int lanes_of_window(const Nest& nest, const ResizeKernels& kernels) {
  return kernels.float32.lanes / (splits_windows(nest, kernels) ? 2 : 1);
}

// Into the lanes' part of a record: indices into their window, whose first sample it returns; and
// a vector further on each time, the left weights and the right ones.
std::int32_t write_picked(std::span<const CellLane> lanes, double scale, int index_bytes,
                          std::ptrdiff_t vector_bytes, std::byte* part) {
  const std::int32_t source = std::ranges::min(lanes, {}, &CellLane::left).left;
  const std::ptrdiff_t units = int{sizeof(float)} / index_bytes;
  for (const CellLane& lane : lanes) {
    for (std::ptrdiff_t unit = 0; unit < units; ++unit) {
      part[unit * index_bytes] = static_cast<std::byte>((lane.left - source) * units + unit);
    }
    const auto left = static_cast<float>(lane.left_weight * scale);
    const auto right = static_cast<float>(lane.right_weight * scale);
    std::memcpy(part + vector_bytes, &left, sizeof(float));
    std::memcpy(part + 2 * vector_bytes, &right, sizeof(float));
    part += sizeof(float);
  }
  return source;
}

CellTable::Format format_for(const PassContext& context) {
  const ResizeKernels& kernels = context.kernels;
  const int lanes = kernels.float32.lanes;
  const int sample_bytes = context.nest.input_bytes();
  const double scale = 1 / static_cast<double>(context.sums.denominators.x);
  CellTable::Format format{.outputs = kVectors * lanes,
                           .weight_bytes = sizeof(double),
                           .in_order = is_in_order(context.nest, kernels)};
  if (format.in_order) {
    format.records = 1;
    format.record_bytes = 2 * sizeof(float);
    format.write = [=](std::span<const CellLane> group, std::int32_t* sources, std::byte* record) {
      sources[0] = group[0].left * sample_bytes;
      const std::array weights{static_cast<float>(group[0].left_weight * scale),
                               static_cast<float>(group[0].right_weight * scale)};
      std::memcpy(record, weights.data(), sizeof(weights));
    };
    return format;
  }
  format.records = kVectors;
  format.record_bytes = 3 * kernels.vector_bytes;
  const std::ptrdiff_t vector_bytes = kernels.vector_bytes;
  const int sharing = lanes_of_window(context.nest, kernels);
  const int index_bytes = splits_windows(context.nest, kernels) ? 1 : kernels.lane_index_unit;
  format.write = [=](std::span<const CellLane> group, std::int32_t* sources, std::byte* record) {
    for (int first = 0; first < kVectors * lanes; first += sharing) {
      const std::ptrdiff_t vector = first / lanes, lane = first % lanes;
      std::byte* const part = record + 3 * vector * vector_bytes + lane * sizeof(float);
      sources[2 * vector + lane / sharing] =
          sample_bytes *
          write_picked(group.subspan(first, sharing), scale, index_bytes, vector_bytes, part);
    }
  };
  return format;
}

class Pairs final : public RowsFirst {
 public:
  Pairs(const PassContext& context, const RowWay& fallback)
      : RowsFirst(context, fallback, false),
        table_(context, format_for(context), x().weights(),
               PassWeights(nest_.y.taps, WeightType::float64, sums_.denominators.y,
                           1 / static_cast<double>(sums_.denominators.y)),
               layout_) {}

  [[nodiscard]] bool run_proven(const PassRun& run, Rows target, Doubts& doubts) const override {
    const SourceRows source = slices_.read(run);
    slices_.scan(run, source);
    const SampleRange& range = *run.range;
    int exponent = 0;
    std::frexp(range.largest * (1 + 0x1p-20), &exponent);
    if (range.non_finite || exponent > kGreatestExponent) return false;
    const auto down = static_cast<double>(sums_.denominators.y);
    const double grid = std::ldexp(std::max(down, 4.0), std::max(exponent, kLeastExponent) - 24);
    const double quantum = static_cast<double>(sums_.denominators.x) * down * grid * 0x1p-24;
    if (range.quantum != 0 && range.quantum < quantum &&
        !doubt_fine_samples(nest_, kernels_, run.tile, source, quantum, doubts)) {
      return false;
    }
    kernels_.pair_cells[nest_.input_type](table_.tile(run, source, target),
                                          static_cast<float>(0x1.8p23 * grid));
    return true;
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return RowsFirst::table_bytes() + table_.bytes();
  }

 private:
  CellTable table_;
};

}  // namespace

void propose_pairs(const Job& job, std::vector<Proposal>& proposals) {
  const Nest& nest = job.nest;
  const std::int64_t denominator = job.denominators.x * job.denominators.y;
  if (job.precision != WeightType::float64 || job.kernels.pair_cells[nest.input_type] == nullptr ||
      !job.keeps_values() || denominator > kLargestDenominator ||
      !std::has_single_bit(static_cast<std::uint64_t>(denominator)) ||
      !suits_cells(job, job.width * 3 * sizeof(float)) || nest.x.taps->has_negative_weights ||
      nest.y.taps->has_negative_weights || !ends_never_fall(*nest.y.taps)) {
    return;
  }
  const int sharing = lanes_of_window(nest, job.kernels);
  if (widest_spread(nest, sharing) >= sharing) return;
  const bool in_order = is_in_order(nest, job.kernels);
  const RowWay fallback = std::ranges::min(row_ways(job), {}, [&](const RowWay& way) {
    return (way.work + way.planning(job)).cycles(job.prices);
  });
  const double vectors = std::ceil(job.width / job.kernels.float32.lanes);
  const Step filter = in_order ? Step::pair_in_order : Step::pair_pick;
  proposals.push_back(
      {.method = "pairs",
       .variant = in_order ? "in order" : "picked",
       .work = job.scanning() + fallback.planning(job) +
               Work{{filter, job.source_rows * vectors}, {Step::pair_output, vectors}},
       .sums = RowsFirst::sums_for(job, false),
       .tiles = cell_tiles(nest, in_order ? kWidestOrderedStrip : kWidestPickedStrip),
       .make = [fallback](const PassContext& context) {
         return std::make_unique<Pairs>(context, fallback);
       }});
}

}  // namespace halfpixel::cpu
