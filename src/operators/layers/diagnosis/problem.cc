#include "operators/layers/diagnosis/problem.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "arithmetic/error_growth.h"
#include "arithmetic/rounding.h"
#include "core/text.h"
#include "operators/layers/conventions/profiles.h"
#include "operators/layers/cpu/terms.h"
#include "operators/layers/diagnosis/rows.h"
#include "operators/layers/plan.h"

namespace halfpixel::diagnose {
namespace {

using conventions::Choices;
using layers::AllTerms;
using layers::Finisher;
using layers::Form;
using layers::Layer;
using layers::Terms;
using layers::Work;

constexpr TypeFacts kFloat32 = facts_of(ElementType::float32);

Operation owning(Operation operation) {
  for (Operand& each : operation.operands) static_cast<void>(each.tensor());
  return operation;
}

// The first two are X and W, or A and B. Null if there are not so many.
const Operand* codes_of(const Operation& operation, int index) {
  for (const Operand& each : operation.operands) {
    const Role role = operation.role_of(each);
    if ((role == Role::data || role == Role::weights) && index-- == 0) return &each;
  }
  return nullptr;
}

Operation as_misread(Operation operation, const LayerDeparture& departure) {
  const std::string name = codes_of(operation, departure.misreads_weights ? 1 : 0)->name();
  std::string zero_point = name + "_zero_point";
  zero_point[0] = static_cast<char>(std::tolower(zero_point[0]));
  const Misreading how = departure.misreading;
  for (Operand& each : operation.operands) {
    if (each.name() == name) each = {name, misread(each.tensor(), how)};
    if (each.name() != zero_point) continue;
    each = {zero_point, how == Misreading::codes ? widened(each.tensor()) : misread(each.tensor())};
  }
  return operation;
}

// A layer with its own copy of its inputs, and the terms that have been made of them.
class Subject {
 public:
  Subject(layers::Kind kind, Form form, const Operation& given, const Execution& execution)
      : operation(owning(given)),
        layer(layers::read_layer(kind, form, operation)),
        strides_(layer.output.layout().strides),
        execution_(execution) {}

  [[nodiscard]] std::int64_t place_of(std::int64_t position) const {
    if (!layer.output.channels_last) return position;
    std::int64_t place = 0;
    for (std::size_t axis = strides_.size(); axis-- > 0; position /= layer.output.shape[axis]) {
      place += position % layer.output.shape[axis] * strides_[axis];
    }
    return place;
  }

  // `first` stands for the first data input.
  std::shared_ptr<const AllTerms> terms(const Choices& choices, const Tensor& first) {
    if (&first != &operation.data() && !kept.contains(&first))
      return make(choices, first, layers::Summing::parts);
    std::shared_ptr<const AllTerms>& known =
        made_[{&first, choices.layer.pair_saturation, choices.layer.pads_with_code_zero,
               layers::sums_in_float32(layer, choices)}];
    if (!known) known = make(choices, first, layers::Summing::parts);
    return known;
  }

  // How far, in the output's steps, the three operators of a unit can take the real result.
  //
  // A sum of n products in float32 has n roundings, each at most u of the sum of their sizes. The
  // worst case is half a step on a real layer, and would excuse any fault of rounding. Independent
  // errors have a deviation of under u·√(n/9), so √n roundings are allowed.
  // Dequantizing, scaling and quantizing round a few times more, in the scales' type: 8 covers each
  // package that is modelled. A zero point that is multiplied or added in floats adds its own size.
  // Sigmoid and Tanh are approximated to as many units of 1.
  double radius(const Finisher& finisher, const Terms& own) {
    Terms sizes = own;
    double roundings = 0;
    if (layer.work() == Work::products || layer.work() == Work::mean) {
      if (!magnitudes_) magnitudes_ = make({}, operation.data(), layers::Summing::magnitudes);
      sizes.first = magnitudes_->at(own.place).first;
      roundings = std::sqrt(static_cast<double>(layer.window.taps() * layer.products.channels));
    }
    const layers::Real real = finisher.real(sizes);
    const auto size_of = [](const std::array<double, 4>& each) {
      return std::abs(each[0] * each[1] * each[2] * each[3]);
    };
    double size = (size_of(real.first) + size_of(real.second)) / real.divisor;
    if (layer.kind == layers::Kind::sigmoid || layer.kind == layers::Kind::tanh) size = 1;
    if (layer.kind == layers::Kind::add || layer.kind == layers::Kind::sub) {
      for (const layers::Codes& each : layer.inputs) {
        size += 2 * each.scale * std::abs(static_cast<double>(each.zero));
      }
    }
    const double steps = size / layer.output.scale;
    return (rounding_error(kFloat32, roundings) * steps) +
           (rounding_error(facts_of(layer.reals), 8) *
            (steps + std::abs(static_cast<double>(layer.output.zero))));
  }

