// A few columns of the output, down which one thread walks.
#pragma once

#include "cuda/kernels/places.h"

namespace halfpixel::cuda {

inline constexpr int kMostStripRows = 32;

template <int kLanes>
class Strip : public Piece {
 public:
  HALFPIXEL_DEVICE Strip(const ResizeJob& job, Thread thread)
      : Piece(piece_at(job, thread.index())),
        job_(job),
        image_(image_at(job, image)),
        output_(held(output_at(job, image_, row, column(0)))),
        pixels_left_(held(job.x.length.value() - column(0).pixel)) {}

  [[nodiscard]] HALFPIXEL_DEVICE const Image& source() const { return image_; }

  // It may be past the end of the row.
  [[nodiscard]] HALFPIXEL_DEVICE std::uint32_t column_index(std::uint32_t lane) const {
    return job_.in_vectors ? across * kLanes + lane : across + lane * job_.pieces_across.value();
  }

  // A lane past the end of the row repeats its last column, and stores nothing.
  [[nodiscard]] HALFPIXEL_DEVICE Column column(std::uint32_t lane) const {
    return column_at(job_, std::min(column_index(lane), row_width(job_) - 1));
  }

  // Writes the next row.
  template <class Codes>
  HALFPIXEL_DEVICE void write(const Codes& codes) {
    if (job_.in_vectors) {
      store(output_, codes);
    } else {
      store(output_, codes[0]);
      HALFPIXEL_UNROLLED
      for (std::uint32_t lane = 1; lane < kLanes; ++lane) {
        if (lane * job_.lane_pixels < pixels_left_) {
          store(output_ + lane * job_.lane_stride, codes[lane]);
        }
      }
    }
    output_ += job_.y.output_stride;
  }

 private:
  const ResizeJob& job_;
  Image image_;
  std::byte* output_;
  std::uint32_t pixels_left_;
};

}  // namespace halfpixel::cuda
