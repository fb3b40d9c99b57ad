#include "diagnose/designed.h"

#include <algorithm>

#include "diagnose/problem_around.h"

namespace halfpixel::diagnose {
namespace {

Tensor output_of(Problem& problem, const Hypothesis& hypothesis) {
  const std::unique_ptr<Prediction> prediction = problem.predict(hypothesis, problem.input());
  Tensor output(problem.answer().layout().type, prediction->shape());
  prediction->run(output);
  return output;
}

class Designed final : public ProblemAround {
 public:
  Designed(Problem& problem, const Convention& convention)
      : ProblemAround(problem),
        convention_(convention),
        facts_(problem.facts()),
        design_(problem.design(convention)),
        answer_(output_of(problem, design_.whole)) {
    facts_.design = convention_.name();
  }

  [[nodiscard]] const Facts& facts() const override { return facts_; }
  [[nodiscard]] const Tensor& answer() const override { return answer_; }

  const std::vector<Entry>& catalogue() override {
    if (!catalogue_.empty()) return catalogue_;
    catalogue_ = inner().catalogue();
    for (const Variant* variant : design_.undoing) {
      const Entry entry{variant, -1 - static_cast<int>(catalogue_.size())};
      catalogue_.insert(variant->sets_shape ? catalogue_.begin() : catalogue_.end(), entry);
    }
    return catalogue_;
  }

  std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis, const Tensor& data) override {
    return inner().predict(with_design(hypothesis), data);
  }

  std::string work_out(std::int64_t position, const Hypothesis& fit) override {
    if (answer_.shape() != inner().answer().shape())
      return "At " + index_text(answer_.index_of(position)) + ":\n";
    return inner().work_out(position, with_design(fit));
  }

  // Their parts become those in which they depart from the design.
  std::vector<ProfileHypothesis> profiles() override {
    std::vector<ProfileHypothesis> all = inner().profiles();
    for (ProfileHypothesis& profile : all) {
      Hypothesis& parts = profile.parts;
      for (const Variant* undoing : design_.undoing) {
        if (std::ranges::count(parts, undoing->slot, &Variant::slot) == 0) parts.push_back(undoing);
      }
      std::erase_if(parts,
                    [&](const Variant* it) { return std::ranges::count(design_.parts, it) > 0; });
      if (profile.whole.empty()) profile.whole = parts;
    }
    return all;
  }

  std::unique_ptr<Problem> on_bytes(const Tensor& bytes) override try {
    std::unique_ptr<Problem> plain = inner().on_bytes(bytes);
    if (!plain) return nullptr;
    auto designed = std::make_unique<Designed>(*plain, convention_);
    designed->owned_ = std::move(plain);
    return designed;
  } catch (const Error&) {
    return nullptr;  // The design has no such kernel.
  }

  std::vector<Hypothesis> guesses() override { return {design_.undoing}; }
  std::vector<SkippedAxis> skipped_axes() override { return {}; }
  [[nodiscard]] std::string work_out_shape(const Shape& /*observed*/) const override { return {}; }

  [[nodiscard]] std::string other_outputs() const override {
    if (inner().predict(design_.whole, input())->admits_whole(answer_, Tolerance::exact)) return {};
    return "its other outputs are not the design's";
  }

 private:
  [[nodiscard]] Hypothesis with_design(const Hypothesis& hypothesis) const {
    Hypothesis all = design_.whole;
    all.insert(all.end(), hypothesis.begin(), hypothesis.end());
    return all;
  }

  std::unique_ptr<Problem> owned_;  // The inner problem, unless the caller keeps that.
  Convention convention_;
  Facts facts_;
  Design design_;
  Tensor answer_;
  std::vector<Entry> catalogue_;
};

}  // namespace

std::unique_ptr<Problem> as_designed(Problem& problem, const Convention& convention) {
  return std::make_unique<Designed>(problem, convention);
}

}  // namespace halfpixel::diagnose
