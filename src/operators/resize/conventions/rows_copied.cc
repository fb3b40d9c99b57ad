// The methods that take no sums of rows: nearest, and one element at a time.
#include <algorithm>
#include <cstring>

#include "core/parallel.h"
#include "operators/resize/conventions/element.h"
#include "operators/resize/conventions/row_layout.h"
#include "operators/resize/conventions/rows.h"
#include "operators/resize/cpu/method.h"

namespace halfpixel::conventions {
namespace {

constexpr std::size_t kRgbBytes = 3;

// The last resized axis, if what follows it is one block of bytes; else the last axis.
std::size_t gathered_axis(const ResizeModel& model) {
  std::size_t axis = model.input_shape.size() - 1;
  std::int64_t block = model.from.bytes();
  while (axis > 0 && std::ranges::count(model.passes, axis, &Pass::axis) == 0 &&
         (model.input_strides[axis] == block || model.input_shape[axis] == 1)) {
    block *= model.input_shape[axis--];
  }
  return axis;
}

class CopyingMethod final : public RowMethod {
 public:
  explicit CopyingMethod(const ResizeModel& model) : layout_(model, gathered_axis(model)) {
    const std::size_t axis = layout_.split;
    const auto pass = std::ranges::find(model.passes, axis, &Pass::axis);
    const std::int64_t count = model.output_shape[axis];
    block_ = static_cast<std::size_t>(layout_.length / count * model.from.bytes());
    offsets_.resize(static_cast<std::size_t>(count));
    for (std::int64_t j = 0; j < count; ++j) {
      std::int64_t sample = j;
      if (pass != model.passes.end()) {
        const Taps taps = pass->table->at(j);
        sample = taps.outside ? 0 : taps.samples[0];
      }
      offsets_[static_cast<std::size_t>(j)] = sample * model.input_strides[axis];
    }
    if (block_ == kRgbBytes) {
      with_spare_byte_ = std::ranges::max_element(offsets_) - offsets_.begin();
    }
  }

  void run(const std::byte* input, std::byte* output, const Shape& strides,
           const Execution& execution) const override {
    layout_.write(output, strides, execution, [&] {
      return [&, last_source = input, last_row = static_cast<const std::byte*>(nullptr)](
                 std::int64_t, const RowLayout::Place& place, std::byte* dense) mutable {
        const std::byte* const source = input + place.input_offset;
        if (source == last_source && last_row != nullptr && last_row != dense) {
          std::memcpy(dense, last_row, block_ * offsets_.size());
        } else {
          gather(source, dense);
        }
        last_source = source;
        last_row = dense;
      };
    });
  }

  [[nodiscard]] std::size_t table_bytes() const override { return 8 * offsets_.size(); }

 private:
  void gather(const std::byte* source, std::byte* dense) const {
#pragma GCC unroll 4
    for (const std::int64_t offset : std::span(offsets_).first(with_spare_byte_)) {
      std::memcpy(dense, source + offset, kRgbBytes + 1);
      dense += kRgbBytes;
    }
    const auto offsets = std::span(offsets_).subspan(with_spare_byte_);
    cpu::with_known_size(block_, [source, dense, offsets](auto bytes) {
      const std::byte* const from = source;
      std::byte* to = dense;
#pragma GCC unroll 4
      for (const std::int64_t offset : offsets) {
        std::memcpy(to, from + offset, bytes);
        to += bytes;
      }
    });
  }

  RowLayout layout_;
  std::size_t block_ = 0;
  std::vector<std::int64_t> offsets_;
  // Four bytes move sooner than three. So many blocks come before the furthest, and so have a byte
  // beyond them in both rows.
  std::size_t with_spare_byte_ = 0;
};

// Planes of single bytes are slow to gather one by one, so they go to the answer's own shuffles.
class ShufflingMethod final : public RowMethod {
 public:
  static bool suits(const ResizeModel& model) {
    const std::size_t last = model.input_shape.size() - 1;
    const auto extrapolates = [](const Pass& pass) { return pass.table->bounds().any_outside; };
    return model.from.bytes() == 1 && std::ranges::count(model.passes, last, &Pass::axis) != 0 &&
           std::ranges::none_of(model.passes, extrapolates);
  }

  explicit ShufflingMethod(const ResizeModel& model)
      : model_(model), taps_(model.input_shape.size()) {
    for (const auto& [axis, table] : model.passes) {
      std::vector<std::int32_t>& first = taps_[axis].emplace().first;
      first.resize(static_cast<std::size_t>(model.output_shape[axis]));
      for (std::size_t j = 0; j < first.size(); ++j)
        first[j] = table->at(static_cast<std::int64_t>(j)).samples[0];
    }
  }

  void run(const std::byte* input, std::byte* output, const Shape& strides,
           const Execution& execution) const override {
    const cpu::Nest nest =
        cpu::make_nest({ElementType::uint8, model_.input_shape, model_.input_strides},
                       {ElementType::uint8, model_.output_shape, strides}, taps_);
    cpu::Planning planning = cpu::Planning::current();
    cpu::WorkspaceLayout layout;
    const auto method = cpu::make_copy_method(nest, planning, layout);
    const cpu::Tiling& tiling = method->tiling();
    const auto threads = std::min<std::int64_t>(
        {thread_limit(execution), tiling.count(), planning.useful_threads(method->cycles())});
    const auto workspace = std::make_unique_for_overwrite<std::byte[]>(
        static_cast<std::size_t>(threads * layout.size() + cpu::kCacheLine));
    parallel_for(execution, static_cast<int>(threads), [&](int thread) {
      const cpu::Worker worker{cpu::align_to_line(workspace.get()) + thread * layout.size(),
                               input + nest.input_end};
      ResizeStatistics unused;
      const std::int64_t end = tiling.count() * (thread + 1) / threads;
      for (std::int64_t index = tiling.count() * thread / threads; index < end; ++index) {
        method->run(worker, tiling.tile(index, input, output), unused);
      }
    });
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    std::size_t bytes = 0;
    for (const auto& taps : taps_) bytes += taps ? taps->bytes() : 0;
    return bytes;
  }

 private:
  const ResizeModel& model_;
  std::vector<std::optional<AxisTaps>> taps_;
};

class ElementMethod final : public RowMethod {
 public:
  explicit ElementMethod(const ResizeModel& model)
      : model_(model), layout_(model, model.output_shape.size() - 1) {}

  void run(const std::byte* input, std::byte* output, const Shape& strides,
           const Execution& execution) const override {
    const auto bytes = static_cast<std::size_t>(model_.to.bytes());
    layout_.write(output, strides, execution, [&] {
      return [&](std::int64_t row, const RowLayout::Place&, std::byte* dense) {
        for (std::int64_t i = 0; i < layout_.length; ++i, dense += bytes) {
          const std::uint64_t bits = element_bits(model_, input, row * layout_.length + i);
          std::memcpy(dense, &bits, bytes);
        }
      };
    });
  }

  [[nodiscard]] std::size_t table_bytes() const override { return 0; }

 private:
  const ResizeModel& model_;
  RowLayout layout_;
};

}  // namespace

std::unique_ptr<RowMethod> copying_method(const ResizeModel& model) {
  if (!model.copies) return nullptr;
  if (ShufflingMethod::suits(model)) return std::make_unique<ShufflingMethod>(model);
  return std::make_unique<CopyingMethod>(model);
}

std::unique_ptr<RowMethod> element_method(const ResizeModel& model) {
  return std::make_unique<ElementMethod>(model);
}

}  // namespace halfpixel::conventions
