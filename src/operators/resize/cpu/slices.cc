#include "operators/resize/cpu/slices.h"

#include <array>
#include <cmath>
#include <utility>

namespace halfpixel::cpu {
namespace {

struct DoublePair {
  double high = 1, low = 0;
};

DoublePair product(DoublePair a, DoublePair b) {
  const double high = a.high * b.high;
  const double low = std::fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high);
  const double sum = high + low;
  return {sum, low - (sum - high)};
}

}  // namespace

// An image of the input, with the product of its weights in the outer dimensions.
struct Slices::Slice {
  const std::byte* data = nullptr;
  DoublePair weight;
};

// Neighbouring slices, which one call of a kernel sums.
class Slices::Terms {
 public:
  static constexpr int kMost = 8;

  explicit Terms(std::ptrdiff_t stride) : stride_(stride) {}

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] const std::byte* slice(int index) const { return first_ + index * stride_; }

  void add(const Slice& slice, bool single) {
    if (count_ == 0) first_ = slice.data;
    if (single) singles_[count_] = static_cast<float>(slice.weight.high);
    lows_[count_] = slice.weight.low;
    highs_[count_++] = slice.weight.high;
  }

  // Leaves no terms. The filter is good until the next is added.
  RowFilter take_filter(int rows, bool single) {
    const int taps = std::exchange(count_, 0);
    return {.outputs = rows,
            .most_taps = taps,
            .tap_stride = stride_,
            .weights = single ? static_cast<const void*>(singles_.data()) : highs_.data(),
            .weights_low = lows_.data()};
  }

 private:
  const std::byte* first_ = nullptr;
  std::ptrdiff_t stride_;
  int count_ = 0;
  std::array<float, kMost> singles_{};
  std::array<double, kMost> highs_{}, lows_{};
};

Slices::Slices(const Nest& nest, const ResizeKernels& kernels, const Staging& staging,
               const Sums& sums, bool from_bytes, const TileExtent& extent, WorkspaceLayout& layout)
    : nest_(nest),
      kernels_(kernels),
      staging_(staging),
      sums_(sums),
      from_bytes_(from_bytes),
      layout_(layout) {
  const std::ptrdiff_t row_bytes =
      std::ptrdiff_t{extent.source_width} * arithmetic_of(kernels, sums.precision).bytes;
  if (!nest.outer.empty()) {
    sum_ = layout.add_rows(extent.source_rows, row_bytes);
    term_ = layout.add_rows(extent.source_rows, row_bytes);
  }
  if (!from_bytes) loaded_ = layout.add_rows(extent.source_rows, row_bytes);
}

Rows Slices::load(const PassRun& run) const {
  if (!nest_.outer.empty()) {
    bool is_first = true;
    add_slices(run, 0, run.tile.outer_index, {run.tile.input, {}}, is_first);
    return sum_.in(run.buffers);
  }
  const SourceRows source = read(run);
  const Rows loaded = loaded_.in(run.buffers);
  if (auto* both = run.arithmetic.load_and_scan[nest_.input_type];
      both != nullptr && run.range != nullptr) {
    both(source, loaded, run.find_quantum, *run.range);
  } else {
    run.arithmetic.load[nest_.input_type](source, loaded);
    scan(run, source);
  }
  return loaded;
}

SourceRows Slices::read(const PassRun& run) const {
  return staging_.read(run.worker, run.tile, run.tile.input);
}

void Slices::scan(const PassRun& run, const SourceRows& source) const {
  auto* kernel = kernels_.scan[nest_.input_type];
  if (kernel == nullptr || run.range == nullptr || source.width == 0) return;
  kernel(source, run.find_quantum, *run.range);
}

