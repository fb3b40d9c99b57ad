// A convention as a plain struct. The defaults are the answer, and any choices may be combined. One
// that an operator or a type has no use for is ignored. The comments name the cause that each is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "halfpixel/resize_options.h"

namespace halfpixel::conventions {

// The first five go to the nearest and differ at ties (tie-rule); the rest are truncation.
enum class Rounding : std::uint8_t {
  half_even,
  half_up,
  half_down,
  half_away,
  half_toward_zero,
  floor,
  ceil,
  toward_zero,
};

enum class Precision : std::uint8_t { exact, float16, bfloat16, float32, float64 };

// ONNX attributes that are used whatever the call says (other-attribute).
struct AttributeChoices {
  std::optional<CoordinateTransformation> transformation{};
  std::optional<NearestMode> nearest_mode{};
  std::optional<bool> antialias{};
  std::optional<bool> exclude_outside{};
  std::optional<double> cubic_coeff_a{};
  std::optional<AspectRatioPolicy> aspect_policy{};
  std::optional<ResizeMode> mode{};

  bool operator==(const AttributeChoices&) const = default;
};

enum class ScaleReading : std::uint8_t {
  simplest,      // R1
  stored,        // stored-scale: scales, roi and cubic_coeff_a at their binary values.
  from_sizes,    // scale-from-sizes: s = m/n, and so L = m.
  from_corners,  // scale-from-sizes: s = (m − 1)/(n − 1), and L = m.
};

// How m comes from a scale (output-length).
enum class OutputLength : std::uint8_t {
  larger,           // R2
  simplest,         // ⌊n·s⌋
  stored,           // ⌊n × the stored value⌋
  float32_product,  // The floor of the product in float32.
  float64_product,  // Likewise, of n and the float64 nearest to s.
  nudged,           // ⌊n·(s + 10^-6)⌋ in float32.
  rounded,          // n × the stored value in float64, to nearest even.
  cropped,          // ⌊n·(b − a)·s⌋ in a crop, as ONNX's text has it.
};

// What is copied rather than resampled (same-shape-copy).
enum class SameShape : std::uint8_t {
  resample,
  copy_tensor,      // The input, if the output has its shape.
  copy_axis,        // Each axis with m = n.
  copy_unit_scale,  // As copy_tensor; and each axis with s = 1, even in a crop.
  copy_or_double,   // As copy_axis; and an axis with m = 2n takes s = 2.
};

struct GeometryChoices {
  ScaleReading scale = ScaleReading::simplest;
  OutputLength output_length = OutputLength::larger;
  // fractional-length: if not, align_corners and crops take L = max(n·s, m) in place of m.
  bool integer_length = true;
  SameShape same_shape = SameShape::resample;
  // other-precision: bit a gives axis a a pass of its own, even if it is not resized.
  std::uint64_t always_resampled = 0;
  int lobes = 3;  // other-filter: of Lanczos.

  bool operator==(const GeometryChoices&) const = default;
};

// A half_pixel coordinate in floating point, with r = 1/s; the other transformations follow suit.
enum class CoordinateFormula : std::uint8_t {
  divide,        // (j + ½)/s − ½; align_corners is (j·(n − 1))/(L − 1).
  divide_ratio,  // The same, but align_corners is j·((n − 1)/(L − 1)), as in all below.
  multiply,      // (j + ½)·r − ½, with r rounded once.
  fused,         // The same in one fused multiply-add.
  reciprocal,    // As multiply, with r = 1/s from the rounded s.
  offset,        // j·r + (r/2 − ½)
  accumulate,    // r/2, plus r for each output, less ½.
};

// tie-rule: nearest rounds c to the nearest sample by this rule, whatever nearest_mode says.
enum class NearestTies : std::uint8_t { as_given, half_even, half_away };

struct CoordinateChoices {
  // float-coordinate
  Precision precision = Precision::exact;
  CoordinateFormula formula = CoordinateFormula::divide;
  Precision stored_as = Precision::exact;  // c is then rounded to this.
  // Nearest moves c by this much toward the side that its mode prefers at a tie or a whole number.
  double nearest_tolerance = 0;

