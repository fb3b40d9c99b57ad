// A Resize as one program; or, where the table of a long axis would outweigh the tensors, as one
// for each section of that axis.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "operators/resize/cpu/program.h"
#include "operators/resize/geometry/axis_sections.h"

namespace halfpixel::cpu {

class SectionedProgram {
 public:
  // As for ResizeProgram. Throws Error, before building any, if the tables exceed max_bytes().
  SectionedProgram(const ResizeSpec& spec, const TensorLayout& input, const TensorLayout& output);

  [[nodiscard]] std::size_t table_bytes() const;
  [[nodiscard]] std::size_t workspace_bytes(const Execution& execution) const;

  ResizeStatistics run(const std::byte* input, std::byte* output, std::byte* workspace,
                       const Execution& execution) const;

 private:
  struct Part {
    std::unique_ptr<const ResizeProgram> program;
    std::ptrdiff_t output_offset = 0;
  };

  void add_section(const ResizeSpec& spec, TensorLayout input, TensorLayout output,
                   std::size_t axis, const AxisSection& section);

  std::vector<Part> parts_;
};

}  // namespace halfpixel::cpu
