#include "cuda/axis_cache.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "cuda/axis_tables.h"
#include "halfpixel/execution.h"
#include "operators/resize/spec.h"

namespace halfpixel::cuda {
namespace {

template <class T>
void append(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void append(std::string& key, const std::optional<std::int64_t>& value) {
  append(key, value.value_or(-1));
}

// Each number starts with its length, so no two lists of them have the same bytes.
void append(std::string& key, const Fraction& value) {
  for (const BigInt& part : {numerator(value), denominator(value)}) {
    const auto& digits = part.backend();
    append(key, part.sign() * static_cast<std::int64_t>(digits.size()));
    if (part != 0) std::for_each_n(digits.limbs(), digits.size(), [&](auto d) { append(key, d); });
  }
}

// Its first byte is its kind.
template <class... Parts>
std::string key_of(std::string start, const Parts&... parts) {
  (append(start, parts), ...);
  return start;
}

Axis make_axis(std::string key, const ResizeSpec& spec, std::size_t index) {
  Axis axis{axis_taps(spec, index), std::move(key), spec.axes[index].input_length, {}};
  std::vector<std::int32_t>& starts = axis.starts = axis.first;
  const auto lesser = [](std::int32_t a, std::int32_t b) { return std::min(a, b); };
  if (spec.axes[index].roi_start > spec.axes[index].roi_end) {
    std::partial_sum(starts.begin(), starts.end(), starts.begin(), lesser);
  } else {
    std::partial_sum(starts.rbegin(), starts.rend(), starts.rbegin(), lesser);
  }
  for (std::size_t j = 0; j < axis.count.size(); ++j) {
    axis.reach = std::max(axis.reach, axis.first[j] + axis.count[j] - starts[j]);
  }
  return axis;
}

std::size_t bytes_of(const Axis& axis) {
  return axis.bytes() + axis.starts.size() * sizeof(std::int32_t);
}

std::size_t bytes_of(const UploadedAxis& axis) { return axis.bytes; }

}  // namespace

std::int32_t Axis::start_of(std::int64_t output, int depth) const {
  const std::int64_t last = std::max<std::int64_t>(samples - depth, 0);
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(starts[static_cast<std::size_t>(output)], last));
}

template <class Value, class Make>
std::shared_ptr<const Value> AxisCache::find_or_make(const std::string& key, const Make& make) {
  std::unique_lock lock(mutex_);
  if (auto known = recent_.find<Value>(key)) return known;
  lock.unlock();
  auto made = std::make_shared<const Value>(make());
  lock.lock();
  recent_.insert(key, made, bytes_of(*made));
  return made;
}

std::shared_ptr<const Axis> AxisCache::resized(const ResizeSpec& spec, std::size_t axis) {
  const AxisSpec& own = spec.axes[axis];
  // With the byte limit, so that a table made under a higher one is checked again.
  const std::string key =
      key_of("r", max_bytes(), own.input_length, own.output_length, own.scale, own.resized_length,
             own.roi_start, own.roi_end, spec.mode, spec.transformation, spec.nearest_mode,
             spec.antialias, spec.exclude_outside, spec.cubic_coeff_a, copies_elements(spec));
  return find_or_make<Axis>(key, [&] { return make_axis(key, spec, axis); });
}

std::shared_ptr<const Axis> AxisCache::unchanged(std::int64_t length) {
  const std::string key = key_of("u", length);
  return find_or_make<Axis>(key, [&] {
    ResizeSpec spec;
    spec.mode = ResizeMode::linear;
    spec.axes = {{length, length, /*resized=*/true, /*scale=*/1, /*resized_length=*/length}};
    return make_axis(key, spec, 0);
  });
}

std::shared_ptr<const UploadedAxis> AxisCache::uploaded(const Axis& axis, const TableForm& form,
                                                        Device& device) {
  const std::string key = key_of("t" + axis.key, form.depth, form.double_denominator,
                                 form.single_denominator, form.single_factor);
  return find_or_make<UploadedAxis>(key, [&] { return upload_tables(axis, form, device); });
}

}  // namespace halfpixel::cuda
