#include "operators/resize/preprocess/picture.h"

#include <algorithm>
#include <cstring>

#include "core/layout.h"
#include "core/parallel.h"
#include "halfpixel/resize.h"
#include "operators/resize/conventions/byte_filter.h"
#include "operators/resize/profiles/profiles.h"
#include "operators/resize/spec.h"

namespace halfpixel::preprocess {
namespace {

using conventions::ByteFilter;
using conventions::Region;
using conventions::Stretch;

constexpr std::int64_t kPixelsPerThread = 1 << 16;

std::uint8_t over_white(unsigned colour, unsigned alpha) {
  return static_cast<std::uint8_t>(((colour * alpha) + (255 * (255 - alpha)) + 127) / 255);
}

// torchvision goes to [0, 1] and back, and then truncates.
std::uint8_t over_white_in_floats(unsigned colour, unsigned alpha) {
  constexpr auto kUnit = static_cast<float>(1.0 / 255);
  const float share = static_cast<float>(alpha) * kUnit;
  const float blend = (static_cast<float>(colour) * kUnit * share) + (1 - share);
  return static_cast<std::uint8_t>(blend * static_cast<float>(256 - 1e-3));
}

template <class Blend>
void flatten(const TensorView& picture, std::int64_t colours, const Blend& blend,
             std::uint8_t* to) {
  const std::int64_t width = picture.layout.shape[1];
  const std::int64_t last = picture.layout.shape[2] - 1;
  const std::int64_t across = picture.layout.strides[1];
  const std::int64_t step = picture.layout.strides[2];
  for (std::int64_t y = 0; y < picture.layout.shape[0]; ++y) {
    const auto* row =
        static_cast<const std::uint8_t*>(picture.data) + (y * picture.layout.strides[0]);
    for (std::int64_t x = 0; x < width; ++x) {
      const std::uint8_t* const pixel = row + (x * across);
      const unsigned alpha = pixel[last * step];
      for (std::int64_t i = 0; i < colours; ++i) *to++ = blend(pixel[i * step], alpha);
    }
  }
}

// With dense rows. An alpha channel that remains is not to be read.
TensorView opaque(const TensorView& picture, Alpha alpha, std::vector<std::uint8_t>& copy) {
  const auto& [type, shape, strides] = picture.layout;
  const std::int64_t colours = shape[2] < 3 ? 1 : 3;
  if (colours == shape[2]) alpha = Alpha::drop;
  if (alpha == Alpha::drop && strides[1] == shape[2] && (shape[2] == 1 || strides[2] == 1)) {
    return picture;
  }
  copy.resize(static_cast<std::size_t>(shape[0] * shape[1] * colours));
  const auto by = [&](const auto& blend) { flatten(picture, colours, blend, copy.data()); };
  if (alpha == Alpha::drop) by([](std::uint8_t colour, unsigned /*alpha*/) { return colour; });
  if (alpha == Alpha::over_white) by([](unsigned c, unsigned a) { return over_white(c, a); });
  if (alpha == Alpha::over_white_float32) {
    by([](unsigned c, unsigned a) { return over_white_in_floats(c, a); });
  }
  return {copy.data(), with_strides({type, {shape[0], shape[1], colours}}, "preprocess")};
}

// The part of the resized picture that is on the canvas.
Region kept_of(const Frame& frame) {
  const auto along = [&](std::size_t axis) {
    return Stretch{std::max<std::int64_t>(-frame.corner[axis], 0),
                   std::min(frame.resized[axis], frame.canvas[axis])};
  };
  return {along(0), along(1)};
}

// Encodes rows of levels, with the fill and the padding around them.
template <class Word>
class RowWriter {
 public:
  RowWriter(const Settings& settings, const Levels& levels, const Frame& frame,
            const Destination& destination, std::int64_t channels)
      : settings_(settings),
        levels_(levels),
        frame_(frame),
        destination_(destination),
        channels_(channels) {}

