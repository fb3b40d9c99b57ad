// A way to compute the tiles of a nest. It is immutable once made, and serves any number of
// threads.
#pragma once

#include <cstddef>
#include <memory>

#include "cpu/planning.h"
#include "halfpixel/resize.h"
#include "operators/resize/cpu/effort.h"
#include "operators/resize/cpu/staging.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cpu {

class Method {
 public:
  virtual ~Method() = default;

  [[nodiscard]] virtual const Tiling& tiling() const = 0;
  [[nodiscard]] virtual double cycles() const = 0;  // For the whole nest, as estimated.
  [[nodiscard]] virtual Effort effort() const { return {}; }
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
  virtual void run(const Worker& worker, const Tile& tile, ResizeStatistics& statistics) const = 0;
};

// For a nest whose every output is the bits of one sample.
std::unique_ptr<Method> make_copy_method(const Nest& nest, Planning& planning,
                                         WorkspaceLayout& layout);

// For any other.
std::unique_ptr<Method> make_filter_method(const Nest& nest, const OutputMap& map,
                                           Planning& planning, WorkspaceLayout& layout);

}  // namespace halfpixel::cpu
