// Turns masks of doubtful lanes into the list of Doubts.
#pragma once

#include "cpu/kernels/intrinsics.h"
#include "cpu/resize_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

// Notes the lanes of `doubtful`, whose bit 0 is `column`, that lie within the row.
HWY_INLINE void note_doubts(Doubts& doubts, std::uint64_t doubtful, std::ptrdiff_t row,
                            std::ptrdiff_t column, std::ptrdiff_t width) {
  for (; doubtful != 0; doubtful &= doubtful - 1) {
    const std::ptrdiff_t place = column + std::countr_zero(doubtful);
    if (place >= width) return;
    doubts.places[doubts.count++] = static_cast<std::uint32_t>((row << 16) + place);
  }
}

// For doubts that are rare enough to be worth a branch.
class RareDoubts {
 public:
  static constexpr bool kBranches = true;

  HWY_INLINE RareDoubts(Doubts& doubts, std::ptrdiff_t width) : doubts_(doubts), width_(width) {}

  // False once they are too many.
  HWY_INLINE bool note(std::uint64_t doubtful, std::ptrdiff_t row, std::ptrdiff_t column) const {
    if (HWY_LIKELY(doubtful == 0)) return true;
    note_doubts(doubts_, doubtful, row, column, width_);
    return !doubts_.too_many();
  }

  HWY_INLINE void finish() const {}

 private:
  Doubts& doubts_;
  std::ptrdiff_t width_;
};

// For doubts at which a branch would guess wrong too often. It keeps every mask, and lists a batch
// of them at a time.
class CommonDoubts {
 public:
  static constexpr bool kBranches = false;
  static constexpr std::size_t kBatch = 64;

  // Apart from the list, so that the list can stay in registers.
  struct Batch {
    std::array<std::uint64_t, kBatch> masks;
    std::array<std::uint32_t, kBatch> places;
  };

  HWY_INLINE CommonDoubts(Doubts& doubts, std::ptrdiff_t width, Batch& batch)
      : doubts_(doubts), width_(width), batch_(batch) {}

  HWY_INLINE bool note(std::uint64_t doubtful, std::ptrdiff_t row, std::ptrdiff_t column) {
    batch_.masks[count_] = doubtful;
    batch_.places[count_] = static_cast<std::uint32_t>((row << 16) + column);
    if (HWY_LIKELY(++count_ < kBatch)) return true;
    count_ = 0;
    return list(batch_, doubts_, width_);
  }

  HWY_INLINE void finish() const {
    std::fill(batch_.masks.begin() + count_, batch_.masks.end(), 0);
    list(batch_, doubts_, width_);
  }

 private:
  static HWY_INLINE bool list(const Batch& batch, Doubts& doubts, std::ptrdiff_t width) {
    std::uint64_t empty = 0;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kBatch; i += kLanes<std::uint64_t>) {
      const auto masks = hn::LoadU(Tag<std::uint64_t>(), &batch.masks[i]);
      empty |= lane_bits<std::uint64_t>(hn::Eq(masks, splat<std::uint64_t>(0))) << i;
    }
    for (std::uint64_t rest = ~empty; rest != 0; rest &= rest - 1) {
      const int index = std::countr_zero(rest);
      const std::uint32_t place = batch.places[index];
      note_doubts(doubts, batch.masks[index], place >> 16U, place & 0xFFFFU, width);
      if (doubts.too_many()) return false;
    }
    return true;
  }

  Doubts& doubts_;
  std::ptrdiff_t width_;
  Batch& batch_;
  std::size_t count_ = 0;
};

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
