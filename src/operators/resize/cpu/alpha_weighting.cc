#include "operators/resize/cpu/alpha_weighting.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "core/element_type.h"
#include "core/layout.h"
#include "operators/resize/cpu/program.h"

namespace halfpixel::cpu {
namespace {

// A whole picture in float64 is eight times its own size, so the work goes by bands of rows, each
// of about this many samples in the input and the output together.
constexpr double kBandSamples = 1 << 21;

struct Rows {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t count() const { return end - begin; }
};

TensorLayout dense(ElementType type, Rows rows, const TensorLayout& picture) {
  return with_strides({type, {rows.count(), picture.shape[1], picture.shape[2]}}, "resize: a band");
}

std::size_t samples_of(const TensorLayout& layout) {
  return static_cast<std::size_t>(layout.shape[0] * layout.shape[1] * layout.shape[2]);
}

void run(const ResizeProgram& program, const void* from, void* to, const Execution& execution) {
  std::vector<std::byte> workspace(program.workspace_bytes(execution));
  program.run(static_cast<const std::byte*>(from), static_cast<std::byte*>(to), workspace.data(),
              execution);
}

// A Resize of no axis only rounds to another type.
void convert(const TensorView& from, void* to, const TensorLayout& layout,
             const Execution& execution) {
  const ResizeSpec spec =
      read_resize_options(from.layout, {.scales = {1, 1, 1}, .output_type = layout.type});
  run(ResizeProgram(spec, from.layout, layout), from.data, to, execution);
}

// The rows that the table reads. Its entries then count from the first of them.
Rows rebase(AxisTaps& taps) {
  Rows read{std::ranges::min(taps.first), 0};
  for (std::size_t j = 0; j < taps.first.size(); ++j) {
    const std::int64_t count = taps.count.empty() ? 1 : taps.count[j];
    read.end = std::max(read.end, taps.first[j] + count);
    taps.first[j] -= static_cast<std::int32_t>(read.begin);
  }
  return read;
}

class Weighting {
 public:
  Weighting(ResizeSpec spec, const TensorView& input, void* output,
            const TensorLayout& output_layout, std::int64_t alpha_channel,
            const Execution& execution)
      : spec_(std::move(spec)),
        input_(input),
        output_(static_cast<std::byte*>(output)),
        output_layout_(output_layout),
        alpha_(static_cast<std::size_t>(alpha_channel)),
        execution_(execution),
        tables_(spec_.axes.size()) {
    spec_.input_type = spec_.output_type = ElementType::float64;
    spec_.extrapolation_value = 0;  // So that what lies outside a crop has no alpha, and stays.
    for (std::size_t axis = 1; axis < tables_.size(); ++axis) {
      if (spec_.axes[axis].resized) tables_[axis] = axis_taps(spec_, axis);
    }
  }

  void weight(Rows band) {
    ResizeProgram::Tables tables = tables_;
    Rows read = band;
    if (spec_.axes[0].resized) {
      AxisTaps& taps = tables[0].emplace(axis_taps(spec_, 0, band.begin, band.end));
      if (taps.size() == 0) return;
      taps.begin -= band.begin;
      read = rebase(taps);
    }
    const TensorLayout products = premultiply(read);
    const TensorLayout sums = dense(ElementType::float64, band, output_layout_);
    sums_.resize(samples_of(sums));
    run(ResizeProgram(spec_, products, sums, std::move(tables)), products_.data(), sums_.data(),
        execution_);
    divide(sums);
    store(band, sums);
  }

 private:
  // Products of samples of up to 16 bits, or of float32, are exact.
  TensorLayout premultiply(Rows read) {
    TensorView rows = input_;
    rows.layout.shape[0] = read.count();
    rows.data = static_cast<const std::byte*>(input_.data) +
                read.begin * rows.layout.strides[0] * facts_of(rows.layout.type).bytes();
    TensorLayout products = dense(ElementType::float64, read, input_.layout);
    products_.resize(samples_of(products));
    convert(rows, products_.data(), products, execution_);
    const auto channels = static_cast<std::size_t>(products.shape[2]);
    for (std::size_t pixel = 0; pixel < products_.size(); pixel += channels) {
      for (std::size_t colour = 0; colour < alpha_; ++colour) {
        products_[pixel + colour] *= products_[pixel + alpha_];
      }
    }
    return products;
  }

  void divide(const TensorLayout& sums) {
    const auto channels = static_cast<std::size_t>(sums.shape[2]);
    for (std::size_t pixel = 0; pixel < sums_.size(); pixel += channels) {
      const double alpha = sums_[pixel + alpha_];
      for (std::size_t colour = 0; alpha > 0 && colour < alpha_; ++colour) {
        sums_[pixel + colour] /= alpha;
      }
    }
  }

  void store(Rows band, const TensorLayout& sums) {
    const std::ptrdiff_t bytes = facts_of(output_layout_.type).bytes();
    const auto size = static_cast<std::size_t>(bytes);
    rounded_.resize(sums_.size() * size);
    convert({sums_.data(), sums}, rounded_.data(), dense(output_layout_.type, band, sums),
            execution_);
    const auto channels = static_cast<std::size_t>(sums.shape[2]);
    const std::vector<std::int64_t>& strides = output_layout_.strides;
    std::size_t pixel = 0;
    for (std::int64_t row = band.begin; row < band.end; ++row) {
      for (std::int64_t column = 0; column < sums.shape[1]; ++column, pixel += channels) {
        std::ptrdiff_t place = row * strides[0] + column * strides[1];
        const bool is_visible = sums_[pixel + alpha_] > 0;
        for (std::size_t colour = 0; is_visible && colour < alpha_; ++colour, place += strides[2]) {
          std::memcpy(output_ + place * bytes, &rounded_[(pixel + colour) * size], size);
        }
      }
    }
  }

  ResizeSpec spec_;
  TensorView input_;
  std::byte* output_;
  TensorLayout output_layout_;
  std::size_t alpha_;
  Execution execution_;
  ResizeProgram::Tables tables_;  // Of every axis but the height.
  std::vector<double> products_;
  std::vector<double> sums_;
  std::vector<std::byte> rounded_;
};

}  // namespace

void weight_by_alpha(const ResizeSpec& spec, const TensorView& input, void* output,
                     const TensorLayout& output_layout, std::int64_t alpha_channel,
                     const Execution& execution) {
  if (samples_of(output_layout) == 0) return;
  const std::int64_t height = output_layout.shape[0];
  const auto samples = static_cast<double>(samples_of(input.layout) + samples_of(output_layout));
  const auto band_height =
      static_cast<std::int64_t>(std::ceil(static_cast<double>(height) * kBandSamples / samples));
  Weighting weighting(spec, input, output, output_layout, alpha_channel, execution);
  for (std::int64_t row = 0; row < height; row += band_height) {
    weighting.weight({row, std::min(row + band_height, height)});
  }
}

}  // namespace halfpixel::cpu
