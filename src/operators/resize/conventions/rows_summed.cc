// The three arithmetics of the row pipeline: 32-bit fixed point, floating point, and estimates of
// exact sums.
#include <cmath>

#include "operators/resize/conventions/element.h"
#include "operators/resize/conventions/row_pipeline.h"

namespace halfpixel::conventions {
namespace {

template <class Number, class Encode>
void store_each(const ResizeModel& model, std::span<Number> row, std::byte* to, Encode encode) {
  cpu::with_known_size(static_cast<std::size_t>(model.to.bytes()), [&](auto bytes) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::uint64_t bits = encode(i);
      std::memcpy(to + i * bytes, &bits, std::min<std::size_t>(bytes, sizeof(bits)));
    }
  });
}

bool stores_plain_bytes(const ResizeModel& model) {
  return model.output.is_plain_integer() && model.to.bits == 8 && model.unit_ratio;
}

// For a model that stores plain bytes. Whole numbers have `shift` fraction bits, and floats 2.
template <class Number>
void store_bytes(const ResizeModel& model, std::span<Number> row, int shift, std::byte* to) {
  const auto narrow = [](Int128 limit) {
    return static_cast<std::int32_t>(std::clamp<Int128>(limit, INT32_MIN, INT32_MAX));
  };
  run_loop(StoreBytes<Number>{row.data(),
                              row.size(),
                              static_cast<Number>(model.sum_zero),
                              {shift, model.choices.output.rounding},
                              static_cast<std::int32_t>(model.output.zero_point()),
                              narrow(model.output.clamp().low),
                              narrow(model.output.clamp().high),
                              to});
}

// At least the size of any sum of an integer input, less a zero point.
double sum_bound(const ResizeModel& model) {
  double bound = std::ldexp(1, model.from.bits + 1);
  for (const Pass& pass : model.passes) bound *= pass.table->bounds().gain;
  return bound;
}

struct InTableOrder {
  template <class Number>
  static void arrange(std::size_t /*pass*/, std::span<std::int32_t> /*samples*/,
                      std::span<Number> /*weights*/) {}
};

class FixedPointSums : public InTableOrder {
 public:
  using Number = std::int32_t;

  // Absent unless 32 bits hold every intermediate.
  static std::optional<FixedPointSums> of(const ResizeModel& model) {
    const BetweenPasses& between = model.between;
    if (model.is_floating() || !model.whole_samples || !model.unit_ratio ||
        between.precision != Precision::exact) {
      return std::nullopt;
    }
    FixedPointSums sums(model);
    // Of a sample, less a zero point.
    const auto range = static_cast<double>(low_ones(model.from.bits));
    double bound = range;
    int shift = 0;
    for (const Pass& pass : model.passes) {
      const auto bits = pass.table->fraction_bits();
      if (!bits) return std::nullopt;
      shift += *bits;
      // Rounding adds less than one, and so does each floor of a product.
      const TableBounds& table = pass.table->bounds();
      bound = bound * table.gain + 1;
      const bool last = &pass == &model.passes.back();
      if (last && model.product_bits) bound += static_cast<double>(table.width);
      if (std::ldexp(bound, shift) >= 0x1p31 || (shift == 0 && bound >= 0x1p30))
        return std::nullopt;
      const int kept = std::min(shift, (last ? model.product_bits : between.bits).value_or(shift));
      sums.stages_.push_back({std::ldexp(1, *bits), shift - kept, kept});
      shift = kept;
      if (between.saturation) bound = range;
    }
    return sums.stages_.empty() ? std::nullopt : std::optional(sums);
  }

  [[nodiscard]] Number weight(std::size_t pass, double weight) const {
    return static_cast<Number>(weight * stages_[pass].one);
  }

  template <class Body>
  void with_step(std::size_t pass, const Body& body) const {
    const bool floors = pass + 1 == stages_.size() && stages_[pass].dropped_bits != 0;
    floors ? body(FlooringStep{stages_[pass].dropped_bits}) : body(PlainStep{});
  }

  void between(std::size_t pass, std::span<Number> row) const {
    const BetweenPasses& between = model_.between;
    const auto saturation = between.saturation
                                ? between.saturation_in<Number>(stages_[pass].kept_bits)
                                : Saturation<Number>{INT32_MIN, INT32_MAX, 0, 0, 0};
    const ShiftRounder<Number> round(stages_[pass].dropped_bits, between.rounding);
    for (Number& sum : row) sum = saturation(round(sum));
  }

  void store(std::span<Number> row, std::int64_t /*position*/, const std::byte* /*input*/,
             std::byte* to) const {
    const int shift = stages_.back().kept_bits;
    if (stores_plain_bytes(model_)) return store_bytes(model_, row, shift, to);
    const double unit = std::ldexp(1, -shift);
    store_each(model_, row, to, [&](std::size_t i) { return model_.output.encode(row[i] * unit); });
  }

