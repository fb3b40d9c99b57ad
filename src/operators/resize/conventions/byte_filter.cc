#include "operators/resize/conventions/byte_filter.h"

#include <algorithm>
#include <cstring>

#include "cpu/workspace.h"
#include "operators/resize/conventions/row_layout.h"
#include "operators/resize/conventions/rows.h"

namespace halfpixel::conventions {
namespace {

constexpr std::size_t kMostStripRows = 32;

std::int64_t in_lines(std::int64_t bytes) {
  return (bytes + cpu::kCacheLine - 1) / cpu::kCacheLine * cpu::kCacheLine;
}

class ByteMethod final : public RowMethod {
 public:
  ByteMethod(const ResizeModel& model, ByteFilter filter)
      : filter_(std::move(filter)), layout_(model, filter_.row_axis() + 1) {
    const std::size_t axis = filter_.row_axis();
    if (std::ranges::count(model.passes, axis, &Pass::axis) == 0) step_ = model.input_strides[axis];
  }

  void run(const std::byte* input, std::byte* output, const Shape& strides,
           const Execution& execution) const override {
    layout_.write(output, strides, execution, [&] {
      return [input, step = step_, worker = std::make_shared<ByteFilter::Worker>(filter_)](
                 std::int64_t /*row*/, const RowLayout::Place& place, std::byte* dense) {
        const std::int64_t plane = place.input_offset - (place.last_index * step);
        worker->write_row(input + plane, place.last_index, dense);
      };
    });
  }

  [[nodiscard]] std::size_t table_bytes() const override { return filter_.table_bytes(); }