void Slices::filter(const PassRun& run, const SourceRows& source, RowFilter filter,
                    Rows target) const {
  const ElementType type = nest_.input_type;
  FilterKernel* kernel =
      from_bytes_ ? kernels_.filter_bytes[type] : run.arithmetic.filter_source[type];
  filter.plane = layout_.size();
  if (kernel != nullptr) {
    filter.data = source.data;
    filter.stride = source.stride;
    filter.width = source.width;
    filter.row_index = source.index;
    filter.ahead = run.tile.ahead;
    kernel(filter, target);
    return;
  }
  const Rows loaded = loaded_.in(run.buffers);
  run.arithmetic.load[type](source, loaded);
  LoadKernel* load_low = kernels_.load_low[type];
  if (load_low != nullptr) load_low(source, {loaded.data + filter.plane, loaded.stride});
  filter.input_planes = load_low != nullptr ? 2 : 1;
  run.arithmetic.filter(filter.over(loaded, source.width), target);
}

void Slices::add_slices(const PassRun& run, std::size_t axis, std::int64_t index,
                        const Slice& slice, bool& is_first) const {
  const Dimension& dimension = nest_.outer[axis];
  const AxisTaps& taps = *dimension.taps;
  const auto j = static_cast<std::size_t>(index % dimension.length);
  const auto denominator = static_cast<double>(sums_.denominators.outer[axis]);
  const auto data_of = [&](int tap) {
    return slice.data + (taps.first[j] + tap) * dimension.input_stride;
  };
  const bool is_last = axis + 1 == nest_.outer.size();
  const bool in_place = is_last && dimension.input_stride != 0 &&
                        run.arithmetic.filter_source[nest_.input_type] != nullptr &&
                        staging_.reads_in_place(run.worker, run.tile,
                                                std::max(data_of(0), data_of(taps.count[j] - 1)));
  Terms terms(dimension.input_stride);
  for (int tap = 0; tap < taps.count[j]; ++tap) {
    const std::size_t at =
        j * static_cast<std::size_t>(taps.stride) + static_cast<std::size_t>(tap);
    const bool has_weight = taps.high[at] != 0;  // R7
    if (has_weight) {
      DoublePair weight = product({taps.high[at], taps.low.empty() ? 0 : taps.low[at]},
                                  {taps.inverse_high[j], taps.inverse_low[j]});
      if (denominator != 0) weight = {nearest_whole(weight.high * denominator), 0};
      const Slice next{data_of(tap), product(slice.weight, weight)};
      if (is_last) {
        terms.add(next, sums_.precision == WeightType::float32);
      } else {
        add_slices(run, axis + 1, index / dimension.length, next, is_first);
      }
    }
    if (!in_place || !has_weight || terms.count() == Terms::kMost) add_terms(run, terms, is_first);
  }
  add_terms(run, terms, is_first);
}

void Slices::add_terms(const PassRun& run, Terms& terms, bool& is_first) const {
  if (terms.count() == 0) return;
  const bool single = sums_.precision == WeightType::float32;
  const Rows sum = sum_.in(run.buffers);
  const Rows term = term_.in(run.buffers);
  SourceRows source;
  for (int i = terms.count(); i-- > 0;) {
    source = staging_.read(run.worker, run.tile, terms.slice(i));
    scan(run, source);
  }
  filter(run, source, terms.take_filter(source.count, single), is_first ? sum : term);
  if (std::exchange(is_first, false)) return;

  // The two buffers, each taken as one long row.
  static constexpr std::array<float, 2> kSingleOnes{1, 1};
  static constexpr std::array<double, 2> kDoubleOnes{1, 1};
  run.arithmetic.filter(
      {.data = sum.data,
       .stride = term.data - sum.data,
       .width =
           static_cast<int>((source.count - 1) * sum.stride / run.arithmetic.bytes) + source.width,
       .outputs = 1,
       .most_taps = 2,
       .weights = single ? static_cast<const void*>(kSingleOnes.data()) : kDoubleOnes.data(),
       .plane = layout_.size()},
      sum);
}

}  // namespace halfpixel::cpu
