// The families of Resize that aim at lengths, coordinates and axes.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "operators/resize/cases/cases.h"
#include "operators/resize/cases/draft.h"

namespace halfpixel::cases {
namespace {

using enum CoordinateTransformation;
using enum ResizeMode;

constexpr std::array kUncropped{half_pixel, asymmetric, align_corners, pytorch_half_pixel,
                                half_pixel_symmetric};

Operation nearest_modes(Draw& draw) {
  ResizeDraft draft = draw_picture(draw, nearest);
  draft.options.coordinate_transformation_mode =
      draw.in_turn({half_pixel, asymmetric, align_corners, pytorch_half_pixel, half_pixel_symmetric,
                    tf_half_pixel_for_nn});
  draft.options.nearest_mode = draw.in_turn(kRoundings);
  draw.in_turn({draw_sizes, draw_whole_scales, draw_sizes, draw_fractional_scales})(draft, draw);
  return finish(draft, draw);
}

// Whether an output's coordinate lies exactly on a whole number, or on a half, between the ends of
// the axis; with `missed`, one that a usual formula misses in `Real`.
template <class Real>
bool has_tie(CoordinateTransformation transformation, std::int64_t n, std::int64_t m, bool halves,
             bool missed) {
  const std::int64_t shift = transformation == align_corners ? 1 : 0;
  const std::int64_t centred = shift == 0 && transformation != asymmetric ? 1 : 0;
  const auto from = static_cast<Real>(n - shift);
  const auto to = static_cast<Real>(m - shift);
  const Real half = static_cast<Real>(centred) / 2;
  for (std::int64_t j = 0; j < m; ++j) {
    const std::int64_t product = ((2 * j) + centred) * (n - shift);
    const std::int64_t twice = (product / (m - shift)) - centred;
    if (product % (m - shift) != 0 || (twice % 2 == 1) != halves) continue;
    if (twice <= 0 || twice >= 2 * (n - 1)) continue;
    const Real index = static_cast<Real>(j) + half;
    const Real exact = static_cast<Real>(twice) / 2;
    if (!missed || (index / (to / from)) - half != exact || (index * (from / to)) - half != exact) {
      return true;
    }
  }
  return false;
}

Operation coordinate_ties(Draw& draw) {
  const NearestMode rounding = draw.in_turn(kRoundings);
  const auto transformation = draw.in_turn({half_pixel, asymmetric, half_pixel, align_corners});
  // Linear has a tie of its own: on a whole number, its window and its weights must agree.
  ResizeDraft draft = draw_picture(draw, draw.percent(80) ? nearest : linear);
  draft.options.coordinate_transformation_mode = transformation;
  const bool copies = draft.options.mode == nearest;
  draft.options.nearest_mode = copies ? rounding : NearestMode{};
  const bool halves = copies && rounding <= NearestMode::round_prefer_ceil;
  const bool missed = draw.percent(75);
  const auto test = draw.percent(copies ? 75 : 25) ? has_tie<float> : has_tie<double>;
  draft.shape[0] = draft.shape[1] = 1;
  const auto hard_axis = static_cast<std::size_t>(draw.between(0, 1));
  for (std::size_t i = 0; i < 2; ++i) {
    const std::int64_t longest = i == hard_axis ? 48 : 8;
    Shape lengths;
    do {
      lengths = {draw.between(2, longest), draw.between(2, longest)};
    } while (lengths[0] == lengths[1] ||
             !test(transformation, lengths[0], lengths[1], halves, missed && i == hard_axis));
    draft.length(i) = lengths[0];
    draft.options.sizes.push_back(lengths[1]);
  }
  return finish(draft, draw);
}

Operation fractional_scales(Draw& draw) {
  const auto transformation = draw.in_turn(kUncropped);
  ResizeDraft draft = draw_picture(draw, draw.in_turn({nearest, linear, cubic, nearest, linear}));
  draft.options.coordinate_transformation_mode = transformation;
  switch (draw.between(0, 5)) {
    case 0:  // The shape stays, and yet the coordinates move.
      for (std::size_t i = 0; i < 2; ++i) {
        draft.length(i) = draw.between(3, 7);
        draft.options.scales.push_back(draft.length(i) < 5 ? 1.2 : 1.125);
      }
      // Or only one axis keeps its length.
      if (draw.percent(40)) draft.options.scales[0] = 2;
      break;
    case 1:  // Decimal scales put coordinates on ties, which their stored values just miss.
      for (std::size_t i = 0; i < 2; ++i) {
        draft.length(i) = draw.pick({6, 7, 11, 12, 13});
        draft.options.scales.push_back(draw.pick({0.4, 0.6, 0.8, 1.2, 1.4, 1.6}));
      }
      break;
    default: draw_fractional_scales(draft, draw);
  }
  return finish(draft, draw);
}

// The scale is m/n, rounded so that its product with n falls short of m.
Operation doubtful_lengths(Draw& draw) {
  ResizeDraft draft = draw_picture(draw, draw.in_turn({nearest, linear, cubic}));
  const bool short_in_float32 = draw.in_turn({false, true});
  draft.shape = {1, 1, 3, 3};
  draft.options.scales = {2, 2};
  const auto axis = static_cast<std::size_t>(draw.between(0, 1));
  for (;;) {
    const std::int64_t n = short_in_float32 ? draw.between(5, 100) : 10 * draw.between(1, 4);
    const std::int64_t m = short_in_float32 ? draw.between(3, 100) : n / 10 * draw.between(3, 25);
    const float scale = static_cast<float>(m) / static_cast<float>(n);
    const double product = short_in_float32 ? double{static_cast<float>(n) * scale}
                                            : static_cast<double>(n) * double{scale};
    draft.length(axis) = n;
    draft.options.scales[axis] = scale;
    if (product < static_cast<double>(m)) return finish(draft, draw);
  }
}

Operation crops(Draw& draw) {
  const auto region = draw.in_turn<std::array<double, 4>>({
      {0.25, 0.125, 0.75, 0.875},  // Inside.
      {0.2, 0.4, 0.9, 0.8},
      {-0.25, 0.375, 0.75, 1.5},  // Partly outside.
      {0.4, -0.3, 1.2, 1.7},
      {0, 0, 1, 1},            // The whole.
      {0.875, 0, 0.125, 0.5},  // Backwards.
      {0, 0.3, 0.6, 1},        // On the edges.
  });
  const ResizeMode mode = draw.in_turn({linear, nearest, cubic, linear});
  ResizeDraft draft = draw_picture(draw, mode, draw.percent(15));
  ResizeOptions& options = draft.options;
  options.coordinate_transformation_mode = tf_crop_and_resize;
  options.roi = {region.begin(), region.end()};
  options.extrapolation_value = draw.pick({0.0F, 10.0F, 77.0F});
  if (draw.percent(15)) {
    draft.type = ElementType::uint8;
  } else if (draw.percent(25)) {
    options.extrapolation_value = -2.5;
  }
  if (draw.percent(15)) {
    const bool float16_holds = std::fmod(region[0] + region[1], 0.125) == 0;
    draft.roi_type = float16_holds ? ElementType::float16 : ElementType::float64;
  }
  draft.names_axes = draw.percent(15);
  if (mode != nearest && draw.percent(10)) {
    draw_antialias(draft, draw);
  } else if (draw.percent(15)) {
    draw_lengths(draft, draw);
  } else {
    draw_sizes(draft, draw);
    if (draw.percent(25)) options.sizes[0] = draw.pick<std::int64_t>({1, draft.length(0)});
  }
  return finish(draft, draw);
}

Operation unusual_axes(Draw& draw) {
  // A letter for each axis: r is resized, and k is kept.
  const std::string_view pattern = draw.in_turn(
      {"krrk", "kkr",  "kkrrr", "rr",   "rrk",   "krkk", "kkrk",  "r",   "krrr",   "krr",
       "rkkr", "kkkr", "krrrk", "rrrr", "kkkrr", "krrk", "kkrrr", "kkr", "kkrkrk", "rkkk"});
  ResizeDraft draft = draw_picture(draw, draw.in_turn(kAllModes));
  const std::int64_t resized = std::ranges::count(pattern, 'r');
  draft.shape.clear();
  draft.options.axes.clear();
  for (const char role : pattern) {
    if (role == 'r') draft.options.axes.push_back(std::ssize(draft.shape));
    const std::int64_t longest = resized > 2 ? 7 - resized : 14 - (3 * resized);
    draft.shape.push_back(role == 'r' ? draw.between(longest / 2 + 1, longest)
                                      : draw.between(1, 3));
  }
  draft.names_axes = draw.percent(35);
  if (draft.names_axes && draw.percent(50)) std::ranges::reverse(draft.options.axes);
  (resized > 2 ? draw_sizes : draw_lengths)(draft, draw);
  return finish(draft, draw);
}

Operation aspect_ratios(Draw& draw) {
  ResizeDraft draft = draw_picture(draw, draw.in_turn(kAllModes));
  ResizeOptions& options = draft.options;
  options.keep_aspect_ratio_policy =
      draw.in_turn({AspectRatioPolicy::not_larger, AspectRatioPolicy::not_smaller});
  draft.names_axes = true;  // Or the batch and the channels would be scaled too.
  if (draw.percent(25)) options.axes = {3, 2};
  if (draw.percent(20)) {
    options.coordinate_transformation_mode = tf_crop_and_resize;
    options.roi = {0, 0, 1, 1};
  }
  for (std::size_t i = 0; i < 2; ++i) options.sizes.push_back(draw.between(4, 12));
  return finish(draft, draw);
}

// Where the formulas divide by zero, and every output is at a border.
Operation short_axes(Draw& draw) {
  const auto [n, m] = draw.in_turn<std::pair<std::int64_t, std::int64_t>>(
      {{4, 1}, {1, 4}, {2, 7}, {7, 1}, {3, 8}, {1, 1}, {2, 1}});
  const ResizeMode mode = draw.in_turn({linear, cubic, nearest});
  ResizeDraft draft = draw_picture(draw, mode);
  draft.options.coordinate_transformation_mode = draw.in_turn(kCommonTransformations);
  draft.options.exclude_outside = mode == cubic && draw.percent(25);
  draft.shape[1] = 3;
  draw_sizes(draft, draw);
  const std::int64_t which = draw.between(0, 2);  // The height, the width or both.
  for (std::size_t i = 0; i < 2; ++i) {
    if (which != 2 && std::cmp_not_equal(which, i)) continue;
    draft.length(i) = n;
    draft.options.sizes[i] = m;
  }
  return finish(draft, draw);
}

// Shapes that a kernel may take for another layout, or for no work at all.
Operation degenerate_shapes(Draw& draw) {
  const auto [shape, sizes] = draw.in_turn<std::pair<Shape, Shape>>({
      {{1, 1, 1, 1}, {1, 2, 2, 1}},
      {{1, 2, 4, 5}, {1, 2, 4, 5}},
      {{1, 2, 4, 4}, {1, 4, 8, 8}},
      {{1, 1, 1, 3}, {1, 3, 4, 3}},
      {{0, 2, 3, 4}, {0, 2, 6, 8}},
      {{1, 3, 4, 1}, {1, 5, 7, 1}},
      {{1, 2, 3, 4}, {1, 2, 0, 8}},
      {{1, 2, 4, 6}, {1, 2, 6, 4}},
  });
  ResizeDraft draft = draw_picture(draw, draw.in_turn({linear, nearest, cubic}));
  draft.shape = shape;
  draft.options.axes = {0, 1, 2, 3};
  draft.options.sizes = sizes;
  draft.data = Data::noise;
  draft.delivery = draw.pick({Delivery::constant_node, Delivery::initializer});
  return finish(draft, draw);
}

// Where a step's error has grown, and an index no longer fits a narrow type.
Operation long_axes(Draw& draw) {
  const auto [n, m] = draw.in_turn<std::pair<std::int64_t, std::int64_t>>(
      {{640, 1920}, {1080, 224}, {4099, 301}, {70001, 211}, {300, 1021}, {2049, 2051}, {5, 1500}});
  ResizeDraft draft = draw_picture(draw, draw.in_turn({nearest, linear, nearest, cubic}));
  if (n < 2000 && draw.percent(40)) draft.type = ElementType::uint8;
  draft.shape = {1, 1, 1, 1};
  draft.options.sizes = {1, 1};
  const std::size_t axis = draw.percent(70) ? 1 : 0;
  draft.length(axis) = n;
  draft.options.sizes[axis] = m;
  return finish(draft, draw);
}

// Enough work for a kernel to split into tiles or among threads, or to overflow a 16-bit counter.
Operation large_tensors(Draw& draw) {
  struct Job {
    Shape shape, axes, sizes;
    bool antialias = false;
  };
  const auto job = draw.in_turn<Job>({
      {{1, 3, 30, 40}, {2, 3}, {60, 80}},
      {{1, 135, 240, 3}, {1, 2}, {56, 56}},
      {{1, 3, 120, 160}, {2, 3}, {37, 49}, true},
      {{2, 5, 17, 33}, {2, 3}, {33, 35}},
      {{1, 1, 1, 3}, {2, 3}, {1, 66001}},
      {{1, 1, 4, 1500}, {2, 3}, {2, 7}, true},
  });
  const ResizeMode mode = draw.in_turn({linear, job.antialias ? cubic : nearest});
  ResizeDraft draft = draw_picture(draw, mode);
  if (draw.percent(40)) draft.type = ElementType::uint8;
  draft.shape = job.shape;
  draft.options.axes = job.axes;
  draft.options.sizes = job.sizes;
  draft.options.antialias = draft.options.exclude_outside = job.antialias;
  draft.data = Data::noise;
  return finish(draft, draw);
}

// Upsample and Resize-10.
Operation old_opsets(Draw& draw) {
  const int opset = draw.in_turn({10, 9, 7, 10});
  ResizeDraft draft = draw_picture(draw, draw.in_turn({nearest, linear}));
  draft.opset = opset;
  draw.in_turn({draw_whole_scales, draw_fractional_scales})(draft, draw);
  for (double& scale : draft.options.scales) {
    if (opset < 10 && scale < 1) scale += 1;  // Upsample cannot shrink.
  }
  if (draw.percent(20)) draft.type = ElementType::uint8;
  return finish(draft, draw);
}

constexpr auto kFamilies = std::to_array<Family>({
    {"resize_nearest", 96, nearest_modes},
    {"resize_ties", 128, coordinate_ties},
    {"resize_scales", 150, fractional_scales},
    {"resize_lengths", 30, doubtful_lengths},
    {"resize_crop", 84, crops},
    {"resize_axes", 120, unusual_axes},
    {"resize_aspect", 36, aspect_ratios},
    {"resize_short", 84, short_axes},
    {"resize_degenerate", 24, degenerate_shapes},
    {"resize_long", 28, long_axes},
    {"resize_large", 12, large_tensors},
    {"resize_old", 48, old_opsets},
});

}  // namespace

std::span<const Family> resize_geometry_families() { return kFamilies; }

}  // namespace halfpixel::cases
