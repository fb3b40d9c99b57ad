// The 8-bit filters of Pillow, PyTorch and OpenCV. Both passes add up whole vectors: of rows for
// the vertical one, and of a transposed strip or of picked taps for the horizontal one.
#include "operators/resize/kernels/byte_filters.h"

#include "operators/resize/kernels/blocks.h"

#if HALFPIXEL_PLAIN

void halfpixel::cpu::HALFPIXEL_KERNELS::add_byte_filters(ConventionKernels& /*kernels*/) {}

#else

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using ShortVec = VecOf<std::int16_t>;
using IntVec = VecOf<std::int32_t>;
using FloatVec = VecOf<float>;
constexpr TagOf<std::int16_t> kShorts;

// NOLINTBEGIN(portability-simd-intrinsics): Highway has these only in slower, general forms.
// The packs saturate, and work within each 128 bits, so they undo the interleaving below.
#if HALFPIXEL_NEON
HWY_INLINE IntVec pair_products(ShortVec a, ShortVec b) {
  const int32x4_t low = vmull_s16(vget_low_s16(a.raw), vget_low_s16(b.raw));
  return IntVec(vpaddq_s32(low, vmull_high_s16(a.raw, b.raw)));
}
HWY_INLINE ShortVec pack(IntVec a, IntVec b) {
  return ShortVec(vqmovn_high_s32(vqmovn_s32(a.raw), b.raw));
}
HWY_INLINE ByteVec pack(ShortVec a, ShortVec b) {
  return ByteVec(vqmovun_high_s16(vqmovun_s16(a.raw), b.raw));
}
// For packs of two, or four, vectors that were loaded one after another.
HWY_INLINE ByteVec in_order_of_2(ByteVec packed) { return packed; }
HWY_INLINE ByteVec in_order_of_4(ByteVec packed) { return packed; }
#else
HWY_INLINE IntVec pair_products(ShortVec a, ShortVec b) {
  return {_mm256_madd_epi16(a.raw, b.raw)};
}
HWY_INLINE ShortVec pack(IntVec a, IntVec b) { return {_mm256_packs_epi32(a.raw, b.raw)}; }
HWY_INLINE ByteVec pack(ShortVec a, ShortVec b) { return {_mm256_packus_epi16(a.raw, b.raw)}; }
HWY_INLINE ByteVec in_order_of_2(ByteVec packed) {
  return {_mm256_permute4x64_epi64(packed.raw, 0xd8)};
}
HWY_INLINE ByteVec in_order_of_4(ByteVec packed) {
  return {_mm256_permutevar8x32_epi32(packed.raw, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
}
#endif
// NOLINTEND(portability-simd-intrinsics)

// Transposes the kSide rows in each 128 bits, by as many perfect shuffles as kSide has bits.
template <class T, std::size_t kSide>
HWY_INLINE void transpose(std::array<ByteVec, kSide>& square) {
  const TagOf<T> d;
  HALFPIXEL_UNROLL
  for (std::size_t side = kSide; side > 1; side /= 2) {
    const std::array<ByteVec, kSide> before = square;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kSide / 2; ++i) {
      const auto a = hn::BitCast(d, before[i]);
      const auto b = hn::BitCast(d, before[i + (kSide / 2)]);
      square[2 * i] = hn::BitCast(Bytes(), hn::InterleaveLower(d, a, b));
      square[(2 * i) + 1] = hn::BitCast(Bytes(), hn::InterleaveUpper(d, a, b));
    }
  }
}

// Byte i of `a` beside byte i of `b`, each in 16 bits. Vector q has i = 4q to 4q + 3 of each block.
HWY_INLINE std::array<ShortVec, 4> paired(const std::byte* a, const std::byte* b) {
  const Bytes d;
  const ByteVec lower = hn::InterleaveLower(d, load_lanes(d, a), load_lanes(d, b));
  const ByteVec upper = hn::InterleaveUpper(d, load_lanes(d, a), load_lanes(d, b));
  return {hn::BitCast(kShorts, hn::InterleaveLower(d, lower, hn::Zero(d))),
          hn::BitCast(kShorts, hn::InterleaveUpper(d, lower, hn::Zero(d))),
          hn::BitCast(kShorts, hn::InterleaveLower(d, upper, hn::Zero(d))),
          hn::BitCast(kShorts, hn::InterleaveUpper(d, upper, hn::Zero(d)))};
}

template <class T>
HWY_INLINE VecOf<T> spread(std::uint32_t bits) {
  return hn::BitCast(TagOf<T>(), hn::Set(TagOf<std::uint32_t>(), bits));
}

using Quad = std::array<IntVec, 4>;

// One vector of bytes from each tap, at origin(place), in paired()'s order. Floats come as bits.
template <ByteSums kSums, class Origin>
HWY_INLINE Quad sum_bytes(const TapPair* pair, const TapPair* end, IntVec start,
                          const Origin& origin) {
  const IntVec zero = hn::Zero(kInts);
  Quad sums{start, start, start, start};
  Quad high{zero, zero, zero, zero};
  do {
    const auto x = paired(origin(pair->places[0]), origin(pair->places[1]));
    HALFPIXEL_UNROLL
    for (std::size_t q = 0; q < 4; ++q) {
      if constexpr (kSums == ByteSums::floats) {
        const IntVec both = hn::BitCast(kInts, x[q]);
        const FloatVec a = hn::ConvertTo(kFloats, hn::And(both, hn::Set(kInts, 0xff)));
        const FloatVec b = hn::ConvertTo(kFloats, hn::ShiftRight<16>(both));
        FloatVec sum = hn::BitCast(kFloats, sums[q]);
        sum = hn::Add(sum, hn::Mul(a, spread<float>(pair->weights[0])));
        sums[q] = hn::BitCast(kInts, hn::Add(sum, hn::Mul(b, spread<float>(pair->weights[1]))));
      } else {
        sums[q] = hn::Add(sums[q], pair_products(x[q], spread<std::int16_t>(pair->weights[0])));
      }
      if constexpr (kSums == ByteSums::wide_rounded) {
        high[q] = hn::Add(high[q], pair_products(x[q], spread<std::int16_t>(pair->weights[1])));
      }
    }
  } while (++pair != end);
  if constexpr (kSums == ByteSums::wide_rounded) {
    HALFPIXEL_UNROLL
    for (std::size_t q = 0; q < 4; ++q) {
      sums[q] = hn::Add(sums[q], hn::ShiftLeft<kLowWeightBits>(high[q]));
    }
  }
  return sums;
}

HWY_INLINE ShortVec shifted_shorts(IntVec a, IntVec b, int shift) {
  return pack(hn::ShiftRightSame(a, shift), hn::ShiftRightSame(b, shift));
}

HWY_INLINE ByteVec shifted_bytes(const Quad& sums, int shift) {
  return pack(shifted_shorts(sums[0], sums[1], shift), shifted_shorts(sums[2], sums[3], shift));
}

HWY_INLINE IntVec half_of(int shift) { return hn::Set(kInts, (1 << shift) >> 1); }

struct InStrip {
  const std::byte* first;
  HWY_INLINE const std::byte* operator()(std::ptrdiff_t place) const {
    return first + (place * kWidth);
  }
};

struct InRows {
  const std::byte* const* rows;
  std::ptrdiff_t offset;
  HWY_INLINE const std::byte* operator()(std::ptrdiff_t place) const {
    return rows[place] + offset;
  }
};

// Block i of a vector belongs to the row 16·i further on.
template <class Byte>
HWY_INLINE auto in_strip_rows(Byte* const* rows, std::ptrdiff_t place) {
  return [=](std::ptrdiff_t block) { return rows[block * kStripBlock] + place; };
}

HWY_NOINLINE void fill_strip(const StripJob& job) {
  const std::byte* const* const from = job.from;
  std::byte* const strip = job.strip;
  // The hardware does not follow so many rows at once. Four blocks span a line, and each asks for
  // that of a quarter of the rows.
  constexpr std::ptrdiff_t kAhead = 256;
  const std::ptrdiff_t last = job.blocks.back();
  std::ptrdiff_t row = 0;
  for (const std::ptrdiff_t place : job.blocks) {
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t i = 0; i < kWidth / 4; ++i) {
      __builtin_prefetch(from[row + i] + std::min(place + kAhead, last));
    }
    row = (row + (kWidth / 4)) % kWidth;
    // In two halves, since a whole square would not fit the registers.
    constexpr std::ptrdiff_t kHalf = kStripBlock / 2;
    std::array<std::array<ByteVec, kHalf>, 2> halves;
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t half = 0; half < 2; ++half) {
      HALFPIXEL_UNROLL
      for (std::ptrdiff_t i = 0; i < kHalf; ++i) {
        halves[half][i] = load_blocks(in_strip_rows(from + (half * kHalf) + i, place));
      }
      transpose<std::uint8_t>(halves[half]);
    }
    const TagOf<std::uint64_t> d;
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t i = 0; i < kHalf; ++i) {
      const auto upper = hn::BitCast(d, halves[0][i]);
      const auto lower = hn::BitCast(d, halves[1][i]);
      std::byte* const to = strip + ((place + (2 * i)) * kWidth);
      store_lanes(hn::InterleaveLower(d, upper, lower), d, to);
      store_lanes(hn::InterleaveUpper(d, upper, lower), d, to + kWidth);
    }
  }
}

