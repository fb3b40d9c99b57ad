// Double-double arithmetic: for 64-bit types, and for tiles that are full of ties. Each value is a
// high part, a low part and a magnitude, Σ|weight · sample|, on which its error bound rests.
//
// The error bound. The symbols are those of docs/proofs.md.
//
// 64-bit types, and tiles in which the brackets leave many doubts, use pairs of doubles. Errors
// here are in units of u²·A, with u = 2⁻⁵³.
//
// - A product of pairs drops low · low and rounds twice. It errs by at most 14, and leaves a
//   low part below 5u of itself.
// - The high parts are added without error (Knuth's two-sum). The sum of the low parts stays
//   below (T + 5)u·A, and two additions to it round at each of the T taps: 2T(T + 5) in all.
// - The weights err by 16, and multiplying by the inverse of their sum by 8.
//
// So a pass errs by less than 2T(T + 5) + 40, and the last steps add 32. An underflow errs by
// 2⁻¹⁰⁷⁵. Where the samples are small enough for that to matter, 2⁻¹⁰⁰⁰ is added to the bound,
// which covers 2⁴⁰ of them at a gain of 2³⁰.
//
// Ties. No estimate can round a tie, but it can prove one. Let D bound the result's
// denominator. y is a multiple of q/D, and a boundary β is a multiple of half the output's
// unit, h. So y = β, or |y − β| ≥ min(q, h)/D. If the error bound is below an eighth of that
// and the estimate is still in doubt, then y = β, and it goes to even. In the same way, an
// estimate within q/(2D) of zero, its error included, is exactly zero.
#include "cpu/kernels/doubt_lists.h"
#include "cpu/kernels/table.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using V = Vec<double>;
using Word = std::uint64_t;

struct Pair {
  V high, low;
};

// a + b, exactly (Knuth).
HWY_INLINE Pair two_sum(V a, V b) {
  const V sum = hn::Add(a, b);
  const V b_part = hn::Sub(sum, a);
  return {sum, hn::Add(hn::Sub(a, hn::Sub(sum, b_part)), hn::Sub(b, b_part))};
}

// Drops only low · low.
HWY_INLINE Pair product(Pair a, Pair b) {
  const V high = hn::Mul(a.high, b.high);
  const V rest = fused(a.high, b.high, hn::Neg(high));
  return {high, hn::MulAdd(a.low, b.high, hn::MulAdd(a.high, b.low, rest))};
}

template <int kInputPlanes>
void filter_planes(const RowFilter& job, Rows target) {
  const RowFilter filter = job;  // A copy, which the stores can't alias.
  const V zero = splat(0.0);
  for (int row = 0; row < filter.outputs; ++row) {
    const RowTaps<double> taps(filter, row);
    const double* weights_low =
        filter.weights_low != nullptr ? filter.weights_low + row * filter.weight_stride : nullptr;
    const Pair inverse = filter.inverse_high != nullptr
                             ? Pair{splat(filter.inverse_high[row]), splat(filter.inverse_low[row])}
                             : Pair{splat(1.0), zero};
    for (std::ptrdiff_t at = 0; at < filter.width * std::ptrdiff_t{8}; at += kVectorBytes<double>) {
      Pair sum{zero, zero};
      V magnitude = zero;
      const std::byte* from = taps.first + at;
      for (int tap = 0; tap < taps.count; ++tap, from += taps.stride) {
        if (taps.weights[tap] == 0) continue;  // R7
        const Pair weight{splat(taps.weights[tap]),
                          weights_low != nullptr ? splat(weights_low[tap]) : zero};
        const Pair sample{load<double>(from),
                          kInputPlanes > 1 ? load<double>(from + filter.plane) : zero};
        const V size =
            kInputPlanes > 2 ? load<double>(from + 2 * filter.plane) : hn::Abs(sample.high);
        const Pair term = product(weight, sample);
        const Pair highs = two_sum(sum.high, term.high);
        sum = {highs.high, hn::Add(sum.low, hn::Add(highs.low, term.low))};
        magnitude = hn::MulAdd(hn::Abs(weight.high), size, magnitude);
      }
      const Pair result = product(two_sum(sum.high, sum.low), inverse);
      store<double>(result.high, target[row] + at);
      store<double>(result.low, target[row] + at + filter.plane);
      store<double>(hn::Mul(magnitude, inverse.high), target[row] + at + 2 * filter.plane);
    }
  }
}