  // fixed-point-coordinate: c = start + j·step, both with this many fraction bits. It overrides
  // `precision`. The start follows from the rounded step, as in step/2 − ½.
  std::optional<int> step_bits{};
  Rounding step_rounding = Rounding::half_up;
  int step_bias = 0;  // Units of the last place added to the rounded step.
  Rounding start_rounding = Rounding::floor;
  int start_bias = 0;  // Likewise, to the rounded start.
  // fixed-point-coordinate: c itself, however it was found, is rounded to this many fraction bits.
  std::optional<int> phase_bits{};
  Rounding phase_rounding = Rounding::floor;

  NearestTies nearest_ties = NearestTies::as_given;

  // edge-handling: if not, an output outside a crop is resampled like any other.
  bool extrapolates = true;

  bool operator==(const CoordinateChoices&) const = default;
};

// What a tap outside the axis reads, unless exclude_outside drops it (edge-handling).
enum class Edge : std::uint8_t {
  clamp,
  zero,
  wrap,
  reflect,    // -1 reads 1.
  symmetric,  // -1 reads 0, and -2 reads 1.
};

// Which taps there are. It makes no difference while weights and sums are exact.
enum class Window : std::uint8_t {
  neighbours,  // 2 or 4 from ⌊c⌋, each with its own weight, even where they read one edge sample.
  clamped,     // The same after raising a negative c to 0, for linear.
  halved,      // As clamped, with the weights ½ and ½ from the last sample on.
  merged,      // As neighbours, with the weights of one sample added up.
  support,  // All within the filter's reach of c + ½, divided by their sum. Antialias implies it.
  support_reciprocal,  // The same, multiplied by the reciprocal of the sum.
  phase,  // Lanczos alone: its neighbours from one sine in float64, and the reciprocal of their
          // sum.
};

// How floating-point cubic weights are evaluated.
enum class CubicFormula : std::uint8_t { horner, factored, complement, products, powers };

// other-filter: which samples `area` averages.
enum class AreaForm : std::uint8_t {
  overlap,  // R5
  centres,  // Equally, those whose centres are in the cell, which is at least one sample wide.
  touched,  // Equally, all that the cell overlaps.
  // These two find the cell's ends in float64. In exact arithmetic they are `overlap`.
  trimmed,  // As overlap, but for a share of a sample of at most 10^-3.
  pair,     // The sample under the cell's start, and the next, however wide the cell is.
};

// What makes fixed-point weights add up to one.
enum class WeightSum : std::uint8_t {
  uncorrected,
  first,    // The first tap takes what is left.
  largest,  // The largest does.
};

struct WeightChoices {
  Edge edge = Edge::clamp;
  AreaForm area_form = AreaForm::overlap;

  // other-precision
  Precision precision = Precision::exact;
  Window window = Window::neighbours;
  CubicFormula cubic_formula = CubicFormula::horner;

  // fixed-point-weights
  std::optional<int> bits{};  // Fraction bits.
  Rounding rounding = Rounding::half_away;
  WeightSum sum = WeightSum::uncorrected;
  // If set, each axis has as many fraction bits, up to `bits`, as let its largest weight fit a
  // signed word of this size.
  std::optional<int> word_bits{};

