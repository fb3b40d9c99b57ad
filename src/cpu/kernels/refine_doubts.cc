// A second estimate of single 8-bit outputs, in float64, from their own samples.
#include <span>

#include "cpu/kernels/elements.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if !HALFPIXEL_PICKS_BYTES
void add_refining_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

using Doubles = hn::CappedTag<double, kRefinedTaps>;
constexpr int kTaps = hn::MaxLanes(Doubles());

// Reads one channel of kTaps neighbouring pixels.
template <bool kSigned>
class ChannelReader {
 public:
  HWY_INLINE explicit ChannelReader(int channels) {
    // An index with its top bit set gives zero. A signed sample goes to the top of its word.
    std::array<std::uint8_t, 16> indices;
    indices.fill(0x80);
    for (int tap = 0; tap < kTaps; ++tap) {
      indices[4 * tap + (kSigned ? 3 : 0)] = static_cast<std::uint8_t>(tap * channels);
    }
    indices_ = hn::LoadU(Window(), indices.data());
  }

  HWY_INLINE hn::Vec<Doubles> operator()(const std::byte* from) const {
    auto words = hn::BitCast(hn::Full128<std::int32_t>(),
                             hn::TableLookupBytesOr0(load_lanes(Window(), from), indices_));
    if constexpr (kSigned) words = hn::ShiftRight<24>(words);
#if HALFPIXEL_NEON
    return hn::PromoteTo(Doubles(), hn::LowerHalf(words));
#else
    return hn::PromoteTo(Doubles(), words);
#endif
  }

 private:
  using Window = hn::Full128<std::uint8_t>;

  hn::Vec<Window> indices_;
};

// Down the columns for kVectors · kTaps of them at a time, and then along the row. Every output
// takes as many rows, so that no branch goes wrong.
template <bool kSigned, std::size_t kVectors>
HWY_INLINE double weighted_samples(const ChannelReader<kSigned>& read, const std::byte* corner,
                                   std::ptrdiff_t stride, std::ptrdiff_t channels,
                                   std::span<const double> x, std::span<const double> y, int rows) {
  const Doubles d;
  auto total = hn::Zero(d);
  for (std::size_t tap = 0; tap < x.size(); tap += kVectors * kTaps) {
    std::array<hn::Vec<Doubles>, kVectors> columns;
    HALFPIXEL_UNROLL
    for (auto& each : columns) each = hn::Zero(d);
    const std::byte* const top = corner + tap * channels;
    // The weights past the last row are zero.
    const std::ptrdiff_t last = (rows - 1) * stride;
    std::ptrdiff_t offset = 0;
    for (int row = 0; row < std::ssize(y); ++row, offset = row < rows ? offset + stride : last) {
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kVectors; ++i) {
        columns[i] =
            hn::MulAdd(hn::Set(d, y[row]), read(top + offset + i * kTaps * channels), columns[i]);
      }
    }
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kVectors; ++i)
      total = hn::MulAdd(hn::LoadU(d, &x[tap + i * kTaps]), columns[i], total);
  }
  return hn::GetLane(hn::SumOfLanes(d, total));
}

std::span<const double> weights_of(const RowFilter& filter, int output) {
  return {static_cast<const double*>(filter.weights) + output * filter.weight_stride,
          static_cast<std::size_t>(filter.most_taps)};
}

template <bool kSigned, std::size_t kVectors>
void refine_by(const Refinement& job, const RowFilter& along, const RowFilter& down,
               const SourceRows& rows, Rows target, Doubts& doubts) {
  const Refinement refinement = job;  // Copies, which the stores can't alias.
  const RowFilter x = along, y = down;
  const SourceRows source = rows;
  std::uint32_t* const places = doubts.places;
  const auto channels = static_cast<std::uint32_t>(refinement.channels);
  const ChannelReader<kSigned> read(refinement.channels);
  int left = 0;
  for (int i = 0, count = doubts.count; i < count; ++i) {
    const std::uint32_t place = places[i];
    const auto row = static_cast<int>(place >> 16U);
    const std::uint32_t column = place & 0xFFFFU;
    const auto pixel = static_cast<int>(column / channels);
    const std::byte* corner = source[y.first[row] - y.origin] +
                              std::ptrdiff_t{x.first[pixel] - x.origin} * channels +
                              column % channels;
    // At an edge, all the taps could reach far past the row.
    constexpr std::size_t kRound = kVectors * kTaps;
    const std::size_t columns = (x.count[pixel] + kRound - 1) / kRound * kRound;
    const double sum = weighted_samples<kSigned, kVectors>(read, corner, source.stride, channels,
                                                           weights_of(x, pixel).first(columns),
                                                           weights_of(y, row), y.count[row]);
    const double estimate =
        std::fma(sum * y.inverse_high[row], refinement.scale, refinement.offset);
    const double whole = (estimate + kWholeMagic) - kWholeMagic;
    if (HWY_LIKELY(std::abs(estimate - whole) < refinement.sure)) {
      const int value = static_cast<int>(whole) + refinement.zero_point;
      target[row][column] =
          static_cast<std::byte>(std::clamp(value, refinement.lowest, refinement.lowest + 255));
    } else {
      places[left++] = place;
    }
  }
  doubts.count = left;
}

template <bool kSigned>
void refine(const Refinement& job, const RowFilter& x, const RowFilter& y, const SourceRows& source,
            Rows target, Doubts& doubts) {
  const int vectors = x.most_taps / kTaps;
  auto* const kernel = vectors % 3 == 0   ? refine_by<kSigned, 3>
                       : vectors % 2 == 0 ? refine_by<kSigned, 2>
                                          : refine_by<kSigned, 1>;
  kernel(job, x, y, source, target, doubts);
}

}  // namespace

void add_refining_kernels(ResizeKernels& kernels) {
  kernels.refine[ElementType::uint8] = refine<false>;
  kernels.refine[ElementType::int8] = refine<true>;
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
