// FakeQuantize (Q6).
#include "operators/quantize/kernels/codes.h"
#include "operators/quantize/kernels/groups.h"
#include "operators/quantize/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using enum ElementType;

// Highway 1.0.3's plain Round does not send every tie to even.
HWY_INLINE Vec<float> round_to_even(Vec<float> value) {
#if HALFPIXEL_PLAIN
  return splat(std::nearbyint(value.raw));
#else
  return hn::Round(value);
#endif
}

class Bounds {
 public:
  template <class Parameters>
  HWY_INLINE Bounds(const Parameters& parameter, std::ptrdiff_t index)
      : input_low_(parameter(0, index)),
        output_low_(parameter(2, index)),
        output_high_(parameter(3, index)) {
    const auto input_high = parameter(1, index);
    input_width_ = hn::Sub(input_high, input_low_);
    output_width_ = hn::Sub(output_high_, output_low_);
    least_ = hn::IfThenElse(hn::Lt(input_high, input_low_), input_high, input_low_);
    greatest_ = hn::IfThenElse(hn::Lt(input_low_, input_high), input_high, input_low_);
  }

  // How far x is along the input range.
  [[nodiscard]] HWY_INLINE Vec<float> share(Vec<float> x) const {
    return hn::Div(hn::Sub(x, input_low_), input_width_);
  }

  [[nodiscard]] HWY_INLINE Vec<float> result(Vec<float> x, Vec<float> share) const {
    const auto y = hn::Add(hn::Mul(share, output_width_), output_low_);
    return hn::IfThenElse(hn::Le(x, least_), output_low_,
                          hn::IfThenElse(hn::Gt(x, greatest_), output_high_, y));
  }

 private:
  Vec<float> input_low_, output_low_, output_high_, input_width_, output_width_, least_, greatest_;
};

template <ElementType kType, class Parameters>
void fake_quantize(const QuantizeFormat& format, const QuantizeJob& job) {
  constexpr int kBytes = kFactsOf<kType>.bytes();
  const Parameters parameter(job);
  const Bounds first_bounds(parameter, 0);
  const auto steps = splat(format.steps);
  const auto run = [&](const auto& over_steps) HALFPIXEL_BODY {
    for_each_group<kBytes, kBytes>(
        job.input, job.output, job.count,
        [&](const std::byte* from, std::byte* to, std::ptrdiff_t index) HALFPIXEL_BODY {
          Codes<float> codes;
          HALFPIXEL_UNROLL
          for (std::size_t i = 0; i < 4; ++i, index += kLanes<float>) {
            const Bounds bounds = Parameters::kUniform ? first_bounds : Bounds(parameter, index);
            const auto x = load_floats<kType>(Tag<float>(), from + i * kLanes<float> * kBytes);
            const auto level = round_to_even(hn::Mul(bounds.share(x), steps));
            codes[i] = float_code<kType>(bounds.result(x, over_steps(level)));
          }
          store_codes<kType>(codes, to, kGroup * kBytes);
        });
  };
  // "Exact division" in docs/proofs.md saves one of the two divisions, up to this many steps.
  if (HALFPIXEL_PLAIN || format.steps >= 0x1p19F) {
    return run([&](Vec<float> level) HALFPIXEL_BODY { return hn::Div(level, steps); });
  }
  float inverse = 1 / format.steps;
  if (std::fma(inverse, format.steps, -1.0F) > 0) inverse = std::nextafter(inverse, 0.0F);
  const auto high = splat(inverse);
  const auto low = splat(std::fma(-inverse, format.steps, 1.0F) / format.steps);
  run([&](Vec<float> level) HALFPIXEL_BODY { return fused(level, high, hn::Mul(level, low)); });
}

KernelChoice choose(ElementType type) {
  KernelChoice choice;
  for_each_of<float32, float16, bfloat16>([&]<ElementType kType>() HWY_ATTR {
    if (type != kType) return;
    choice = {.uniform = fake_quantize<kType, Uniform<4>>,
              .by_element = fake_quantize<kType, ByElement>};
  });
  return choice;
}

}  // namespace

void add_fake_quantize_kernels(QuantizeKernels& kernels) { kernels.fake_quantize = choose; }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
