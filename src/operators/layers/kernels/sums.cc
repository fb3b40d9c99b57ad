#include "core/made_once.h"
#include "cpu/kernels/simd.h"
#include "operators/layers/kernels/interface.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using Words = Vec<std::int32_t>;
constexpr Tag<std::int32_t> kWords;
constexpr std::ptrdiff_t kWordLanes = kLanes<std::int32_t>;

// The sums of a tile, its weights and one row's word must all stay in registers.
constexpr int kTileRows = kVectorRegisters == 16 ? 6 : 12;
constexpr int kTileVectors = HALFPIXEL_PLAIN ? 4 : 2;

// Adds, in each lane, the products of its two halves. None saturates: no term is −2^15.
HWY_INLINE Words add_pairs(Words sum, Words first, Words second) {
#if HALFPIXEL_PLAIN
  const auto half = [](Words word, int shift) {
    return static_cast<std::int16_t>(word.raw >> shift);
  };
  return splat<std::int32_t>(sum.raw + (half(first, 0) * half(second, 0)) +
                             (half(first, 16) * half(second, 16)));
#elif HALFPIXEL_NEON
  const int16x8_t a = vreinterpretq_s16_s32(first.raw);
  const int16x8_t b = vreinterpretq_s16_s32(second.raw);
  return hn::Add(
      sum, Words(vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))));
#elif HWY_TARGET == HWY_AVX3_DL
  // Highway 1.0.3 does not enable AVX-512 VNNI, so its intrinsics can't be inlined here.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(first.raw), "v"(second.raw));
  return sum;
#elif HALFPIXEL_AVX512
  return hn::Add(sum, Words{_mm512_madd_epi16(first.raw, second.raw)});
#else
  Words result = hn::Add(sum, Words{_mm256_madd_epi16(first.raw, second.raw)});
  // Else GCC makes all of a tile's products before it adds any, and spills its sums.
  asm("" : "+x"(result.raw));
  return result;
#endif
}

#define HALFPIXEL_ADDS_QUADS (HALFPIXEL_PLAIN || HWY_TARGET == HWY_AVX3_DL)
#if HALFPIXEL_ADDS_QUADS
// The same for four uint8 by four int8. VNNI does not saturate.
HWY_INLINE Words add_quads(Words sum, Words codes, Words weights) {
#if HALFPIXEL_PLAIN
  for (int shift = 0; shift < 32; shift += 8) {
    sum.raw += static_cast<std::uint8_t>(codes.raw >> shift) *
               static_cast<std::int8_t>(weights.raw >> shift);
  }
#else
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(codes.raw), "v"(weights.raw));
#endif
  return sum;
}
#endif

HWY_INLINE Words repeated_word(const std::byte* from) {
#if HALFPIXEL_AVX2
  // On Zen, the integer form of this load also takes a turn in a vector unit.
  return Words{_mm256_castps_si256(_mm256_broadcast_ss(reinterpret_cast<const float*>(from)))};
#else
  std::int32_t word = 0;
  std::memcpy(&word, from, sizeof word);
  return splat(word);
#endif
}

template <auto kAdd, int kRows>
HWY_INLINE void multiply_tile(const PanelProduct& job, std::int64_t first_row,
                              const std::byte* ahead) {
  const std::byte* row = job.rows + (first_row * job.row_bytes);
  const std::ptrdiff_t row_bytes = job.row_bytes;
  std::int32_t* const sums = job.sums + (first_row * job.sums_stride);
  std::array<Vecs<std::int32_t, kTileVectors>, kRows> tile;
  HALFPIXEL_UNROLL
  for (int i = 0; i < kRows; ++i) {
    HALFPIXEL_UNROLL
    for (int j = 0; j < kTileVectors; ++j) {
      tile[i][j] = job.accumulates
                       ? hn::LoadU(kWords, sums + (i * job.sums_stride) + (j * kWordLanes))
                       : hn::Zero(kWords);
    }
  }
  const std::byte* panel = job.panel;
  for (const std::byte* const end = row + (4 * job.words); row != end; row += 4) {
    Vecs<std::int32_t, kTileVectors> weights;
    HALFPIXEL_UNROLL
    for (int j = 0; j < kTileVectors; ++j, panel += kVectorBytes<std::int32_t>) {
      weights[j] = load<std::int32_t>(panel);
    }
    __builtin_prefetch(ahead, 0, 2);
    ahead += kWordLanes;
    HALFPIXEL_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const Words word = repeated_word(row + (i * row_bytes));
      HALFPIXEL_UNROLL
      for (int j = 0; j < kTileVectors; ++j) tile[i][j] = kAdd(tile[i][j], word, weights[j]);
    }
  }
  HALFPIXEL_UNROLL
  for (int i = 0; i < kRows; ++i) {
    HALFPIXEL_UNROLL
    for (int j = 0; j < kTileVectors; ++j) {
      hn::StoreU(tile[i][j], kWords, sums + (i * job.sums_stride) + (j * kWordLanes));
    }
  }
}

