// A fault that changes the data before the kernel has it.
#pragma once

#include "diagnose/faults/fault.h"

namespace halfpixel::diagnose {

class InputFault : public Fault {
 public:
  // `own` is the problem's input.
  InputFault(const Tensor& own, std::string_view name, std::string sentence, double price)
      : Fault(Slot::input, name, std::move(sentence), price), own_(own) {}

  [[nodiscard]] std::unique_ptr<Prediction> predict(const Hypothesis& rest, const Tensor& data,
                                                    const Predict& without) const override;
  void settle_in(Problem& problem) override;

  struct Altered {
    Tensor data;
    // Where some elements are not known, it has other values for those.
    std::optional<Tensor> otherwise{};
  };

 private:
  [[nodiscard]] virtual Altered altered(const Tensor& data) const = 0;
  [[nodiscard]] std::shared_ptr<const Altered> kept(const Tensor& data) const;

  const Tensor& own_;
  mutable std::shared_ptr<const Altered> of_own_;
};

}  // namespace halfpixel::diagnose
