// A Resize while a family makes it, and the choices that several families share.
#pragma once

#include <array>
#include <optional>

#include "cases/data.h"
#include "cases/draw.h"
#include "operators/resize/operators.h"

namespace halfpixel::cases {

// Those that every mode and every recent opset has, with no roi.
inline constexpr std::array kCommonTransformations{
    CoordinateTransformation::half_pixel, CoordinateTransformation::asymmetric,
    CoordinateTransformation::align_corners, CoordinateTransformation::pytorch_half_pixel};
inline constexpr std::array kRoundings{NearestMode::round_prefer_floor,
                                       NearestMode::round_prefer_ceil, NearestMode::floor,
                                       NearestMode::ceil};
inline constexpr std::array kAllModes{ResizeMode::nearest, ResizeMode::linear, ResizeMode::cubic};

struct ResizeDraft {
  ElementType type = ElementType::float32;
  Shape shape{};
  // Its `axes` are those to resize, counted from the first; scales, sizes and roi are for those.
  ResizeOptions options{};
  bool names_axes = false;  // With the attribute. Otherwise the lists are filled out.
  ElementType roi_type = ElementType::float32;
  bool is_text = false;
  std::optional<Data> data{};  // If absent, a ramp for nearest, and noise otherwise.
  std::optional<int> opset{};  // If absent, any that has what the draft uses.
  std::optional<Delivery> delivery{};

  // Of the resized axis number `i`.
  [[nodiscard]] std::int64_t& length(std::size_t i) { return shape[options.axes[i]]; }
};

// A few small planes, with a filter drawn for the mode. It still needs scales or sizes.
ResizeDraft draw_picture(Draw& draw, ResizeMode mode, bool channels_last = false);

void draw_sizes(ResizeDraft& draft, Draw& draw);
void draw_whole_scales(ResizeDraft& draft, Draw& draw);
// Scales such as 0.6 and 2.5, on lengths whose products with them are mostly not whole.
void draw_fractional_scales(ResizeDraft& draft, Draw& draw);
// One of those three.
void draw_lengths(ResizeDraft& draft, Draw& draw);

// Antialiasing, on longer axes that mostly shrink. It sets the scales or sizes.
void draw_antialias(ResizeDraft& draft, Draw& draw);

// Turns the draft into a node, and draws its data.
Operation finish(ResizeDraft draft, Draw& draw);

}  // namespace halfpixel::cases
