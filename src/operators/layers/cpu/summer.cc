#include "operators/layers/cpu/summer.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "cpu/workspace.h"
#include "operators/layers/cpu/arrange.h"

namespace halfpixel::layers {

Weights::Weights(const Layer& layer)
    : terms_(layer.window.taps() * layer.products.channels), columns_(layer.products.columns) {
  const Products& products = layer.products;
  const TypeFacts input = facts_of(layer.inputs.front().layout.type);
  const auto largest_code = static_cast<double>(input.highest() - input.lowest());
  if (layer.work() == Work::mean) {
    values_.assign(terms_, 1);
    largest_sum_ = largest_code * static_cast<double>(terms_);
    return;
  }
  stride_ = terms_;
  values_.resize(products.groups * columns_ * terms_);
  const Arranged codes(products.weights, /*channels_last=*/false);
  const TypeFacts type = facts_of(products.weights.layout.type);
  const auto mask = static_cast<int>(type.highest() - type.lowest());
  const auto sign = static_cast<int>(-type.lowest());
  for (std::int64_t line = 0; line < products.groups * columns_; ++line) {
    const std::int64_t column = products.first_column(line / columns_) + (line % columns_);
    const auto zero = static_cast<int>(products.weight_zeros.at(0, column));
    std::int64_t size = 0;
    int beyond_a_byte = 0;
    for (std::int64_t i = line * terms_; i < (line + 1) * terms_; ++i) {
      const int weight = ((static_cast<int>(codes.data()[i]) & mask) ^ sign) - sign - zero;
      values_[i] = static_cast<std::int16_t>(weight);
      size += std::abs(weight);
      beyond_a_byte |= (weight + 128) & ~255;
    }
    largest_sum_ = std::max(largest_sum_, largest_code * static_cast<double>(size));
    fit_bytes_ = fit_bytes_ && beyond_a_byte == 0;
  }
}

void Weights::make_positive() {
  for (std::int16_t& each : values_) each = static_cast<std::int16_t>(std::abs(each));
}

std::byte* scratch(std::size_t bytes) {
  thread_local std::vector<std::byte> kept;
  if (kept.size() < bytes + cpu::kCacheLine) kept.resize(bytes + cpu::kCacheLine);
  return cpu::align_to_line(kept.data());
}

int threads_for(double products, const Execution& execution) {
  constexpr double kWorthAThread = 200'000;  // Some microseconds of work.
  return static_cast<int>(std::clamp<double>(products / kWorthAThread, 1, thread_limit(execution)));
}

}  // namespace halfpixel::layers
