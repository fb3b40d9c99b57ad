// Copies along a row, where each byte is picked through a shuffle.
#include "cpu/kernels/intrinsics.h"
#include "cpu/kernels/shuffle.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if !HALFPIXEL_PICKS_BYTES
void add_copy_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

constexpr std::ptrdiff_t kVector = kVectorBytes<std::uint8_t>;
// Stores the first kBytes of each group's vector.
template <bool kDouble, std::ptrdiff_t kBytes>
class RowCopier {
 public:
  HWY_INLINE RowCopier(const ShuffleRun& run, int width)
      : run_(run), width_(width), whole_(run.group_count) {
    while (whole_ > 0 && run.groups[whole_ - 1].target + kBytes > width) --whole_;
  }

  // Makes kRows consecutive rows: each from its own source, or all from one.
  template <std::size_t kRows, std::size_t kSources>
  HWY_INLINE void copy(const std::array<const std::byte*, kSources>& from, Rows to) const {
    const auto copy_group = [&](std::ptrdiff_t g, std::ptrdiff_t at,
                                std::ptrdiff_t room) HWY_ATTR __attribute__((always_inline)) {
      const Bytes indices = load<std::uint8_t>(run_.records + g * kVector);
      Vecs<std::uint8_t, kSources> picked;
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kSources; ++i) {
        picked[i] = Window<std::uint8_t, kDouble>(from[i] + run_.groups[g].source).pick(indices);
      }
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kRows; ++i) write(picked[i % kSources], to[i] + at, room);
    };
    // Each target is read early, since later loads may wait for the address of a store.
    std::ptrdiff_t next = 0;
#pragma GCC unroll 2
    for (std::ptrdiff_t g = 0; g < whole_; ++g) {
      copy_group(g, std::exchange(next, run_.groups[g + 1].target), kBytes);
    }
    for (std::ptrdiff_t g = whole_; g < run_.group_count; ++g) {
      copy_group(g, run_.groups[g].target, width_ - run_.groups[g].target);
    }
  }

 private:
  static HWY_INLINE void write(Bytes picked, std::byte* to, std::ptrdiff_t room) {
    if constexpr (kBytes < kVector) {
      store_first(hn::LowerHalf(picked), hn::Half<Tag<std::uint8_t> >(), to, room);
    } else {
      store_first(picked, Tag<std::uint8_t>(), to, room);
    }
  }

  ShuffleRun run_;
  std::ptrdiff_t width_, whole_;
};

// A row that repeats a source is copied from the one before. Others share the loads of the table,
// two at a time.
template <bool kDouble, std::ptrdiff_t kBytes>
void copy_rows(const ShuffleRun& run, const SourceRows& rows, Rows target, int width) {
  const SourceRows source = rows;  // A copy, which the stores can't alias.
  const RowCopier<kDouble, kBytes> copier(run, width);
  // Where each shuffle fills a vector, storing that twice is faster than reading the row again.
  const bool stores_twice = (run.group_count - 1) * kVector < width;
  for (int row = 0; row < source.count;) {
    const std::array from{source[row]};
    const auto repeats = [&](int later) {
      return row + later < source.count && source[row + later] == from[0];
    };
    const Rows to{target[row], target.stride};
    int made = 2;
    if (row + 1 < source.count && !repeats(1)) {
      copier.template copy<2>(std::array{from[0], source[row + 1]}, to);
    } else if (row + 1 < source.count && stores_twice) {
      copier.template copy<2>(from, to);
    } else {
      copier.template copy<1>(from, to);
      for (made = 1; repeats(made); ++made) std::memcpy(to[made], to[0], width);
    }
    row += made;
  }
}

template <bool kDouble>
void copy_any_rows(const ShuffleRun& run, const SourceRows& source, Rows target, int width) {
  auto* const kernel = run.longest_group <= kVector / 2 ? copy_rows<kDouble, kVector / 2>
                                                        : copy_rows<kDouble, kVector>;
  kernel(run, source, target, width);
}

void shuffle_copy(const ShuffleRun& run, const SourceRows& source, Rows target, int width) {
  (run.double_window ? copy_any_rows<true> : copy_any_rows<false>)(run, source, target, width);
}

}  // namespace

void add_copy_kernels(ResizeKernels& kernels) { kernels.shuffle_copy = shuffle_copy; }
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