  bool operator==(const WeightChoices&) const = default;
};

enum class PassOrder : std::uint8_t { last_axis_first, first_axis_first };

// A floating-point sum of products p0, p1, ...
enum class SumForm : std::uint8_t {
  plain,        // Pass by pass: (p0 + p1) + ...
  fused,        // The same, each product after p0 fused with its addition.
  fused_first,  // As fused, but p1 is the one that is rounded.
  fused_mixed,  // fused_first and fused by turns, pass by pass.
  fused_tail,   // fused for channels in whole groups of 8, and fused_first for the rest.
  difference,   // x0 + (x1 − x0)·w1, where there are two taps.
  joint,        // One sum over all axes of (the product of the weights)·x.
  joint_chain,  // One sum of (x·w)·w..., with the first pass's axis changing fastest.
  // For equal weights: one sum of the samples themselves,
  mean,          // times the reciprocal of their count,
  mean_by_axis,  // or divided by each axis's count, from the last pass's on.
};

struct SumChoices {
  PassOrder order = PassOrder::last_axis_first;

  // other-precision: that of every product and addition.
  Precision precision = Precision::exact;
  SumForm form = SumForm::plain;
  // R8 as three operators: the input is dequantized to float32, and the sum is quantized from it.
  bool dequantize_first = false;

  // rounds-between-passes. Integer inputs keep this many fraction bits; 0 is the type itself.
  std::optional<int> between_bits{};
  Rounding between_rounding = Rounding::half_even;
  bool between_saturates = false;  // To the input type's range.
  // Float inputs are rounded to this, or with between_bits set, to their own type.
  Precision between_precision = Precision::exact;
  // Each product of the last pass is floored to this many fraction bits. For fixed-point weights.
  std::optional<int> product_bits{};
  // other-precision: half_up and half_away add ½ in `precision`, so what is just below ½ goes up.
  bool adds_half = false;
  // rounds-between-passes: a uint8 picture's colours are weighted by its alpha, as alpha.h has it.
  bool premultiplies_alpha = false;

  bool operator==(const SumChoices&) const = default;
};

enum class ZeroPoint : std::uint8_t {
  after_rounding,
  before_rounding,  // zero-point-before-rounding
  ignored,          // ignores-zero-point; in R8, on both sides.
  fused,            // As before_rounding, but with `reciprocal` it is fma(x, 1/scale, z).
};

// fake-quantize-lowering, with a = (levels − 1)/(high − low) as in Q6. A quantizer that has a scale
// takes the ends of its dequantized range for low and high.
enum class Lowering : std::uint8_t {
  none,
  formula,     // Q6
  decomposed,  // round(x·a − low·a)
  centred,     // The same, but round(x·a) into int8 whose zero points are all 0.
  fused,       // round(fma(x, a, b))
  // FakeQuantize by a step and a whole zero point. The range moves so that zero is a level.
  nudged,  // ⌊(x − low)/step + ½⌋, as in TensorFlow.
  affine,  // round(x/step) + z, as in PyTorch.
};

struct QuantizerChoices {
  bool reciprocal = false;  // reciprocal-scale: x·(1/scale).
  // other-precision: of the quotient in place of Q1's, or of DequantizeLinear's operands and
  // product.
  std::optional<Precision> precision{};
  ZeroPoint zero_point = ZeroPoint::after_rounding;
  Lowering lowering = Lowering::none;
  // other-precision: DequantizeLinear is fma(x, scale, −(z·scale)), in float32 by default.
  bool fused_dequantize = false;
  // other-precision: a quantizer's input, or DequantizeLinear's result, passes through this.
  Precision reals_stored_as = Precision::exact;
  Precision quotient_stored_as = Precision::exact;  // other-precision: x/scale does.
  bool adds_half = false;  // tie-rule: it takes floor(|v| + ½) in the quotient's precision.