// Each scalar of the results has sizeof(T) vectors, of which each has its own rows of each block.
template <class T>
HWY_NOINLINE void write_results(const std::byte* results, std::ptrdiff_t scalars,
                                std::byte* const* rows, std::ptrdiff_t first) {
  constexpr std::ptrdiff_t kSize = sizeof(T);
  constexpr std::ptrdiff_t kSide = kStripBlock / kSize;
  for (std::ptrdiff_t scalar = 0; scalar < scalars; scalar += kSide) {
    for (std::ptrdiff_t part = 0; part < kSize; ++part) {
      std::array<ByteVec, kSide> square;
      HALFPIXEL_UNROLL
      for (std::ptrdiff_t i = 0; i < kSide; ++i) {
        square[i] = load_lanes(Bytes(), results + ((((scalar + i) * kSize) + part) * kWidth));
      }
      transpose<T>(square);
      HALFPIXEL_UNROLL
      for (std::ptrdiff_t i = 0; i < kSide; ++i) {
        store_blocks(square[i], in_strip_rows(rows + (part * kSide) + i, (first + scalar) * kSize));
      }
    }
  }
}

template <ByteSums kSums>
void filter_strip_in(const StripJob& given) {
  constexpr std::ptrdiff_t kSize = bytes_between(kSums);
  const StripJob job = given;  // A copy, so that no store can seem to change it.
  const int shift = job.pass.shift;
  const IntVec start = kSize == 1 ? half_of(shift) : hn::Zero(kInts);
  const std::ptrdiff_t outputs = std::ssize(job.begins) - 1;
  fill_strip(given);
  for (std::ptrdiff_t first = 0; first < outputs; first += kStripBlock) {
    const std::ptrdiff_t last = std::min(first + kStripBlock, outputs);
    std::byte* to = job.results;
    for (std::ptrdiff_t j = first; j < last; ++j) {
      const TapPair* const begin = job.pairs + job.begins[j];
      const TapPair* const end = job.pairs + job.begins[j + 1];
      for (std::ptrdiff_t channel = 0; channel < job.channels; ++channel, to += kSize * kWidth) {
        const Quad sums =
            sum_bytes<kSums>(begin, end, start, InStrip{job.strip + (channel * kWidth)});
        if constexpr (kSize == 1) {
          store_lanes(shifted_bytes(sums, shift), Bytes(), to);
        } else if constexpr (kSize == 2) {
          store_lanes(shifted_shorts(sums[0], sums[1], shift), kShorts, to);
          store_lanes(shifted_shorts(sums[2], sums[3], shift), kShorts, to + kWidth);
        } else {
          HALFPIXEL_UNROLL
          for (std::ptrdiff_t q = 0; q < 4; ++q) store_lanes(sums[q], kInts, to + (q * kWidth));
        }
      }
    }
    write_results<hwy::UnsignedFromSize<kSize> >(job.results, (last - first) * job.channels, job.to,
                                                 first * job.channels);
  }
}

