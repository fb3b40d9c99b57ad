// Every layer with weights but a depthwise one. The terms of some output pixels are gathered into
// rows, and multiplied by panels of packed weights.
#include <algorithm>
#include <cstring>

#include "core/parallel.h"
#include "cpu/workspace.h"
#include "operators/layers/cpu/arrange.h"
#include "operators/layers/cpu/summer.h"

namespace halfpixel::layers {
namespace {

using conventions::LayerChoices;
using conventions::Pairs;
using cpu::divide_up;
using cpu::round_up;

// So many words of a panel stay in the first cache while all the rows pass. Their sums fit int32:
// 512 · 255 · 255 < 2^25.
constexpr std::int64_t kChunkWords = 256;
constexpr std::int64_t kMostRows = 60;
constexpr std::int64_t kMostRowBytes = 1 << 20;  // Of them all.
constexpr std::int64_t kBlockColumns = 96;       // Their sums stay in the first cache too.

// Two neighbouring weights that could take their products beyond int16.
struct RiskyPair {
  std::int32_t term;
  std::int16_t first;
  std::int16_t second;
};

class MatrixSummer final : public Summer {
 public:
  MatrixSummer(const Layer& layer, const Weights& weights, const LayerChoices& choices,
               Summing summing, const cpu::LayerKernels& kernels)
      : window_(layer.window),
        products_(layer.products),
        kernels_(kernels),
        input_(facts_of(layer.inputs.front().layout.type)),
        summing_(summing),
        pads_with_code_zero_(choices.pads_with_code_zero),
        terms_(weights.terms()) {
    const bool saturates = choices.pair_saturation != Pairs::none && input_.bits == 8 &&
                           products_.weights.layout.type == ElementType::int8;
    in_bytes_ = summing == Summing::whole && kernels.multiply_bytes != nullptr &&
                weights.fit_bytes() && !saturates && products_.input_zeros.rows == 1;
    words_ = divide_up(terms_, in_bytes_ ? 4 : 2);
    panels_ = divide_up(products_.columns, kernels.panel_columns);
    pack(weights);
    if (saturates) find_risky_pairs(weights, choices.pair_saturation);
  }

  [[nodiscard]] std::int64_t offset(std::int64_t group, std::int64_t column) const override {
    return in_bytes_ ? offsets_[(group * products_.columns) + column] : 0;
  }

  void run(const std::byte* input, const Execution& execution,
           const std::function<void(const Tile&)>& take) const override {
    const std::int64_t pixels = window_.pixels();
    const std::int64_t most = std::clamp<std::int64_t>(kMostRowBytes / row_bytes(), 1, kMostRows);
    std::int64_t rows = divide_up(pixels, divide_up(pixels, most));
    rows = std::min(round_up(rows, kernels_.tile_rows), most);
    const std::int64_t blocks = divide_up(pixels, rows);
    const int threads = threads_for(
        static_cast<double>(pixels) * static_cast<double>(packed_.size()) * 2, execution);
    // Where the pixels are too few to share out, the threads share the columns.
    const std::int64_t tasks = products_.groups * blocks;
    const std::int64_t shares =
        tasks / 8 >= threads || tasks % threads == 0 ? 1 : std::min<std::int64_t>(threads, panels_);
    parallel_for(execution, threads, [&](int thread) {
      const std::int64_t all = tasks * shares;
      for (std::int64_t i = all * thread / threads; i < all * (thread + 1) / threads; ++i) {
        const std::int64_t share = i / tasks;
        const std::int64_t pixel = i % tasks % blocks * rows;
        run_task({input, i % tasks / blocks, pixel, std::min(rows, pixels - pixel),
                  panels_ * share / shares, panels_ * (share + 1) / shares},
                 take);
      }
    });
  }

 private:
  struct Task {
    const std::byte* input;
    std::int64_t group;
    std::int64_t pixel;
    std::int64_t rows;
    std::int64_t first_panel;
    std::int64_t end_panel;
  };

  // An odd number of lines spreads the rows over the cache's sets.
  [[nodiscard]] std::ptrdiff_t row_bytes() const {
    const std::int64_t bytes = std::max<std::int64_t>(4 * words_, 4);
    return bytes <= cpu::kCacheLine ? bytes
                                    : (divide_up(bytes, cpu::kCacheLine) | 1) * cpu::kCacheLine;
  }