  bool operator==(const QuantizerChoices&) const = default;
};

// overflow
enum class Overflow : std::uint8_t {
  saturate,
  wrap,          // Keeps the low bits; in DequantizeLinear, those of x − z in the type of x.
  int32,         // What int32 cannot hold becomes −2^31, as on x86; the zero point then wraps.
  int32_capped,  // Capped at 2^31 − 128, where adding a zero point of 128 or more wraps round.
  int32_wrap,    // As int32, and then the low bits are kept: a bare cast on x86.
  // float8 with saturate=0, in the binade of the largest value: what rounds up past that value is
  // NaN, and what rounds down to beyond it saturates.
  carry,
};

constexpr bool keeps_low_bits(Overflow overflow) {
  return overflow == Overflow::wrap || overflow == Overflow::int32_wrap;
}

// saturation-range
enum class Range : std::uint8_t {
  full,
  narrow,        // Without the lowest value: −127 to 127.
  other_sign,    // That of the type of the other signedness, whose low bits are then kept.
  non_negative,  // From 0 to the highest value.
  half,          // One bit fewer: 0 to 127, or −64 to 63.
};

// nan-handling: what NaN becomes in an integer type.
enum class NanTo : std::uint8_t {
  lowest,
  highest,
  zero,
  zero_point,
  clamped,  // As lowest, but in a float8 or float4 type too.
};

// The last step of every operator.
struct OutputChoices {
  Rounding rounding = Rounding::half_even;  // To floats too.
  // truncation: ½ is added before rounding to an integer. With toward_zero it is (int)(v + 0.5f).
  bool plus_half = false;
  Overflow overflow = Overflow::saturate;
  Range range = Range::full;
  // saturation-range: it clamps to `range` before the zero point is added; `overflow` follows.
  bool clamps_first = false;
  NanTo nan = NanTo::lowest;
  // nan-handling: in a Resize, a NaN or infinite neighbour gives NaN though its weight is zero.
  bool zero_weights_count = false;

  bool operator==(const OutputChoices&) const = default;
};

constexpr bool is_truncation(Rounding rounding) {
  return rounding == Rounding::floor || rounding == Rounding::ceil ||
         rounding == Rounding::toward_zero;
}

// floor(v + ½) is no truncation, since it goes to the nearest.
constexpr bool truncates(const OutputChoices& output) {
  return is_truncation(output.rounding) &&
         (output.rounding != Rounding::floor || !output.plus_half);
}

// How an integer sum is multiplied by M, the ratio of its scale to the output's. fl rounds to
// float32.
enum class Scaling : std::uint8_t {
  exact,
  // float-requantization
  float32,             // fl(fl(sum)·m), with m = fl(fl(sx·sw)/sy).
  float32_reciprocal,  // The same, with m = fl(fl(sx·sw)·fl(1/sy)).
  float32_steps,       // The real result in float32, and then a QuantizeLinear by its own choices.
  float64,
  fixed_point,  // fixed-point-multiplier: sum·q / 2^shift.
};

struct RequantizeChoices {
  Scaling scaling = Scaling::exact;
  // The rest are for fixed_point.
  int multiplier_bits = 31;      // Without its sign.
  std::optional<int> shift{};    // If absent, each multiplier has the one that fills its bits.
  bool from_float32 = false;     // q is taken from `float32`'s m, and not from M in float64.
  bool double_rounding = false;  // double-rounding

