// A problem that passes each question on to another, for those that change only a few.
#pragma once

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

class ProblemAround : public Problem {
 public:
  // It must outlive this.
  explicit ProblemAround(Problem& inner) : inner_(inner) {}

  [[nodiscard]] const Facts& facts() const override { return inner_.facts(); }
  [[nodiscard]] const Tensor& input() const override { return inner_.input(); }
  [[nodiscard]] const Tensor& answer() const override { return inner_.answer(); }
  void keep(const Tensor& data) override { inner_.keep(data); }
  std::string work_out(std::int64_t position, const Hypothesis& fit) override {
    return inner_.work_out(position, fit);
  }
  std::vector<ProfileHypothesis> profiles() override { return inner_.profiles(); }
  std::vector<SkippedAxis> skipped_axes() override { return inner_.skipped_axes(); }
  void sharpen(Tensor& data, std::uint64_t seed) const override { inner_.sharpen(data, seed); }
  [[nodiscard]] std::string work_out_shape(const Shape& observed) const override {
    return inner_.work_out_shape(observed);
  }
  [[nodiscard]] std::string other_outputs() const override { return inner_.other_outputs(); }

 protected:
  [[nodiscard]] Problem& inner() const { return inner_; }

 private:
  Problem& inner_;
};

}  // namespace halfpixel::diagnose