  [[nodiscard]] const std::byte* panel(std::int64_t group, std::int64_t index) const {
    return reinterpret_cast<const std::byte*>(
        packed_.data() + start_ + (((group * panels_) + index) * words_ * kernels_.panel_columns));
  }

  void pack(const Weights& weights) {
    const std::int64_t width = kernels_.panel_columns;
    constexpr std::int64_t kLineWords = cpu::kCacheLine / 4;
    // The kernels prefetch up to a chunk beyond the last panel.
    packed_.resize(
        (((products_.groups * panels_ * words_) + std::min(words_, kChunkWords)) * width) +
        kLineWords);
    start_ = (0 - (reinterpret_cast<std::uintptr_t>(packed_.data()) / 4)) % kLineWords;
    const int per_word = in_bytes_ ? 4 : 2;
    const int bits = 32 / per_word;
    for (std::int64_t group = 0; group < products_.groups; ++group) {
      for (std::int64_t column = 0; column < products_.columns; ++column) {
        std::uint32_t* word = packed_.data() + start_ +
                              (((group * panels_) + (column / width)) * words_ * width) +
                              (column % width);
        std::int64_t sum = 0;
        int shift = 0;
        for (const std::int16_t weight : weights.of(group, column)) {
          *word |= (static_cast<std::uint32_t>(weight) & ((1U << bits) - 1)) << shift;
          sum += weight;
          shift = (shift + bits) % 32;
          if (shift == 0) word += width;
        }
        if (in_bytes_) offsets_.push_back(-unsigned_zero(0) * sum);
      }
    }
  }

  // Such an instruction multiplies the stored codes, with int8 activations moved to uint8.
  void find_risky_pairs(const Weights& weights, Pairs pairs) {
    const std::int64_t run = pairs == Pairs::pixel ? products_.channels : terms_;
    risky_ends_.push_back(0);
    for (std::int64_t group = 0; group < products_.groups; ++group) {
      for (std::int64_t column = 0; column < products_.columns; ++column) {
        const std::span<const std::int16_t> own = weights.of(group, column);
        const auto zero =
            static_cast<int>(products_.weight_zeros.at(0, products_.first_column(group) + column));
        for (std::int64_t start = 0; start < terms_; start += run) {
          for (std::int64_t term = start; term + 1 < start + run; term += 2) {
            const auto first = static_cast<std::int16_t>(own[term] + zero);
            const auto second = static_cast<std::int16_t>(own[term + 1] + zero);
            if (std::abs(first + second) <= 128) continue;
            risky_.push_back({static_cast<std::int32_t>(term), first, second});
          }
        }
        risky_ends_.push_back(std::ssize(risky_));
      }
    }
  }

  // Signed codes have their top bit flipped, and so all are unsigned.
  [[nodiscard]] std::int64_t unsigned_zero(std::int64_t row) const {
    return static_cast<std::int64_t>(products_.input_zeros.at(row, 0)) - input_.lowest();
  }

  [[nodiscard]] std::int64_t first_row(const Task& task) const {
    return task.pixel + (products_.groups_are_matrices ? task.group * window_.pixels() : 0);
  }

  // Calls codes(source, count, term) for each run of a row's terms that lie side by side in the
  // input, and padding(count, term) for the others.
  template <class CopyCodes, class Pad>
  void for_each_run(const Task& task, const Pixel& pixel, const CopyCodes& codes,
                    const Pad& padding) const {
    const WindowAxis& last = window_.axes[2];
    const std::int64_t channels = products_.channels;
    const std::int64_t pitch = products_.input_pitch();
    std::int64_t term = 0;
    if (last.dilation > 1 || last.is_transposed || pitch != channels) {
      window_.for_each_tap(pixel, [&](std::int64_t source) {
        if (source < 0) {
          padding(channels, term);
        } else {
          codes((source * pitch) + (task.group * channels), channels, term);
        }
        term += channels;
      });
      return;
    }
    const std::int64_t start = (pixel.index[2] * last.stride) - last.before;
    const std::int64_t begin = std::clamp<std::int64_t>(-start, 0, last.taps);
    const std::int64_t end = std::clamp(last.input - start, begin, last.taps);
    window_.for_each_line(pixel, [&](std::int64_t line) {
      if (line < 0 || end - begin < last.taps) padding(last.taps * channels, term);
      if (line >= 0 && end > begin) {
        codes((line + start + begin) * pitch, (end - begin) * channels, term + (begin * channels));
      }
      term += last.taps * channels;
    });
  }

