#include <bit>
#include <tuple>
#include <utility>
#include <vector>

#include "operators/resize/conventions/axis_table.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {
namespace {

// All that a table depends on, with what is quickest to compare first.
auto key_of(const ResizeSpec& spec, std::size_t index, const Choices& choices) {
  const AxisSpec& axis = spec.axes[index];
  return std::tuple(index, choices.coordinates, choices.weights, choices.faults, spec.lobes,
                    choices.output.zero_weights_count,
                    choices.geometry.same_shape != SameShape::resample && axis.scale == 1,
                    spec.mode, spec.transformation, spec.nearest_mode, spec.antialias,
                    spec.exclude_outside, axis.input_length, axis.output_length, axis.scale,
                    axis.resized_length, axis.roi_start, axis.roi_end, spec.cubic_coeff_a);
}

// All that a spec depends on.
auto key_of(const TensorLayout& input, const ResizeOptions& options, const Choices& choices) {
  const auto parameters = [](const std::optional<Quantization>& side) {
    return side ? std::optional(std::pair(side->scale, side->zero_point)) : std::nullopt;
  };
  return std::tuple(choices.geometry, choices.attributes, choices.faults,
                    choices.quantizer.zero_point == ZeroPoint::ignored, options.mode,
                    options.coordinate_transformation_mode, options.nearest_mode,
                    options.keep_aspect_ratio_policy, options.antialias, options.exclude_outside,
                    options.cubic_coeff_a,
                    std::bit_cast<std::uint32_t>(options.extrapolation_value), options.output_type,
                    parameters(options.input_quantization), parameters(options.output_quantization),
                    input.type, input.shape, options.scales, options.sizes, options.axes,
                    options.roi, options.declared_shape);
}

template <class Key, class Value>
class Memo {
 public:
  template <class Make>
  std::shared_ptr<const Value> get(Key key, const Make& make) {
    for (const auto& [known, value] : entries_) {
      if (known == key) return value;
    }
    return entries_.emplace_back(std::move(key), make()).second;
  }

 private:
  std::vector<std::pair<Key, std::shared_ptr<const Value>>> entries_;
};

}  // namespace

struct TableCache::Entries {
  Memo<decltype(key_of(ResizeSpec{}, 0, {})), AxisTable> tables;
  Memo<decltype(key_of(TensorLayout{}, {}, {})), ResizeSpec> specs;
};

TableCache::TableCache() : entries_(std::make_unique<Entries>()) {}
TableCache::~TableCache() = default;

std::shared_ptr<const AxisTable> TableCache::table(const ResizeSpec& spec, std::size_t axis,
                                                   const Choices& choices) {
  return entries_->tables.get(key_of(spec, axis, choices), [&] {
    return std::make_shared<const AxisTable>(spec, axis, choices);
  });
}

std::shared_ptr<const ResizeSpec> TableCache::spec(const TensorLayout& input,
                                                   const ResizeOptions& options,
                                                   const Choices& choices) {
  return entries_->specs.get(key_of(input, options, choices), [&] {
    return std::make_shared<const ResizeSpec>(read_resize_like(input, options, choices));
  });
}

}  // namespace halfpixel::conventions
