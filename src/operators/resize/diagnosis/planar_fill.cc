#include "operators/resize/diagnosis/planar_fill.h"

#include <cmath>
#include <utility>

#include "operators/resize/diagnosis/geometry.h"

namespace halfpixel::diagnose {
namespace {

class PlanarFill final : public Prediction {
 public:
  PlanarFill(std::unique_ptr<Prediction> resampled, const ResizeGeometry& geometry,
             std::uint64_t fill)
      : resampled_(std::move(resampled)),
        height_(geometry.axes.at(1)),
        width_(geometry.axes.at(2)),
        fill_(fill) {}

  [[nodiscard]] const Shape& shape() const override { return resampled_->shape(); }

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    return is_filled(position) ? fill_ : resampled_->bits_at(position);
  }

  void run(Tensor& output) const override {
    resampled_->run(output);
    for (std::int64_t position = 0; position < output.size(); ++position) {
      if (is_filled(position)) output.set_bits(position, fill_);
    }
  }

  bool admits(std::int64_t position, std::uint64_t own, std::uint64_t observed,
              Tolerance tolerance) override {
    return !is_filled(position) && resampled_->admits(position, own, observed, tolerance);
  }

  Bound bound(std::int64_t position, std::uint64_t own) override {
    return is_filled(position) ? Bound{.radius = std::nan("")} : resampled_->bound(position, own);
  }

  bool admits_whole(const Tensor& observed, Tolerance tolerance) override {
    return resampled_->admits_whole(observed, tolerance);
  }

 private:
  [[nodiscard]] bool is_filled(std::int64_t position) const {
    const auto is_outside = [](const AxisGeometry& axis, std::int64_t count) {
      const std::int64_t j = count % axis.output_length;
      return j < axis.inside_begin || j >= axis.inside_end;
    };
    return is_outside(width_, position) || is_outside(height_, position / width_.output_length);
  }

  std::unique_ptr<Prediction> resampled_;
  AxisGeometry height_;
  AxisGeometry width_;
  std::uint64_t fill_;
};

}  // namespace

std::unique_ptr<Prediction> filled_as_planar(std::unique_ptr<Prediction> resampled,
                                             const conventions::ResizeEvaluator& evaluator) {
  const ResizeGeometry geometry = geometry_of(evaluator.spec());
  return std::make_unique<PlanarFill>(
      std::move(resampled), geometry,
      evaluator.encode(geometry.extrapolation_value / geometry.output_quantization.scale));
}

}  // namespace halfpixel::diagnose