  // convert(source, count, row's zero, row, term) writes terms; `padded` gives the term of padding.
  template <class Term, class Convert, class Padded>
  void gather(const Task& task, std::byte* rows, const Convert& convert,
              const Padded& padded) const {
    const bool is_pointwise = window_.is_pointwise();
    const std::int64_t first = first_row(task);
    const std::int64_t side = products_.groups_are_matrices ? 0 : task.group * products_.channels;
    const std::ptrdiff_t stride = row_bytes();
    const std::int64_t pitch = products_.input_pitch();
    std::int64_t zero = unsigned_zero(0);
    const bool rows_abut = pitch == terms_ && stride == terms_ * std::ptrdiff_t{sizeof(Term)};
    if (is_pointwise && rows_abut && products_.input_zeros.rows == 1) {
      convert(first * pitch, task.rows * terms_, zero, rows);
      return;
    }
    Pixel pixel = window_.pixel_at(task.pixel);
    for (std::int64_t i = 0; i < task.rows; ++i, rows += stride) {
      if (products_.input_zeros.rows > 1) zero = unsigned_zero(first + i);
      const auto codes = [&](std::int64_t source, std::int64_t count, std::int64_t term) {
        convert(source, count, zero, rows + (term * sizeof(Term)));
      };
      if (is_pointwise) {
        codes(((first + i) * pitch) + side, terms_, 0);
        continue;
      }
      const auto filler =
          static_cast<Term>(padded(pads_with_code_zero_ ? -input_.lowest() : zero, zero));
      for_each_run(task, pixel, codes, [&](std::int64_t count, std::int64_t term) {
        std::fill_n(reinterpret_cast<Term*>(rows) + term, count, filler);
      });
      window_.advance(pixel);
    }
  }

  // A 16-bit code less its zero point is taken in two planes: its low byte, and the rest. What lies
  // in a last word beyond the terms meets a weight of zero.
  void gather(const Task& task, int plane, std::byte* rows) const {
    const auto flip = static_cast<std::uint16_t>(-input_.lowest());
    const auto term_of = [&](std::int64_t code, std::int64_t zero) {
      const std::int64_t term =
          summing_ == Summing::magnitudes ? std::abs(code - zero) : code - zero;
      if (input_.bits == 8) return term;
      return plane == 0 ? term & 255 : term >> 8;
    };
    using Count = std::int64_t;
    if (in_bytes_) {
      gather<std::uint8_t>(
          task, rows,
          [&](Count source, Count count, Count /*zero*/, std::byte* to) {
            std::transform(task.input + source, task.input + source + count, to,
                           [flip](std::byte code) { return code ^ static_cast<std::byte>(flip); });
          },
          [](Count code, Count /*zero*/) { return code; });
    } else if (input_.bits == 8 && summing_ != Summing::magnitudes) {
      gather<std::int16_t>(
          task, rows,
          [&](Count source, Count count, Count zero, std::byte* to) {
            kernels_.widen(task.input + source, count, static_cast<std::uint8_t>(flip),
                           static_cast<std::int16_t>(zero), to);
          },
          term_of);
    } else {
      gather<std::int16_t>(
          task, rows,
          [&](Count source, Count count, Count zero, std::byte* to) {
            for (Count i = 0; i < count; ++i) {
              const int code = input_.bits == 8 ? element<std::uint8_t>(task.input, source + i)
                                                : element<std::uint16_t>(task.input, source + i);
              set_element(to, i, static_cast<std::int16_t>(term_of(code ^ flip, zero)));
            }
          },
          term_of);
    }
  }

