// The tables of the methods that make cells: two taps on each axis, in one kernel. It filters a
// source row straight from the input, and in the same loop makes the output rows that lie between
// it and the row before. So the only buffer is one row, and the stores are spread over the
// arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "operators/resize/cpu/proposal.h"
#include "operators/resize/cpu/stream_table.h"

namespace halfpixel::cpu {

// Whether the job has two taps on each axis, and its table of so many bytes a row is not too large.
bool suits_cells(const Job& job, double table_bytes);

// The most that the left samples of so many neighbouring outputs lie apart, where the first is a
// multiple of that many into its strip.
std::int64_t widest_spread(const Nest& nest, int outputs);

// For strips of up to so many elements.
TileWishes cell_tiles(const Nest& nest, double most_width);

// An output's two samples, counted from the start of its strip, and their weights.
struct CellLane {
  std::int32_t left = 0, right = 0;
  double left_weight = 0, right_weight = 0;
};

class CellTable {
 public:
  // A kernel takes a group of outputs at a time. Each has so many records, with two sources each.
  struct Format {
    int outputs = 0;
    int records = 0;
    int record_bytes = 0;
    int weight_bytes = 0;  // Of the stream.
    bool in_order = false;
    int step = -1;  // As in CellRun; or −1 for that from a left sample to its right one.
    std::function<void(std::span<const CellLane>, std::int32_t* sources, std::byte* records)>
        write{};
  };

  // Spare lanes repeat the last one.
  CellTable(const PassContext& context, const Format& format, const PassWeights& x,
            const PassWeights& y, WorkspaceLayout& layout);

  [[nodiscard]] CellTile tile(const PassRun& run, const SourceRows& source, Rows target) const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  int channels_;
  StreamTable stream_;
  std::ptrdiff_t previous_;
  std::vector<CellRun> runs_;
  std::vector<std::int32_t> sources_;
  std::vector<std::byte> records_;
};

}  // namespace halfpixel::cpu
