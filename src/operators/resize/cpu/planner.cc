// Methods:
// - Rows first: filters each source row into a buffer, then down the columns. Suits: enlarging, and
//   few taps.
// - Columns first: filters down the columns straight from the input, then along the rows. Suits:
//   shrinking.
// - Cells: two taps on each axis in one loop, in float64. Suits: floats of many channels.
// - Pairs: the same, in exact high and low parts of float32. Suits: floats at a scale of 2.
// - Short cells: the same, in 16-bit integers. Suits: 8 bits at scales such as 2, 4, 3/2 and 1/2.
// - Sliding: keeps the last few filtered rows in registers. Only avx512 has it. Suits: up to four
//   taps into 8 bits.
//
// Along a row:
// - Shuffled: each lane picks its samples from a window. Suits: few taps.
// - In order: a vector is consecutive channels, and needs no shuffle. Suits: 3 channels or more.
// - Spread: each sample goes to every lane, most of them with weight zero. Suits: one channel,
//   enlarged.
// - Folded: a vector holds several taps of one pixel, which are added up at the end. Suits: many
//   taps, few channels.
// - Transposed: a column of several rows fills a vector. Suits: the same, with no table to make.
// - Broadcast: a pixel's channels fill whole vectors. Suits: very many channels.
//
// First down the columns:
// - Gathered: each output row reads its input rows. Suits: anything.
// - Scattered: each sample is converted once, and added to the sums of the next few rows. Suits:
//   antialias.
// - By moments: two sums of 16 bits serve both of the outputs that read some rows. Suits: linear
//   antialias of 8-bit samples.
#include "operators/resize/cpu/planner.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "cpu/workspace.h"
#include "operators/resize/cpu/error_bounds.h"
#include "operators/resize/cpu/refiner.h"
#include "operators/resize/cpu/settler.h"

namespace halfpixel::cpu {
namespace {

// float64 has half the lanes, and no kernels that take bytes. So it need not be asked unless
// float32's doubts cost this many times its sums.
constexpr double kLeastPriceOfFloat64 = 1;

std::vector<Proposal> proposals_for(const Job& job) {
  std::vector<Proposal> proposals;
  proposals.reserve(12);
  for (auto* propose : {propose_rows_first, propose_columns_first, propose_sliding, propose_cells,
                        propose_pairs, propose_short_cells}) {
    propose(job, proposals);
  }
  const Nest& nest = job.nest;
  const Work memory{
      {Step::row, 1},
      {Step::input_line, job.source_rows * job.source_width * nest.input_bytes() / kCacheLine},
      {Step::output_line, job.width * nest.output_bytes() / kCacheLine}};
  for (Proposal& proposal : proposals) proposal.work = proposal.work + memory;
  return proposals;
}

// What an output's share of the doubts costs. Nothing if float32 is not fit for these sums.
std::optional<Work> float32_doubts(const Job& job, const Sums& sums) {
  const Nest& nest = job.nest;
  const OutputMap& map = job.map;
  const EstimateBounds bounds(nest, sums, map, job.kernels.fused_multiply_add);
  const SampleRange range = range_before_scan(nest.input_type);
  const double largest = bounds.largest_result(range);
  // Nothing may overflow, in a float or on becoming an int32, and the factor may not underflow.
  if (largest >= 0x1p29 || std::abs(map.exponent) > 40) return std::nullopt;
  if (bounds.exact(range)) return Work{};
  const TypeFacts output = facts_of(nest.output_type);
  const double error = bounds.largest_error(range);
  if (!output.is_int() || error > 0x1p-10 * std::min(16.0, largest)) return std::nullopt;
  // Estimates of 8-bit outputs become int32s with 16 bits of fraction.
  if (output.bits == 8 && largest >= 0x1p14) return std::nullopt;
  const bool refined = Refiner::suits(nest, job.kernels, sums.precision);
  return 2 * error * (refined ? Refiner::work(nest) : Work{{Step::cycle, settling_cycles(nest)}});
}

// Leaves out the proposals that float32 is not fit for, and adds their doubts to the others.
// Returns whether float64 may be cheaper.
bool add_doubts(const Job& job, std::vector<Proposal>& proposals, Planning& planning) {
  std::vector<Proposal> fit;
  fit.reserve(proposals.size());
  bool any_is_cheap = false;
  for (Proposal& proposal : proposals) {
    const std::optional<Work> each = float32_doubts(job, proposal.sums);
    if (!each) continue;
    const Work doubts = job.width * *each;
    const double limit = kLeastPriceOfFloat64 * proposal.work.cycles(job.prices);
    any_is_cheap = any_is_cheap || doubts.cycles(job.prices) < limit;
    proposal.work = proposal.work + doubts;
    fit.push_back(std::move(proposal));
  }
  proposals = std::move(fit);
  return !any_is_cheap || planning.scrambled(1, 4) < 0.1;
}

Choice cheapest(std::vector<Proposal> proposals, const Job& job, Planning& planning) {
  std::vector<double> ranks;
  ranks.reserve(proposals.size());
  for (const Proposal& proposal : proposals) {
    ranks.push_back(planning.scrambled(proposal.work.cycles(job.prices), 6));
  }
  auto index = static_cast<std::size_t>(std::ranges::min_element(ranks) - ranks.begin());
  if (!job.is_wide() && planning.reviewer() != nullptr) {
    index = (*planning.reviewer())(proposals, index);
  }
  Proposal& proposal = proposals[index];
  proposal.tiles.cache_bytes = planning.scrambled(proposal.tiles.cache_bytes, 8);
  proposal.tiles.most_width = planning.scrambled(proposal.tiles.most_width, 6);
  proposal.tiles.rows = static_cast<int>(std::ceil(planning.scrambled(proposal.tiles.rows, 4)));
  const double cycles = proposal.work.cycles(job.prices) / job.width;
  return {std::move(proposal), cycles};
}

}  // namespace

const ResizeKernels& kernels_for(const Nest& nest, const Planning& planning) {
  return *(nest.input_bytes() == 1 ? planning.target().resize_bytes : planning.target().resize);
}

Choice choose_first_step(const Nest& nest, const OutputMap& map, Planning& planning) {
  const ResizeKernels& kernels = kernels_for(nest, planning);
  const auto covers = [&](const Arithmetic& arithmetic) {
    return arithmetic.load[nest.input_type] != nullptr &&
           arithmetic.filter_and_round[nest.output_type] != nullptr;
  };
  if (!covers(kernels.float64) || !can_be_estimated(nest, map)) {
    return choose_wide_step(nest, map, planning);
  }
  std::vector<Proposal> proposals;
  if (covers(kernels.float32)) {
    const Job single(nest, map, kernels, WeightType::float32);
    proposals = proposals_for(single);
    if (!add_doubts(single, proposals, planning)) {
      return cheapest(std::move(proposals), single, planning);
    }
  }
  const Job job(nest, map, kernels, WeightType::float64);
  std::ranges::move(proposals_for(job), std::back_inserter(proposals));
  return cheapest(std::move(proposals), job, planning);
}

Choice choose_wide_step(const Nest& nest, const OutputMap& map, Planning& planning) {
  const Job job(nest, map, kernels_for(nest, planning), WeightType::wide);
  return cheapest(proposals_for(job), job, planning);
}

}  // namespace halfpixel::cpu