// The shuffle that closes the gaps which blocks of fewer than four scalars leave in their results.
template <std::ptrdiff_t kSize>
HWY_INLINE ByteVec gap_closer(std::ptrdiff_t scalars) {
  static constexpr auto kEach = [] {
    std::array<std::array<std::uint8_t, kStripBlock>, kPickedScalars> each{};
    for (std::ptrdiff_t used = kSize; used <= kPickedScalars * kSize; used += kSize) {
      for (std::ptrdiff_t i = 0; i < kStripBlock; ++i) {
        const std::ptrdiff_t from = (i / used * kPickedScalars * kSize) + (i % used);
        each[(used / kSize) - 1][i] = static_cast<std::uint8_t>(from % kStripBlock);
      }
    }
    return each;
  }();
  alignas(kStripBlock) const auto own = kEach[scalars - 1];
  return hn::LoadDup128(Bytes(), own.data());
}

template <class T>
HWY_INLINE VecOf<T> from_runs(const std::array<std::uint32_t, kPickedScalars>& first) {
  return load_lanes(TagOf<T>(), reinterpret_cast<const std::byte*>(first.data()));
}

template <ByteSums kSums>
void filter_picks_in(const PickJob& given) {
  constexpr std::ptrdiff_t kSize = bytes_between(kSums);
  constexpr std::ptrdiff_t kRuns = kWidth / kStripBlock;  // In a vector.
  const PickJob job = given;
  const int shift = job.pass.shift;
  const IntVec half = half_of(shift);
  const ByteVec closer = gap_closer<kSize>(job.scalars_in_block);
  const std::ptrdiff_t run_bytes = PickStep::kBlocks * job.scalars_in_block * kSize;
  std::ptrdiff_t written = 0;
  for (const PickStep& step : job.steps) {
    for (std::ptrdiff_t run = 0; run < PickStep::kRuns; run += kRuns) {
      const PickStep::ForEach<std::int32_t> places = step.places;
      const std::array picks{from_runs<std::uint8_t>(step.picks[0][run]),
                             from_runs<std::uint8_t>(step.picks[1][run])};
      const std::array weights{from_runs<std::int16_t>(step.weights[0][run]),
                               from_runs<std::int16_t>(step.weights[1][run])};
      HALFPIXEL_UNROLL
      for (std::ptrdiff_t row = 0; row < kPickedRows; ++row) {
        const std::byte* const from = job.from[row];
        __builtin_prefetch(job.from[kPickedRows + row] + places[0][run]);
        std::array<IntVec, PickStep::kBlocks> sums;
        HALFPIXEL_UNROLL
        for (std::size_t q = 0; q < sums.size(); ++q) {
          const ByteVec blocks =
              load_blocks([&](std::ptrdiff_t i) { return from + places[q][run + i]; });
          const ByteVec taps = hn::TableLookupBytesOr0(blocks, picks[q]);
          sums[q] = pair_products(hn::BitCast(kShorts, taps), weights[q]);
          if constexpr (kSize == 1) sums[q] = hn::Add(sums[q], half);
        }
        const ShortVec shorts = shifted_shorts(sums[0], sums[1], shift);
        const ByteVec results = kSize == 1 ? pack(shorts, shorts) : hn::BitCast(Bytes(), shorts);
        std::byte* const to = job.to[row] + written;
        store_blocks(hn::TableLookupBytes(results, closer),
                     [&](std::ptrdiff_t i) { return to + (i * run_bytes); });
      }
      written += kRuns * run_bytes;
    }
  }
}

