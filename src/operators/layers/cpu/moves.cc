#include "operators/layers/cpu/moves.h"

#include <algorithm>
#include <limits>

#include "operation/plan.h"
#include "operators/layers/cpu/arrange.h"

namespace halfpixel::layers {
namespace {

// Any type of that size will do for a copy.
ElementType type_of_size(int bytes) {
  using enum ElementType;
  if (bytes <= 2) return bytes == 1 ? uint8 : uint16;
  return bytes == 4 ? uint32 : uint64;
}

void look_up(const std::byte* codes, int code_bytes, std::int64_t count,
             const std::vector<std::byte>& table, int bytes, std::byte* output) {
  with_word_type(bytes, [&]<class Word>(Word) {
    const std::byte* const entries = table.data();
    const auto each = [&]<class Code>(Code) {
      for (std::int64_t i = 0; i < count; ++i) {
        set_element(output, i, element<Word>(entries, element<Code>(codes, i)));
      }
    };
    if (code_bytes == 1) {
      each(std::uint8_t{});
    } else {
      each(std::uint16_t{});
    }
  });
}

// Unsigned codes have a maximum in every instruction set, so signed ones have their top bit
// flipped.
template <class Word>
void pool_maxima(const Layer& layer, const std::byte* input, Word flip, std::byte* output) {
  const Window& window = layer.window;
  const std::int64_t channels = layer.products.groups;
  std::vector<Word> row(channels);
  Word* const greatest = row.data();
  Pixel pixel;
  for (std::int64_t number = 0; number < window.pixels(); ++number, window.advance(pixel)) {
    std::fill_n(greatest, channels, Word{0});
    window.for_each_tap(pixel, [=](std::int64_t source) {
      if (source < 0) return;
      const std::byte* const codes = input + (source * channels * sizeof(Word));
      for (std::int64_t i = 0; i < channels; ++i) {
        greatest[i] = std::max(greatest[i], static_cast<Word>(element<Word>(codes, i) ^ flip));
      }
    });
    for (std::int64_t i = 0; i < channels; ++i) {
      set_element(output, (number * channels) + i, static_cast<Word>(greatest[i] ^ flip));
    }
  }
}

void pool(const Layer& layer, const TensorView& view, const Tables& tables, std::byte* output) {
  const Arranged input(view, /*channels_last=*/false);
  const TypeFacts type = facts_of(view.layout.type);
  const std::vector<std::byte>& table = tables.of_inputs.front();
  std::vector<std::byte> codes(table.empty() ? 0 : layer.outputs() * type.bytes());
  std::byte* const maxima = table.empty() ? output : codes.data();
  if (type.bits == 8) {
    pool_maxima(layer, input.data(), static_cast<std::uint8_t>(-type.lowest()), maxima);
  } else {
    pool_maxima(layer, input.data(), static_cast<std::uint16_t>(-type.lowest()), maxima);
  }
  if (!table.empty()) look_up(maxima, type.bytes(), layer.outputs(), table, tables.bytes, output);
}

class Padder {
 public:
  Padder(const Layer& layer, const Padding& padding, const TensorView& input, const Tables& tables)
      : padding_(padding), input_(input.layout), output_(layer.output.layout()), tables_(tables) {}

  // `from` is null where all is the constant.
  void write(std::size_t axis, const std::byte* from, std::byte* to) const {
    if (axis == output_.shape.size()) {
      std::memcpy(to, from != nullptr ? static_cast<const void*>(from) : &tables_.constant,
                  tables_.bytes);
      return;
    }
    for (std::int64_t index = 0; index < output_.shape[axis]; ++index) {
      const std::int64_t source =
          from != nullptr ? padding_.source(axis, index, input_.shape[axis]) : -1;
      write(axis + 1, source < 0 ? nullptr : from + (source * input_.strides[axis] * tables_.bytes),
            to + (index * output_.strides[axis] * tables_.bytes));
    }
  }

 private:
  const Padding& padding_;
  const TensorLayout& input_;
  TensorLayout output_;
  const Tables& tables_;
};

}  // namespace

void move_codes(const Layer& layer, std::span<const void* const> data, const Tables& tables,
                std::byte* output) {
  if (layer.kind == Kind::max_pool) {
    pool(layer, layer.inputs.front().in(data.front()), tables, output);
    return;
  }
  const bool channels_last = layer.output.channels_last;
  const bool fills_output = layer.inputs.size() == 1 && !layer.padding;
  for (std::size_t i = 0; i < layer.inputs.size(); ++i) {
    TensorView view = layer.inputs[i].in(data[i]);
    const Shape shape = view.layout.shape;
    const Shape dense = dense_strides(shape, channels_last);
    std::vector<std::byte> mapped;
    if (const std::vector<std::byte>& table = tables.of_inputs[i]; !table.empty()) {
      const Arranged codes(view, dense);
      if (!fills_output) mapped.resize(element_count(shape) * tables.bytes);
      look_up(codes.data(), facts_of(view.layout.type).bytes(), element_count(shape), table,
              tables.bytes, fills_output ? output : mapped.data());
      if (fills_output) return;
      view = {mapped.data(), {type_of_size(tables.bytes), shape, dense}};
    }
    if (layer.padding) {
      const auto* const from = static_cast<const std::byte*>(view.data);
      Padder(layer, *layer.padding, view, tables).write(0, from, output);
    } else if (fills_output) {
      copy(view, output, dense);
    } else {
      const Shape strides = layer.output.layout().strides;
      copy(view, output, strides);
      output += shape[layer.axis] * strides[layer.axis] * tables.bytes;
    }
  }
}

}  // namespace halfpixel::layers