  // `kept` is null on a row that the picture does not reach.
  void write(std::int64_t y, const std::byte* kept) const {
    const std::int64_t canvas = y < frame_.canvas[0] ? frame_.canvas[1] : 0;
    const std::int64_t left = kept != nullptr ? std::max<std::int64_t>(frame_.corner[1], 0) : 0;
    const std::int64_t count = kept != nullptr ? std::min(frame_.resized[1], canvas) : 0;
    const std::int64_t step = destination_.strides[1];
    for (std::int64_t channel = 0; channel < 3; ++channel) {
      std::byte* const row =
          destination_.data + (y * destination_.strides[0]) + (channel * destination_.strides[2]);
      const std::uint32_t fill = levels_.of_channel[channel][settings_.fill[channel]];
      repeat(fill, row, 0, left, step);
      if (kept != nullptr) encode(channel, kept, count, row + (left * step));
      repeat(fill, row, left + count, canvas, step);
      repeat(levels_.zero, row, canvas, destination_.size[1], step);
    }
  }

 private:
  void encode(std::int64_t channel, const std::byte* pixels, std::int64_t count,
              std::byte* to) const {
    const std::int64_t step = destination_.strides[1];
    const auto source = static_cast<std::int32_t>(channels_ < 3      ? 0
                                                  : settings_.is_bgr ? 2 - channel
                                                                     : channel);
    std::int64_t done = 0;
    if (levels_.formulas && channels_ == kColours && step == kDense) {
      done = cpu::convention_kernels().write_plane(
          {(*levels_.formulas)[channel], pixels, source, count, to});
    }
    look_up(levels_.of_channel[channel].data(), pixels + (done * channels_) + source, channels_,
            to + (done * step), step, count - done);
  }

  static void put(std::uint32_t bits, std::byte* to) {
    const auto word = static_cast<Word>(bits);
    std::memcpy(to, &word, sizeof word);
  }

  // A dense row has loops of its own, in which the compiler knows the steps.
  static constexpr std::integral_constant<std::int64_t, sizeof(Word)> kDense{};

  static void repeat(std::uint32_t bits, std::byte* row, std::int64_t begin, std::int64_t end,
                     std::int64_t step) {
    const auto loop = [=](auto to_step) {
      for (std::int64_t x = begin; x < end; ++x) put(bits, row + (x * to_step));
    };
    step == kDense ? loop(kDense) : loop(step);
  }

  static void look_up(const std::uint32_t* table, const std::byte* from, std::int64_t stride,
                      std::byte* to, std::int64_t step, std::int64_t count) {
    const auto loop = [=](auto from_step, auto to_step) {
      const auto bits = [=](std::int64_t x) {
        return static_cast<Word>(table[std::to_integer<std::size_t>(from[x * from_step])]);
      };
      std::int64_t x = 0;
      for (; x + 4 <= count; x += 4) {
        const std::array four{bits(x), bits(x + 1), bits(x + 2), bits(x + 3)};
        for (std::int64_t i = 0; i < 4; ++i) put(four[i], to + ((x + i) * to_step));
      }
      for (; x < count; ++x) put(bits(x), to + (x * to_step));
    };
    constexpr std::integral_constant<std::int64_t, kColours> kRgb;
    step == kDense&& stride == kRgb ? loop(kRgb, kDense) : loop(stride, step);
  }

  const Settings& settings_;
  const Levels& levels_;
  const Frame& frame_;
  const Destination& destination_;
  std::int64_t channels_;
};

// The kept rows of the resized picture. The tuned kernels make them as they are asked for; any
// other arithmetic resizes the whole picture first.
class Resized {
 public:
  Resized(const Job& job, Alpha alpha, const Execution& execution)
      : kept_(kept_of(job.frame)), picture_(opaque(job.picture, alpha, flat_)) {
    const TensorLayout& layout = picture_.layout;
    if (job.frame.resized == Size{layout.shape[0], layout.shape[1]}) return;
    if (job.options.like) {
      const ResizeSpec spec = conventions::read_resize_like(layout, job.options, job.choices);
      filter_ = ByteFilter::of({spec, layout, job.options, job.choices, nullptr}, kept_);
      if (filter_) return;
    }
    const TensorLayout result = with_strides(
        {layout.type, {job.frame.resized[0], job.frame.resized[1], channels()}}, "preprocess");
    whole_.resize(static_cast<std::size_t>(
        checked_element_count(result.type, result.shape, "preprocess: the resized picture")));
    if (job.options.like) {
      conventions::ResizeEvaluator(layout, job.options, job.choices)
          .run(picture_.data, whole_.data(), execution);
    } else {
      resize(picture_.data, layout, job.options, whole_.data(), execution);
    }
    picture_ = {whole_.data(), result};
  }