// Each tile prefetches an eighth of the next weights. The panels end in room for that.
template <auto kAdd>
void multiply(const PanelProduct& given) {
  const PanelProduct job = given;
  const std::ptrdiff_t bytes = job.words * kTileVectors * kVectorBytes<std::int32_t>;
  std::int64_t row = 0;
  const auto ahead = [&] { return job.panel + bytes + (row / kTileRows % 8 * (bytes / 8)); };
  for (; row + kTileRows <= job.row_count; row += kTileRows) {
    multiply_tile<kAdd, kTileRows>(job, row, ahead());
  }
  for (; row + 4 <= job.row_count; row += 4) multiply_tile<kAdd, 4>(job, row, ahead());
  for (; row < job.row_count; ++row) multiply_tile<kAdd, 1>(job, row, ahead());
}

// Each lane has a code of `first` in its lower half, and one of `second` in its upper half.
template <class Code>
HWY_INLINE Words paired_codes(const std::byte* first, const std::byte* second) {
#if HALFPIXEL_AVX2
  // These loads need no vector unit, and a shuffle within halves is quicker than a promotion.
  const __m256d both =
      _mm256_blend_pd(_mm256_broadcast_sd(reinterpret_cast<const double*>(first)),
                      _mm256_broadcast_sd(reinterpret_cast<const double*>(second)), 10);
  const __m256i bytes = _mm256_setr_epi16(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);
  const __m256i places = std::is_signed_v<Code> ? _mm256_slli_epi16(bytes, 8)
                                                : _mm256_or_si256(bytes, _mm256_set1_epi16(-256));
  const __m256i spread = _mm256_shuffle_epi8(_mm256_castpd_si256(both), places);
  return Words{std::is_signed_v<Code> ? _mm256_srai_epi16(spread, 8) : spread};
#else
  const hn::Rebind<Code, Tag<std::int32_t>> codes;
  const Words lower = hn::PromoteTo(kWords, load_lanes(codes, first));
  return hn::Or(std::is_signed_v<Code> ? hn::And(lower, splat(0xFFFF)) : lower,
                hn::ShiftLeft<16>(hn::PromoteTo(kWords, load_lanes(codes, second))));
#endif
}

template <class Code, int kVectors>
HWY_INLINE void multiply_vectors(const ChannelProduct& job, std::int64_t pixel,
                                 std::int64_t channel) {
  Vecs<std::int32_t, kVectors> sums;
  sums.fill(hn::Zero(kWords));
  const std::int32_t* weights = job.weights + channel;
  for (std::int64_t tap = 0; tap < job.taps; tap += 2, weights += job.weight_stride) {
    const std::byte* const first = job.sources[tap] + (pixel * job.steps[tap]) + channel;
    const std::byte* const second = job.sources[tap + 1] + (pixel * job.steps[tap + 1]) + channel;
    HALFPIXEL_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      const std::ptrdiff_t at = j * kWordLanes;
      sums[j] = add_pairs(sums[j], paired_codes<Code>(first + at, second + at),
                          hn::LoadU(kWords, weights + at));
    }
  }
  HALFPIXEL_UNROLL
  for (int j = 0; j < kVectors; ++j) {
    hn::StoreU(sums[j], kWords, job.sums + (pixel * job.sums_stride) + channel + (j * kWordLanes));
  }
}

