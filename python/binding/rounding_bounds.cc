#include "rounding_bounds.h"

#include <memory>
#include <utility>

#include "diagnose/quantize_problem.h"
#include "diagnose/resize_problem.h"
#include "diagnose/rounding_range.h"
#include "quantize_arguments.h"
#include "resize_arguments.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

using diagnose::Elements;

Elements elements_of(const Array& array) { return Elements::copy_of(array.view(), "rounding"); }

// Each function here takes the answer, and then its operator's own arguments.
template <class MakeProblem>
nb::object range_of(const RawCall& raw, const MakeProblem& make_problem) {
  const Array answer({"rounding", "answer", raw.values[0]}, Access::read);
  std::unique_ptr<diagnose::RoundingRange> range;
  without_gil([&] {
    range = std::make_unique<diagnose::RoundingRange>(
        diagnose::rounding_range(*make_problem(elements_of(answer))));
  });
  return nb::make_tuple(copy_to_ndarray(range->least.view()),
                        copy_to_ndarray(range->greatest.view()));
}

nb::object of_resize(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw.after(1)));
  return range_of(raw, [&](Elements answer) {
    return diagnose::resize_problem(elements_of(call.x), call.x.layout(), call.options,
                                    std::move(answer), call.execution, {});
  });
}

nb::object of_dequantize(const RawCall& raw) {
  const DequantizeCall call(DequantizeCall::bind(raw.after(1)));
  return range_of(raw, [&](Elements answer) {
    diagnose::QuantizeCall given{.kind = Operator::dequantize,
                                 .input = elements_of(call.x),
                                 .parameters = {elements_of(call.scale)},
                                 .options = {.axis = call.options.axis,
                                             .block_size = call.options.block_size,
                                             .output_type = call.options.output_type}};
    if (call.zero_point) given.parameters.push_back(elements_of(*call.zero_point));
    return diagnose::quantize_problem(std::move(given), std::move(answer));
  });
}

nb::object of_fake_quantize(const RawCall& raw) {
  const FakeQuantizeCall call(FakeQuantizeCall::bind(raw.after(1)));
  return range_of(raw, [&](Elements answer) {
    diagnose::QuantizeCall given{
        .kind = Operator::fake_quantize, .input = elements_of(call.x), .levels = call.levels};
    for (const Array& bound : call.bounds) given.parameters.push_back(elements_of(bound));
    return diagnose::quantize_problem(std::move(given), std::move(answer));
  });
}

}  // namespace

void define_rounding_bounds(nb::module_& module) {
  define_operator<of_resize>(module, "rounding_of_resize", nullptr);
  define_operator<of_dequantize>(module, "rounding_of_dequantize", nullptr);
  define_operator<of_fake_quantize>(module, "rounding_of_fake_quantize", nullptr);
}

}  // namespace halfpixel::binding
