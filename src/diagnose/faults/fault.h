// A bug that any operator's kernel may have. It changes what the kernel reads, or what becomes of
// its results, so no operator needs to know it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

class Fault : public Variant {
 public:
  // From the kernel's input outward, after the slots of every operator.
  enum class Slot : std::uint16_t { input = 1000, tail, place, bit };

  using Predict = std::function<std::unique_ptr<Prediction>(const Hypothesis&, const Tensor&)>;

  Fault(Slot place, std::string_view name, std::string sentence, double price)
      : sentence_(std::move(sentence)) {
    slot = static_cast<int>(place);
    cause = name;
    is_of_any_kernel = true;
    nature = {.cost = price, .is_screened = true};
  }

  // `without` predicts a kernel that lacks this fault.
  [[nodiscard]] virtual std::unique_ptr<Prediction> predict(const Hypothesis& rest,
                                                            const Tensor& data,
                                                            const Predict& without) const = 0;

  // Called once it joins the catalogue, which it then does not leave.
  virtual void settle_in(Problem& /*problem*/) {}

  [[nodiscard]] Cause describe() const override {
    return {.name = std::string(cause), .sentence = sentence_};
  }
  [[nodiscard]] bool may_matter(const Hypothesis& /*rest*/) const override { return true; }
  [[nodiscard]] double largest_effect(const Hypothesis& /*rest*/) const override {
    return HUGE_VAL;
  }

 private:
  std::string sentence_;
};

// Takes a fault that may be at work. Returns false once no more are wanted.
using Propose = std::function<bool(std::unique_ptr<Fault>)>;

// Each looks at the judge's output, which has the answer's shape. The likelier come first.
void propose_misplacements(Judge& judge, const Propose& propose);
void propose_stuck_bits(Judge& judge, const Propose& propose);
void propose_stuck_input_bits(Judge& judge, const Propose& propose);
void propose_tails(Judge& judge, const Propose& propose);

// It answers for each element as another prediction does for some element.
class Relayed : public Prediction {
 public:
  struct Source {
    Prediction* prediction = nullptr;  // Null where the element is not known.
    std::int64_t position = 0;
  };

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    const auto [from, at] = source_of(position);
    return from == nullptr ? 0 : from->bits_at(at);
  }

  bool admits(std::int64_t position, std::uint64_t own, std::uint64_t observed,
              Tolerance tolerance) override {
    const auto [from, at] = source_of(position);
    return !knows(position) || from->admits(at, own, observed, tolerance);
  }

  Bound bound(std::int64_t position, std::uint64_t own) override {
    const auto [from, at] = source_of(position);
    return from == nullptr ? Bound{NAN, NAN} : from->bound(at, own);
  }

  [[nodiscard]] bool knows(std::int64_t position) const override {
    const auto [from, at] = source_of(position);
    return from != nullptr && from->knows(at);
  }

  [[nodiscard]] std::optional<double> margin(std::int64_t position) const override {
    const auto [from, at] = source_of(position);
    return from == nullptr ? std::nullopt : from->margin(at);
  }

  [[nodiscard]] const Shape& shape() const override { return inner_->shape(); }

 protected:
  explicit Relayed(std::unique_ptr<Prediction> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] Prediction& inner() const { return *inner_; }
  [[nodiscard]] virtual Source source_of(std::int64_t position) const {
    return {inner_.get(), position};
  }

 private:
  std::unique_ptr<Prediction> inner_;
};

// The elements of a tensor, counted along one axis or, with none, along all its memory.
class Run {
 public:
  Run(const Shape& shape, std::optional<std::size_t> axis) : axis_(axis) {
    for (std::size_t each = 0; each < shape.size(); ++each) {
      if (!axis || each == *axis) length_ *= shape[each];
      if (axis && each > *axis) stride_ *= shape[each];
    }
  }

  // All of its memory, and each of its axes that is not the only long one.
  static std::vector<Run> all_of(const Shape& shape) {
    std::vector<Run> runs{{shape, {}}};
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      if (shape[axis] > 1 && shape[axis] < runs.front().length()) runs.emplace_back(shape, axis);
    }
    return runs;
  }

  [[nodiscard]] std::int64_t length() const { return length_; }
  [[nodiscard]] std::int64_t index_of(std::int64_t position) const {
    return position / stride_ % length_;
  }
  [[nodiscard]] std::string name() const {
    return axis_ ? "axis " + std::to_string(*axis_) : "the tensor";
  }

 private:
  std::optional<std::size_t> axis_;
  std::int64_t length_ = 1;
  std::int64_t stride_ = 1;
};

}  // namespace halfpixel::diagnose