template <class Code>
void multiply_channels_of(const ChannelProduct& given) {
  const ChannelProduct job = given;
  for (std::int64_t pixel = 0; pixel < job.pixels; ++pixel) {
    std::int64_t channel = 0;
    for (; channel + (6 * kWordLanes) <= job.channels; channel += 6 * kWordLanes) {
      multiply_vectors<Code, 6>(job, pixel, channel);
    }
    for (; channel + (4 * kWordLanes) <= job.channels; channel += 4 * kWordLanes) {
      multiply_vectors<Code, 4>(job, pixel, channel);
    }
    // The last vector overlaps the one before, so that nothing beyond the input is read.
    for (; channel < job.channels && job.channels >= kWordLanes; channel += kWordLanes) {
      multiply_vectors<Code, 1>(job, pixel, std::min(channel, job.channels - kWordLanes));
    }
    for (; channel < job.channels; ++channel) {
      std::int32_t sum = 0;
      for (std::int64_t tap = 0; tap < job.taps; ++tap) {
        const std::int32_t pair = job.weights[(tap / 2 * job.weight_stride) + channel];
        sum += static_cast<Code>(job.sources[tap][(pixel * job.steps[tap]) + channel]) *
               static_cast<std::int16_t>(pair >> (tap % 2 * 16));
      }
      job.sums[(pixel * job.sums_stride) + channel] = sum;
    }
  }
}

void multiply_channels(const ChannelProduct& job) {
  (job.is_signed ? multiply_channels_of<std::int8_t> : multiply_channels_of<std::uint8_t>)(job);
}

using LowBytes = hn::Rebind<std::uint8_t, Tag<std::int32_t>>;

HWY_INLINE hn::Vec<LowBytes> low_bytes(Words words) {
#if HALFPIXEL_AVX512
  // Highway 1.0.3's TruncateTo takes the wrong bytes on a CPU with VBMI.
  return {_mm512_maskz_cvtepi32_epi8(0xFFFF, words.raw)};
#else
  return hn::TruncateTo(LowBytes(), bits_as<std::uint32_t>(words));
#endif
}

template <bool kIsWhole>
HWY_INLINE std::int32_t* rescale_vector(const Rescaling& job, std::int64_t column,
                                        std::int64_t first_row, std::int64_t end_row,
                                        std::int32_t* doubts) {
  constexpr Tag<float> kFloats;
  // The last place of a float near 1.5·2^23 is 1, and its low byte is that of the whole number.
  const Vec<float> shifter = splat(0x1.8p23F);
  const Words offset = hn::LoadU(kWords, job.offsets + column);
  const Vec<float> multiplier = hn::LoadU(kFloats, job.multipliers + column);
  const Vec<float> addend = hn::LoadU(kFloats, job.addends + column);
  const Vec<float> limit = hn::LoadU(kFloats, job.limits + column);
  const Vec<float> low = splat(job.low);
  const Vec<float> high = splat(job.high);
  const Words zero = splat(job.zero);
  const std::int64_t count = kIsWhole ? kWordLanes : job.columns - column;
  const std::int32_t* sums = job.sums + (first_row * job.sums_stride) + column;
  std::byte* codes = job.codes + (first_row * job.codes_stride) + column;
  for (std::int64_t row = first_row; row < end_row; ++row) {
    const Vec<float> sum = hn::ConvertTo(kFloats, hn::Add(hn::LoadU(kWords, sums), offset));
    const Vec<float> steps = hn::Min(hn::Max(hn::MulAdd(sum, multiplier, addend), low), high);
    const Vec<float> shifted = hn::Add(steps, shifter);
    const auto code = low_bytes(hn::Add(bits_as<std::int32_t>(shifted), zero));
    std::array<std::byte, kWordLanes> part;
    store_lanes(code, LowBytes(), kIsWhole ? codes : part.data());
    if (!kIsWhole) std::memcpy(codes, part.data(), count);
    const Mask<float> in_doubt = hn::Gt(hn::Abs(hn::Sub(steps, hn::Sub(shifted, shifter))), limit);
    if (HWY_UNLIKELY(!hn::AllFalse(kFloats, in_doubt))) {
      std::array<std::uint8_t, 8> lanes{};
      hn::StoreMaskBits(kFloats, in_doubt, lanes.data());
      for (std::int64_t lane = 0; lane < count; ++lane) {
        if (((lanes[lane / 8] >> (lane % 8)) & 1) == 0) continue;
        *doubts++ = static_cast<std::int32_t>(sums - job.sums + lane);
      }
    }
    sums += job.sums_stride;
    codes += job.codes_stride;
  }
  return doubts;
}

