#include "cpu/quantize/program.h"

#include <cstring>
#include <vector>

#include "core/element_type.h"
#include "core/layout.h"
#include "reference/quantize.h"

namespace halfpixel::cpu {

class QuantizeProgram::Walk {
 public:
  QuantizeSpec spec;
  TensorLayout output;
};

QuantizeProgram::QuantizeProgram(const QuantizeSpec& spec, const TensorLayout& output)
    : walk_(std::make_unique<const Walk>(Walk{spec, output})) {}

QuantizeProgram::~QuantizeProgram() = default;

void QuantizeProgram::run(const std::byte* input, std::span<const void* const> parameters,
                          std::byte* output, const Execution& /*execution*/) const {
  const auto& [spec, layout] = *walk_;
  if (is_packed(layout.type, spec.packing)) {
    reference::quantize(spec, input, parameters, output);
    return;
  }
  const std::int64_t count = checked_element_count(layout.type, layout.shape, "the output");
  const std::int64_t bytes = facts_of(layout.type).bytes();
  std::vector<std::byte> dense(count * bytes);
  reference::quantize(spec, input, parameters, dense.data());
  for (std::int64_t position = 0; position < count; ++position) {
    std::int64_t offset = 0;
    std::int64_t rest = position;
    for (std::size_t axis = layout.shape.size(); axis-- > 0; rest /= layout.shape[axis]) {
      offset += rest % layout.shape[axis] * layout.strides[axis];
    }
    std::memcpy(output + (offset * bytes), &dense[position * bytes], bytes);
  }
}

DynamicQuantization QuantizeProgram::choose_quantization(const std::byte* input,
                                                         const Execution& /*execution*/) const {
  return reference::choose_quantization(walk_->spec, input);
}

}  // namespace halfpixel::cpu
