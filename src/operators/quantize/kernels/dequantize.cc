// DequantizeLinear (Q4).
#include "operators/quantize/kernels/codes.h"
#include "operators/quantize/kernels/groups.h"
#include "operators/quantize/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using enum ElementType;

constexpr std::size_t kScale = 0;
constexpr std::size_t kZero = 1;

// For formats whose difference is exact in float32, and whose product is too or is the output.
template <class Decoder, ElementType kOutput, class Parameters>
void dequantize(const QuantizeFormat& format, const QuantizeJob& job) {
  constexpr int kOutputBytes = kFactsOf<kOutput>.bytes();
  const Decoder decode(format.input);
  const Parameters parameter(job);
  for_each_group<Decoder::kBytes, kOutputBytes>(
      job.input, job.output, job.count,
      [&](const std::byte* from, std::byte* to, std::ptrdiff_t index) HALFPIXEL_BODY {
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < 4; ++i, index += kLanes<float>) {
          const auto x = decode(from + i * kLanes<float> * Decoder::kBytes);
          const auto y = hn::Mul(hn::Sub(x, parameter(kZero, index)), parameter(kScale, index));
          store_codes<kOutput>(Vecs<Code, 1>{float_code<kOutput>(y)},
                               to + i * kLanes<float> * kOutputBytes, kVectorBytes<float>);
        }
      });
}

// The difference has at most 35 bits, and the product is rounded to odd, so it rounds but once.
template <class Decoder, ElementType kOutput>
void dequantize_wide(const QuantizeFormat& format, const QuantizeJob& job) {
  constexpr int kOutputBytes = kFactsOf<kOutput>.bytes();
  constexpr ElementType kLane = std::is_same_v<Decoder, NativeDecoder<int32>> ? int32 : float32;
  const Decoder decode(format.input);
  const ByElement parameter(job);
  for_each_group<Decoder::kBytes, kOutputBytes>(
      job.input, job.output, job.count,
      [&](const std::byte* from, std::byte* to, std::ptrdiff_t index) HALFPIXEL_BODY {
        std::array<std::byte, 4 * kGroup> decoded;
        for (std::ptrdiff_t i = 0; kLane == float32 && i < kGroup; i += kLanes<float>) {
          store<float>(decode(from + i * Decoder::kBytes), &decoded[4 * i]);
        }
        const std::byte* lanes = kLane == float32 ? decoded.data() : from;
        for (std::ptrdiff_t first = 0; first < kGroup; first += 4 * kLanes<double>) {
          Vecs<double, 4> products;
          HALFPIXEL_UNROLL
          for (std::ptrdiff_t i = 0, at = first; i < 4; ++i, at += kLanes<double>) {
            const auto zero = load_elements<double, kLane>(parameter.address(kZero, index + at));
            const auto scale =
                load_elements<double, float32>(parameter.address(kScale, index + at));
            const auto difference = hn::Sub(load_elements<double, kLane>(lanes + 4 * at), zero);
            const auto product = hn::Mul(difference, scale);
            products[i] = round_to_odd<double>(product, fused(difference, scale, hn::Neg(product)));
          }
          Codes<double> codes = round_to_codes<kOutput>(products, 0);
          for (auto& code : codes) code = with_plain_nans(code);
          store_codes<kOutput>(codes, to + first * kOutputBytes, kGroup * kOutputBytes);
        }
      });
}

KernelChoice choose(ElementType input, ElementType output, bool wide) {
  KernelChoice choice;
  for_each_of<float32, float16, bfloat16>([&]<ElementType kOutput>() HWY_ATTR {
    if (output != kOutput) return;
    choice = with_decoder(input, [wide]<class Decoder>() HWY_ATTR {
      if constexpr (Decoder::kBytes < 4) {
        if (!wide) {
          return KernelChoice{dequantize<Decoder, kOutput, Uniform<2>>,
                              dequantize<Decoder, kOutput, ByBlock>,
                              dequantize<Decoder, kOutput, ByElement>};
        }
      }
      return KernelChoice{.by_element = dequantize_wide<Decoder, kOutput>};
    });
  });
  return choice;
}

}  // namespace

void add_dequantize_kernels(QuantizeKernels& kernels) { kernels.dequantize = choose; }

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