  const Operation operation;
  const Layer layer;
  std::set<const Tensor*> kept;

 private:
  std::shared_ptr<const AllTerms> make(const Choices& choices, const Tensor& first,
                                       layers::Summing summing) const {
    std::vector<const void*> data = layers::pointers_to_data(operation);
    data.front() = first.data();
    const layers::TermMaker maker(layer, choices, *cpu::chosen_target().layers, summing);
    return std::make_shared<const AllTerms>(maker.make(data, execution_));
  }

  Shape strides_;
  Execution execution_;
  std::map<std::tuple<const Tensor*, conventions::Pairs, bool, bool>,
           std::shared_ptr<const AllTerms>>
      made_;
  std::shared_ptr<const AllTerms> magnitudes_;
};

class LayerPrediction final : public Prediction {
 public:
  LayerPrediction(Subject& subject, const Facts& facts, const Choices& choices, const Tensor& data)
      : subject_(subject),
        facts_(facts),
        finisher_(subject.layer, choices),
        terms_(subject.terms(choices, data)),
        scales_exactly_(choices.requantize.scaling == conventions::Scaling::exact &&
                        choices.layer.add_form == conventions::AddForm::plain &&
                        choices.layer.pool_form == conventions::PoolForm::plain),
        sums_in_float32_(choices.layer.float32_sums),
        truncates_(truncates(choices.output)) {}

  [[nodiscard]] const Shape& shape() const override { return subject_.layer.output.shape; }

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    return finisher_.bits(terms_at(position));
  }

  bool admits(std::int64_t position, std::uint64_t own, std::uint64_t observed,
              Tolerance tolerance) override {
    const double seen = value_of(observed);
    if (tolerance == Tolerance::within_one)
      return facts_.rounds_sums && std::abs(seen - value_of(own)) <= 1;
    if (facts_.output.is_float()) {
      const Bound honest = bound(position, own);
      return tolerance == Tolerance::honest &&
             std::abs(seen - honest.centre) <= honest.radius + lost_by(facts_.uncertainty, seen);
    }
    if (sums_in_float32_) {
      const auto sum = static_cast<double>(terms_at(position).first);
      const double radius = subject_.radius(finisher_, terms_at(position));
      const auto held = [&](double each) { return value_of(layers::float32_sum_bits(each)); };
      return seen == held(seen) && seen >= held(sum - radius) && seen <= held(sum + radius);
    }
    if (!facts_.rounds_sums || !scales_exactly_ || std::abs(seen - value_of(own)) > 1) return false;
    const Terms terms = terms_at(position);
    const double steps = finisher_.estimate(terms).steps;
    const auto gives = [&](double each) { return finisher_.encode(each) == observed; };
    if (tolerance == Tolerance::neighbour)
      return gives(std::floor(steps)) || gives(std::ceil(steps));
    const double radius = std::min(subject_.radius(finisher_, terms), 0.5);
    return gives(steps - radius) || gives(steps + radius);
  }

  Bound bound(std::int64_t position, std::uint64_t own) override {
    const double least = std::ldexp(1.0, facts_.output.min_exponent);
    return {value_of(own), subject_.radius(finisher_, terms_at(position)) + least};
  }

