// The facts about sampling that the planner, the conventions, the diagnosis and the audit share.
#pragma once

#include <cstdint>

namespace halfpixel {

// How often honest float32 arithmetic may round a coordinate, at the size of its axis.
// docs/verdicts.md counts them.
inline constexpr int kPlainRoundings = 6;  // In (j + ½)/s − ½ and the formulas as short.
inline constexpr int kMostRoundings = 12;
inline constexpr double kCoordinateError = kMostRoundings * 0x1p-24;

// Up to this length, 2j + 1 and a coordinate with a step of 2^k both fit float32.
inline constexpr std::int64_t kLongestExactAxis = 1 << 21;

// Keys' cubic in whole numbers: K(d / unit) · a_bottom · unit³, for a = a_top / a_bottom.
template <class Int>
class WholeCubic {
 public:
  WholeCubic(const Int& unit, const Int& a_top, const Int& a_bottom)
      : unit_(unit),
        a_top_(a_top),
        cube_(a_top + 2 * a_bottom),
        square_((a_top + 3 * a_bottom) * unit),
        peak_(a_bottom * unit * unit * unit) {}

  // For d from 0 to 2 · unit.
  Int operator()(const Int& d) const {
    if (d >= unit_) return a_top_ * (d - unit_) * (d - 2 * unit_) * (d - 2 * unit_);
    return ((cube_ * d - square_) * d * d) + peak_;
  }

 private:
  Int unit_, a_top_, cube_, square_, peak_;
};

}  // namespace halfpixel
