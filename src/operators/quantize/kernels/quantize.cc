// QuantizeLinear (Q1 to Q3).
//
// Why its products may stand for quotients, with u = 2⁻²⁴ and the scale s. The symbols are those of
// docs/proofs.md.
//
// A reciprocal, for 8 bits or fewer. Let r = RN(1/s), with 2⁻¹⁰⁰ < |s| < 2¹⁰⁰, and let r₋ and
// r₊ be RN(r·(1 ∓ 4u)). After their two roundings they are still more than u from 1/s,
// relatively, so the rounded quotient lies strictly between x·r₋ and x·r₊; or all three are too
// small or too large for that to matter. One fused multiply-add rounds each product, plus the
// zero point, to a whole number. If the two agree, the quotient is no tie, and rounds to the
// same. Otherwise the kernel divides.
//
// A 16-bit precision. A quotient of two numbers of t bits, rounded first to at least 2t + 2
// bits, rounds to t bits as it would directly. So the kernels divide in float32 and round
// again.
//
// With one float16 scale and an output of 8 bits or fewer, they multiply by r. A boundary β of
// float16 has an odd significand of 12 bits, so s·β has 12 to 23 bits and cannot be x. They
// differ by more than 2u(1 + 2⁻¹¹), relatively. r errs by at most u and the product by at most
// u, so it stays strictly on the quotient's side of β. Quotients outside float16's normal range
// give 0 or saturate either way.
#include "operators/quantize/kernels/codes.h"
#include "operators/quantize/kernels/groups.h"
#include "operators/quantize/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using enum ElementType;

constexpr std::size_t kScale = 0;
constexpr std::size_t kZero = 1;

// A float32 quotient has more than twice the bits of a 16-bit one, so rounding it again is safe.
template <ElementType kPrecision, ElementType kInput>
HWY_INLINE Vec<float> narrow_quotient(Vec<float> x, Vec<float> scale) {
  if constexpr (kInput != kPrecision) x = nearest_in<kPrecision>(x);
  return nearest_in<kPrecision>(hn::Div(x, nearest_in<kPrecision>(scale)));
}

// Of two float16s, for an 8-bit integer, to which float16's range makes no difference. The product
// is never a tie, and is on the quotient's side of each.
[[maybe_unused]] HWY_INLINE Vec<float> half_quotient(Vec<float> x, Vec<float> inverse) {
  const auto bits = bits_as<Code>(hn::Mul(x, inverse));
  return bits_as<float>(hn::And(hn::Add(bits, splat<Code>(0x1000)), splat<Code>(-0x2000)));
}

// By a power of two, which is exact unless it leaves float32's range. It then matters only that the
// quotient is neither zero nor infinite, and only to what a float zero point makes of it.
HWY_INLINE Vec<float> unbounded_quotient(Vec<float> x, Vec<float> scale) {
  const auto quotient = hn::Div(x, scale);
  const auto is_regular = hn::AndNot(hn::Eq(x, splat(0.0F)), hn::IsFinite(x));
  const auto size = hn::Min(hn::Max(hn::Abs(quotient), splat(0x1p-100F)), splat(0x1p100F));
  return hn::IfThenElse(hn::And(is_regular, hn::Eq(scale, scale)), hn::CopySign(size, x), quotient);
}

// Rounds x/scale + zero twice, with reciprocals just too small and just too large. A vector whose
// two results differ has an element near a threshold, and must be divided.
class ReciprocalBracket {
 public:
  static bool suits(float scale) {
    return std::abs(scale) > 0x1p-100F && std::abs(scale) < 0x1p100F;
  }

  HWY_INLINE ReciprocalBracket(float scale, float zero)
      : smaller_(splat(1 / scale * (1 - 0x1p-22F))),
        larger_(splat(1 / scale * (1 + 0x1p-22F))),
        offset_(splat(kRounder + zero)) {}

  // The rounded sum plus kRounder. Sets bits of `doubts` where that may be wrong.
  HWY_INLINE Vec<float> operator()(Vec<float> x, Vec<float>& doubts) const {
    const auto rounded = fused(x, smaller_, offset_);
    doubts = hn::Or(doubts, hn::Xor(rounded, fused(x, larger_, offset_)));
    return rounded;
  }

 private:
  Vec<float> smaller_, larger_, offset_;
};

// Stores codes_of(x, index) for each group of four vectors, which starts at element `index`.
template <ElementType kInput, class Encoder, bool kPrefetch = false, class CodesOf>
HWY_INLINE void encode_groups(const QuantizeJob& job, const CodesOf& codes_of) {
  constexpr int kBytes = kFactsOf<kInput>.bytes();
  constexpr int kOutputBytes = kFactsOf<Encoder::kStored>.bytes();
  const NativeDecoder<kInput> decode(kFactsOf<kInput>);
  for_each_group<kBytes, kOutputBytes>(
      job.input, job.output, job.count,
      [&](const std::byte* from, std::byte* to, std::ptrdiff_t index) HALFPIXEL_BODY {
        Vecs<float, 4> x;
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < 4; ++i, from += kLanes<float> * kBytes) {
          if (kPrefetch && !HALFPIXEL_PLAIN) prefetch(from, 4096);
          x[i] = decode(from);
        }
        store_codes<Encoder::kStored>(codes_of(x, index), to, kGroup * kOutputBytes);
      });
}

