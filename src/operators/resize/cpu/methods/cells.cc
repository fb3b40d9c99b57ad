// Cells in float64, for floats whose pixels are whole groups of vectors. It makes the same
// operations as RowsFirst, in another order.
#include <array>
#include <cstring>

#include "operators/resize/cpu/cell_table.h"
#include "operators/resize/cpu/methods/rows_first.h"

namespace halfpixel::cpu {
namespace {

// The filtered row of such a strip stays in the first cache.
constexpr double kWidestStrip = 2048;

CellTable::Format format_for(const PassContext& context) {
  const int sample_bytes = context.nest.input_bytes();
  return {.outputs = kCellGroup * context.kernels.float64.lanes,
          .records = 1,
          .record_bytes = 2 * sizeof(double),
          .weight_bytes = sizeof(double),
          .in_order = true,
          .write = [=](std::span<const CellLane> lanes, std::int32_t* sources, std::byte* record) {
            sources[0] = lanes[0].left * sample_bytes;
            const std::array weights{lanes[0].left_weight, lanes[0].right_weight};
            std::memcpy(record, weights.data(), sizeof(weights));
          }};
}

class Cells final : public RowsFirst {
 public:
  explicit Cells(const PassContext& context)
      : RowsFirst(context, {RowWay::Kind::broadcast}, false),
        table_(context, format_for(context), x().weights(), y(), layout_) {}

  [[nodiscard]] std::optional<SourceRows> start_fused(const PassRun& run) const override {
    const SourceRows source = slices_.read(run);
    slices_.scan(run, source);
    return run.is_finite() ? std::optional(source) : std::nullopt;
  }

  void run_fused(const PassRun& run, const SourceRows& source, const Rounding& rounding,
                 Rows target, Doubts& doubts) const override {
    kernels_.cells[nest_.output_type](table_.tile(run, source, target), rounding, doubts);
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return RowsFirst::table_bytes() + table_.bytes();
  }

 private:
  CellTable table_;
};

}  // namespace

void propose_cells(const Job& job, std::vector<Proposal>& proposals) {
  const Nest& nest = job.nest;
  const double vectors = job.vectors(job.width);
  if (job.precision != WeightType::float64 || job.kernels.cells[nest.output_type] == nullptr ||
      nest.input_type != nest.output_type ||
      nest.channels() % (kCellGroup * job.arithmetic.lanes) != 0 ||
      !suits_cells(job, vectors / kCellGroup * 3 * sizeof(double))) {
    return;
  }
  proposals.push_back(
      {.method = "cells",
       .variant = "in order",
       .work = job.scanning() +
               Work{{Step::cell_filter, job.source_rows * vectors}, {Step::cell_output, vectors}},
       .sums = RowsFirst::sums_for(job, false),
       .tiles = cell_tiles(nest, kWidestStrip),
       .make = [](const PassContext& context) { return std::make_unique<Cells>(context); }});
}

}  // namespace halfpixel::cpu