 private:
  struct FlooringStep {
    int shift;

    [[nodiscard]] Number first(Number x, Number w) const { return (x * w) >> shift; }
    [[nodiscard]] Number next(Number sum, Number x, Number w) const { return sum + first(x, w); }
  };

  // A pass, and the fraction bits that are then dropped from its sums, or from the last's products.
  struct Stage {
    double one;
    int dropped_bits;
    int kept_bits;
  };

  explicit FixedPointSums(const ResizeModel& model) : model_(model) {}

  const ResizeModel& model_;
  std::vector<Stage> stages_;
};

template <class Real>
class FloatingSums {
 public:
  using Number = Real;

  explicit FloatingSums(const ResizeModel& model)
      : model_(model),
        form_(model.choices.sums.form),
        in_bytes_(stores_plain_bytes(model) && model.whole_samples &&
                  model.choices.sums.precision >= Precision::float32 &&
                  !model.choices.sums.adds_half && model.between.precision == Precision::exact &&
                  sum_bound(model) < 0x1p27) {}

  [[nodiscard]] static Real weight(std::size_t /*pass*/, double weight) {
    return static_cast<Real>(weight);
  }

  void arrange(std::size_t pass, std::span<std::int32_t> samples, std::span<Real> weights) const {
    if (samples.size() < 2) return;
    if (form_ == SumForm::difference) weights[0] = 1;
    if (rounds_second_product(form_, pass)) {
      std::swap(samples[0], samples[1]);
      std::swap(weights[0], weights[1]);
    }
  }

  template <class Body>
  void with_step(std::size_t /*pass*/, const Body& body) const {
    if (form_ == SumForm::difference) return body(DifferenceStep{});
    is_fused(form_) ? body(FusedStep{}) : body(PlainStep{});
  }

  void between(std::size_t /*pass*/, std::span<Real> row) const {
    for (Real& sum : row) sum = static_cast<Real>(model_.between(sum));
  }

  void store(std::span<Real> row, std::int64_t /*position*/, const std::byte* /*input*/,
             std::byte* to) const {
    if (in_bytes_) return store_bytes(model_, row, 2, to);
    store_each(model_, row, to,
               [&](std::size_t i) { return model_.output.encode(model_.finish(row[i])); });
  }

 private:
  const ResizeModel& model_;
  SumForm form_;
  bool in_bytes_;
};

// Plain sums in a 16-bit float type, which doubles hold.
template <Precision kPrecision>
class NarrowSums : public FloatingSums<double> {
 public:
  using FloatingSums::FloatingSums;

  template <class Body>
  static void with_step(std::size_t /*pass*/, const Body& body) {
    body(Step{});
  }

 private:
  struct Step {
    [[nodiscard]] static double first(double x, double w) {
      return round_to(round_to(x, kPrecision) * round_to(w, kPrecision), kPrecision);
    }
    [[nodiscard]] static double next(double sum, double x, double w) {
      return round_to(sum + first(x, w), kPrecision);
    }
  };
};

// A sum, and the sum of the sizes of its terms.
struct Estimate {
  double value = 0;
  double magnitude = 0;

  Estimate() = default;
  Estimate(double sum, double size) : value(sum), magnitude(size) {}
  explicit Estimate(double number) : value(number), magnitude(std::abs(number)) {}

  Estimate operator+(Estimate other) const {
    return {value + other.value, magnitude + other.magnitude};
  }
  Estimate operator*(Estimate other) const {
    return {value * other.value, magnitude * other.magnitude};
  }
};

class EstimatedSums : public InTableOrder {
 public:
  using Number = Estimate;

  explicit EstimatedSums(const ResizeModel& model) : model_(model), certifier_(model) {}

  [[nodiscard]] static Estimate weight(std::size_t /*pass*/, double weight) {
    return Estimate(weight);
  }

  template <class Body>
  static void with_step(std::size_t /*pass*/, const Body& body) {
    body(PlainStep{});
  }

  // What is in doubt becomes NaN, which leaves each output that reads it in doubt too.
  void between(std::size_t pass, std::span<Estimate> row) const {
    const BetweenPasses& between = model_.between;
    const double factor = model_.error_factor(pass + 1);
    const double underflow = Certifier::underflow(model_);
    const double denominator = model_.denominator(pass + 1);
    const double one = std::ldexp(1, between.bits.value_or(0));
    for (Estimate& sum : row) {
      const double error = sum.magnitude * factor + underflow;
      double rounded = NAN;
      if (!between.bits) {
        const double high = between(sum.value + error);
        if (between(sum.value - error) == high) rounded = high;
      } else if (const auto units = stand_in_for(sum.value * one, error * one, denominator)) {
        rounded = between(*units / one);
      }
      sum = Estimate(rounded);
    }
  }

