// The pass along a row of working values, which methods may make first or last.
#pragma once

#include <cstddef>
#include <cstdint>

#include "operators/resize/cpu/proposal.h"
#include "operators/resize/cpu/shuffle_table.h"

namespace halfpixel::cpu {

struct RowWay {
  enum class Kind : std::uint8_t {
    none,
    shuffled,    // Each lane picks its samples from a window.
    broadcast,   // A pixel's channels fill whole vectors.
    transposed,  // A column of several rows fills a vector.
  };

  Kind kind = Kind::none;
  Work work{};  // For one row.
  ShuffleShape shuffle{};

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] Work planning(const Job& job) const;  // A row's share.
};

// All that suit the job; at least one.
std::vector<RowWay> row_ways(const Job& job);

// Before its choices are made. With `bytes`, for a first pass in integers.
ShuffleShape shuffle_shape(const Job& job, bool bytes);

class RowPass {
 public:
  // It filters up to `rows` rows at a time, into a buffer that it adds to `layout`.
  RowPass(const PassContext& context, const RowWay& way, int rows, WorkspaceLayout& layout);

  // From working values. The buffers have `planes` planes, each as large as the layout ended up.
  [[nodiscard]] Rows run(const PassRun& run, Rows rows, int count, int planes) const;
  // From the input's own bytes, where the way was made for that.
  [[nodiscard]] Rows run_on_bytes(const PassRun& run, const SourceRows& source) const;

  [[nodiscard]] const PassWeights& weights() const { return weights_; }
  [[nodiscard]] const ShuffleTable& shuffles() const { return shuffles_; }
  [[nodiscard]] std::size_t table_bytes() const { return weights_.bytes() + shuffles_.bytes(); }

 private:
  void transposed(const PassRun& run, RowFilter filter, Rows rows, int count, int planes,
                  Rows target) const;

  const Nest& nest_;
  const ResizeKernels& kernels_;
  const WorkspaceLayout& layout_;
  RowWay::Kind kind_;
  PassWeights weights_;
  ShuffleTable shuffles_;
  RowBuffer rows_;
  std::ptrdiff_t vectors_in_ = 0, vectors_out_ = 0;
};

}  // namespace halfpixel::cpu
