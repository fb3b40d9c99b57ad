// Work that the threads of a warp do together. All of them must make each call. On the host, where
// threads run one after another, each is alone, and does its helpers' parts itself.
#pragma once

#include "cuda/kernels/portable.h"

namespace halfpixel::cuda {

#ifdef __CUDA_ARCH__
inline constexpr unsigned kWholeWarp = 0xFFFFFFFF;

template <class T>
__device__ T value_in_thread(const T& value, int thread) {
  struct Words {
    std::uint32_t each[sizeof(T) / 4];
  };
  auto words = bits_as<Words>(value);
  HALFPIXEL_UNROLLED
  for (std::uint32_t& word : words.each) word = __shfl_sync(kWholeWarp, word, thread);
  return bits_as<T>(words);
}
#endif

HALFPIXEL_DEVICE int count_in_warp(bool condition) {
#ifdef __CUDA_ARCH__
  return __popc(__ballot_sync(kWholeWarp, condition));
#else
  return condition ? 1 : 0;
#endif
}

// Gives each thread that wants it the sum of part(its item, helper) over the warp's threads, as a
// tree of merge() calls.
template <class Sum, class Item, class Part>
HALFPIXEL_DEVICE Sum summed_by_warp(bool wanted, const Item& item, const Part& part) {
  Sum own = Sum::empty();
#ifdef __CUDA_ARCH__
  const int helper = threadIdx.x % kWarpThreads;
  for (unsigned left = __ballot_sync(kWholeWarp, wanted); left != 0; left &= left - 1) {
    const int owner = __ffs(left) - 1;
    Sum sum = part(value_in_thread(item, owner), helper);
    for (int half = kWarpThreads / 2; half != 0; half /= 2) {
      sum.merge(value_in_thread(sum, helper ^ half));
    }
    if (helper == owner) own = sum;
  }
#else
  if (!wanted) return own;
  Sum sums[kWarpThreads];
  for (int helper = 0; helper < kWarpThreads; ++helper) sums[helper] = part(item, helper);
  for (int half = kWarpThreads / 2; half != 0; half /= 2) {
    for (int helper = 0; helper < half; ++helper) sums[helper].merge(sums[helper + half]);
  }
  own = sums[0];
#endif
  return own;
}

}  // namespace halfpixel::cuda
