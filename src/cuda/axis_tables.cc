#include "cuda/axis_tables.h"

#include <cmath>
#include <functional>
#include <span>

#include "cuda/device.h"
#include "cuda/kernels/resize_job.h"
#include "operators/resize/cpu/pass_weights.h"

namespace halfpixel::cuda {
namespace {

// Gathers tables, to give them to the device in one piece.
class Bundle {
 public:
  // upload() sets `pointer`, which must not move until then, to the device's copy of the values.
  template <class T>
  void add(const T*& pointer, const std::vector<T>& values) {
    constexpr std::size_t kAlignment = 16;
    const std::size_t offset = (bytes_.size() + kAlignment - 1) / kAlignment * kAlignment;
    const auto added = std::as_bytes(std::span(values));
    bytes_.resize(offset);
    bytes_.insert(bytes_.end(), added.begin(), added.end());
    links_.emplace_back([&pointer, offset](const std::byte* copy) {
      pointer = reinterpret_cast<const T*>(copy + offset);
    });
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }

  [[nodiscard]] std::shared_ptr<const std::byte> upload(Device& device) const {
    std::shared_ptr<const std::byte> copy = device.upload(bytes_);
    for (const auto& link : links_) link(copy.get());
    return copy;
  }

 private:
  std::vector<std::byte> bytes_;
  std::vector<std::function<void(const std::byte*)>> links_;
};

// A whole number over the denominator, or with none, the weight to within one rounding.
double weight_of(const AxisTaps& taps, std::size_t output, int tap, std::int64_t denominator) {
  const std::size_t index = output * taps.stride + tap;
  const double high = taps.high[index];
  const double inverse = taps.inverse_high[output];
  if (denominator != 0) {
    return cpu::nearest_whole(high * (inverse * static_cast<double>(denominator)));
  }
  const double low = taps.low.empty() ? 0 : taps.low[index];
  return std::fma(high, inverse, high * taps.inverse_low[output] + low * inverse);
}

template <class Weight>
std::vector<Weight> weights_of(const Axis& axis, int depth, std::int64_t denominator,
                               double factor) {
  const auto length = static_cast<std::uint32_t>(axis.size());
  std::vector<Weight> weights(weight_index(length, 0, depth + depth % 2));
  for (std::uint32_t output = 0; output < length; ++output) {
    const int padding = axis.first[output] - axis.start_of(output, depth);
    for (int tap = 0; tap < axis.count[output]; ++tap) {
      weights[weight_index(length, output, padding + tap)] =
          static_cast<Weight>(weight_of(axis, output, tap, denominator) * factor);
    }
  }
  return weights;
}

void add_exact_weights(const Axis& axis, AxisTables& tables, Bundle& bundle) {
  std::vector<Window> windows(axis.first.size());
  for (std::size_t j = 0; j < windows.size(); ++j) windows[j] = {axis.first[j], axis.count[j]};
  bundle.add(tables.windows, windows);
  bundle.add(tables.numerators, axis.numerators);
  bundle.add(tables.sums, axis.sums);
  tables.stride = axis.stride;
  tables.limbs = axis.limbs;
  tables.weight_bits = axis.weight_bits;
}

}  // namespace

UploadedAxis upload_tables(const Axis& axis, const TableForm& form, Device& device) {
  struct Owner {
    AxisTables tables;
    std::shared_ptr<const std::byte> memory;
  };
  const auto owner = std::make_shared<Owner>();
  AxisTables& tables = owner->tables;
  tables.depth = form.depth;

  Bundle bundle;
  std::vector<std::int32_t> starts(axis.starts.size());
  for (std::int64_t j = 0; j < axis.size(); ++j) starts[j] = axis.start_of(j, form.depth);
  bundle.add(tables.starts, starts);
  if (form.single_denominator) {
    bundle.add(tables.single_weights,
               weights_of<float>(axis, form.depth, *form.single_denominator, form.single_factor));
  }
  if (form.double_denominator) {
    bundle.add(tables.double_weights,
               weights_of<double>(axis, form.depth, *form.double_denominator, 1));
    add_exact_weights(axis, tables, bundle);
  }
  owner->memory = bundle.upload(device);
  return {{owner, &tables}, bundle.bytes()};
}

}  // namespace halfpixel::cuda
