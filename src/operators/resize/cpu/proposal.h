// A method proposes itself for a job, with its cost, its error and its tiles; or it declines.
// Rounding happens once, so no choice among proposals changes a result.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "operators/resize/cpu/passes.h"
#include "operators/resize/cpu/work.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cpu {

// A nest to filter in one working type.
struct Job {
  Job(const Nest& of, const OutputMap& into, const ResizeKernels& available, WeightType working);

  const Nest& nest;
  const OutputMap& map;
  const ResizeKernels& kernels;
  const Arithmetic& arithmetic;
  const Prices& prices;
  WeightType precision;
  Denominators denominators;
  double width, source_width;  // Of a whole row, in elements.
  double source_rows;          // For each row of the output.

  [[nodiscard]] bool is_wide() const { return precision == WeightType::wide; }
  [[nodiscard]] bool keeps_values() const;  // The type, the scale and the zero point stay.
  [[nodiscard]] double vectors(double elements) const;
  [[nodiscard]] double float_roundings(const Dimension& dimension, std::int64_t denominator) const;

  // For one row of the output: what Slices::load() and Slices::scan() take, and a last pass.
  [[nodiscard]] Work loading() const;
  [[nodiscard]] Work scanning() const;
  [[nodiscard]] Work rounding(int taps) const;

  // A row's share of what is done once.
  [[nodiscard]] Work once(Step step, double count) const;
  // Likewise of making the weights for a first pass in integers.
  [[nodiscard]] Work making_short_weights(const Dimension& dimension, const Sums& sums) const;

  // Whether a first pass over this dimension can be in integers.
  [[nodiscard]] bool takes_bytes(const Dimension& dimension) const;
};

struct Proposal {
  std::string_view method;
  std::string_view variant;
  Work work;  // For one row of the output.
  Sums sums;
  TileWishes tiles;
  std::function<std::unique_ptr<Passes>(const PassContext&)> make;

  [[nodiscard]] std::string name() const {
    return std::string(method) + " (" + std::string(variant) + ")";
  }
};

// The methods. Each is a file in methods/, and adds no proposal, one, or several.
void propose_rows_first(const Job& job, std::vector<Proposal>& proposals);
void propose_columns_first(const Job& job, std::vector<Proposal>& proposals);
void propose_sliding(const Job& job, std::vector<Proposal>& proposals);
void propose_cells(const Job& job, std::vector<Proposal>& proposals);
void propose_pairs(const Job& job, std::vector<Proposal>& proposals);
void propose_short_cells(const Job& job, std::vector<Proposal>& proposals);

}  // namespace halfpixel::cpu