HWY_INLINE ByteVec floored_column(const ColumnJob& job, const InRows& origin) {
  const auto half = static_cast<std::int16_t>((1 << job.pass.shift) >> 1);
  std::array sums{hn::Set(kShorts, half), hn::Set(kShorts, half)};
  for (const TapPair& pair : job.pairs) {
    HALFPIXEL_UNROLL
    for (std::size_t tap = 0; tap < 2; ++tap) {
      const ShortVec weight = hn::Set(kShorts, static_cast<std::int16_t>(pair.weights[tap]));
      const std::byte* const x = origin(pair.places[tap]);
      sums[0] = hn::Add(sums[0], hn::MulHigh(load_lanes(kShorts, x), weight));
      sums[1] = hn::Add(sums[1], hn::MulHigh(load_lanes(kShorts, x + kWidth), weight));
    }
  }
  return in_order_of_2(pack(hn::ShiftRightSame(sums[0], job.pass.shift),
                            hn::ShiftRightSame(sums[1], job.pass.shift)));
}

template <class T>
HWY_INLINE std::array<VecOf<T>, 4> sum_words(const ColumnJob& job, const InRows& origin,
                                             VecOf<T> start) {
  std::array sums{start, start, start, start};
  for (const TapPair& pair : job.pairs) {
    HALFPIXEL_UNROLL
    for (std::size_t tap = 0; tap < 2; ++tap) {
      const std::byte* const x = origin(pair.places[tap]);
      HALFPIXEL_UNROLL
      for (std::ptrdiff_t q = 0; q < 4; ++q) {
        const auto samples = load_lanes(TagOf<T>(), x + (q * kWidth));
        sums[q] = hn::Add(sums[q], hn::Mul(samples, spread<T>(pair.weights[tap])));
      }
    }
  }
  return sums;
}

