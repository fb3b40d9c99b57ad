#include "operators/quantize/diagnosis/worked_element.h"

#include <algorithm>
#include <cmath>

#include "arithmetic/rounding.h"
#include "operators/worked_numbers.h"

namespace halfpixel::diagnose {
namespace {

using std::to_string;

std::string real_text(double value) { return std::isnan(value) ? "NaN" : number_text(value); }

// " = 153/2", where there is such a fraction.
template <class Compute>
std::string equals(std::initializer_list<double> operands, bool defined, const Compute& compute) {
  if (!defined || !std::ranges::all_of(operands, [](double x) { return std::isfinite(x); }))
    return {};
  return " = " + readable(compute());
}

std::string quotient_line(const QuantizeSpec& spec, double x, double scale, double zero_point) {
  std::string line =
      "is " + real_text(x) + "/" + real_text(scale) +
      equals({x, scale}, scale != 0, [&] { return stored_value(x) / stored_value(scale); });
  double quotient = x / scale;
  if (spec.precision) {
    using enum conventions::Precision;
    conventions::Precision precision = float64;
    for (const auto each : {float16, bfloat16, float32}) {
      if (conventions::type_of(each) == *spec.precision) precision = each;
    }
    const auto narrow = [&](double value) { return conventions::round_to(value, precision); };
    quotient = narrow(narrow(x) / narrow(scale));
    line += ", which is " + real_text(quotient) + " in " +
            std::string(facts_of(*spec.precision).name) + " (Q1)";
  }
  if (!facts_of(spec.output_type).is_int()) {
    return line + ".\nThe zero point " + real_text(zero_point) + " is added, and the sum is " +
           "rounded once (Q3). ";
  }
  if (std::isnan(quotient)) return line + ".\nNaN gives the lowest value (Q2). ";
  return line + ".\nThat rounds to " + real_text(std::nearbyint(quotient) + 0.0) +
         "; then the zero point " + real_text(zero_point) +
         " is added and the sum saturates (Q2). ";
}

std::string level_line(const QuantizeSpec& spec, double x, double low, double high) {
  if (x <= std::min(low, high)) return "is " + real_text(x) + ", at or below its bounds (Q6). ";
  if (x > std::max(low, high)) return "is " + real_text(x) + ", above its bounds (Q6). ";
  const auto narrow = [](double value) { return static_cast<float>(value); };
  const float level = (narrow(x) - narrow(low)) / (narrow(high) - narrow(low)) *
                      static_cast<float>(spec.levels - 1);
  return "is at level (" + real_text(x) + " - " + real_text(low) + ")/(" + real_text(high) + " - " +
         real_text(low) + ")*" + to_string(spec.levels - 1) +
         equals({x, low, high}, high != low,
                [&] {
                  return (stored_value(x) - stored_value(low)) * (spec.levels - 1) /
                         (stored_value(high) - stored_value(low));
                }) +
         ".\nStep by step in float32 that is " + real_text(level) + ", which rounds to " +
         real_text(std::nearbyint(level)) + " (Q6). ";
}

}  // namespace

std::string work_out_quantize(const QuantizeSpec& spec, const Tensor& input,
                              const std::array<double, 4>& parameters, const Tensor& answer,
                              std::int64_t position) {
  const std::string index = index_text(answer.index_of(position)) + " ";
  const double x = input.value(position);
  const double scale = parameters[0];
  const double zero_point = parameters[1];
  switch (spec.operation) {
    case QuantizeSpec::Operation::quantize:
      return index + quotient_line(spec, x, scale, zero_point);
    case QuantizeSpec::Operation::fake_quantize:
      return index + level_line(spec, x, parameters[0], parameters[1]);
    case QuantizeSpec::Operation::dequantize: break;
  }
  const auto product = [&] {
    return (stored_value(x) - stored_value(zero_point)) * stored_value(scale);
  };
  return index + "is (" + real_text(x) + " - " + real_text(zero_point) + ")*" + real_text(scale) +
         equals({x, zero_point, scale}, true, product) + ", rounded once (Q4).\n";
}

}  // namespace halfpixel::diagnose
