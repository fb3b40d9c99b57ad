// Sums pass by pass, one output row at a time. A class of `Sums` supplies the arithmetic:
//
//   Number                          what rows hold
//   weight(pass, double)            a weight as a Number
//   arrange(pass, samples, weights) puts the taps of one output in the order of their addition
//   with_step(pass, body)           calls body(step)
//   between(pass, row)              rounds the result of a pass that is not the last
//   store(row, position, input, to) encodes the result of the last
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "operators/resize/conventions/row_layout.h"
#include "operators/resize/conventions/row_loops.h"
#include "operators/resize/conventions/rows.h"

namespace halfpixel::conventions {

// The first resized axis adds up whole rows, unless it is the only one and they would be short.
inline std::size_t split_for_sums(const ResizeModel& model) {
  constexpr std::int64_t kShortRow = 16;
  const Shape& shape = model.output_shape;
  const std::size_t first =
      model.passes.empty() ? 0 : std::min(model.passes.front().axis, model.passes.back().axis);
  std::int64_t inner = 1;
  for (std::size_t axis = first + 1; axis < shape.size(); ++axis) inner *= shape[axis];
  return model.passes.size() > 1 || inner >= kShortRow ? first + 1 : first;
}

// Whether no row, at any stage, is too large to keep.
inline bool rows_are_affordable(const ResizeModel& model) {
  double longest = 1;
  for (std::size_t axis = split_for_sums(model); axis < model.output_shape.size(); ++axis) {
    longest *= static_cast<double>(std::max(model.input_shape[axis], model.output_shape[axis]));
  }
  return longest <= 0x1p25;
}

template <class Number, class Element>
void convert_row(const std::byte* from, std::span<Number> to, Element zero) {
  run_loop(ConvertRow<Number, Element>{from, zero, to.data(), to.size()});
}

template <class Number>
void load_row(const ResizeModel& model, const std::byte* from, std::span<Number> to) {
  const TypeFacts& type = model.from;
  if (model.whole_samples && type.bits == 8) {
    return type.is_signed_int()
               ? convert_row(from, to, static_cast<std::int8_t>(model.sample_zero))
               : convert_row(from, to, static_cast<std::uint8_t>(model.sample_zero));
  }
  if (type.is_float() && type.bits == 32) return convert_row(from, to, 0.0F);
  for (Number& number : to) {
    number = static_cast<Number>(model.sample(from));
    from += type.bytes();
  }
}

// Its arrangement is immutable; a Worker holds the rows of one thread.
template <class Sums>
class RowPipeline final : public RowMethod {
 public:
  using Number = typename Sums::Number;

  RowPipeline(const ResizeModel& model, Sums sums)
      : model_(model),
        sums_(std::move(sums)),
        layout_(model, split_for_sums(model)),
        gathering_(layout_.gathering(model.input_shape, model.input_strides, model.from.bytes())),
        row_pass_(model.passes.size()) {
    Shape shape = model.input_shape;
    const auto extent = [&](std::size_t begin, std::size_t end) {
      std::size_t product = 1;
      for (std::size_t axis = begin; axis < end; ++axis) product *= shape[axis];
      return product;
    };
    lengths_.push_back(extent(layout_.split, shape.size()));
    for (std::size_t pass = 0; pass < model.passes.size(); ++pass) {
      const std::size_t axis = model.passes[pass].axis;
      if (axis < layout_.split) row_pass_ = pass;
      PassTaps<Number>& taps = taps_.emplace_back(taps_of(pass));
      taps.outer = extent(layout_.split, axis);
      taps.length = extent(axis, axis + 1);
      taps.inner = extent(axis + 1, shape.size());
      shape[axis] = model.output_shape[axis];
      lengths_.push_back(extent(layout_.split, shape.size()));
    }
  }

  class Worker {
   public:
    Worker(const RowPipeline& plan, const std::byte* input)
        : plan_(plan),
          input_(input),
          kept_stage_(plan.model_.is_joint() && plan.taps_.size() > 1 ? 0 : plan.row_pass_) {
      for (const std::size_t length : plan.lengths_) stages_.emplace_back(length + kRowPadding);
      if (plan.row_pass_ == plan.taps_.size()) return;
      // Rows that do not fit are made again.
      constexpr std::size_t kMostKept = std::size_t{1} << 24;
      const std::size_t width = plan.model_.passes[plan.row_pass_].table->bounds().width;
      const std::size_t length = stages_[kept_stage_].size();
      kept_.resize(std::clamp<std::size_t>(kMostKept / length, 1, width),
                   {std::nullopt, std::vector<Number>(length)});
    }

    // It stays valid, and may be changed, until the next call.
    std::span<Number> row(const RowLayout::Place& place) {
      const std::size_t passes = plan_.taps_.size();
      if (plan_.row_pass_ == passes) {
        load(place.input_offset);
        filter(0, passes);
      } else {
        add_rows(place);
        round_after(plan_.row_pass_);
        filter(plan_.row_pass_ + 1, passes);
      }
      return {stages_.back().data(), plan_.lengths_.back()};
    }

   private:
    struct KeptRow {
      std::optional<std::int64_t> offset;
      std::vector<Number> numbers;
    };