HWY_INLINE ByteVec float_column(const ColumnJob& job, const InRows& origin) {
  const auto sums = sum_words<float>(job, origin, hn::Zero(kFloats));
  Quad whole;
  HALFPIXEL_UNROLL
  for (std::size_t q = 0; q < 4; ++q) {
    const FloatVec value = hn::Mul(sums[q], hn::Set(kFloats, job.pass.factor));
    whole[q] = hn::NearestInt(value);
    if (!job.pass.ties_up) continue;
    const FloatVec lost = hn::Sub(value, hn::ConvertTo(kFloats, whole[q]));
    const FloatVec went_down = hn::VecFromMask(kFloats, hn::Eq(lost, hn::Set(kFloats, 0.5F)));
    whole[q] = hn::Sub(whole[q], hn::BitCast(kInts, went_down));
  }
  return in_order_of_4(shifted_bytes(whole, 0));
}

template <ByteSums kSums>
HWY_INLINE void sum_rows(const ColumnJob& job) {
  const int shift = job.pass.shift;
  for (std::ptrdiff_t next = 0; next < job.scalars; next += kWidth) {
    // The last vector overlaps the one before it.
    const std::ptrdiff_t first = std::min(next, job.scalars - kWidth);
    const InRows origin{job.rows, first * bytes_between(kSums)};
    ByteVec bytes;
    if constexpr (kSums == ByteSums::floored) {
      bytes = floored_column(job, origin);
    } else if constexpr (kSums == ByteSums::whole) {
      bytes =
          in_order_of_4(shifted_bytes(sum_words<std::int32_t>(job, origin, half_of(shift)), shift));
    } else if constexpr (kSums == ByteSums::floats) {
      bytes = float_column(job, origin);
    } else {
      const TapPair* const pairs = job.pairs.data();
      bytes = shifted_bytes(
          sum_bytes<kSums>(pairs, pairs + job.pairs.size(), half_of(shift), origin), shift);
    }
    store_lanes(bytes, Bytes(), job.to + first);
  }
}

template <ByteSums kSums>
void filter_columns_in(const ColumnJob& given) {
  ColumnJob job = given;
  if (job.pairs.size() > 1) return sum_rows<kSums>(job);
  // In copies, which no store can seem to change, a lone pair stays in registers.
  const auto [places, weights] = job.pairs.front();
  const TapPair pair{{0, 1}, weights};
  const std::array rows{job.rows[places[0]], job.rows[places[1]]};
  job.pairs = {&pair, 1};
  job.rows = rows.data();
  sum_rows<kSums>(job);
}

void filter_strip(const StripJob& job) {
  using enum ByteSums;
  constexpr std::array kEach{filter_strip_in<rounded>, filter_strip_in<wide_rounded>,
                             filter_strip_in<floored>, filter_strip_in<whole>,
                             filter_strip_in<floats>};
  kEach[static_cast<std::size_t>(job.pass.sums)](job);
}

void filter_picks(const PickJob& job) {
  using enum ByteSums;
  (job.pass.sums == rounded ? filter_picks_in<rounded> : filter_picks_in<floored>)(job);
}

void filter_columns(const ColumnJob& job) {
  using enum ByteSums;
  constexpr std::array kEach{filter_columns_in<rounded>, filter_columns_in<wide_rounded>,
                             filter_columns_in<floored>, filter_columns_in<whole>,
                             filter_columns_in<floats>};
  kEach[static_cast<std::size_t>(job.pass.sums)](job);
}

}  // namespace

void add_byte_filters(ConventionKernels& kernels) {
  kernels.strip_rows = kWidth;
  kernels.filter_strip = filter_strip;
  kernels.filter_picks = filter_picks;
  kernels.filter_columns = filter_columns;
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();

#endif