#if HALFPIXEL_AVX2
HWY_NOINLINE std::int32_t* rescale_two_vectors(const Rescaling& job, std::int64_t column,
                                               std::int64_t first_row, std::int64_t end_row,
                                               std::int32_t* doubts) {
  doubts = rescale_vector<true>(job, column, first_row, end_row, doubts);
  return rescale_vector<true>(job, column + kWordLanes, first_row, end_row, doubts);
}

HWY_INLINE __m256i bytes_of(float code) {
  return _mm256_set1_epi8(static_cast<char>(static_cast<int>(code)));
}

template <class T>
HWY_INLINE Vecs<T, 2> two_vectors(const T* from) {
  return {hn::LoadU(Tag<T>(), from), hn::LoadU(Tag<T>(), from + kLanes<T>)};
}

// Two vectors of two rows at a time, in half the instructions. Each result is made in 16.16 fixed
// point with ½ and a margin added, so its upper half is the code, and a lower half under twice the
// margin shows that it is near a tie. Those rows go to rescale_vector(), and so does an overflow,
// which gives −2^31.
//
// In units of 2^-16, a result that is not clamped is within 4 + 2^-8·|addend| of rescale_vector()'s
// steps: that, this one's addend and its result each round once, by at most 1, and the conversion
// by ½. A limit leaves more room than 2^-8·|addend|, and the margin takes that room twice.
HWY_INLINE std::int32_t* rescale_sixteen(const Rescaling& job, std::int64_t column,
                                         std::int32_t* doubts) {
  constexpr Tag<float> kFloats;
  const Vec<float> one = splat(0x1p16F);
  const auto limits = two_vectors(job.limits + column);
  const Vec<float> room = hn::Max(hn::Sub(splat(0.5F), hn::Min(limits[0], limits[1])), splat(0.0F));
  const Vec<float> margin = hn::Ceil(hn::MulAdd(room, splat(0x1p17F), splat(4.0F)));
  if (!hn::AllTrue(kFloats, hn::Lt(room, splat(0.2F)))) {
    return rescale_two_vectors(job, column, 0, job.rows, doubts);
  }
  const __m256i near = hn::ConvertTo(kWords, hn::Add(margin, margin)).raw;
  // The codes are packed as int8, so those of uint8 are taken from −128.
  const std::int32_t flip = static_cast<float>(job.zero) + job.low < 0 ? 0 : 128;
  const auto zero = static_cast<float>(job.zero - flip);
  const auto offsets = two_vectors(job.offsets + column);
  auto multipliers = two_vectors(job.multipliers + column);
  auto addends = two_vectors(job.addends + column);
  for (int j = 0; j < 2; ++j) {
    multipliers[j] = hn::Mul(multipliers[j], one);
    addends[j] = hn::MulAdd(addends[j], one, hn::Add(splat((zero + 0.5F) * 0x1p16F), margin));
  }
  const __m256i low = bytes_of(job.low + zero);
  const __m256i high = bytes_of(job.high + zero);
  const __m256i flipped = bytes_of(static_cast<float>(flip));
  const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);

  const std::ptrdiff_t sums_stride = job.sums_stride;
  const std::ptrdiff_t codes_stride = job.codes_stride;
  const std::int32_t* sums = job.sums + column;
  std::byte* codes = job.codes + column;
  const std::int64_t pairs_end = job.rows & ~1;
  for (std::int64_t row = 0; row < pairs_end; row += 2) {
    __m256i least = _mm256_set1_epi8(-1);
    Vecs<std::int32_t, 4> wholes;
    HALFPIXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Words sum = hn::LoadU(kWords, sums + (i / 2 * sums_stride) + (i % 2 * kWordLanes));
      const Vec<float> real = hn::ConvertTo(kFloats, hn::Add(sum, offsets[i % 2]));
      const __m256i fixed =
          _mm256_cvtps_epi32(hn::MulAdd(real, multipliers[i % 2], addends[i % 2]).raw);
      least = i == 0 ? fixed : _mm256_min_epu16(least, fixed);
      wholes[i].raw = _mm256_srai_epi32(fixed, 16);
    }
    __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(wholes[0].raw, wholes[1].raw),
                                        _mm256_packs_epi32(wholes[2].raw, wholes[3].raw));
    packed = _mm256_xor_si256(_mm256_min_epi8(_mm256_max_epi8(packed, low), high), flipped);
    packed = _mm256_permutevar8x32_epi32(packed, in_order);
    _mm256_storeu2_m128i(reinterpret_cast<__m128i*>(codes + codes_stride),
                         reinterpret_cast<__m128i*>(codes), packed);
    const __m256i is_near = _mm256_subs_epu16(near, least);
    if (HWY_UNLIKELY(_mm256_testz_si256(is_near, is_near) == 0)) {
      doubts = rescale_two_vectors(job, column, row, row + 2, doubts);
    }
    sums += 2 * sums_stride;
    codes += 2 * codes_stride;
  }
  return pairs_end == job.rows ? doubts
                               : rescale_two_vectors(job, column, pairs_end, job.rows, doubts);
}
#endif