// The same with code_of(x, scale, zero) for each vector.
template <ElementType kInput, class Encoder, class Parameters, class CodeOf>
HWY_INLINE void encode_vectors(const QuantizeJob& job, const CodeOf& code_of) {
  const Parameters parameter(job);
  // Three streams at once leave the hardware's prefetcher behind.
  encode_groups<kInput, Encoder, std::is_same_v<Parameters, ByElement>>(
      job, [&](const Vecs<float, 4>& x, std::ptrdiff_t index) HALFPIXEL_BODY {
        Codes<float> codes;
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < 4; ++i, index += kLanes<float>) {
          codes[i] = code_of(x[i], parameter(kScale, index), parameter(kZero, index));
        }
        return codes;
      });
}

// Whether a division in float32 gives the quotient that Q1 asks for.
template <class Encoder>
bool divides_plainly(const QuantizeFormat& format) {
  const int precision = format.precision.precision;
  return precision == kFactsOf<float32>.precision || (precision == 0 && !Encoder::kFloat);
}

template <ElementType kInput, class Encoder, class Parameters>
void quantize(const QuantizeFormat& format, const QuantizeJob& job) {
  const Encoder encode(format.output, format.saturate);
  if (divides_plainly<Encoder>(format)) {
    encode_vectors<kInput, Encoder, Parameters>(
        job, [&](Vec<float> x, Vec<float> scale, Vec<float> zero)
                 HALFPIXEL_BODY { return encode(hn::Div(x, scale), zero); });
  } else if constexpr (kInput != int32) {
    const int precision = format.precision.precision;
    encode_vectors<kInput, Encoder, Parameters>(
        job, [&](Vec<float> x, Vec<float> scale, Vec<float> zero) HALFPIXEL_BODY {
          const bool is_half = precision == kFactsOf<float16>.precision;
          return encode(Encoder::kFloat && precision == 0 ? unbounded_quotient(x, scale)
                        : is_half ? narrow_quotient<float16, kInput>(x, scale)
                                  : narrow_quotient<bfloat16, kInput>(x, scale),
                        zero);
        });
  }
}

// One scale repays its reciprocal. 16-bit outputs would be in doubt too often.
template <ElementType kInput>
HWY_INLINE bool quantize_by_shortcut(const QuantizeFormat& format, const QuantizeJob& job,
                                     const IntEncoder<uint8>& encode) {
  using Encoder = IntEncoder<uint8>;
  const float scale = *job.parameters[kScale];
  const float zero = *job.parameters[kZero];
  if constexpr (kInput == float16) {
    if (format.precision.precision == kFactsOf<float16>.precision) {
      const auto inverse = hn::Div(splat(1.0F), nearest_in<float16>(splat(scale)));
      encode_vectors<kInput, Encoder, Uniform<2>>(
          job, [&](Vec<float> x, Vec<float> /*scale*/, Vec<float> zeros)
                   HALFPIXEL_BODY { return encode(half_quotient(x, inverse), zeros); });
      return true;
    }
  }
  if (!divides_plainly<Encoder>(format) || !ReciprocalBracket::suits(scale)) return false;
  const ReciprocalBracket bracket(scale, zero);
  encode_groups<kInput, Encoder>(job, [&](const Vecs<float, 4>& x,
                                          std::ptrdiff_t /*index*/) HALFPIXEL_BODY {
    Codes<float> codes;
    auto doubts = splat(0.0F);
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) codes[i] = encode.saturate(bracket(x[i], doubts));
    if (HWY_UNLIKELY(!hn::AllTrue(Tag<Code>(), hn::Eq(bits_as<Code>(doubts), splat<Code>(0))))) {
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        codes[i] = encode(hn::Div(x[i], splat(scale)), splat(zero));
      }
    }
    return codes;
  });
  return true;
}

// The usual zero point needs no test at each vector.
template <ElementType kInput>
HWY_INLINE bool quantize_by_shortcut(const QuantizeFormat& format, const QuantizeJob& job,
                                     const SmallFloatEncoder& encode) {
  if (!divides_plainly<SmallFloatEncoder>(format) || *job.parameters[kZero] != 0) return false;
  encode_vectors<kInput, SmallFloatEncoder, Uniform<2>>(
      job, [&](Vec<float> x, Vec<float> scale, Vec<float> zero)
               HALFPIXEL_BODY { return encode.with_no_zero(hn::Div(x, scale), zero); });
  return true;
}

template <ElementType kInput, class Encoder>
void quantize_uniformly(const QuantizeFormat& format, const QuantizeJob& job) {
  if constexpr (Encoder::kStored == uint8 && !HALFPIXEL_PLAIN) {
    if (quantize_by_shortcut<kInput>(format, job, Encoder(format.output, format.saturate))) return;
  }
  quantize<kInput, Encoder, Uniform<2>>(format, job);
}