  // Adds what the clamps take from the pairs that start in some words.
  void saturate(const Task& task, const std::byte* rows, std::int64_t first_word,
                std::int64_t end_word, std::int64_t column, const Tile& tile,
                std::int32_t* sums) const {
    for (std::int64_t j = 0; j < tile.columns; ++j) {
      const std::int64_t line = (task.group * products_.columns) + column + j;
      const auto own =
          std::span(risky_).subspan(risky_ends_[line], risky_ends_[line + 1] - risky_ends_[line]);
      const auto begin = std::ranges::lower_bound(own, 2 * first_word, {}, &RiskyPair::term);
      const auto end = std::ranges::lower_bound(own, 2 * end_word, {}, &RiskyPair::term);
      for (std::int64_t i = 0; i < task.rows && begin != end; ++i) {
        const auto zero = static_cast<std::int32_t>(unsigned_zero(first_row(task) + i));
        const std::byte* const row = rows + (i * row_bytes());
        std::int32_t lost = 0;
        for (const auto [term, first, second] : std::span(begin, end)) {
          const std::int32_t pair = ((element<std::int16_t>(row, term) + zero) * first) +
                                    ((element<std::int16_t>(row, term + 1) + zero) * second);
          lost += std::clamp(pair, -32768, 32767) - pair;
        }
        sums[(i * tile.stride) + j] += lost;
      }
    }
  }

  void run_task(const Task& task, const std::function<void(const Tile&)>& take) const {
    const std::int64_t width = kernels_.panel_columns;
    const std::int64_t stride = kBlockColumns + cpu::LayerKernels::kMostLanes;
    const std::int64_t rows_bytes = round_up(task.rows * row_bytes(), cpu::kCacheLine);
    std::byte* const rows = scratch(rows_bytes + (2 * task.rows * stride * sizeof(std::int32_t)));
    auto* const sums = reinterpret_cast<std::int32_t*>(rows + rows_bytes);
    const std::int64_t at_once =
        summing_ == Summing::whole ? std::max(words_, kChunkWords) : kChunkWords;
    for (int plane = 0; plane < input_.bytes(); ++plane) {
      gather(task, plane, rows);
      for (std::int64_t first = task.first_panel; first < task.end_panel;
           first += kBlockColumns / width) {
        const std::int64_t end = std::min(first + (kBlockColumns / width), task.end_panel);
        const std::int64_t column = products_.first_column(task.group) + (first * width);
        const Tile tile{sums,
                        stride,
                        task.rows,
                        std::min(end * width, products_.columns) - (first * width),
                        (first_row(task) * products_.output_pitch()) + column,
                        column,
                        plane == 0 ? 1 : 256,
                        sums + (task.rows * stride)};
        // A sum of no terms is still made, once.
        for (std::int64_t word = 0; word < std::max<std::int64_t>(words_, 1); word += at_once) {
          const std::int64_t end_word = std::min(word + at_once, words_);
          for (std::int64_t index = first; index < end; ++index) {
            multiply(task, rows, index, word, end_word, sums + ((index - first) * width), stride);
          }
          if (!risky_.empty()) saturate(task, rows, word, end_word, first * width, tile, sums);
          take(tile);
        }
      }
    }
  }

  void multiply(const Task& task, const std::byte* rows, std::int64_t index,
                std::int64_t first_word, std::int64_t end_word, std::int32_t* sums,
                std::int64_t stride) const {
    for (std::int64_t word = first_word; word == first_word || word < end_word;
         word += kChunkWords) {
      (in_bytes_ ? kernels_.multiply_bytes : kernels_.multiply_words)(
          {rows + (4 * word), row_bytes(), task.rows,
           panel(task.group, index) + (4 * word * kernels_.panel_columns),
           std::min(kChunkWords, end_word - word), sums, stride, word > first_word});
    }
  }

  const Window& window_;
  const Products& products_;
  const cpu::LayerKernels& kernels_;
  TypeFacts input_;
  Summing summing_;
  bool pads_with_code_zero_;
  bool in_bytes_ = false;  // Rows hold codes, with their zero points; else int16 terms, without.
  std::int64_t terms_;
  std::int64_t words_ = 0;
  std::int64_t panels_ = 0;  // In a group.
  std::vector<std::uint32_t> packed_;
  std::size_t start_ = 0;  // Where a cache line of it starts.
  std::vector<std::int64_t> offsets_;
  std::vector<RiskyPair> risky_;
  std::vector<std::int64_t> risky_ends_;  // A column's are from one of these to the next.
};

}  // namespace

std::unique_ptr<Summer> matrix_summer(const Layer& layer, const Weights& weights,
                                      const LayerChoices& choices, Summing summing,
                                      const cpu::LayerKernels& kernels) {
  return std::make_unique<MatrixSummer>(layer, weights, choices, summing, kernels);
}

}  // namespace halfpixel::layers