  bool operator==(const RequantizeChoices&) const = default;
};

// pair-saturation: each two neighbouring products of uint8 and int8 codes are clamped to int16.
enum class Pairs : std::uint8_t {
  none,
  flat,   // Along all that is summed: rows, columns and channels.
  pixel,  // Within a pixel, so an odd last channel has no partner.
};

enum class Bias : std::uint8_t {
  stored,              // At its own scale, or else as the nearest whole sum.
  ignores_scale,       // ignores-bias-scale: its codes are added to the sum as they are.
  float32,             // Its real value is divided by fl(sx·sw), and added in float32.
  float32_reciprocal,  // It is multiplied by the reciprocal, and added, in one rounding.
};

// With A and B less their zero points, ra = sa/sy and rb = sb/sy. `bits` is add_bits.
enum class AddForm : std::uint8_t {
  plain,         // Exact, or in float32 under Scaling::float32_steps.
  fused,         // fma(a, ra, fma(b, rb, c)) on the stored codes; c has the three zero points.
  shared_shift,  // ra and rb are rounded at one shift, which gives the larger 1 + bits bits.
  shifted,       // A·2^bits and B·2^bits are rescaled to twice the larger scale, and then the sum.
  shifted_once,  // The same, with one rounding of each input, ties up.
  each_input,    // A·ra and B·rb are rounded, and then added.
};

enum class PoolForm : std::uint8_t {
  plain,               // The sum is scaled by sx/(n·sy).
  divided_multiplier,  // The multiplier of sx/sy is divided by n, rounding down.
  code_sum,            // The stored codes' sum is scaled, and their zero point apart from it.
  reciprocal_count,    // The mean is sum·⌊(2^30 + 1)·2^j/n⌋ / 2^(30 + j), with j = ⌈log2 n⌉.
  quantized_twice,     // quantizes-twice: the output's code is taken for a real value again.
};

struct LayerChoices {
  Pairs pair_saturation = Pairs::none;
  // accumulator-width: the whole sum, with its bias, wraps or is clamped.
  std::optional<int> accumulator_bits{};
  bool accumulator_saturates = false;
  // other-precision: ConvInteger's or MatMulInteger's sum is rounded to float32, and saturates.
  bool float32_sums = false;
  // overflow: a result keeps the low bits of its type, and then its sum with the zero point
  // saturates.
  bool wraps_first = false;
  // saturation-range: a Clip's bounds are rounded down to codes of its input.
  bool clips_input_codes = false;
  bool pads_with_code_zero = false;  // edge-handling: and not with the zero point.
  Bias bias = Bias::stored;
  AddForm add_form = AddForm::plain;
  int add_bits = 20;
  PoolForm pool_form = PoolForm::plain;
  std::optional<bool> count_include_pad{};  // other-attribute
  // Under Scaling::float32_steps, Sigmoid and Tanh are quotients of polynomials in float32.
  bool rational_functions = false;

  bool operator==(const LayerChoices&) const = default;
};

// edge-handling: what becomes of a coordinate beyond the first or the last sample.
enum class Border : std::uint8_t {
  sound,
  truncated,     // A negative one's index is 0 and its fraction negative, so linear extrapolates.
  extrapolated,  // Linear does so at both ends.
  shifted,       // A negative one's index is 0, and its fraction is kept.
  blank,         // The output is 0.
};

// tile-seam: the samples that a tile of `size` can read.
enum class Seam : std::uint8_t {
  none,
  input_by_centre,  // Tiles of the input; an output has the one that holds its nearest sample,
  input_by_floor,   // or the one that holds ⌊c⌋.
  output_cells,     // Tiles of the output, each with the samples under its cells,
  output_floors,    // or from ⌊c⌋ of its first output to ⌊c⌋ of its last.
  last_of_output,   // Only a tile's last output is cut, at ⌊c⌋.
};

// The bugs of real kernels. They have no keys, since nobody designs them.
struct FaultChoices {
  Border border = Border::sound;
  Seam seam = Seam::none;
  std::int64_t tile = 0;
  std::uint64_t tiled_axes = 0;  // A bit for each.
  bool seam_reads_zero = false;  // Else a tile's last sample repeats.
  // swapped-axes: the first axis has the second's ratio, and perhaps the second the first's.
  std::optional<std::pair<std::size_t, std::size_t>> borrowed_ratio{};
  bool borrows_both = false;
  bool divides_by_empty_range = false;  // nan-handling: FakeQuantize does, and so gives NaN.

  bool operator==(const FaultChoices&) const = default;
};

struct Choices {
  AttributeChoices attributes{};
  GeometryChoices geometry{};
  CoordinateChoices coordinates{};
  WeightChoices weights{};
  SumChoices sums{};
  QuantizerChoices quantizer{};  // R8 uses it too.
  OutputChoices output{};
  RequantizeChoices requantize{};
  LayerChoices layer{};
  FaultChoices faults{};

  bool operator==(const Choices&) const = default;
};

}  // namespace halfpixel::conventions