void filter_wide(const RowFilter& filter, Rows target) {
  constexpr std::array kByPlanes{filter_planes<1>, filter_planes<2>, filter_planes<3>};
  kByPlanes[static_cast<std::size_t>(filter.input_planes - 1)](filter, target);
}

struct Rounded {
  V value;
  Mask<double> certain;
};

// If a result is within `error` of an estimate, and so is a rounding boundary that is a multiple of
// `half_unit`, and the two could not be that close and yet differ, then the result is a tie.
HWY_INLINE Mask<double> must_be_tie(V error, V half_unit, const WideRounding& rounding) {
  const V apart = hn::Mul(half_unit, splat(rounding.inverse_denominator));
  const V reach = hn::Mul(error, splat(8.0));
  return hn::And(hn::Lt(reach, apart), hn::Lt(reach, splat(rounding.grain)));
}

// An inexact sum takes the neighbour with an odd last bit, which rounds to any narrower type as
// the exact sum does.
HWY_INLINE V add_to_odd(V a, V b) {
  const Pair sum = two_sum(a, b);
  const auto opposed = hn::ShiftRight<63>(bits_as<Word>(hn::Xor(sum.high, sum.low)));
  const auto odd = hn::Or(hn::Sub(bits_as<Word>(sum.high), opposed), splat(Word{1}));
  return hn::IfThenElse(hn::Eq(sum.low, splat(0.0)), sum.high, bits_as<double>(odd));
}

HWY_INLINE V round_sum(V a, V b, const TypeFacts& type) {
  return type.bits == 64 ? hn::Add(a, b) : round_to_precision(add_to_odd(a, b), type);
}

HWY_INLINE Rounded round_to_float(Pair value, V error, const WideRounding& rounding) {
  const TypeFacts& type = rounding.output;
  const V below = round_sum(value.high, hn::Sub(value.low, error), type);
  const V above = round_sum(value.high, hn::Add(value.low, error), type);
  const auto same =
      hn::RebindMask(Tag<double>(), hn::Eq(bits_as<Word>(below), bits_as<Word>(above)));
  const V half_unit = hn::Mul(hn::Sub(above, below), splat(0.5));
  const V middle = hn::Add(below, half_unit);
  const V tie = type.bits == 64 ? middle : round_to_precision(middle, type);
  const auto decided = hn::Or(same, must_be_tie(error, half_unit, rounding));
  V result = hn::IfThenElse(same, below, tie);
  // A narrower type is stored by way of a sum, which would lose the sign of a true zero.
  if (type.bits != 64) result = hn::Add(result, hn::CopySign(splat(0x1p-1000), result));
  return {result, hn::And(decided, hn::IsFinite(half_unit))};
}

HWY_INLINE V nearest_whole(V value) {
  return hn::Sub(hn::Add(value, splat(kWholeMagic)), splat(kWholeMagic));
}

HWY_INLINE Vec<Word> to_word(V whole) {
  const V magic = splat(kWholeMagic);
  return hn::Sub(bits_as<Word>(hn::Add(whole, magic)), bits_as<Word>(magic));
}

// top · 2^32 + rest as a 64-bit integer, saturated.
HWY_INLINE V saturate_to_word(V top, V rest, const TypeFacts& type) {
  const double lowest_top = type.is_signed_int() ? -0x1p31 : 0;
  // Rounding these sums can't change their signs.
  const V over_lowest = hn::MulAdd(hn::Sub(top, splat(lowest_top)), splat(0x1p32), rest);
  const V over_end = hn::MulAdd(hn::Sub(top, splat(lowest_top + 0x1p32)), splat(0x1p32), rest);
  const auto lowest = static_cast<Word>(lowest_integer(type));
  V word = bits_as<double>(hn::Add(hn::ShiftLeft<32>(to_word(top)), to_word(rest)));
  word = hn::IfThenElse(hn::Lt(over_lowest, splat(0.0)), bits_as<double>(splat(lowest)), word);
  return hn::IfThenElse(hn::Lt(over_end, splat(0.0)), word, bits_as<double>(splat(lowest - 1)));
}

