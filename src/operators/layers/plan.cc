#include "operators/layers/plan.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/float_environment.h"
#include "core/parallel.h"
#include "operators/layers/cpu/arrange.h"
#include "operators/layers/cpu/moves.h"
#include "operators/layers/cpu/rescaler.h"
#include "operators/layers/cpu/terms.h"

namespace halfpixel::layers {
namespace {

using conventions::Choices;

// From so many outputs on, a plan that is run again and again gains by a table of all pairs of
// bytes.
constexpr std::int64_t kWorthATable = 2048;

// Calls body(begin, end) for a share of `count` outputs on each thread. `cost` is in products.
template <class Body>
void share_out(std::int64_t count, double cost, const Execution& execution, const Body& body) {
  const int threads = threads_for(static_cast<double>(count) * cost, execution);
  parallel_for(execution, threads,
               [&](int thread) { body(count * thread / threads, count * (thread + 1) / threads); });
}

// It takes the fastest of four ways that serves: a rescaler, tables of one code, a table of two, or
// the terms of every output.
class LayerPlan final : public Plan {
 public:
  LayerPlan(Layer layer, const Choices& choices, const cpu::LayerKernels& kernels)
      : layer_(std::move(layer)), finisher_(layer_, choices) {
    if (layer_.outputs() == 0) return;
    if (layer_.work() == Work::one_code) {
      make_tables();
    } else if (layer_.work() == Work::two_codes) {
      make_pair_table();
    } else if (const Weights weights(layer_); Rescaler::suits(layer_, weights, choices)) {
      summer_ = summer_for(layer_, weights, choices, Summing::whole, kernels);
      rescaler_.emplace(layer_, finisher_, kernels, *summer_, weights, choices);
    }
    if (!tables_ && pair_table_.empty() && !rescaler_) terms_.emplace(layer_, choices, kernels);
    layer_.products.weights.data = nullptr;
  }
  LayerPlan(const LayerPlan&) = delete;
  LayerPlan& operator=(const LayerPlan&) = delete;

  [[nodiscard]] std::vector<TensorLayout> outputs() const override {
    return {layer_.output.layout()};
  }

  void run(std::span<const void* const> data, std::span<void* const> outputs,
           const Execution& execution) const override {
    const DefaultFloatEnvironment environment;
    auto* const output = static_cast<std::byte*>(outputs.front());
    if (rescaler_) {
      const Arranged input(layer_.inputs.front().in(data.front()), /*channels_last=*/false);
      summer_->run(input.data(), execution,
                   [&](const Tile& tile) { rescaler_->write(tile, output); });
    } else if (tables_) {
      move_codes(layer_, data, *tables_, output);
    } else if (!pair_table_.empty()) {
      look_up_pairs(data, output, execution);
    } else if (terms_) {
      finish_each(terms_->make(data, execution), output, execution);
    }
  }

 private:
  void make_tables() {
    const int bytes = facts_of(layer_.output.type).bytes();
    Tables tables{.bytes = bytes};
    if (layer_.padding) tables.constant = finisher_.bits({.second = Terms::kConstant});
    const bool is_clamped = layer_.output.low > -kUnbounded || layer_.output.high < kUnbounded;
    for (const Codes& input : layer_.inputs) {
      const std::int64_t index = std::ssize(tables.of_inputs);
      std::vector<std::byte>& table = tables.of_inputs.emplace_back();
      if (layer_.is_bare && !is_clamped) continue;
      const std::vector<std::int64_t> codes = centred_codes(input);
      table.resize(codes.size() * bytes);
      bool keeps_codes = input.layout.type == layer_.output.type;
      for (std::size_t code = 0; code < codes.size(); ++code) {
        const std::uint64_t bits = finisher_.bits({codes[code], index});
        std::memcpy(&table[code * bytes], &bits, bytes);
        keeps_codes = keeps_codes && bits == code;
      }
      if (keeps_codes) table = {};
    }
    tables_ = std::move(tables);
  }

  void make_pair_table() {
    for (const ElementType type :
         {layer_.inputs[0].layout.type, layer_.inputs[1].layout.type, layer_.output.type}) {
      if (facts_of(type).bits != 8 || layer_.outputs() < kWorthATable) return;
    }
    const std::vector<std::int64_t> seconds = centred_codes(layer_.inputs[1]);
    for (const std::int64_t first : centred_codes(layer_.inputs[0])) {
      for (const std::int64_t second : seconds) {
        pair_table_.push_back(static_cast<std::byte>(finisher_.bits({first, second})));
      }
    }
  }

  void look_up_pairs(std::span<const void* const> data, std::byte* output,
                     const Execution& execution) const {
    const Arranged first(layer_.inputs[0].in(data[0]), layer_.output.channels_last);
    const Arranged second(layer_.inputs[1].in(data[1]), layer_.output.channels_last);
    share_out(layer_.outputs(), 32, execution, [&](std::int64_t begin, std::int64_t end) {
      std::transform(first.data() + begin, first.data() + end, second.data() + begin,
                     output + begin, [table = pair_table_.data()](std::byte a, std::byte b) {
                       return table[(static_cast<int>(a) << 8) | static_cast<int>(b)];
                     });
    });
  }

  void finish_each(const AllTerms& terms, std::byte* output, const Execution& execution) const {
    with_word_type(facts_of(layer_.output.type).bytes(), [&]<class Word>(Word) {
      share_out(layer_.outputs(), 1000, execution, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t place = begin; place < end; ++place) {
          set_element(output, place, static_cast<Word>(finisher_.bits(terms.at(place))));
        }
      });
    });
  }

  Layer layer_;
  Finisher finisher_;
  std::unique_ptr<Summer> summer_;
  std::optional<Rescaler> rescaler_;
  std::optional<Tables> tables_;
  std::vector<std::byte> pair_table_;
  std::optional<TermMaker> terms_;
};

}  // namespace

std::unique_ptr<Plan> plan_layer(Layer layer, const Choices& choices, const cpu::Target& target) {
  const DefaultFloatEnvironment environment;
  return std::make_unique<LayerPlan>(std::move(layer), choices, *target.layers);
}

void run_row_major(const Plan& plan, std::span<const void* const> data, void* output,
                   const Execution& execution) {
  const TensorLayout layout = plan.outputs().front();
  if (!has_channels_last(layout)) {
    plan.run(data, std::array{output}, execution);
    return;
  }
  Tensor written(layout.type, layout.shape);
  plan.run(data, std::array<void*, 1>{written.data()}, execution);
  copy({written.data(), layout}, output, dense_strides(layout.shape, /*channels_last=*/false));
}

std::vector<const void*> pointers_to_data(const Operation& operation) {
  std::vector<const void*> pointers;
  for (const TensorView& each : data_of(operation)) pointers.push_back(each.data);
  return pointers;
}

}  // namespace halfpixel::layers