  [[nodiscard]] std::optional<double> margin(std::int64_t position) const override {
    if (!facts_.rounds_sums) return {};
    return margin_of(finisher_.estimate(terms_at(position)).steps, truncates_);
  }

  [[nodiscard]] Terms terms_at(std::int64_t position) const {
    return terms_->at(subject_.place_of(position));
  }
  [[nodiscard]] const Finisher& finisher() const { return finisher_; }

 private:
  [[nodiscard]] double value_of(std::uint64_t bits) const { return decode(facts_.output, bits); }

  Subject& subject_;
  const Facts& facts_;
  Finisher finisher_;
  std::shared_ptr<const AllTerms> terms_;
  bool scales_exactly_;
  bool sums_in_float32_;
  bool truncates_;
};

std::string terms_text(const Layer& layer, const Terms& terms) {
  const std::string first = std::to_string(terms.first);
  const std::int64_t count = layer.window.taps() * layer.products.channels;
  switch (layer.work()) {
    case Work::products:
      return "the sum of " + counted(count, "product", "products") +
             " of codes, less their zero points, is " + first + " (I1).";
    case Work::mean: return "the window's codes, less their zero point, add up to " + first + ".";
    case Work::two_codes:
      return "the codes, less their zero points, are " + first + " and " +
             std::to_string(terms.second) + ".";
    case Work::one_code: break;
  }
  if (terms.second == Terms::kConstant) return "it is padding.";
  return "the code, less its zero point, is " + first + ".";
}

class LayerProblem final : public Problem {
 public:
  LayerProblem(layers::Kind kind, Form form, const Operation& operation, const Execution& execution,
               const Uncertainty& uncertainty)
      : execution_(execution),
        subject_(kind, form, operation, execution),
        answer_(layer().output.type, layer().output.shape) {
    // Wider integers can only be moved, and have no tables.
    if (layer().is_bare && answer_.scalar().bits > 16) {
      throw Error("explain: it only moves integers that are no codes, so compare them directly");
    }
    operation.op->run(subject_.operation, std::array<void*, 1>{answer_.data()}, {}, execution);
    const bool rounds = layer().gives_codes() && !layer().is_bare;
    facts_.name = operation.op->schema().name;
    facts_.output = answer_.scalar();
    facts_.zero = static_cast<double>(layer().output.zero);
    facts_.largest_sample = answer_.extent().largest;
    facts_.rounds_sums = facts_.ends_in_quantizer = rounds;
    facts_.has_zero_point = rounds && layer().output.zero != 0;
    if (facts_.output.is_float()) facts_.uncertainty = uncertainty;
    facts_.work_per_element = facts_.work_per_probe = 20;
    facts_.work_per_prediction = 200;
    facts_.last_rule = facts_.quantizer_rule = "I2";
    facts_.results_recur = true;
    facts_.layer = &layer();
    facts_.scope = layers::scope_of(layer());
    facts_.input = input().scalar();
    if (const Operand* second = codes_of(subject_.operation, 1)) {
      facts_.weights = second->tensor().scalar();
    }
    facts_.takes_any_input = true;
    constexpr double kProductsPerRead = 32;
    const auto products = static_cast<double>(layer().window.taps() * layer().products.channels);
    facts_.work_per_input = static_cast<double>(answer_.size()) * (1 + products / kProductsPerRead);
    if (answer_.shape().size() > 1) facts_.plane_axes = {0, 1};
    if (layer().work() == Work::products || layer().work() == Work::mean) look_at_sums();
  }

  [[nodiscard]] const Facts& facts() const override { return facts_; }
  [[nodiscard]] const Tensor& input() const override { return subject_.operation.data(); }
  [[nodiscard]] const Tensor& answer() const override { return answer_; }
  const std::vector<Entry>& catalogue() override { return table_.catalogue(); }

