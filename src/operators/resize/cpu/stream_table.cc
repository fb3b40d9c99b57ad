#include "operators/resize/cpu/stream_table.h"

#include <algorithm>
#include <cstring>

namespace halfpixel::cpu {
namespace {

// For each output, the furthest row that it or an earlier one reads.
std::vector<std::int32_t> last_rows(const Nest& nest) {
  std::vector<std::int32_t> last(nest.y.taps->count);
  const std::int32_t* first = nest.first_rows();
  std::int32_t furthest = 0;
  for (std::int32_t& each : last) each = furthest = std::max(furthest, *first++ + each - 1);
  return last;
}

}  // namespace

int stream_depth(const Nest& nest, Stream stream) {
  const bool scattered = stream == Stream::scattered;
  if (nest.y.taps == nullptr || (scattered && !nest.needed_rows.empty())) return 0;
  const std::vector<std::int32_t> last = last_rows(nest);
  const std::int32_t* first = nest.first_rows();
  for (const int depth : {2, 4}) {
    bool fits = true;
    for (int j = 0; j < std::ssize(last) && fits; ++j) {
      fits = scattered ? j < depth || first[j] > last[j - depth] : first[j] > last[j] - depth;
    }
    if (fits) return depth;
  }
  return 0;
}

StreamTable::StreamTable(const Nest& nest, Stream stream, int depth, const PassWeights& weights,
                         int weight_bytes)
    : scattered_(stream == Stream::scattered),
      depth_(depth),
      record_bytes_(std::ptrdiff_t{depth} * weight_bytes),
      least_row_(*std::min_element(nest.first_rows(), nest.first_rows() + nest.y.length)),
      last_(last_rows(nest)) {
  const std::int64_t records = scattered_ ? last_.back() + 1 - least_row_ : nest.y.length;
  weights_.resize(static_cast<std::size_t>(records * record_bytes_));
  const RowFilter filter = weights.filter(0, static_cast<int>(nest.y.length));
  weight_bytes == sizeof(float) ? fill<float>(nest, filter) : fill<double>(nest, filter);
}

template <class Weight>
void StreamTable::fill(const Nest& nest, const RowFilter& filter) {
  const std::int32_t* first = nest.first_rows();
  const std::int32_t* last = last_.data();
  std::byte* const records = weights_.data();
  for (std::ptrdiff_t j = 0; j < filter.outputs; ++j) {
    const Weight* weight = static_cast<const Weight*>(filter.weights) + j * filter.weight_stride;
    std::ptrdiff_t open = std::max<std::ptrdiff_t>(0, j + 1 - depth_);
    for (std::ptrdiff_t row = first[j], end = row + filter.count[j]; row < end; ++row, ++weight) {
      while (last[open] < row) ++open;
      const std::ptrdiff_t place = scattered_ ? (row - least_row_) * depth_ + j - open
                                              : (j + 1) * depth_ - 1 - (last[j] - row);
      std::memcpy(records + place * sizeof(Weight), weight, sizeof(Weight));
    }
  }
}

RowStream StreamTable::stream(const Span& rows) const {
  RowStream stream{.last = last_.data() + rows.begin,
                   .origin = static_cast<std::int32_t>(rows.source_begin),
                   .outputs = rows.count,
                   .depth = depth_};
  const std::int64_t record = scattered_ ? rows.source_begin - least_row_ : rows.begin;
  stream.weights = weights_.data() + record * record_bytes_;
  while (scattered_ && rows.begin + stream.first_output > 0 &&
         stream.last[stream.first_output - 1] >= stream.origin) {
    --stream.first_output;
  }
  return stream;
}

}  // namespace halfpixel::cpu