 private:
  ByteFilter filter_;
  RowLayout layout_;
  std::int64_t step_ = 0;  // What a Place's offset has for each row of a plane.
};

}  // namespace

std::unique_ptr<RowMethod> byte_method(const ResizeModel& model) {
  std::optional<ByteFilter> filter = ByteFilter::of(model);
  return filter ? std::make_unique<ByteMethod>(model, std::move(*filter)) : nullptr;
}

std::span<const cpu::TapPair> ByteFilter::Table::of(std::int64_t j) const {
  return {pairs.data() + begins[j], pairs.data() + begins[j + 1]};
}

Stretch ByteFilter::Table::reach_of(std::int64_t j) const {
  std::int32_t low = INT32_MAX;
  std::int32_t high = 0;
  for (const cpu::TapPair& pair : of(j)) {
    low = std::min({low, pair.places[0], pair.places[1]});
    high = std::max({high, pair.places[0], pair.places[1]});
  }
  return {low, high + 1 - low};
}

std::size_t ByteFilter::table_bytes() const {
  return ((across_.pairs.size() + down_.pairs.size()) * sizeof(cpu::TapPair)) +
         (picks_.size() * sizeof(cpu::PickStep)) +
         (4 * (across_.begins.size() + down_.begins.size() + blocks_.size() + used_rows_.size()));
}

ByteFilter::Worker::Worker(const ByteFilter& filter)
    : filter_(&filter), sources_(filter.used_rows_.size()) {
  if (!filter.across_.is_used()) return;
  const std::int64_t strip_rows = filter.strip_rows_;
  const std::int64_t size = cpu::bytes_between(filter.across_.pass.sums);
  const std::int64_t strip = strip_rows * in_lines(filter.read_.count);
  const std::int64_t results = in_lines(strip_rows * cpu::kStripBlock * filter.channels_ * size);
  const std::int64_t staged = filter.columns_first_ ? 0 : strip;
  const std::int64_t pitch = in_lines(filter.scalars_ * size) + cpu::kCacheLine;
  const std::int64_t ring = filter.rows_at_once_ - 1 + strip_rows;
  memory_ = std::make_unique_for_overwrite<std::byte[]>(
      static_cast<std::size_t>(cpu::kCacheLine + strip + results + staged + (ring * pitch)));
  strip_ = cpu::align_to_line(memory_.get());
  results_ = strip_ + strip;
  staged_ = results_ + results;
  // A last, partial block of results is moved whole.
  std::memset(results_, 0, static_cast<std::size_t>(results));

  // A last strip is made whole too.
  const std::int64_t rows = filter.columns_first_ ? std::ssize(filter.used_rows_) : filter.rows_;
  made_.resize(static_cast<std::size_t>(rows + strip_rows));
  for (std::int64_t i = 0, slot = 0; i < std::ssize(made_);
       ++i, slot = slot + 1 < ring ? slot + 1 : 0) {
    made_[i] = staged_ + staged + (slot * pitch);
  }
  if (filter.columns_first_) std::copy_n(made_.begin(), rows, sources_.begin());
}

const std::byte* ByteFilter::Worker::input_row(std::int64_t used) const {
  return plane_ + (filter_->used_rows_[used] * filter_->row_stride_) + filter_->read_.first;
}

void ByteFilter::Worker::filter_columns(std::int64_t y, std::byte* to) {
  const ByteFilter& filter = *filter_;
  const std::int64_t scalars = filter.columns_first_ ? filter.scalars_ : filter.read_.count;
  cpu::convention_kernels().filter_columns(
      {filter.down_.pass, filter.down_.of(y), sources_.data(), scalars, to});
}

void ByteFilter::Worker::filter_next_strip() {
  const ByteFilter& filter = *filter_;
  const cpu::ConventionKernels& kernels = cpu::convention_kernels();
  const std::int64_t rows = std::ssize(made_) - filter.strip_rows_;
  std::array<const std::byte*, kMostStripRows> from{};
  for (std::int64_t i = 0; i < filter.strip_rows_; ++i) {
    if (next_ + i >= rows) {
      from[i] = from[0];
    } else if (filter.columns_first_) {
      from[i] = input_row(next_ + i);
    } else {
      std::byte* const row = staged_ + (i * in_lines(filter.read_.count));
      filter_columns(next_ + i, row);
      from[i] = row;
    }
  }
  const cpu::BytePass& pass = filter.across_.pass;
  std::byte* const* const to = made_.data() + next_;
  if (filter.picks_.empty()) {
    kernels.filter_strip({pass, from.data(), to, filter.blocks_, filter.across_.begins,
                          filter.across_.pairs.data(), filter.channels_, strip_, results_});
  } else {
    for (std::int64_t i = cpu::kPickedRows; i < 2 * cpu::kPickedRows; ++i) {
      from[i] = filter.columns_first_ && next_ + i < rows ? input_row(next_ + i) : from[0];
    }
    kernels.filter_picks({pass, from.data(), to, filter.picks_, filter.scalars_in_block_});
  }
  oldest_ = std::max(oldest_, next_ + 1 - filter.rows_at_once_);
  next_ += filter.strip_rows_;
}

void ByteFilter::Worker::write_row(const std::byte* plane, std::int64_t y, std::byte* to) {
  const ByteFilter& filter = *filter_;
  const bool has_strips = filter.across_.is_used();
  if (plane != plane_) {
    plane_ = plane;
    oldest_ = next_ = 0;
    for (std::size_t i = 0; i < sources_.size() && !(has_strips && filter.columns_first_); ++i) {
      sources_[i] = input_row(static_cast<std::int64_t>(i));
    }
  }
  if (!has_strips) return filter_columns(y, to);
  const bool ends_down = filter.down_.is_used() && filter.columns_first_;
  const Stretch needed = ends_down ? filter.down_.reach_of(y) : Stretch{y, 1};
  if (needed.first < oldest_ || needed.first > next_) oldest_ = next_ = needed.first;
  while (next_ < needed.first + needed.count) filter_next_strip();
  if (ends_down) return filter_columns(y, to);
  std::memcpy(to, made_[y], static_cast<std::size_t>(filter.scalars_));
}

}  // namespace halfpixel::conventions
