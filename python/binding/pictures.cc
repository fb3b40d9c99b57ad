#include <cstdint>

#include "definitions.h"
#include "operators/resize/cpu/alpha_weighting.h"
#include "operators/resize/spec.h"
#include "resize_arguments.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

// It takes the plain result, the index of the alpha channel, and then resize's own arguments.
nb::object weight_by_alpha(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw.after(2)));
  const Argument result_argument{"weight_by_alpha", "result", raw.values[0]};
  const Argument channel_argument{"weight_by_alpha", "alpha_channel", raw.values[1]};
  const Array result(result_argument, Access::write);
  const std::int64_t channel = to_integer(channel_argument);
  const ResizeSpec spec = read_resize_options(call.x.layout(), call.options);
  result.require_shape(spec.output_shape(), result_argument);
  if (spec.axes.size() != 3 || channel < 0 || channel >= spec.axes[2].input_length ||
      channel >= spec.axes[2].output_length) {
    channel_argument.fail("must be a channel of a picture of height, width and channels");
  }
  without_gil([&] {
    cpu::weight_by_alpha(spec, call.x.view(), result.data(), result.layout(), channel,
                         call.execution);
  });
  return nb::none();
}

}  // namespace

void define_pictures(nb::module_& module) {
  define_operator<weight_by_alpha>(module, "weight_by_alpha", nullptr);
}

}  // namespace halfpixel::binding
