#include "operators/resize/cpu/staging.h"

#include <array>

#include "cpu/strided_copy.h"

namespace halfpixel::cpu {

Staging::Staging(const Nest& nest, const TileExtent& extent, WorkspaceLayout& layout)
    : nest_(nest),
      input_(layout.add_rows(extent.source_rows,
                             std::ptrdiff_t{extent.source_width} * nest.input_bytes())) {
  if (!nest.contiguous_output_rows) {
    output_ = layout.add_rows(extent.rows, std::ptrdiff_t{extent.width} * nest.output_bytes());
  }
}

SourceRows Staging::rows_of(const Tile& tile, const std::byte* slice) const {
  SourceRows rows{.data = slice + tile.pixels.source_begin * nest_.x.input_stride,
                  .stride = nest_.y.input_stride,
                  .count = tile.rows.source_count,
                  .width = tile.pixels.source_count * nest_.channels()};
  if (nest_.needed_rows.empty()) {
    rows.data += tile.rows.source_begin * rows.stride;
  } else {
    rows.index = nest_.needed_rows.data() + tile.rows.source_begin;
  }
  return rows;
}

bool Staging::reads_in_place(const Worker& worker, const Tile& tile, const std::byte* slice) const {
  const SourceRows rows = rows_of(tile, slice);
  const std::ptrdiff_t room = worker.input_end - std::max(rows[0], rows[rows.count - 1]);
  return nest_.contiguous_input_rows &&
         room >= std::ptrdiff_t{rows.width} * nest_.input_bytes() + kOverrun;
}

SourceRows Staging::read(const Worker& worker, const Tile& tile, const std::byte* slice) const {
  const SourceRows rows = rows_of(tile, slice);
  if (reads_in_place(worker, tile, slice)) return rows;

  const std::ptrdiff_t bytes = nest_.input_bytes();
  const Rows staged = input_.in(worker.workspace);
  const std::array<CopyAxis, 2> axes{
      {{nest_.channel.length, nest_.channel.input_stride, bytes},
       {rows.width / nest_.channel.length, nest_.x.input_stride, nest_.channel.length * bytes}}};
  for (int row = 0; row < rows.count; ++row) {
    copy_strided(rows[row], staged[row], axes, static_cast<std::size_t>(bytes));
  }
  return staged_rows(worker, rows);
}

SourceRows Staging::read_again(const Worker& worker, const Tile& tile) const {
  const SourceRows rows = rows_of(tile, tile.input);
  return reads_in_place(worker, tile, tile.input) ? rows : staged_rows(worker, rows);
}

SourceRows Staging::staged_rows(const Worker& worker, const SourceRows& rows) const {
  const Rows staged = input_.in(worker.workspace);
  return {.data = staged.data, .stride = staged.stride, .count = rows.count, .width = rows.width};
}

Rows Staging::target(const Worker& worker, const Tile& tile) const {
  if (nest_.contiguous_output_rows) return {tile.output, nest_.y.output_stride};
  return output_.in(worker.workspace);
}

void Staging::write(const Worker& worker, const Tile& tile) const {
  if (nest_.contiguous_output_rows) return;
  const std::ptrdiff_t bytes = nest_.output_bytes();
  const std::array<CopyAxis, 3> axes{
      {{nest_.channel.length, bytes, nest_.channel.output_stride},
       {tile.pixels.count, nest_.channel.length * bytes, nest_.x.output_stride},
       {tile.rows.count, output_.stride, nest_.y.output_stride}}};
  copy_strided(worker.workspace + output_.offset, tile.output, axes,
               static_cast<std::size_t>(bytes));
}

}  // namespace halfpixel::cpu
