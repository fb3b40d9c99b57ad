#include "operators/layers/functions.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

namespace halfpixel::layers {
namespace {

using conventions::Ratio;

// e^v · 2^bits for v ≥ 0, from below and from above, by its series. Each term is rounded outward.
// Once k ≥ 2v every term is at most half the last, so all the rest are at most the last one again.
std::pair<BigInt, BigInt> exponential(double v, int bits) {
  const auto [top, bottom] = Ratio::of(v);
  BigInt small = BigInt(1) << bits;
  BigInt large = small;
  BigInt low = small;
  BigInt high = large;
  for (int k = 1; k <= 2 * v || large > 1; ++k) {
    const BigInt divisor = bottom * k;
    small = small * top / divisor;
    large = (large * top + divisor - 1) / divisor;
    low += small;
    high += large;
  }
  return {low, high + large};
}

float polynomial(float x, std::initializer_list<float> highest_first) {
  float sum = 0;
  for (const float coefficient : highest_first) sum = std::fma(sum, x, coefficient);
  return sum;
}

}  // namespace

Bracket sigmoid_of(double v, int bits) {
  constexpr int kGuardBits = 32;  // For the roundings of up to some thousands of terms.
  const BigInt one = BigInt(1) << (bits + kGuardBits);
  const auto [low, high] = exponential(std::min(std::abs(v), 400.0), bits + kGuardBits);
  if (v < 0) return {{one, one + high}, {one, one + low}};
  return {{low, one + low}, {high, one + high}};
}

// tanh v = 2·sigmoid(2v) − 1.
Bracket tanh_of(double v, int bits) {
  const auto [low, high] = sigmoid_of(2 * v, bits + 1);
  return {{2 * low.top - low.bottom, low.bottom}, {2 * high.top - high.bottom, high.bottom}};
}

float rational_sigmoid(float v) {
  const float x = std::clamp(v, -18.0F, 18.0F);
  const float odd =
      polynomial(x * x, {4.37031012579801e-11F, 1.15627324459942e-07F, 6.08574864600143e-05F,
                         8.51377133304701e-03F, 2.48287947061529e-01F});
  const float even =
      polynomial(x * x, {6.10247389755681e-13F, 5.76102136993427e-09F, 6.29106785017040e-06F,
                         1.70198817374094e-03F, 1.16817656904453e-01F, 9.93151921023180e-01F});
  return std::max((odd * x / even) + 0.5F, 0.0F);
}

float rational_tanh(float v) {
  const float x = std::clamp(v, -9.0F, 9.0F);
  const float odd =
      polynomial(x * x, {-2.76076847742355e-16F, 2.00018790482477e-13F, -8.60467152213735e-11F,
                         5.12229709037114e-08F, 1.48572235717979e-05F, 6.37261928875436e-04F,
                         4.89352455891786e-03F});
  const float even = polynomial(x * x, {1.19825839466702e-06F, 1.18534705686654e-04F,
                                        2.26843463243900e-03F, 4.89352518554385e-03F});
  return odd * x / even;
}

}  // namespace halfpixel::layers
