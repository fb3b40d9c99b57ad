// FakeQuantize (Q6).
#include "cpu/kernels/codes.h"
#include "cpu/kernels/groups.h"
#include "cpu/kernels/table.h"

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

struct Bounds {
  template <class Parameters>
  HWY_INLINE Bounds(const Parameters& parameter, std::ptrdiff_t index)
      : input_low(parameter(0, index)),
        input_high(parameter(1, index)),
        output_low(parameter(2, index)),
        output_high(parameter(3, index)) {}

  // How far x is along the input range, as a whole number of steps over their count.
  [[nodiscard]] HWY_INLINE Vec<float> share(Vec<float> x, Vec<float> steps) const {
    const auto exact = hn::Div(hn::Sub(x, input_low), hn::Sub(input_high, input_low));
    return hn::Div(round_to_even(hn::Mul(exact, steps)), steps);
  }

  [[nodiscard]] HWY_INLINE Vec<float> result(Vec<float> x, Vec<float> share) const {
    const auto y = hn::Add(hn::Mul(share, hn::Sub(output_high, output_low)), output_low);
    const auto least = hn::IfThenElse(hn::Lt(input_high, input_low), input_high, input_low);
    const auto greatest = hn::IfThenElse(hn::Lt(input_low, input_high), input_high, input_low);
    return hn::IfThenElse(hn::Le(x, least), output_low,
                          hn::IfThenElse(hn::Gt(x, greatest), output_high, y));
  }

  Vec<float> input_low, input_high, output_low, output_high;
};

template <ElementType kType, class Parameters>
void fake_quantize(const QuantizeFormat& format, const QuantizeJob& job) {
  constexpr int kBytes = kFactsOf<kType>.bytes();
  const Parameters parameter(job);
  const auto steps = splat(format.steps);
  for_each_group<kBytes, kBytes>(
      job.input, job.output, job.count,
      [&](const std::byte* from, std::byte* to, std::ptrdiff_t index) HALFPIXEL_BODY {
        Codes<float> codes;
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < 4; ++i, index += kLanes<float>) {
          const Bounds bounds(parameter, index);
          const auto x = load_floats<kType>(Tag<float>(), from + i * kLanes<float> * kBytes);
          codes[i] = float_code<kType>(bounds.result(x, bounds.share(x, steps)));
        }
        store_codes<kType>(codes, to, kGroup * kBytes);
      });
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