    void load(std::int64_t offset) {
      const std::byte* from = input_ + offset;
      if (!plan_.gathering_.empty()) {
        const auto bytes = static_cast<std::size_t>(plan_.model_.from.bytes());
        gathered_.resize(plan_.lengths_[0] * bytes);
        cpu::copy_strided(from, gathered_.data(), plan_.gathering_, bytes);
        from = gathered_.data();
      }
      load_row(plan_.model_, from, std::span(stages_[0].data(), plan_.lengths_[0]));
    }

    // The padding is rounded too, so that it keeps to the same bounds.
    void round_after(std::size_t pass) {
      if (pass + 1 < plan_.taps_.size() && plan_.model_.between.rounds()) {
        plan_.sums_.between(pass, std::span(stages_[pass + 1]));
      }
    }

    void filter(std::size_t begin, std::size_t end) {
      for (std::size_t pass = begin; pass < end; ++pass) {
        plan_.sums_.with_step(pass, [&](auto step) {
          run_loop(FilterRow<Number, decltype(step)>{step, &plan_.taps_[pass], stages_[pass].data(),
                                                     stages_[pass + 1].data()});
        });
        round_after(pass);
      }
    }

    const Number* source_row(const RowLayout::Place& place, std::int32_t sample) {
      const std::size_t axis = plan_.layout_.split - 1;
      const std::int64_t offset = place.input_offset + sample * plan_.model_.input_strides[axis];
      KeptRow& kept = kept_[static_cast<std::size_t>(sample) % kept_.size()];
      if (kept.offset != offset) {
        load(offset);
        filter(0, kept_stage_);
        kept.numbers.swap(stages_[kept_stage_]);
        kept.offset = offset;
      }
      return kept.numbers.data();
    }

    void add_rows(const RowLayout::Place& place) {
      const std::size_t pass = plan_.row_pass_;
      const PassTaps<Number>& taps = plan_.taps_[pass];
      const std::size_t begin = taps.begins[static_cast<std::size_t>(place.last_index)];
      const std::size_t end = taps.begins[static_cast<std::size_t>(place.last_index) + 1];
      std::vector<Number>& sum = stages_[pass + 1];
      if (begin == end) std::ranges::fill(sum, Number{});
      for (std::size_t tap = begin; tap < end; ++tap) {
        const Number* const x = source_row(place, taps.samples[tap]);
        if (kept_stage_ != pass) {
          add_jointly(tap == begin, x, taps.weights[tap]);
          continue;
        }
        plan_.sums_.with_step(pass, [&](auto step) {
          run_loop(AddRow<Number, decltype(step)>{step, tap == begin, x, taps.weights[tap],
                                                  sum.data(), plan_.lengths_[pass]});
        });
      }
    }

    // Two passes as one. The stage between them is free, and holds the sums so far.
    void add_jointly(bool first, const Number* x, Number weight) {
      if constexpr (std::is_floating_point_v<Number>) {
        using Step = JointStep<Number>;
        const PassTaps<Number>* const taps = plan_.taps_.data();
        if (first) return run_loop(FilterRow<Number, Step>{{weight}, taps, x, stages_[2].data()});
        stages_[1].swap(stages_[2]);
        run_loop(
            FilterRow<Number, Step, true>{{weight}, taps, x, stages_[2].data(), stages_[1].data()});
      }
    }

    const RowPipeline& plan_;
    const std::byte* input_;
    std::size_t kept_stage_;
    std::vector<std::vector<Number>> stages_;  // A row before each pass, and after the last.
    std::vector<KeptRow> kept_;
    std::vector<std::byte> gathered_;
  };

  void run(const std::byte* input, std::byte* output, const Shape& strides,
           const Execution& execution) const override {
    layout_.write(output, strides, execution, [&] {
      return [this, input, worker = Worker(*this, input)](
                 std::int64_t row, const RowLayout::Place& place, std::byte* dense) mutable {
        sums_.store(worker.row(place), row * layout_.length, input, dense);
      };
    });
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    std::size_t bytes = 0;
    for (const PassTaps<Number>& taps : taps_) {
      bytes += 8 * taps.begins.size() + (4 + sizeof(Number)) * taps.samples.size();
    }
    return bytes;
  }

  [[nodiscard]] const RowLayout& layout() const { return layout_; }

 private:
  [[nodiscard]] PassTaps<Number> taps_of(std::size_t pass) const {
    const auto& [axis, table] = model_.passes[pass];
    PassTaps<Number> result;
    for (std::int64_t j = 0; j < model_.output_shape[axis]; ++j) {
      const Taps taps = table->at(j);
      const std::size_t begin = result.samples.size();
      for (const std::int32_t sample : taps.samples) result.samples.push_back(sample);
      for (const double weight : taps.weights) result.weights.push_back(sums_.weight(pass, weight));
      sums_.arrange(pass, std::span(result.samples).subspan(begin),
                    std::span(result.weights).subspan(begin));
      result.begins.push_back(result.samples.size());
    }
    return result;
  }

  const ResizeModel& model_;
  Sums sums_;
  RowLayout layout_;
  std::vector<cpu::CopyAxis> gathering_;
  std::size_t row_pass_;  // The one that adds up rows; the number of passes if none does.
  std::vector<PassTaps<Number>> taps_;
  std::vector<std::size_t> lengths_;  // Of each stage.
};

}  // namespace halfpixel::conventions
