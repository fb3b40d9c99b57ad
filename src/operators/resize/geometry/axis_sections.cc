// Why blocks repeat. The symbols are those of docs/proofs.md.
//
// Let the coordinate advance by a/b for each output, in lowest terms. Output j + b then lies
// exactly a samples beyond output j. Where neither's filter reaches an edge, they have the same
// weights (R5), or the same rounding of c (R4), so one block's table serves every block between
// the ends.
#include "operators/resize/geometry/axis_sections.h"

#include <algorithm>

#include "operators/resize/geometry/coordinates.h"
#include "operators/resize/spec.h"

namespace halfpixel {
namespace {

// The outputs whose taps no edge changes.
IndexRange interior_outputs(const ResizeSpec& spec, AxisSpec axis, CoordinateLine line) {
  // Nearest and linear share the cubic's margin, and so its sections.
  const Fraction cubic_reach = spec.antialias && axis.scale < 1 ? 2 / axis.scale : Fraction(2);
  const BigInt margin = ceil_of(std::max(spec.reach(axis), cubic_reach));
  if (2 * margin >= axis.input_length) return {};
  axis.input_length -= 2 * margin.convert_to<std::int64_t>();
  line.start -= margin * line.denominator;
  return outputs_inside(axis, line);
}

}  // namespace

std::vector<AxisSection> axis_sections(const ResizeSpec& spec, std::size_t axis,
                                       std::int64_t least_block) {
  const std::int64_t length = spec.axes[axis].output_length;
  const CoordinateLine line = coordinate_line(spec.axes[axis], spec.transformation);
  const auto [begin, end] = interior_outputs(spec, spec.axes[axis], line);
  const BigInt period = denominator(Fraction(line.step, line.denominator));
  const BigInt block = (least_block + period - 1) / period * period;
  if (2 * block > end - begin) return {{0, length}};

  const auto outputs = block.convert_to<std::int64_t>();
  const auto samples = (abs(line.step) * block / line.denominator).convert_to<std::int64_t>();
  const std::int64_t blocks = (end - begin) / outputs;
  const std::int64_t tail = begin + blocks * outputs;
  std::vector<AxisSection> sections;
  if (begin > 0) sections.push_back({0, begin});
  sections.push_back(line.step < 0 ? AxisSection{tail - outputs, tail, blocks, samples, -outputs}
                                   : AxisSection{begin, begin + outputs, blocks, samples, outputs});
  if (tail < length) sections.push_back({tail, length});
  return sections;
}

}  // namespace halfpixel
