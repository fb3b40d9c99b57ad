// The cost model: a method counts the steps that it takes, and each step has a price in cycles.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <utility>

namespace halfpixel::cpu {

// A step is on one vector of working values, unless it says otherwise. prices.cc describes each.
enum class Step : std::uint8_t {
  row,
  input_line,
  output_line,
  widen,
  scan,
  slice_tap,
  buffer,
  last_tap,
  round,
  source_tap,
  byte_pair,
  column_sum,
  moment_row,
  piece,
  scattered_row,
  scattered_tap,
  broadcast_pixel,
  broadcast_tap,
  transpose,
  transposed_pixel,
  transposed_tap,
  shuffle_group,
  lanes_in_order,
  spread_sample,
  fold,
  lane_pick,
  double_lane_pick,
  byte_pick,
  double_byte_pick,
  window,
  double_window,
  slid_in_order,
  slid_pick,
  slid_double_pick,
  slid_output,
  slid_line,
  cell_filter,
  cell_output,
  pair_in_order,
  pair_pick,
  pair_output,
  short_in_order,
  short_pick,
  short_double_pick,
  short_output,
  refine,
  refined_tap,
  table_entry,
  searched_weight,
  wide_tap,
  wide_round,
  cycle,
};
inline constexpr std::size_t kSteps = static_cast<std::size_t>(Step::cycle) + 1;

using Prices = std::array<float, kSteps>;

// For vectors of 64 bytes, and of 32. The latter serve narrower ones too.
const Prices& prices_for(int vector_bytes);

// How many times each step is taken.
class Work {
 public:
  Work() = default;
  Work(std::initializer_list<std::pair<Step, double>> counts) {
    for (const auto& [step, count] : counts)
      counts_[static_cast<std::size_t>(step)] += static_cast<float>(count);
  }

  [[nodiscard]] const std::array<float, kSteps>& counts() const { return counts_; }

  [[nodiscard]] double cycles(const Prices& prices) const {
    return std::transform_reduce(counts_.begin(), counts_.end(), prices.begin(), 0.0F);
  }

  friend Work operator+(Work first, const Work& second) {
    for (std::size_t step = 0; step < kSteps; ++step) first.counts_[step] += second.counts_[step];
    return first;
  }
  friend Work operator*(double times, Work work) {
    for (float& count : work.counts_) count *= static_cast<float>(times);
    return work;
  }

 private:
  std::array<float, kSteps> counts_{};
};

}  // namespace halfpixel::cpu
