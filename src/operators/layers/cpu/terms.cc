#include "operators/layers/cpu/terms.h"

#include <bit>

#include "core/layout.h"
#include "operators/layers/cpu/arrange.h"
#include "operators/layers/cpu/moves.h"

namespace halfpixel::layers {
namespace {

using Words = std::vector<std::int64_t>;

// The dequantized codes of each window, added in its order.
template <class Code>
void add_in_float32(const Layer& layer, const std::byte* input, Words& words) {
  const Window& window = layer.window;
  const Codes& codes = layer.inputs.front();
  const std::int64_t channels = layer.products.groups;
  for (std::int64_t place = 0; place < std::ssize(words); ++place) {
    float sum = 0;
    window.for_each_tap(window.pixel_at(place / channels), [&](std::int64_t source) {
      if (source < 0) return;
      const Code code = element<Code>(input, (source * channels) + (place % channels));
      sum += static_cast<float>(code - codes.zero) * static_cast<float>(codes.scale);
    });
    words[place] = std::bit_cast<std::uint32_t>(sum);
  }
}

void add_pairs(const Layer& layer, std::span<const void* const> data, Words& words) {
  for (std::size_t index = 0; index < 2; ++index) {
    const Codes& codes = layer.inputs[index];
    const Arranged input(codes.in(data[index]), layer.output.channels_last);
    with_code_type(codes.layout.type, [&]<class Code>(Code) {
      for (std::int64_t i = 0; i < std::ssize(words); ++i) {
        const std::int64_t code = element<Code>(input.data(), i) - codes.zero;
        words[i] += index == 0 ? AllTerms::pair(code, 0) : AllTerms::pair(0, code);
      }
    });
  }
}

void add_moved(const Layer& layer, std::span<const void* const> data, Words& words) {
  Tables tables{.bytes = sizeof(std::int64_t),
                .constant = static_cast<std::uint64_t>(AllTerms::pair(0, Terms::kConstant))};
  for (const Codes& input : layer.inputs) {
    Words entries = centred_codes(input);
    for (std::int64_t& each : entries) each = AllTerms::pair(each, std::ssize(tables.of_inputs));
    const auto bytes = std::as_bytes(std::span(entries));
    tables.of_inputs.emplace_back(bytes.begin(), bytes.end());
  }
  move_codes(layer, data, tables, reinterpret_cast<std::byte*>(words.data()));
}

}  // namespace

std::vector<std::int64_t> centred_codes(const Codes& codes) {
  const TypeFacts type = facts_of(codes.layout.type);
  std::vector<std::int64_t> values(type.highest() - type.lowest() + 1);
  for (std::int64_t bits = 0; bits < std::ssize(values); ++bits) {
    values[bits] = (bits ^ -type.lowest()) + type.lowest() - codes.zero;
  }
  return values;
}

std::unique_ptr<Summer> summer_for(const Layer& layer, const Weights& weights,
                                   const conventions::Choices& choices, Summing summing,
                                   const cpu::LayerKernels& kernels) {
  // One channel in all is no depthwise layer to the kernels that saturate.
  const bool is_depthwise =
      layer.work() == Work::mean || (layer.products.is_depthwise() && layer.products.groups > 1);
  return (is_depthwise ? channel_summer : matrix_summer)(layer, weights, choices.layer, summing,
                                                         kernels);
}

TermMaker::TermMaker(const Layer& layer, const conventions::Choices& choices,
                     const cpu::LayerKernels& kernels, Summing summing)
    : layer_(layer), choices_(choices) {
  const bool sums = layer.work() == Work::products || layer.work() == Work::mean;
  if (!sums || sums_in_float32(layer, choices) || layer.outputs() == 0) return;
  Weights weights(layer);
  if (summing == Summing::magnitudes) weights.make_positive();
  summer_ = summer_for(layer, weights, choices, summing, kernels);
}

AllTerms TermMaker::make(std::span<const void* const> data, const Execution& execution) const {
  Words words(checked_element_count(ElementType::int64, layer_.output.shape, "a layer's sums"));
  if (words.empty()) return {layer_, {}};
  if (layer_.work() == Work::two_codes) {
    add_pairs(layer_, data, words);
  } else if (layer_.work() == Work::one_code) {
    add_moved(layer_, data, words);
  } else {
    const Codes& codes = layer_.inputs.front();
    const Arranged input(codes.in(data.front()), /*channels_last=*/false);
    const std::int64_t pitch = layer_.products.output_pitch();
    const auto add_part = [&](const Tile& tile) {
      for (std::int64_t i = 0; i < tile.rows; ++i) {
        for (std::int64_t j = 0; j < tile.columns; ++j) {
          words[tile.place + (i * pitch) + j] += tile.factor * tile.sums[(i * tile.stride) + j];
        }
      }
    };
    if (summer_) {
      summer_->run(input.data(), execution, add_part);
    } else {
      with_code_type(codes.layout.type,
                     [&]<class Code>(Code) { add_in_float32<Code>(layer_, input.data(), words); });
    }
  }
  return {layer_, std::move(words)};
}

}  // namespace halfpixel::layers
