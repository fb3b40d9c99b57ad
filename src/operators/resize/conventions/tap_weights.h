// The taps of one output index (R5) under the weight choices, before any is made fixed-point.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "operators/resize/conventions/axis_coordinates.h"

namespace halfpixel::conventions {

// What a tap reads where the edge is padded with zeros.
inline constexpr std::int64_t kNoSample = -1;

// What a tap at k reads on an axis of n samples; kNoSample where it reads a zero.
std::int64_t sample_beyond(std::int64_t k, std::int64_t n, Edge edge);

template <class Weight>
struct Tap {
  std::int64_t sample;
  Weight weight;
};

// Consecutive samples.
struct PlainTaps {
  std::int32_t first = 0;
  std::int32_t count = 0;
};

class TapWeights {
 public:
  TapWeights(const ResizeSpec& spec, std::size_t axis, const Choices& choices,
             const AxisCoordinates& coordinates);

  [[nodiscard]] bool is_floating() const { return floating_.has_value(); }

  // At least the number of taps of any output.
  [[nodiscard]] double most_taps() const;

  // Returns the denominator, which is zero if the weights sum to zero.
  BigInt exact(const Coordinate& c, std::vector<Tap<BigInt>>& taps) const;

  // Returns false if the weights sum to zero.
  bool floating(const Coordinate& c, std::vector<Tap<Floating>>& taps) const;

  // The same weights, for the windows of Pillow, PyTorch and OpenCV; else, or for NaN, none. A
  // picture of a new size would spend most of its time in the general form. `weights` has room for
  // most_taps().
  PlainTaps plain(double c, double* weights) const;

 private:
  struct Constants {
    Floating a;          // Of the cubic.
    Floating reach;      // Of the filter, in samples.
    Floating narrowing;  // g
    double cell = 1;     // Its width, in float64.
  };

  [[nodiscard]] bool clamps_coordinate() const;
  void add_areas(const BigInt& place, const BigInt& bottom, std::vector<Tap<BigInt>>& taps) const;
  void add_filter(BigInt place, const BigInt& bottom, std::vector<Tap<BigInt>>& taps) const;
  [[nodiscard]] Floating weight_at(Floating offset, const Constants& constants) const;
  void add_neighbours(std::int64_t whole, Floating t, Floating a,
                      std::vector<Tap<Floating>>& taps) const;
  PlainTaps plain_support(double c, const Constants& constants, double* weights) const;
  void add_cell(double c, const Constants& constants, std::vector<Tap<Floating>>& taps) const;
  void add_phases(std::int64_t whole, Floating t, std::vector<Tap<Floating>>& taps) const;
  void add_support(std::int64_t origin, Floating centre, const Constants& constants,
                   std::vector<Tap<Floating>>& taps) const;
  template <class Weight>
  Weight fold_edges(std::vector<Tap<Weight>>& taps, Weight zero) const;

  WeightChoices choices_;
  std::int64_t length_;
  ResizeMode mode_;
  int lobes_;
  bool excludes_outside_;
  bool shares_precision_;  // With the coordinates.
  Ratio a_;
  Ratio narrowing_{1, 1};
  double scale_;
  Ratio reach_;  // In samples.
  std::optional<Constants> floating_;
};

}  // namespace halfpixel::conventions
