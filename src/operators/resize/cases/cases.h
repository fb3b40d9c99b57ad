// Resize's part of the gold suite.
#pragma once

#include <array>
#include <span>

#include "cases/families.h"
#include "cases/shrink.h"
#include "cases/traits.h"

namespace halfpixel::cases {

// A Resize fits a layout if it leaves n and c alone.
inline constexpr auto kLayouts =
    std::to_array<std::string_view>({"nchw", "nhwc", "ncw", "ncdhw", "hw", "hwc"});
inline constexpr std::string_view kOtherLayout = "other";

std::span<const Family> resize_geometry_families();
std::span<const Family> resize_value_families();
std::span<const Family> resize_counter_families();

void describe_resize(const Operation& node, Traits& traits);
Edits resize_edits(const Operation& resize);

}  // namespace halfpixel::cases
