#include "operators/resize/conventions/row_layout.h"

#include <algorithm>
#include <cstring>

#include "core/parallel.h"

namespace halfpixel::conventions {

RowLayout::RowLayout(const ResizeModel& model, std::size_t first_inner_axis)
    : split(first_inner_axis), model_(model), tables_(model.output_shape.size()) {
  const Shape& shape = model.output_shape;
  for (const Pass& pass : model.passes) tables_[pass.axis] = pass.table.get();
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    (axis < split ? rows : length) *= shape[axis];

  std::int64_t inner = length;
  for (std::size_t axis = split; axis < shape.size(); ++axis) {
    inner /= shape[axis];
    if (tables_[axis] == nullptr || !tables_[axis]->bounds().any_outside) continue;
    for (std::int64_t place = 0; place < length; ++place) {
      if (tables_[axis]->at(place / inner % shape[axis]).outside) outside_.push_back(place);
    }
  }
}

RowLayout::Place RowLayout::place_of(std::int64_t row) const {
  Place place;
  for (std::size_t axis = split; axis-- > 0;) {
    std::int64_t index = row % model_.output_shape[axis];
    row /= model_.output_shape[axis];
    if (axis + 1 == split) place.last_index = index;
    if (tables_[axis] != nullptr) {
      const Taps taps = tables_[axis]->at(index);
      place.outside = place.outside || taps.outside;
      index = model_.copies && !taps.outside ? taps.samples[0] : 0;
    }
    place.input_offset += index * model_.input_strides[axis];
  }
  return place;
}

std::int64_t RowLayout::output_offset(std::int64_t row, const Shape& strides) const {
  std::int64_t offset = 0;
  for (std::size_t axis = split; axis-- > 0; row /= model_.output_shape[axis]) {
    offset += row % model_.output_shape[axis] * strides[axis];
  }
  return offset;
}

std::vector<cpu::CopyAxis> RowLayout::gathering(const Shape& shape, const Shape& strides,
                                                std::ptrdiff_t item_bytes) const {
  std::vector<cpu::CopyAxis> axes;
  std::ptrdiff_t dense = item_bytes;
  for (std::size_t axis = shape.size(); axis-- > split; dense *= shape[axis]) {
    if (shape[axis] == 1) continue;
    if (!axes.empty() && strides[axis] == axes.back().from_stride * axes.back().length) {
      axes.back().length *= shape[axis];
    } else {
      axes.push_back({shape[axis], strides[axis], dense});
    }
  }
  // Dense items need no copy at all.
  if (axes.size() == 1 && axes[0].from_stride == item_bytes) axes.clear();
  return axes;
}

void RowLayout::extrapolate(std::int64_t row, bool all, std::byte* dense) const {
  const auto bytes = static_cast<std::size_t>(model_.to.bytes());
  const auto fill = [&](std::int64_t place) {
    const std::uint64_t bits = model_.fill_bits(row * length + place);
    std::memcpy(dense + static_cast<std::size_t>(place) * bytes, &bits, bytes);
  };
  for (std::int64_t place = 0; all && place < length; ++place) fill(place);
  std::ranges::for_each(outside_, fill);
}

void RowLayout::write(std::byte* output, const Shape& strides, const Execution& execution,
                      const std::function<RowMaker()>& start) const {
  const int bytes = model_.to.bytes();
  std::vector<cpu::CopyAxis> scattering = gathering(model_.output_shape, strides, bytes);
  for (cpu::CopyAxis& axis : scattering) std::swap(axis.from_stride, axis.to_stride);

  // Less work than this is done sooner than another thread wakes.
  constexpr double kWorkPerThread = 1 << 16;
  auto work = static_cast<double>(model_.outputs);
  for (const Pass& pass : model_.passes) {
    work *= std::max(1.0, static_cast<double>(pass.table->bounds().width) / 2);
  }
  const auto most = std::min<std::int64_t>(thread_limit(execution), rows);
  const auto threads =
      static_cast<int>(std::min(static_cast<double>(most), 1 + work / kWorkPerThread));

  parallel_for(execution, threads, [&](int thread) {
    const RowMaker make_row = start();
    std::vector<std::byte> staged(scattering.empty() ? 0
                                                     : static_cast<std::size_t>(length * bytes));
    for (std::int64_t row = rows * thread / threads; row < rows * (thread + 1) / threads; ++row) {
      std::byte* const target = output + output_offset(row, strides);
      std::byte* const dense = scattering.empty() ? target : staged.data();
      const Place place = place_of(row);
      if (!place.outside) make_row(row, place, dense);
      extrapolate(row, place.outside, dense);
      if (dense != target) {
        cpu::copy_strided(dense, target, scattering, static_cast<std::size_t>(bytes));
      }
    }
  });
}

}  // namespace halfpixel::conventions