HWY_INLINE Rounded round_to_integer(Pair value, V error, const WideRounding& rounding) {
  // A multiple of 2^32 is set aside, so that what is left can be rounded in doubles.
  const V top = nearest_whole(hn::Mul(value.high, splat(0x1p-32)));
  const Pair rest = two_sum(hn::NegMulAdd(top, splat(0x1p32), value.high), value.low);
  const V near = nearest_whole(rest.high);
  const V floor = hn::Sub(near, hn::IfThenElseZero(hn::Gt(near, rest.high), splat(1.0)));
  const V boundary = hn::Add(floor, splat(0.5));
  const V excess = hn::Add(hn::Sub(rest.high, boundary), rest.low);
  const auto clear = hn::Gt(hn::Abs(excess), hn::Add(error, error));
  const V stepped = hn::Add(floor, hn::IfThenElseZero(hn::Gt(excess, splat(0.0)), splat(1.0)));
  const V whole = hn::IfThenElse(clear, stepped, nearest_whole(boundary));
  const auto decided = hn::Or(clear, must_be_tie(error, splat(0.5), rounding));
  return {rounding.output.bits == 64 ? saturate_to_word(top, whole, rounding.output)
                                     : hn::MulAdd(top, splat(0x1p32), whole),
          hn::And(decided, hn::Lt(hn::Abs(value.high), splat(0x1p80)))};
}

template <bool kFloat>
void round_planes(Rows sums, std::ptrdiff_t plane, int count, int width, WideRounding rounding,
                  Doubts& doubts) {
  const bool mapped = rounding.input_zero != 0 || rounding.scale != 1 || rounding.scale_low != 0;
  const BinaryNumber nan{.kind = BinaryNumber::Class::nan};
  const V nan_result = bits_as<double>(splat(round_to_bits(
      rounding.output.bits == 64 ? rounding.output : facts_of(ElementType::float64), nan)));
  for (int row = 0; row < count; ++row) {
    for (std::ptrdiff_t x = 0; x < width; x += kLanes<double>) {
      std::byte* const at = sums[row] + x * sizeof(double);
      Pair value{load<double>(at), load<double>(at + plane)};
      if (mapped) {
        const Pair centred = two_sum(value.high, splat(-rounding.input_zero));
        value = product(two_sum(centred.high, hn::Add(centred.low, value.low)),
                        {splat(rounding.scale), splat(rounding.scale_low)});
      }
      value = two_sum(value.high, value.low);
      const V magnitude = load<double>(at + 2 * plane);
      V error = hn::MulAdd(magnitude, splat(rounding.error), splat(rounding.error_floor));
      // Nothing but zero is this close to zero.
      const auto zero = hn::Lt(hn::Add(hn::Abs(value.high), error), splat(rounding.grain / 2));
      value = {hn::IfThenZeroElse(zero, value.high), hn::IfThenZeroElse(zero, value.low)};
      error = hn::IfThenZeroElse(zero, error);
      const Rounded rounded = kFloat ? round_to_float(value, error, rounding)
                                     : round_to_integer(value, error, rounding);
      // Magnitudes can't cancel, so one is NaN only if a sample with weight is.
      const auto is_nan = hn::IsNaN(magnitude);
      store<double>(hn::IfThenElse(is_nan, nan_result, rounded.value), at);
      const auto doubtful = hn::Not(hn::Or(rounded.certain, is_nan));
      if (!hn::AllFalse(Tag<double>(), doubtful)) {
        note_doubts(doubts, lane_bits<double>(doubtful), row, x, width);
      }
    }
  }
}

void round_wide(Rows sums, std::ptrdiff_t plane, int count, int width, const WideRounding& rounding,
                Doubts& doubts) {
  (rounding.output.is_float() ? round_planes<true> : round_planes<false>)(sums, plane, count, width,
                                                                          rounding, doubts);
}

}  // namespace

void add_wide_kernels(ResizeKernels& kernels) {
  kernels.wide.filter = filter_wide;
  kernels.round_wide = round_wide;
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
