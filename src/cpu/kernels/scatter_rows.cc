// Shrinks down the columns. Each sample is converted once, and added to all the sums that are open.
#include "cpu/kernels/extremes.h"
#include "cpu/kernels/table.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if HALFPIXEL_PLAIN
void add_scatter_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

// Within a band the sums stay in registers. Each of its rows is a stream of its own in the cache.
template <ElementType kType, std::size_t kDepth>
constexpr int kBandRows = kDepth == 2                 ? 6
                          : kFactsOf<kType>.bits == 8 ? 24
                                                      : 10;
constexpr int kMostBandOutputs = 16;

// Some consecutive outputs, and the input rows from the end of the one before to that of the last.
template <class T>
struct Band {
  const std::byte* from = nullptr;
  std::ptrdiff_t stride = 0;
  std::ptrdiff_t ahead = 0;
  const T* weights = nullptr;
  Rows open;
  bool is_first = false;  // Else all but the last of the open sums have begun.
  int outputs = 0;
  std::array<int, kMostBandOutputs> rows{};  // How many lie before the end of each output.
};

// As many vectors as leave registers for their samples and a weight.
template <std::size_t kDepth>
constexpr std::size_t kCount = std::min<std::size_t>(4, (kVectorRegisters - 1) / (kDepth + 1));

// Adds kVectors vectors of columns. look(from) sees each row's samples.
template <class T, ElementType kType, std::size_t kDepth, std::size_t kVectors, class Look>
HWY_INLINE void add_columns(const Band<T>& band, std::ptrdiff_t x, const Look& look) {
  constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  std::array<Vecs<T, kVectors>, kDepth> sums;
  HALFPIXEL_UNROLL
  for (std::size_t j = 0; j < kDepth; ++j) {
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kVectors; ++i) {
      sums[j][i] = band.is_first || j + 1 == kDepth
                       ? splat<T>(0)
                       : load<T>(band.open[j] + (x + i * kLanes<T>)*sizeof(T));
    }
  }
  const std::byte* from = band.from + x * kBytes;
  const T* weights = band.weights;
  Rows open = band.open;
  for (int output = 0; output < band.outputs; ++output, open.data += open.stride) {
    for (int rows = band.rows[output]; rows > 0; --rows, from += band.stride, weights += kDepth) {
      HALFPIXEL_UNROLL
      for (std::size_t at = 0; at < kVectors * kLanes<T> * kBytes; at += 64)
        prefetch(from + at, band.ahead);
      look(from);
      Vecs<T, kVectors> samples;
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kVectors; ++i)
        samples[i] = load_elements<T, kType>(from + i * kLanes<T> * kBytes);
      HALFPIXEL_UNROLL
      for (std::size_t j = 0; j < kDepth; ++j) {
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < kVectors; ++i) {
          sums[j][i] = hn::MulAdd(splat(weights[j]), samples[i], sums[j][i]);
        }
      }
    }
    store_sums<T>(sums[0], x, open.data);
    HALFPIXEL_UNROLL
    for (std::size_t j = 0; j < kDepth; ++j) {
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kVectors; ++i)
        sums[j][i] = j + 1 < kDepth ? sums[j + 1][i] : splat<T>(0);
    }
  }
  HALFPIXEL_UNROLL
  for (std::size_t j = 0; j + 1 < kDepth; ++j) store_sums<T>(sums[j], x, open[j]);
}

template <class T, ElementType kType, std::size_t kDepth>
int scatter(const RowStream& job, const SourceRows& rows, Rows target, SampleRange* range) {
  constexpr bool kScans = kType == ElementType::float32;
  // A scan takes two more registers, and whole vectors of float32.
  constexpr std::size_t kVectors = kScans ? kCount<kDepth> / 2 * 2 : kCount<kDepth>;
  constexpr std::ptrdiff_t kColumns = kVectors * kLanes<T>;
  const RowStream stream = job;  // Copies, which the stores can't alias.
  const SourceRows source = rows;
  const int scanned = kScans && range != nullptr ? source.width / kColumns * kColumns : 0;
  Extremes<ElementType::float32, false, false> extremes;
  const auto scan = [&](const std::byte* from) HWY_ATTR {
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t x = 0; x < kColumns; x += kLanes<float>) {
      extremes.add(load<std::uint32_t>(from + x * sizeof(float)));
    }
  };
  for (int output = stream.first_output, row = 0; output < stream.outputs;) {
    Band<T> band{.from = source.data + row * source.stride,
                 .stride = source.stride,
                 .weights = static_cast<const T*>(stream.weights) + row * kDepth,
                 .open = {target[output], target.stride},
                 .is_first = output == stream.first_output};
    const int first_row = row;
    for (; output < stream.outputs && band.outputs < kMostBandOutputs; ++output, ++band.outputs) {
      const int end = std::clamp(stream.last[output] - stream.origin + 1, row, source.count);
      if (band.outputs != 0 && end - first_row > kBandRows<kType, kDepth>) break;
      band.rows[band.outputs] = end - std::exchange(row, end);
    }
    band.ahead = (row - first_row) * source.stride;
    std::ptrdiff_t x = 0;
    if constexpr (kScans) {
      for (; x < scanned; x += kColumns) add_columns<T, kType, kDepth, kVectors>(band, x, scan);
    }
    for (; x < source.width; x += kColumns) {
      add_columns<T, kType, kDepth, kVectors>(band, x, [](const std::byte* /*from*/) {});
    }
  }
  return scanned != 0 && extremes.widen(*range) ? scanned : 0;
}

template <class T, ElementType kType>
int scatter_rows(const RowStream& stream, const SourceRows& source, Rows target,
                 SampleRange* range) {
  auto* const kernel = stream.depth == 2 ? scatter<T, kType, 2> : scatter<T, kType, 4>;
  return kernel(stream, source, target, range);
}

template <ElementType kType>
void add_type(ResizeKernels& kernels) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  if constexpr (kFacts.bits <= 32) {
    kernels.float64.scatter_source[kType] = scatter_rows<double, kType>;
  }
  if constexpr (kFacts.is_int() && kFacts.bits <= 16) {
    kernels.float32.scatter_source[kType] = scatter_rows<float, kType>;
  }
}

}  // namespace

void add_scatter_kernels(ResizeKernels& kernels) {
  for_each_real_type([&]<ElementType kType>() HWY_ATTR { add_type<kType>(kernels); });
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
