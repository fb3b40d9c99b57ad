// One call of each kind that a host can make, through the public headers alone.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <ostream>
#include <string_view>
#include <vector>

#include "halfpixel/c_api.h"
#include "halfpixel/explain.h"
#include "halfpixel/quantize.h"
#include "halfpixel/resize.h"

namespace halfpixel::test {

struct Operation {
  const char* name;
  std::size_t (*digest)(const Execution&);  // Makes the call, and hashes its output.

  friend std::ostream& operator<<(std::ostream& stream, const Operation& operation) {
    return stream << operation.name;
  }
};

namespace operations {

// Enough to share among threads.
inline constexpr std::int64_t kElements = 1 << 19;

// The bits of float32 values below 2^-123, a quarter of them subnormal. So flushing them to zero
// shows, as does another rounding mode.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): made before allocations start to fail.
inline const std::vector<std::uint32_t> kSamples = [] {
  std::vector<std::uint32_t> samples(kElements);
  std::uint32_t state = 1;
  for (std::uint32_t& each : samples) each = (state = state * 1664525 + 1013904223) & 0x81FFFFFF;
  return samples;
}();
inline constexpr std::array kTiny{3e-40F, -2e-38F, 4e-38F};

inline TensorView samples(ElementType type = ElementType::float32) {
  return {kSamples.data(), {type, {kElements}}};
}

inline TensorView tiny(std::size_t index) { return {&kTiny[index], {}}; }

template <class Call>
std::size_t digest_of(std::int64_t bytes, const Call& call) {
  std::vector<char> output(static_cast<std::size_t>(bytes));
  call(output.data());
  return std::hash<std::string_view>()({output.data(), output.size()});
}

inline std::size_t resized(const TensorLayout& layout, const ResizeOptions& options,
                           const Execution& execution) {
  std::int64_t bytes = sizeof(float);
  for (const std::int64_t length : resize_output(layout, options).shape) bytes *= length;
  return digest_of(bytes,
                   [&](void* to) { resize(kSamples.data(), layout, options, to, execution); });
}

inline std::size_t quantized(const QuantizeOptions& options, std::int64_t count,
                             const Execution& execution) {
  return digest_of(count, [&](void* to) {
    quantize_linear({kSamples.data(), {.shape = {count}}}, tiny(0), {}, options, to, execution);
  });
}

inline std::size_t resized_in_c(const Execution& execution) {
  constexpr std::array<std::int64_t, 2> kFrom{40, 30};
  constexpr std::array<std::int64_t, 2> kTo{25, 70};
  halfpixel_resize_options options = halfpixel_resize_defaults();
  options.mode = HALFPIXEL_CUBIC;
  options.sizes = kTo.data();
  options.sizes_count = 2;
  halfpixel_execution threads = halfpixel_execution_defaults();
  threads.threads = execution.threads;
  return digest_of(4 * kTo[0] * kTo[1], [&](void* to) {
    const halfpixel_input input{kSamples.data(), {HALFPIXEL_FLOAT32, 2, kFrom.data(), nullptr}};
    const halfpixel_output output{to, {HALFPIXEL_FLOAT32, 2, kTo.data(), nullptr}};
    const halfpixel_status status = halfpixel_resize(&input, &options, &output, &threads);
    if (status == HALFPIXEL_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status != HALFPIXEL_OK) throw Error(halfpixel_last_error());
  });
}

using enum ElementType;
using enum ResizeMode;

inline constexpr std::array kAll = std::to_array<Operation>({
    {"nearest",
     [](const Execution& on) {
       return resized({uint8, {90, 70, 3}}, {.scales = {2, 1.7, 1}}, on);
     }},
    {"cubic",
     [](const Execution& on) {
       return resized({float32, {300, 200}},
                      {.sizes = {210, 230}, .mode = cubic, .antialias = true}, on);
     }},
    {"awkward_crop",
     [](const Execution& on) {
       constexpr auto kCrop = CoordinateTransformation::tf_crop_and_resize;
       return resized({float32, {5, 4}},
                      {.sizes = {3, 2},
                       .roi = {1e-30, 0.1, 1.2, 0.9},
                       .mode = cubic,
                       .coordinate_transformation_mode = kCrop},
                      on);
     }},
    {"exact_passes",
     [](const Execution& on) {
       return resized({float32, {3000, 1, 1, 1}},
                      {.sizes = {1, 300, 2, 2}, .mode = linear, .antialias = true}, on);
     }},
    {"long_signal",
     [](const Execution& on) {
       return resized({float32, {20000}}, {.scales = {1.5}, .mode = linear}, on);
     }},
    {"resize_like_profile",
     [](const Execution& on) {
       return resized(
           {float32, {1, 60, 30, 30}},
           {.scales = {1, 1, 1.5, 1.5}, .mode = linear, .like = Convention::profile("onnxruntime")},
           on);
     }},
    {"resize_like_choices",
     [](const Execution& on) {
       return resized({uint8, {9, 8}},
                      {.sizes = {5, 11}, .mode = linear, .like = Convention{{"weight_bits", "8"}}},
                      on);
     }},
    {"resize_in_c", resized_in_c},
    {"quantize", [](const Execution& on) { return quantized({}, kElements, on); }},
    {"quantize_like_profile",
     [](const Execution& on) {
       return quantized({.like = Convention::profile("onnxruntime")}, 1000, on);
     }},
    {"dequantize_like_choices",
     [](const Execution& on) {
       return digest_of(80, [&](void* to) {
         dequantize_linear({kSamples.data(), {int32, {40}}}, tiny(2), {},
                           {.output_type = bfloat16, .like = Convention{{"overflow", "wrap"}}}, to,
                           on);
       });
     }},
    {"dequantize",
     [](const Execution& on) {
       return digest_of(4 * kElements, [&](void* to) {
         dequantize_linear(samples(int8), tiny(0), {}, {}, to, on);
       });
     }},
    {"dynamic_quantize",
     [](const Execution& on) {
       return digest_of(kElements, [&](void* to) { dynamic_quantize_linear(samples(), to, on); });
     }},
    {"fake_quantize",
     [](const Execution& on) {
       return digest_of(4 * kElements, [&](void* to) {
         fake_quantize(samples(), {tiny(1), tiny(2), tiny(1), tiny(0)}, 256, to, on);
       });
     }},
    {"explain",
     [](const Execution& on) {
       constexpr std::array<std::uint8_t, 2> kInput{0, 3};
       constexpr std::array<std::uint8_t, 1> kTruncated{1};
       return std::hash<std::string>()(explain_resize({kInput.data(), {uint8, {2}}},
                                                      {.sizes = {1}, .mode = linear},
                                                      {kTruncated.data(), {uint8, {1}}}, on)
                                           .report);
     }},
});

}  // namespace operations
}  // namespace halfpixel::test