std::int64_t rescale(const Rescaling& given) {
  const Rescaling job = given;
  std::int32_t* doubts = job.doubts;
  std::int64_t column = 0;
#if HALFPIXEL_AVX2
  for (; column + 16 <= job.columns; column += 16) doubts = rescale_sixteen(given, column, doubts);
#endif
  for (; column + kWordLanes <= job.columns; column += kWordLanes) {
    doubts = rescale_vector<true>(job, column, 0, job.rows, doubts);
  }
  if (column < job.columns) doubts = rescale_vector<false>(job, column, 0, job.rows, doubts);
  return doubts - job.doubts;
}

// The last vector overlaps the one before. False, with nothing done, if they fill none.
template <class Halves>
HWY_INLINE bool widen_by(Halves halves, const std::byte* codes, std::int64_t count,
                         std::uint8_t flip, std::int16_t zero, std::byte* terms) {
  constexpr auto kCount = static_cast<std::int64_t>(hn::MaxLanes(Halves()));
  const hn::Rebind<std::uint8_t, Halves> bytes;
  if (count < kCount) return false;
  for (std::int64_t next = 0; next < count; next += kCount) {
    const std::int64_t i = std::min(next, count - kCount);
    const auto flipped = hn::Xor(load_lanes(bytes, codes + i), hn::Set(bytes, flip));
    store_lanes(hn::Sub(hn::PromoteTo(halves, flipped), hn::Set(halves, zero)), halves,
                terms + (2 * i));
  }
  return true;
}

void widen(const std::byte* codes, std::int64_t count, std::uint8_t flip, std::int16_t zero,
           std::byte* terms) {
  if (widen_by(Tag<std::int16_t>(), codes, count, flip, zero, terms)) return;
  if (widen_by(hn::CappedTag<std::int16_t, 8>(), codes, count, flip, zero, terms)) return;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto term =
        static_cast<std::int16_t>((static_cast<std::uint8_t>(codes[i]) ^ flip) - zero);
    std::memcpy(terms + (2 * i), &term, sizeof term);
  }
}

LayerKernels make_kernels() {
  LayerKernels kernels{.panel_columns = kTileVectors * kWordLanes,
                       .tile_rows = kTileRows,
                       .multiply_words = multiply<add_pairs>,
                       .multiply_channels = multiply_channels,
                       .rescale = rescale,
                       .widen = widen};
#if HALFPIXEL_ADDS_QUADS
  kernels.multiply_bytes = multiply<add_quads>;
#endif
  return kernels;
}

}  // namespace

// Call it only on a CPU that has the instruction set.
const LayerKernels* layer_kernels() { return &made_once<LayerKernels, make_kernels>(); }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
