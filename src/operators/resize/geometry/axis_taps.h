// All the geometry of one axis as a plain table, with the edges folded in (R3 to R5).
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace halfpixel {

struct ResizeSpec;

// Entry j is output begin + j. It reads count[j] consecutive samples from first[j]; the first and
// the last of them have weight. Sample t has weight numerator(j, t) / sum(j).
struct AxisTaps {
  std::int64_t begin = 0;  // Outputs with no entry lie outside a crop.
  std::vector<std::int32_t> first;

  // The rest is empty where a Resize only copies elements.
  std::vector<std::int32_t> count;
  int width = 1;   // The largest count.
  int stride = 1;  // Weights stored for each entry; those past its count are zero.

  // Exact: two's complement, `limbs` long, least significant limb first. Sums are positive.
  int limbs = 1;
  std::vector<std::uint64_t> numerators;
  std::vector<std::uint64_t> sums;

  // The same as pairs of doubles: a weight is (high + low) · (inverse_high + inverse_low), to
  // within 2^-102 of itself. `low` is empty if all zero, and `high` is then the numerator itself.
  std::vector<double> high;
  std::vector<double> low;
  std::vector<double> inverse_high;
  std::vector<double> inverse_low;

  int weight_bits = 0;  // Σ|numerator| < 2^weight_bits, in every entry.
  double gain = 1;      // Σ|weight| <= gain, in every entry.
  bool has_negative_weights = false;
  // Every weight is a multiple of 1 / common_denominator; 0 if no number below 2^30 will do.
  std::int64_t common_denominator = 0;

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(first.size()); }
  [[nodiscard]] std::size_t bytes() const;
};

// Whether outputs are the bits of inputs (R3, R4), so that tables need no weights.
bool copies_elements(const ResizeSpec& spec);

// For a resized axis of a Resize whose output is not empty. Throws Error where the weights sum to
// zero (R5), or the table would be larger than max_bytes().
AxisTaps axis_taps(const ResizeSpec& spec, std::size_t axis);
// The same, with entries only for outputs in [begin, end).
AxisTaps axis_taps(const ResizeSpec& spec, std::size_t axis, std::int64_t begin, std::int64_t end);

// The most memory that such a table takes, with what the kernels make of it.
double tap_table_bytes(const ResizeSpec& spec, std::size_t axis, std::int64_t begin,
                       std::int64_t end);

// Throws Error if that is above max_bytes().
void require_affordable_tables(double bytes);

}  // namespace halfpixel
