// A preprocessor's settings, as docs/preprocess.md describes them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/convention.h"
#include "halfpixel/resize_options.h"

namespace halfpixel::preprocess {

inline constexpr std::size_t kColours = 3;

enum class Alpha : std::uint8_t { drop, over_white, over_white_float32 };
enum class SizeRule : std::uint8_t { none, fixed, shortest_edge, inside, cover };
enum class SizeRounding : std::uint8_t { nearest, floor, quotient };
enum class Offset : std::uint8_t { floor, ceil, half_even };
enum class Rescale : std::uint8_t { none, divide, multiply, multiply_float64, fused };

using Size = std::array<std::int64_t, 2>;  // The height and the width.

struct Settings {
  Alpha alpha = Alpha::drop;

  SizeRule resize = SizeRule::none;
  std::optional<Size> size;
  std::optional<std::int64_t> longest_edge;
  SizeRounding size_rounding = SizeRounding::nearest;
  std::int64_t multiple = 1;
  ResizeOptions filter{.axes = {0, 1}, .mode = ResizeMode::linear};

  std::optional<Size> crop;
  Offset crop_rounding = Offset::floor;
  Offset pad_rounding = Offset::floor;
  std::array<std::int64_t, kColours> fill{};
  bool pad_batch = false;

  bool is_bgr = false;
  Rescale rescale = Rescale::none;
  std::optional<double> factor;
  std::array<double, kColours> mean{};
  std::array<double, kColours> deviation{1, 1, 1};

  bool is_hwc = false;
  ElementType type = ElementType::float32;
  std::optional<double> scale;
  std::optional<std::int64_t> zero_point;
};

// Each throws Error on bad input.
Settings parse_settings(const std::vector<Choice>& given);
std::vector<Choice> read_plan_text(std::string_view text);

std::string plan_text(const std::vector<Choice>& settings);

}  // namespace halfpixel::preprocess