  std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis, const Tensor& data) override {
    const LayerDeparture departure = LayerTable::combine(hypothesis);
    if (departure.misreading == Misreading::none) {
      return std::make_unique<LayerPrediction>(subject_, facts_, departure.choices, data);
    }
    const std::pair key(departure.misreading, departure.misreads_weights);
    if (!misread_.contains(key)) {
      misread_.try_emplace(key, layer().kind, layer().form,
                           as_misread(subject_.operation, departure), execution_);
    }
    Subject& other = misread_.at(key);
    const auto predicted = [&](const Tensor& read) {
      return std::make_unique<LayerPrediction>(other, facts_, departure.choices, read);
    };
    if (&data == &input()) return predicted(other.operation.data());
    return departure.misreads_weights ? predicted(data) : predicted(misread(data, key.first));
  }

  void keep(const Tensor& data) override { subject_.kept.insert(&data); }

  Design design(const Convention& convention) override {
    return table_.design({layers::choices_for(convention, layer(), facts_.name)});
  }

  std::vector<ProfileHypothesis> profiles() override {
    const auto choices_of = [&](const Convention& profile) {
      Choices choices = layers::choices_for(profile, layer(), facts_.name);
      // What changes nothing here is no part of an explanation.
      if (facts_.largest_sum < 0x1p31) choices.layer.accumulator_bits.reset();
      const bool is_whole =
          layer().form != Form::unit || choices.requantize.scaling != conventions::Scaling::exact;
      if (!facts_.has_other_bias_scale && is_whole &&
          choices.layer.bias == conventions::Bias::ignores_scale) {
        choices.layer.bias = conventions::Bias::stored;
      }
      return LayerDeparture{choices};
    };
    return table_.profiles(choices_of, conventions::profile_labels());
  }

  std::string work_out(std::int64_t position, const Hypothesis& fit) override {
    const LayerPrediction exact(subject_, facts_, {}, input());
    const Terms terms = exact.terms_at(position);
    std::string text =
        "At " + index_text(answer_.index_of(position)) + ", " + terms_text(layer(), terms);
    const Choices chosen = LayerTable::combine(fit).choices;
    const std::int64_t theirs =
        LayerPrediction(subject_, facts_, chosen, input()).terms_at(position).first;
    if (layer().work() == Work::products && theirs != terms.first) {
      text += " The runtime's is " + std::to_string(theirs) + ".";
    }
    if (layer().form == Form::integer || layer().is_bare) return text + "\n";
    const double steps = exact.finisher().estimate(terms).steps;
    text += layer().products.has_bias ? "\nWith the bias, the real result is "
                                      : "\nThe real result is ";
    text += rounded_text(steps * layer().output.scale, 10);
    if (layer().gives_codes()) {
      text += ": " + rounded_text(steps, 10) + " steps from the zero point " +
              std::to_string(layer().output.zero);
    }
    return text + " (I2).\n";
  }

 private:
  [[nodiscard]] const Layer& layer() const { return subject_.layer; }

  void look_at_sums() {
    const std::shared_ptr<const AllTerms> terms = subject_.terms({}, input());
    const Finisher stored(layer(), {});
    const Finisher unscaled(layer(), {.layer = {.bias = conventions::Bias::ignores_scale}});
    const bool is_biased = layer().products.has_bias;
    for (std::int64_t place = 0; place < answer_.size(); ++place) {
      const double bias = is_biased ? stored.whole_bias(place) : 0;
      const double sum = static_cast<double>(terms->at(place).first) + bias;
      facts_.largest_sum = std::max(facts_.largest_sum, std::abs(sum));
      facts_.has_other_bias_scale |= is_biased && bias != unscaled.whole_bias(place);
    }
  }

  Execution execution_;
  Subject subject_;
  std::map<std::pair<Misreading, bool>, Subject> misread_;
  Tensor answer_;
  LayerFacts facts_;
  LayerTable table_{layer_rows(), facts_};
};

}  // namespace

std::unique_ptr<Problem> layer_problem(layers::Kind kind, Form form, const Operation& operation,
                                       const Execution& execution, const Uncertainty& uncertainty) {
  return std::make_unique<LayerProblem>(kind, form, operation, execution, uncertainty);
}

}  // namespace halfpixel::diagnose
