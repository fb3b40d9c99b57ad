#include "diagnose/catalogue.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

namespace halfpixel::diagnose {
namespace {

using namespace conventions;

constexpr std::array kRoundings{
    Rounding::half_up,   Rounding::floor, Rounding::half_even, Rounding::toward_zero,
    Rounding::half_away, Rounding::ceil,  Rounding::half_down, Rounding::half_toward_zero};
constexpr std::array kPrecisions{Precision::float32, Precision::float64, Precision::float16,
                                 Precision::bfloat16};
constexpr std::array kOrders{PassOrder::last_axis_first, PassOrder::first_axis_first};
// The widths that hardware favours come first, so that they are the ones named where several fit.
constexpr std::array kWidths{8, 16, 10, 11, 12, 14, 15, 7, 6, 5, 4, 22, 9, 13, 3, 2, 20, 18, 24, 1};

class Builder {
 public:
  explicit Builder(const Call& call) : call_(call) {}

  std::vector<Entry> build() && {
    if (call_.is_resize()) {
      add_geometry();
      add_attributes();
      add_float_coordinates();
      add_fixed_coordinates();
      add_precisions();
      add_fixed_weights();
      add_between();
    }
    add_quantizer();
    add_output();
    if (call_.kind == Operator::dynamic_quantize) add_dynamic();
    std::erase_if(entries_, [&](const Entry& entry) {
      return entry.variant.change == Hypothesis{} || is_ordinary(entry.variant, call_);
    });
    return std::move(entries_);
  }

 private:
  Hypothesis& add(Slot slot, int family = -1, bool leads = true) {
    const int own = -1 - static_cast<int>(entries_.size());
    return entries_.emplace_back(Entry{{slot}, family < 0 ? own : family, leads}).variant.change;
  }

  // Each value of an enumeration up to `last`, but for the one that the call has.
  template <class Enum, class Set>
  void add_each(Slot slot, Enum last, Enum given, const Set& set) {
    for (int value = 0; value <= static_cast<int>(last); ++value) {
      if (static_cast<Enum>(value) != given) set(add(slot), static_cast<Enum>(value));
    }
  }

  void add_geometry() {
    const ResizeOptions& options = call_.options;
    const auto& axes = call_.geometry.axes;
    if (!options.sizes.empty()) {
      add_each(Slot::policy, AspectRatioPolicy::not_smaller, options.keep_aspect_ratio_policy,
               [](Hypothesis& to, auto value) { to.choices.attributes.aspect_policy = value; });
    }
    if (std::ranges::any_of(options.axes, [](std::int64_t axis) { return axis < 0; })) {
      add(Slot::axes).axes = AxesReading::without_negative;
    }
    if (axes.size() > 2 && (axes[0].resized || axes[1].resized || !options.axes.empty())) {
      add(Slot::axes).axes = AxesReading::spatial;
    }
    if (!options.scales.empty()) {
      add_each(Slot::output_length, OutputLength::rounded, OutputLength::larger,
               [](Hypothesis& to, auto value) { to.choices.geometry.output_length = value; });
      add(Slot::fractional_length).choices.geometry.integer_length = false;
    }
    if (std::ranges::any_of(axes, [](const AxisGeometry& axis) {
          return axis.resized && axis.input_length == axis.output_length;
        })) {
      add_each(Slot::same_shape, SameShape::copy_unit_scale, SameShape::resample,
               [](Hypothesis& to, auto value) { to.choices.geometry.same_shape = value; });
    }
    add_each(Slot::mode, ResizeMode::cubic, options.mode.value(),
             [](Hypothesis& to, auto value) { to.mode = value; });
    add_each(Slot::scale, ScaleReading::from_sizes, ScaleReading::simplest,
             [](Hypothesis& to, auto value) { to.choices.geometry.scale = value; });
    add_each(Slot::edge, Edge::symmetric, Edge::clamp,
             [](Hypothesis& to, auto value) { to.choices.weights.edge = value; });
    if (!call_.geometry.crops) return;
    add(Slot::outside).choices.coordinates.extrapolates = false;
    if (axes.size() == 4 && axes[1].resized && !axes[3].resized) {
      add(Slot::outside) = {.choices = {.coordinates = {.extrapolates = false}},
                            .fills_as_planar = true};
    }
  }

