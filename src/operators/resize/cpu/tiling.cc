#include "operators/resize/cpu/tiling.h"

#include <numeric>

#include "cpu/workspace.h"

namespace halfpixel::cpu {
namespace {

// The largest count in [1, most] that fits; 1 if none does.
template <class Fits>
int largest_fitting(std::int64_t most, const Fits& fits) {
  int low = 1;
  for (auto high = static_cast<int>(most); low < high;) {
    const int middle = (low + high + 1) / 2;
    if (fits(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

// Evens out the pieces of a dimension, in multiples of `unit` where they are that long.
int balanced(std::int64_t length, int most, int unit) {
  if (most >= length) return static_cast<int>(length);
  if (most < unit) unit = 1;
  const std::int64_t pieces = divide_up(length, most - most % unit);
  return static_cast<int>(round_up(divide_up(length, pieces), unit));
}

int piece_length(std::int64_t length, int step, std::int64_t index) {
  return static_cast<int>(std::min<std::int64_t>(step, length - index * step));
}

}  // namespace

TileShape choose_tile_shape(const Nest& nest, const TileWishes& wishes) {
  const double row_step = nest.row_step();
  const double pixel_step = nest.x.step();
  const double channels = nest.channels();
  const auto source_rows = [&](int rows) { return (rows - 1) * row_step + nest.y.width(); };
  const auto source_width = [&](int pixels) {
    return ((pixels - 1) * pixel_step + nest.x.width()) * channels;
  };
  const auto allowed = [&](int rows, int pixels) {
    return source_rows(rows) * source_width(pixels) <= wishes.most_samples &&
           rows * channels * pixels <= wishes.most_samples;
  };
  const auto cached = [&](int rows, int pixels) {
    const double width = pixels * channels;
    return source_rows(rows) *
                   (wishes.per_source * source_width(pixels) + wishes.per_source_row * width) +
               rows *
                   (wishes.per_source_column * source_width(pixels) + wishes.per_output * width) <=
           wishes.cache_bytes;
  };
  // Neighbouring strips read the same samples where they meet, which narrow ones would do mostly.
  const auto narrow = [&](int pixels) { return pixels * pixel_step <= 8 * (nest.x.width() - 1); };

  const std::int64_t most_rows = std::min<std::int64_t>(nest.y.length, wishes.most_rows);
  const std::int64_t most_pixels =
      std::min(nest.x.length, static_cast<std::int64_t>(wishes.most_width / channels));
  int rows = largest_fitting(std::min<std::int64_t>(most_rows, wishes.rows),
                             [&](int count) { return allowed(count, 1); });
  const int pixels = largest_fitting(most_pixels, [&](int count) {
    return allowed(rows, count) && (cached(rows, count) || narrow(count));
  });
  if (pixels == nest.x.length) {
    // The last tile's samples are copied, so it should be a small share of a large image.
    const auto share = std::max<std::int64_t>(nest.y.length * nest.images() / 8, 1);
    const bool is_small = source_rows(static_cast<int>(most_rows)) * source_width(pixels) <= 0x1p14;
    rows = std::max(
        rows, largest_fitting(is_small ? most_rows : std::min(most_rows, share), [&](int count) {
          return allowed(count, pixels) && cached(count, pixels);
        }));
  }
  constexpr int kWholeVectors = 64;
  return {
      balanced(nest.y.length, rows, wishes.rows),
      balanced(nest.x.length, pixels, kWholeVectors / std::gcd(nest.channels(), kWholeVectors))};
}

Tiling::Tiling(const Nest& nest, TileShape shape)
    : nest_(nest),
      shape_(shape),
      bands_(divide_up(nest.y.length, shape.rows)),
      strips_(divide_up(nest.x.length, shape.pixels)),
      count_(bands_ * strips_ * nest.images()) {
  for (std::int64_t i = 0; nest.y.taps != nullptr && i < bands_; ++i)
    band_spans_.push_back(band(i));
  for (std::int64_t i = 0; nest.x.taps != nullptr && i < strips_; ++i)
    strip_spans_.push_back(strip(i));
}

Span Tiling::band(std::int64_t index) const {
  if (index < std::ssize(band_spans_)) return band_spans_[static_cast<std::size_t>(index)];
  return nest_.rows(index * shape_.rows, piece_length(nest_.y.length, shape_.rows, index));
}

Span Tiling::strip(std::int64_t index) const {
  if (index < std::ssize(strip_spans_)) return strip_spans_[static_cast<std::size_t>(index)];
  return nest_.pixels(index * shape_.pixels, piece_length(nest_.x.length, shape_.pixels, index));
}

Tile Tiling::tile(std::int64_t index, const std::byte* input, std::byte* output) const {
  const auto next = [&](std::int64_t length) {
    const std::int64_t place = index % length;
    index /= length;
    return place;
  };
  Tile tile;
  tile.strip = next(strips_);
  tile.pixels = strip(tile.strip);
  tile.rows = band(next(bands_));
  tile.outer_index = index;
  const auto rows_ahead = static_cast<std::ptrdiff_t>(tile.rows.count * nest_.y.step());
  tile.ahead = tile.strip + 1 < strips_ ? tile.pixels.source_count * nest_.x.input_stride
                                        : rows_ahead * nest_.y.input_stride -
                                              tile.pixels.source_begin * nest_.x.input_stride;
  tile.input = input;
  tile.output = output + nest_.output_offset + tile.rows.begin * nest_.y.output_stride +
                tile.pixels.begin * nest_.x.output_stride;
  for (const Dimension& each : nest_.outer) tile.output += next(each.length) * each.output_stride;
  for (const Dimension& each : nest_.batch) {
    const std::int64_t place = next(each.length);
    tile.input += place * each.input_stride;
    tile.output += place * each.output_stride;
  }
  return tile;
}

std::size_t Tiling::bytes() const {
  return (band_spans_.size() + strip_spans_.size()) * sizeof(Span);
}

TileExtent Tiling::extent(TileShape part) const {
  const auto most_samples = [&](const std::vector<Span>& spans, int step, auto span_of) {
    int most = spans.empty() ? step : 0;
    for (const Span& whole : spans) {
      for (int at = 0; at < whole.count; at += step) {
        const Span each = step >= whole.count ? whole
                                              : (nest_.*span_of)(whole.begin + at,
                                                                 std::min(step, whole.count - at));
        most = std::max(most, each.source_count);
      }
    }
    return most;
  };
  const int rows = std::min(part.rows, shape_.rows);
  const int pixels = std::min(part.pixels, shape_.pixels);
  return {rows, most_samples(band_spans_, rows, &Nest::rows), pixels * nest_.channels(),
          most_samples(strip_spans_, pixels, &Nest::pixels) * nest_.channels()};
}

}  // namespace halfpixel::cpu