  void store(std::span<Estimate> row, std::int64_t position, const std::byte* input,
             std::byte* to) const {
    store_each(model_, row, to, [&](std::size_t i) {
      const auto bits = certifier_(row[i].value, row[i].magnitude);
      return bits ? *bits : element_bits(model_, input, position + static_cast<std::int64_t>(i));
    });
  }

 private:
  const ResizeModel& model_;
  Certifier certifier_;
};

template <class Sums>
std::unique_ptr<RowMethod> pipeline(const ResizeModel& model, Sums sums) {
  if (!rows_are_affordable(model)) return nullptr;
  return std::make_unique<RowPipeline<Sums>>(model, std::move(sums));
}

bool scan_elements(const ResizeModel& model, const std::byte* input,
                   const std::function<bool(const SumRun&)>& visit) {
  constexpr std::int64_t kRun = 1024;
  std::vector<double> values;
  std::vector<double> magnitudes;
  for (std::int64_t begin = 0; begin < model.outputs; begin += kRun) {
    values.clear();
    magnitudes.clear();
    for (std::int64_t i = begin; i < std::min(begin + kRun, model.outputs); ++i) {
      const Sum sum = element_sum(model, input, i);
      values.push_back(sum.value);
      magnitudes.push_back(sum.magnitude);
    }
    if (!visit({begin, values, magnitudes})) return false;
  }
  return true;
}

}  // namespace

std::unique_ptr<RowMethod> fixed_point_method(const ResizeModel& model) {
  auto sums = FixedPointSums::of(model);
  return sums ? pipeline(model, std::move(*sums)) : nullptr;
}

std::unique_ptr<RowMethod> floating_method(const ResizeModel& model) {
  const SumChoices& sums = model.choices.sums;
  if (sums.form == SumForm::fused_tail || sums.form >= SumForm::mean) return nullptr;
  const auto has_many_taps = [](const Pass& pass) { return pass.table->bounds().width > 2; };
  if (sums.form == SumForm::difference && std::ranges::any_of(model.passes, has_many_taps)) {
    return nullptr;
  }
  if (model.is_joint() && model.passes.size() > 1 &&
      (model.passes.size() > 2 || sums.form != SumForm::joint ||
       sums.order != PassOrder::last_axis_first)) {
    return nullptr;
  }
  if (sums.precision == Precision::float32) return pipeline(model, FloatingSums<float>(model));
  if (sums.precision == Precision::float64) return pipeline(model, FloatingSums<double>(model));
  if (sums.form != SumForm::plain || model.passes.empty()) return nullptr;
  if (sums.precision == Precision::float16)
    return pipeline(model, NarrowSums<Precision::float16>(model));
  if (sums.precision == Precision::bfloat16)
    return pipeline(model, NarrowSums<Precision::bfloat16>(model));
  return nullptr;
}

std::unique_ptr<RowMethod> estimating_method(const ResizeModel& model) {
  if (model.is_floating() || model.product_bits) return nullptr;
  return pipeline(model, EstimatedSums(model));
}

bool scan_sums(const ResizeModel& given, const std::byte* input,
               const std::function<bool(const SumRun&)>& visit) {
  if (given.is_floating() || given.between.rounds() || given.product_bits ||
      !rows_are_affordable(given)) {
    return scan_elements(given, input, visit);
  }
  ResizeModel model = given;
  model.copies = false;
  const RowPipeline<EstimatedSums> plan(model, EstimatedSums(model));
  RowPipeline<EstimatedSums>::Worker worker(plan, input);
  const RowLayout& layout = plan.layout();
  const double to_steps = model.in_steps(model.rounded_ratio);
  std::vector<double> values(static_cast<std::size_t>(layout.length));
  std::vector<double> magnitudes(values.size());
  for (std::int64_t row = 0; row < layout.rows; ++row) {
    const auto evaluate = [&](std::int64_t i) {
      const Sum sum = element_sum(model, input, row * layout.length + i);
      values[static_cast<std::size_t>(i)] = sum.value;
      magnitudes[static_cast<std::size_t>(i)] = sum.magnitude;
    };
    const RowLayout::Place place = layout.place_of(row);
    const std::span<const Estimate> sums = worker.row(place);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      values[i] = sums[i].value * to_steps;
      magnitudes[i] = sums[i].magnitude * to_steps;
      // Only the sums of doubles can overflow on the way.
      if (place.outside || (model.from.bits == 64 && !std::isfinite(values[i]))) {
        evaluate(static_cast<std::int64_t>(i));
      }
    }
    std::ranges::for_each(layout.outside(), evaluate);
    if (!visit({row * layout.length, values, magnitudes})) return false;
  }
  return true;
}

}  // namespace halfpixel::conventions