  void add_attributes() {
    const ResizeOptions& options = call_.options;
    add_each(Slot::transformation, CoordinateTransformation::align_corners,
             options.coordinate_transformation_mode.value(),
             [](Hypothesis& to, auto value) { to.choices.attributes.transformation = value; });
    add_each(Slot::nearest_mode, NearestMode::ceil, options.nearest_mode.value(),
             [](Hypothesis& to, auto value) { to.choices.attributes.nearest_mode = value; });
    add(Slot::nearest_ties).choices.coordinates.nearest_ties = NearestTies::half_even;
    if (options.nearest_mode == NearestMode::round_prefer_floor) {
      add(Slot::nearest_ties).choices.coordinates.nearest_ties = NearestTies::half_away;
    }
    add(Slot::antialias).choices.attributes.antialias = !options.antialias;
    add(Slot::exclude_outside).choices.attributes.exclude_outside = !options.exclude_outside;
    for (const double a : {-0.5, -0.75, -1.0}) {
      if (a != options.cubic_coeff_a) add(Slot::cubic_coeff_a).choices.attributes.cubic_coeff_a = a;
    }
    if (call_.geometry.extrapolation_value != 0) add(Slot::extrapolation).extrapolates_zero = true;
  }

  void add_float_coordinates() {
    using enum CoordinateFormula;
    for (const Precision precision : kPrecisions) {
      for (const auto formula :
           {divide, multiply, fused, divide_ratio, reciprocal, offset, accumulate}) {
        const bool leads = precision == Precision::float32 || precision == Precision::float64 ||
                           formula == divide || formula == multiply;
        add(Slot::float_coordinate, static_cast<int>(precision), leads).choices.coordinates = {
            .precision = precision, .formula = formula};
      }
    }
    add(Slot::float_coordinate).choices.coordinates = {.stored_as = Precision::float32};
    for (const auto& [formula, tolerance] : {std::pair{divide, 1e-6}, {multiply, 1e-5}}) {
      add(Slot::float_coordinate).choices.coordinates = {
          .precision = Precision::float32, .formula = formula, .nearest_tolerance = tolerance};
    }
    add(Slot::float_coordinate).free_ties = true;
  }

  void add_fixed_coordinates() {
    for (const int bits : kWidths) {
      for (const Rounding rounding : kRoundings) {
        const bool usual = rounding == Rounding::half_up || rounding == Rounding::floor;
        for (const Rounding start : {Rounding::floor, Rounding::half_up}) {
          add(Slot::step, bits, usual && start == Rounding::floor).choices.coordinates = {
              .step_bits = bits, .step_rounding = rounding, .start_rounding = start};
        }
        add(Slot::phase, bits, usual && bits > 1 && bits <= 16).choices.coordinates = {
            .phase_bits = bits, .phase_rounding = rounding};
      }
    }
  }

  void add_precisions() {
    for (const Precision precision : kPrecisions) {
      const auto member = [&](bool leads = false) -> Choices& {
        Choices& choices = add(Slot::precision, static_cast<int>(precision), leads).choices;
        choices.weights.precision = choices.sums.precision = precision;
        return choices;
      };
      member(true);
      member(true).weights.precision = Precision::exact;
      member(true).sums.precision = Precision::exact;
      member().weights.precision = Precision::float32;
      member().sums.order = PassOrder::first_axis_first;
      if (call_.options.input_quantization) member(true).sums.dequantize_first = true;
      for (int form = 1; form <= static_cast<int>(SumForm::joint_chain); ++form) {
        member().sums.form = static_cast<SumForm>(form);
      }
      for (int window = 1; window <= static_cast<int>(Window::support_reciprocal); ++window) {
        member().weights.window = static_cast<Window>(window);
      }
      for (int formula = 1; formula <= static_cast<int>(CubicFormula::powers); ++formula) {
        member().weights.cubic_formula = static_cast<CubicFormula>(formula);
      }
    }
    if (call_.options.input_quantization) add(Slot::precision).choices.sums.dequantize_first = true;
  }

  void add_fixed_weights() {
    for (const int bits : kWidths) {
      for (const auto sum : {WeightSum::uncorrected, WeightSum::first, WeightSum::largest}) {
        for (const auto rounding : {Rounding::half_away, Rounding::floor, Rounding::half_even,
                                    Rounding::toward_zero, Rounding::half_up, Rounding::ceil}) {
          const bool leads =
              rounding == Rounding::half_away
                  ? sum == WeightSum::uncorrected
                  : rounding == Rounding::floor && (sum == WeightSum::uncorrected || bits <= 12);
          add(Slot::weight_bits, bits, leads && bits > 1).choices.weights = {
              .bits = bits, .rounding = rounding, .sum = sum};
        }
      }
    }
  }

  void add_between() {
    if (std::ranges::count_if(call_.geometry.axes, &AxisGeometry::resized) < 2) return;
    for (const PassOrder order : kOrders) {
      if (call_.input.is_int()) {
        for (int bits = 0; bits <= 8; ++bits) add_integers_between(order, bits);
        continue;
      }
      add(Slot::between).choices.sums = {.order = order, .between_bits = 0};
      for (const auto precision : {Precision::float16, Precision::bfloat16, Precision::float32}) {
        add(Slot::between).choices.sums = {.order = order, .between_precision = precision};
      }
    }
  }