  [[nodiscard]] std::int64_t channels() const { return picture_.layout.shape[2]; }

  // Calls visit(y, row) for these of the kept rows.
  template <class Visit>
  void for_rows(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    const auto* const data = static_cast<const std::byte*>(picture_.data);
    if (!filter_) {
      for (std::int64_t y = begin; y < end; ++y) {
        visit(y, data + ((kept_.rows.first + y) * picture_.layout.strides[0]) +
                     (kept_.columns.first * channels()));
      }
      return;
    }
    ByteFilter::Worker worker(*filter_);
    std::vector<std::byte> row(static_cast<std::size_t>(kept_.columns.count * channels()));
    for (std::int64_t y = begin; y < end; ++y) {
      worker.write_row(data, y, row.data());
      visit(y, row.data());
    }
  }

 private:
  Region kept_;
  std::vector<std::uint8_t> flat_;
  std::vector<std::uint8_t> whole_;
  TensorView picture_;
  std::optional<ByteFilter> filter_;
};

template <class Word>
void write_in(const Settings& settings, const Levels& levels, const Job& job,
              const Destination& destination, const Execution& execution) {
  const Resized resized(job, settings.alpha, execution);
  const RowWriter<Word> writer(settings, levels, job.frame, destination, resized.channels());
  const std::int64_t top = std::max<std::int64_t>(job.frame.corner[0], 0);
  const Region kept = kept_of(job.frame);
  const std::int64_t rows = kept.rows.count;
  const Shape& shape = job.picture.layout.shape;
  const std::int64_t pixels = (shape[0] * shape[1]) + (rows * kept.columns.count);
  const auto threads = static_cast<int>(
      std::min<std::int64_t>({thread_limit(execution), rows, 1 + (pixels / kPixelsPerThread)}));
  parallel_for(execution, threads, [&](int thread) {
    resized.for_rows(rows * thread / threads, rows * (thread + 1) / threads,
                     [&](std::int64_t y, const std::byte* row) { writer.write(top + y, row); });
  });
  for (std::int64_t y = 0; y < destination.size[0]; ++y) {
    if (y < top || y >= top + rows) writer.write(y, nullptr);
  }
}

}  // namespace

Job::Job(const Settings& settings, TensorView given)
    : picture(std::move(given)),
      frame(frame_of(settings, {picture.layout.shape[0], picture.layout.shape[1]})),
      options(settings.filter) {
  options.sizes = {frame.resized[0], frame.resized[1]};
  // The libraries resize RGB, whatever the picture was.
  const Shape& shape = picture.layout.shape;
  const TensorLayout colours{ElementType::uint8, {shape[0], shape[1], kColours}};
  checked_element_count(colours.type, {frame.resized[0], frame.resized[1], kColours},
                        "preprocess: the resized picture");
  choices = conventions::choices_of_call(colours, options);
}

void write_picture(const Settings& settings, const Levels& levels, const Job& job,
                   const Destination& destination, const Execution& execution) {
  const int bytes = facts_of(settings.type).bytes();
  const auto write = bytes == 1   ? write_in<std::uint8_t>
                     : bytes == 2 ? write_in<std::uint16_t>
                                  : write_in<std::uint32_t>;
  write(settings, levels, job, destination, execution);
}

}  // namespace halfpixel::preprocess
