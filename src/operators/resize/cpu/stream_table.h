// The weights of the pass down the columns, for kernels that read each input row once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "operators/resize/cpu/pass_weights.h"
#include "operators/resize/cpu/tiling.h"

namespace halfpixel::cpu {

enum class Stream : std::uint8_t {
  sliding,    // The last few input rows are at hand. It suits few taps.
  scattered,  // The sums of the next few output rows are. It suits antialias.
};

// How many rows a sliding or a scattering kernel must keep: 2 or 4, or 0 if neither will do.
int stream_depth(const Nest& nest, Stream stream);

class StreamTable {
 public:
  StreamTable() = default;
  StreamTable(const Nest& nest, Stream stream, int depth, const PassWeights& weights,
              int weight_bytes);

  [[nodiscard]] RowStream stream(const Span& rows) const;
  [[nodiscard]] std::size_t bytes() const { return 4 * last_.size() + weights_.size(); }

 private:
  template <class Weight>
  void fill(const Nest& nest, const RowFilter& filter);

  bool scattered_ = false;
  int depth_ = 0;
  std::ptrdiff_t record_bytes_ = 0;
  std::int32_t least_row_ = 0;
  std::vector<std::int32_t> last_;
  std::vector<std::byte> weights_;
};

}  // namespace halfpixel::cpu