// To a float type of at most 32 bits, with overflow; any other precision leaves the value.
HWY_INLINE Vec<double> convert(Vec<double> value, const TypeFacts& precision) {
  if (precision.bits == 0 || precision.bits == 64) return value;
  const auto rounded = round_to_precision(value, precision);
  const auto limit = std::bit_cast<double>(std::int64_t{1025 - precision.min_exponent} << 52);
  const auto infinity = hn::CopySign(splat(std::numeric_limits<double>::infinity()), value);
  return hn::IfThenElse(hn::Ge(hn::Abs(rounded), splat(limit)), infinity, rounded);
}

// Rounds to odd in float32, within a range whose ends every output type treats as all beyond them.
HWY_INLINE void store_odd_floats(Vec<double> value, std::byte* to) {
  const auto size = hn::Abs(value);
  const auto odd = odd_float(hn::Min(hn::Max(size, splat(0x1p-100)), splat(0x1p100)));
  value = hn::IfThenElse(hn::And(hn::Gt(size, splat(0.0)), hn::IsFinite(size)),
                         hn::CopySign(odd, value), value);
  const hn::Rebind<float, Tag<double>> floats;
  store_lanes(hn::DemoteTo(floats, value), floats, to);
}

// What is left to round: the quotient, plus the zero point if the output is a float.
template <class Encoder>
HWY_INLINE Vec<double> wide_value(Vec<double> x, Vec<double> scale, Vec<double> zero,
                                  const TypeFacts& precision, const Encoder& encode) {
  const auto quotient =
      convert(hn::Div(convert(x, precision), convert(scale, precision)), precision);
  auto rest = splat(0.0);
  if (precision.bits == 0) rest = hn::Mul(fused(hn::Neg(quotient), scale, x), scale);
  if constexpr (Encoder::kFloat) {
    const auto sum = hn::Add(quotient, encode.addend(zero));
    const auto lost = lost_in_sum(quotient, zero, sum);
    return round_to_odd<double>(sum, hn::IfThenElse(hn::Eq(lost, splat(0.0)), rest, lost));
  }
  return round_to_odd<double>(quotient, rest);
}

template <ElementType kInput, class Encoder>
void quantize_wide(const QuantizeFormat& format, const QuantizeJob& job) {
  constexpr int kBytes = kFactsOf<kInput>.bytes();
  constexpr int kOutputBytes = kFactsOf<Encoder::kStored>.bytes();
  const Encoder encode(format.output, format.saturate);
  const ByElement parameter(job);
  for_each_group<kBytes, kOutputBytes>(
      job.input, job.output, job.count,
      [&](const std::byte* from, std::byte* to, std::ptrdiff_t index) HALFPIXEL_BODY {
        std::array<std::byte, 4 * kGroup> values;
        for (std::ptrdiff_t i = 0; i < kGroup; i += kLanes<double>) {
          const std::byte* lanes = parameter.address(kScale, index + i);
          const auto scale = format.int32_scale ? load_elements<double, int32>(lanes)
                                                : load_elements<double, float32>(lanes);
          const auto zero = load_elements<double, float32>(parameter.address(kZero, index + i));
          const auto x = load_elements<double, kInput>(from + i * kBytes);
          store_odd_floats(wide_value(x, scale, zero, format.precision, encode), &values[4 * i]);
        }
        Codes<float> codes;
        for (std::size_t i = 0; i < 4; ++i, index += kLanes<float>) {
          const auto value = load<float>(&values[i * kVectorBytes<float>]);
          if constexpr (Encoder::kFloat) {
            codes[i] = encode.round(value);
          } else {
            codes[i] = encode(value, parameter(kZero, index));
          }
        }
        store_codes<Encoder::kStored>(codes, to, kGroup * kOutputBytes);
      });
}

template <class Encoder>
KernelChoice choose_by_input(ElementType input, bool wide) {
  KernelChoice choice;
  for_each_of<float32, float16, bfloat16, int32>([&]<ElementType kInput>() HWY_ATTR {
    if (input != kInput) return;
    choice =
        wide ? KernelChoice{.by_element = quantize_wide<kInput, Encoder>}
             : KernelChoice{quantize_uniformly<kInput, Encoder>, quantize<kInput, Encoder, ByBlock>,
                            quantize<kInput, Encoder, ByElement>};
  });
  return choice;
}

KernelChoice choose(ElementType input, ElementType output, bool wide) {
  if (facts_of(output).is_small_float()) return choose_by_input<SmallFloatEncoder>(input, wide);
  return facts_of(output).bits == 16 ? choose_by_input<IntEncoder<uint16>>(input, wide)
                                     : choose_by_input<IntEncoder<uint8>>(input, wide);
}

}  // namespace

void add_quantize_kernels(QuantizeKernels& kernels) { kernels.quantize = choose; }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