  void add_integers_between(PassOrder order, int bits) {
    for (const Rounding rounding : kRoundings) {
      for (const bool saturates : {bits == 0, bits != 0}) {
        const bool usual = rounding == Rounding::half_up || rounding == Rounding::floor ||
                           (bits == 0 && rounding <= Rounding::half_even) ||
                           (bits == 0 && rounding == Rounding::toward_zero);
        add(Slot::between, 2 * bits + static_cast<int>(order), usual && saturates == (bits == 0))
            .choices.sums = {.order = order,
                             .between_bits = bits,
                             .between_rounding = rounding,
                             .between_saturates = saturates};
      }
    }
  }

  void add_quantizer() {
    if (call_.has_zero_point) {
      add_each(Slot::zero_point, ZeroPoint::fused, ZeroPoint::after_rounding,
               [](Hypothesis& to, auto value) { to.choices.quantizer.zero_point = value; });
    }
    if (call_.is_resize() && !call_.options.output_quantization) return;
    if (call_.kind != Operator::dequantize) {
      add(Slot::reciprocal).choices.quantizer.reciprocal = true;
      add_each(Slot::lowering, Lowering::fused, Lowering::none,
               [](Hypothesis& to, auto value) { to.choices.quantizer.lowering = value; });
    }
    if (call_.is_resize()) return;
    for (const Precision precision : kPrecisions) {
      add(Slot::precision).choices.quantizer.precision = precision;
    }
    add(Slot::precision).choices.quantizer.precision = Precision::exact;
    if (call_.kind == Operator::dequantize) {
      add(Slot::precision).choices.quantizer.fused_dequantize = true;
      if (call_.has_zero_point) add(Slot::overflow).choices.output.overflow = Overflow::wrap;
    }
    for (const Precision precision : {Precision::float16, Precision::bfloat16}) {
      add(Slot::precision).choices.quantizer.reals_stored_as = precision;
    }
    for (const std::int64_t axis : call_.other_axes) add(Slot::axis).axis = axis;
    if (call_.kind == Operator::fake_quantize) {
      add(Slot::levels).levels = call_.levels + 1;
      add(Slot::levels).levels = call_.levels - 1;
    }
    if (call_.kind == Operator::quantize) {
      add(Slot::precision).choices.quantizer.quotient_stored_as = Precision::float16;
    }
    if (!call_.output.is_small_float()) return;
    add(Slot::saturate).saturate = !call_.saturate;
    add(Slot::overflow).choices.output.overflow = Overflow::carry;
    add(Slot::nan).choices.output.nan = NanTo::clamped;
  }

  void add_output() {
    for (const Rounding rounding :
         {Rounding::toward_zero, Rounding::floor, Rounding::ceil, Rounding::half_away,
          Rounding::half_up, Rounding::half_down, Rounding::half_toward_zero}) {
      add(Slot::rounding).choices.output.rounding = rounding;
    }
    if (!call_.extent.all_finite) {
      for (const Window window : {Window::neighbours, Window::clamped}) {
        add(Slot::zero_weights).choices = {.weights = {.window = window},
                                           .output = {.zero_weights_count = true}};
      }
    }
    if (!call_.output.is_int()) return;
    // Without negative values, this is half_up.
    if (call_.output.lowest() < 0 || call_.has_zero_point) {
      add(Slot::rounding).choices.output = {.rounding = Rounding::toward_zero, .plus_half = true};
    }
    // It is half_up, but for the rounding of the addition.
    if (!call_.is_resize())
      add(Slot::rounding).choices.output = {.rounding = Rounding::floor, .plus_half = true};
    if (call_.input.is_int() && call_.input.bits > 32) add(Slot::input_overflow).wraps_input = true;
    if (call_.has_zero_point) add(Slot::range).choices.output.clamps_first = true;
    for (const Range range : {Range::narrow, Range::non_negative, Range::half, Range::other_sign}) {
      add(Slot::range).choices.output.range = range;
    }
    add_each(Slot::overflow, Overflow::int32_wrap, Overflow::saturate,
             [](Hypothesis& to, auto value) { to.choices.output.overflow = value; });
    // A quotient may be NaN though the input is finite.
    if (!call_.extent.all_finite || !call_.is_resize()) {
      add_each(Slot::nan, NanTo::zero_point, NanTo::lowest,
               [](Hypothesis& to, auto value) { to.choices.output.nan = value; });
    }
  }

  void add_dynamic() {
    add(Slot::reciprocal).dynamic.reciprocals = true;
    add(Slot::nan).dynamic.nan_zero_point = 0;
    add(Slot::dynamic_range).dynamic.nan_enters_range = true;
    add(Slot::dynamic_range).dynamic.scale_of_zeros = 0;
    add(Slot::dynamic_range).dynamic.scale_of_zeros = 1.0F / 255;
  }

  const Call& call_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Entry> catalogue(const Call& call) { return Builder(call).build(); }

}  // namespace halfpixel::diagnose
