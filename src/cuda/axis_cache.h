// The tables of single axes, on the host and on one device. Pictures of many sizes have few
// different sides, and making an axis's table takes longer than resizing a picture does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/recent_cache.h"
#include "operators/resize/geometry/axis_taps.h"

namespace halfpixel::cuda {

class Device;
struct AxisTables;

struct Axis : AxisTaps {
  std::string key;
  std::int64_t samples = 0;  // The input's length.
  // Output j reads within `reach` samples from starts[j]. Unlike `first`, which skips weights of
  // zero, these never turn back, so the two ends of some outputs bound what they all read.
  std::vector<std::int32_t> starts;
  int reach = 1;

  // Where a window of `depth` samples begins, if all of it is to be inside the input.
  [[nodiscard]] std::int32_t start_of(std::int64_t output, int depth) const;
};

// What a kernel needs of an axis. A denominator is one of cpu::Denominators.
struct TableForm {
  int depth = 1;
  std::optional<std::int64_t> double_denominator{};  // None for a copy, which has no weights.
  std::optional<std::int64_t> single_denominator{};  // None unless the sums are in float32.
  double single_factor = 1;
};

struct UploadedAxis {
  std::shared_ptr<const AxisTables> tables;  // It owns the device's memory.
  std::size_t bytes = 0;
};

// Any thread may call it.
class AxisCache {
 public:
  static constexpr std::size_t kMostEntries = 4096;
  static constexpr std::size_t kMostBytes = std::size_t{64} << 20;

  // Throws as axis_taps() does.
  std::shared_ptr<const Axis> resized(const ResizeSpec& spec, std::size_t axis);

  // Output j is input j.
  std::shared_ptr<const Axis> unchanged(std::int64_t length);

  std::shared_ptr<const UploadedAxis> uploaded(const Axis& axis, const TableForm& form,
                                               Device& device);

 private:
  template <class Value, class Make>
  std::shared_ptr<const Value> find_or_make(const std::string& key, const Make& make);

  std::mutex mutex_;
  RecentCache recent_{kMostEntries, kMostBytes};
};

}  // namespace halfpixel::cuda
