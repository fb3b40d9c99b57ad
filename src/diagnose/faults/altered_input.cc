#include "diagnose/faults/altered_input.h"

namespace halfpixel::diagnose {
namespace {

// An output that changes with the elements that are not known is not known either.
class OnAlteredInput final : public Relayed {
 public:
  OnAlteredInput(std::shared_ptr<const InputFault::Altered> data, const Hypothesis& rest,
                 const Fault::Predict& predict)
      : Relayed(predict(rest, data->data)),
        data_(std::move(data)),
        otherwise_(data_->otherwise ? predict(rest, *data_->otherwise) : nullptr) {}

  void run(Tensor& output) const override { inner().run(output); }

  [[nodiscard]] bool knows(std::int64_t position) const override {
    return !otherwise_ || otherwise_->bits_at(position) == inner().bits_at(position);
  }

 private:
  std::shared_ptr<const InputFault::Altered> data_;
  std::unique_ptr<Prediction> otherwise_;
};

}  // namespace

std::shared_ptr<const InputFault::Altered> InputFault::kept(const Tensor& data) const {
  if (&data != &own_) return std::make_shared<const Altered>(altered(data));
  if (!of_own_) of_own_ = std::make_shared<const Altered>(altered(data));
  return of_own_;
}

std::unique_ptr<Prediction> InputFault::predict(const Hypothesis& rest, const Tensor& data,
                                                const Predict& without) const {
  return std::make_unique<OnAlteredInput>(kept(data), rest, without);
}

void InputFault::settle_in(Problem& problem) {
  const std::shared_ptr<const Altered> own = kept(own_);
  problem.keep(own->data);
  if (own->otherwise) problem.keep(*own->otherwise);
}

}  // namespace halfpixel::diagnose
