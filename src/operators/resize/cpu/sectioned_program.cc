#include "operators/resize/cpu/sectioned_program.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/planning.h"

namespace halfpixel::cpu {
namespace {

// Up to here, sizing the tables in advance would add more to planning than it could save.
constexpr std::int64_t kLongestOrdinaryAxis = 1 << 14;
// Long enough to hide the ends of a row, and short enough for its table to stay in cache.
constexpr std::int64_t kLeastBlock = 1000;

// Under test, thresholds shrink far enough for small cases to be cut too.
constexpr int kOctaves = 40;

bool has_long_axis(const ResizeSpec& spec, Planning& planning) {
  const double longest = planning.scrambled(kLongestOrdinaryAxis, kOctaves);
  return std::ranges::any_of(spec.axes, [&](const AxisSpec& axis) {
    return axis.resized &&
           static_cast<double>(std::max(axis.input_length, axis.output_length)) > longest;
  });
}

struct Cut {
  std::size_t axis = 0;
  std::vector<AxisSection> sections;  // None if the Resize stays whole.
  double table_bytes = 0;
};

Cut choose_cut(const ResizeSpec& spec, double tensor_bytes, Planning& planning) {
  Cut whole;
  Cut cut;
  double largest = 0;
  for (std::size_t axis = 0; axis < spec.axes.size(); ++axis) {
    if (!spec.axes[axis].resized) continue;
    const double bytes = tap_table_bytes(spec, axis, 0, spec.axes[axis].output_length);
    whole.table_bytes += bytes;
    if (bytes > largest) cut.axis = axis;
    largest = std::max(largest, bytes);
  }
  if (largest < planning.scrambled(tensor_bytes / 4, kOctaves)) return whole;
  const double least_block = std::ceil(planning.scrambled(kLeastBlock, kOctaves));
  cut.sections = axis_sections(spec, cut.axis, static_cast<std::int64_t>(least_block));
  for (const AxisSection& section : cut.sections) {
    cut.table_bytes +=
        whole.table_bytes - largest + tap_table_bytes(spec, cut.axis, section.begin, section.end);
  }
  return cut.table_bytes < whole.table_bytes / 2 ? cut : whole;
}

}  // namespace

SectionedProgram::SectionedProgram(const ResizeSpec& spec, const TensorLayout& input,
                                   const TensorLayout& output) {
  Planning planning = Planning::current();
  Cut cut;
  if (has_long_axis(spec, planning) && std::ranges::find(output.shape, 0) == output.shape.end()) {
    cut = choose_cut(spec, bytes_of(input) + bytes_of(output), planning);
    require_affordable_tables(cut.table_bytes);
  }
  if (cut.sections.empty())
    parts_.push_back({std::make_unique<ResizeProgram>(spec, input, output)});
  for (const AxisSection& section : cut.sections) {
    add_section(spec, input, output, cut.axis, section);
  }
}

// The blocks become one more axis, which is not resized. Along it they overlap in the input, which
// spans the same memory as before.
void SectionedProgram::add_section(const ResizeSpec& spec, TensorLayout input, TensorLayout output,
                                   std::size_t axis, const AxisSection& section) {
  ResizeProgram::Tables tables(spec.axes.size() + 1);
  for (std::size_t each = 0; each < spec.axes.size(); ++each) {
    if (each == axis) {
      tables[each].emplace(axis_taps(spec, each, section.begin, section.end)).begin -=
          section.begin;
    } else if (spec.axes[each].resized) {
      tables[each] = axis_taps(spec, each);
    }
  }
  input.shape[axis] -= (section.blocks - 1) * section.input_step;
  input.shape.push_back(section.blocks);
  input.strides.push_back(section.input_step * input.strides[axis]);
  output.shape[axis] = section.end - section.begin;
  output.shape.push_back(section.blocks);
  output.strides.push_back(section.output_step * output.strides[axis]);
  parts_.push_back({std::make_unique<ResizeProgram>(spec, input, output, std::move(tables)),
                    section.begin * output.strides[axis] * facts_of(output.type).bytes()});
}

std::size_t SectionedProgram::table_bytes() const {
  std::size_t bytes = 0;
  for (const Part& part : parts_) bytes += part.program->table_bytes();
  return bytes;
}

std::size_t SectionedProgram::workspace_bytes(const Execution& execution) const {
  std::size_t bytes = 0;
  for (const Part& part : parts_) bytes = std::max(bytes, part.program->workspace_bytes(execution));
  return bytes;
}

ResizeStatistics SectionedProgram::run(const std::byte* input, std::byte* output,
                                       std::byte* workspace, const Execution& execution) const {
  ResizeStatistics total;
  for (const Part& part : parts_) {
    const ResizeStatistics each =
        part.program->run(input, output + part.output_offset, workspace, execution);
    total.recomputed += each.recomputed;
    total.settled += each.settled;
  }
  return total;
}

}  // namespace halfpixel::cpu
