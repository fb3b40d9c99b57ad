#include "cpu/strided_copy.h"

namespace halfpixel::cpu {
namespace {

template <class Size>
void copy_box(const std::byte* from, std::byte* to, std::span<const CopyAxis> axes, Size bytes) {
  const CopyAxis axis = axes.back();
  if (axes.size() == 1) {
    for (std::int64_t i = 0; i < axis.length; ++i) {
      std::memcpy(to + i * axis.to_stride, from + i * axis.from_stride, bytes);
    }
    return;
  }
  for (std::int64_t i = 0; i < axis.length; ++i) {
    copy_box(from + i * axis.from_stride, to + i * axis.to_stride, axes.first(axes.size() - 1),
             bytes);
  }
}

}  // namespace

void copy_strided(const std::byte* from, std::byte* to, std::span<const CopyAxis> axes,
                  std::size_t bytes) {
  // Inner axes that are contiguous on both sides only make the items longer.
  for (; !axes.empty(); axes = axes.subspan(1)) {
    const auto item = static_cast<std::ptrdiff_t>(bytes);
    if (axes[0].length != 1 && (axes[0].from_stride != item || axes[0].to_stride != item)) break;
    bytes *= static_cast<std::size_t>(axes[0].length);
  }
  if (axes.empty()) {
    std::memcpy(to, from, bytes);
    return;
  }
  with_known_size(bytes, [&](auto size) { copy_box(from, to, axes, size); });
}

}  // namespace halfpixel::cpu
