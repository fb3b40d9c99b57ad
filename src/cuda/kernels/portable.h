// All that differs between a kernel on a GPU and the same kernel on the host. Include it first.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define HALFPIXEL_DEVICE __host__ __device__ __forceinline__
#define HALFPIXEL_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define HALFPIXEL_DEVICE inline
#define HALFPIXEL_OUT_OF_LINE [[gnu::noinline]]
#endif

#ifdef __CUDA_ARCH__
#define HALFPIXEL_UNROLLED _Pragma("unroll")
#define HALFPIXEL_NOT_UNROLLED _Pragma("unroll 1")
#define HALFPIXEL_UNROLLED_TWICE _Pragma("unroll 2")

// The standard library's version calls a builtin of the host, which nvcc drops without a warning.
template <>
constexpr int std::countl_zero(std::uint64_t value) noexcept {
  return std::is_constant_evaluated() ? std::__countl_zero(value) : __clzll(value);
}
#else
#define HALFPIXEL_UNROLLED
#define HALFPIXEL_NOT_UNROLLED
#define HALFPIXEL_UNROLLED_TWICE
#endif

#include "core/binary_number.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cuda {

inline constexpr std::uint32_t kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;

struct Thread {
  std::uint32_t block = 0;
  std::uint32_t in_block = 0;

  [[nodiscard]] HALFPIXEL_DEVICE std::uint32_t index() const {
    return block * kBlockThreads + in_block;
  }
};

// A kernel is a type with run(job, thread). Its kBlocksAtOnce share a multiprocessor's registers;
// unbounded, a rare path would claim far more for every thread. One that shares memory within a
// block also has a type Shared; it fills that in share(job, thread, shared), and run() gets it
// after a barrier.
template <class Kernel>
concept SharesMemory = requires { typename Kernel::Shared; };

// What the kernels have done on this thread of the host. A GPU counts nothing.
struct Tally {
  std::int64_t careful = 0;     // Outputs that were estimated one at a time.
  std::int64_t settled = 0;     // Those that then needed exact integers.
  std::int64_t misaligned = 0;  // Loads and stores on which a GPU would fault.
};

#ifdef __CUDA_ARCH__
#define HALFPIXEL_TALLY(field)
#else
inline thread_local Tally tally;
#define HALFPIXEL_TALLY(field) ++tally.field
#endif

template <class T, int kCount>
struct alignas(sizeof(T) * kCount) Vector {
  T lanes[kCount];

  HALFPIXEL_DEVICE T operator[](int lane) const { return lanes[lane]; }
};

// nvcc would give each lane of a Vector a register of its own, and then pack them again.
struct FourBytes {
  std::uint32_t word;

  HALFPIXEL_DEVICE std::uint8_t operator[](int lane) const {
    return static_cast<std::uint8_t>(word >> (8 * lane));
  }
};

template <class T, int kCount>
using Packed = std::conditional_t<sizeof(T) == 1 && kCount == 4, FourBytes, Vector<T, kCount>>;

template <int kBytes>
using Unsigned = std::conditional_t<
    kBytes == 1, std::uint8_t,
    std::conditional_t<kBytes == 2, std::uint16_t,
                       std::conditional_t<kBytes == 4, std::uint32_t, std::uint64_t>>>;

template <class To, class From>
HALFPIXEL_DEVICE To bits_as(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

HALFPIXEL_DEVICE bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

// One access to the device's memory, which must be aligned to its whole size.
template <class T>
HALFPIXEL_DEVICE T load(const std::byte* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
  return *reinterpret_cast<const T*>(address);
#else
  if (!is_aligned(address, sizeof(T))) HALFPIXEL_TALLY(misaligned);
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
#endif
}

template <class T>
HALFPIXEL_DEVICE void store(std::byte* address, T value) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
  *reinterpret_cast<T*>(address) = value;
#else
  if (!is_aligned(address, sizeof(T))) HALFPIXEL_TALLY(misaligned);
  std::memcpy(address, &value, sizeof value);
#endif
}

// The same, from a table that no kernel writes.
template <class T>
HALFPIXEL_DEVICE T load(const T* table, std::size_t index) {
  return load<T>(reinterpret_cast<const std::byte*>(table + index));
}

// One instruction. Left to itself, nvcc widens both factors first, and takes five.
template <class Byte>
HALFPIXEL_DEVICE Byte* moved(Byte* address, std::int32_t steps, std::int32_t stride) {
#ifdef __CUDA_ARCH__
  Byte* result;
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(result) : "r"(steps), "r"(stride), "l"(address));
  return result;
#else
  return address + std::int64_t{steps} * stride;
#endif
}

// Makes nvcc hold a value in a register, rather than work it out again inside a loop.
template <class T>
HALFPIXEL_DEVICE T held(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

HALFPIXEL_DEVICE float fused(float a, float b, float c) { return ::fmaf(a, b, c); }
HALFPIXEL_DEVICE double fused(double a, double b, double c) { return ::fma(a, b, c); }

// Ties go to even. The result must fit.
template <class Real>
HALFPIXEL_DEVICE std::int32_t nearest_int(Real value) {
#ifdef __CUDA_ARCH__
  return std::is_same_v<Real, float> ? __float2int_rn(value) : __double2int_rn(value);
#else
  return static_cast<std::int32_t>(std::lrint(value));
#endif
}

// Each value is saturated to 0..255. The first is the lowest byte.
HALFPIXEL_DEVICE FourBytes packed_bytes(std::int32_t a, std::int32_t b, std::int32_t c,
                                        std::int32_t d) {
#ifdef __CUDA_ARCH__
  std::uint32_t high, all;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(high) : "r"(d), "r"(c));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(all) : "r"(b), "r"(a), "r"(high));
  return {all};
#else
  std::uint32_t all = 0;
  for (const std::int32_t each : {d, c, b, a}) all = all << 8 | std::clamp(each, 0, 255);
  return {all};
#endif
}

// Of a value that is not zero.
HALFPIXEL_DEVICE int lowest_set_bit(std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return __ffs(value) - 1;
#else
  return std::countr_zero(value);
#endif
}

HALFPIXEL_DEVICE float float16_value(std::uint16_t code) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(code));
#else
  const std::uint32_t moved = ((code & 0x8000U) << 16) | ((code & 0x7FFFU) << 13);
  if ((code & 0x7C00U) == 0x7C00U) return bits_as<float>(moved | 0x7F800000U);
  return bits_as<float>(moved) * 0x1p112F;
#endif
}

// To float16 or bfloat16, in one rounding. NaN gives any NaN.
template <ElementType kType, class Real>
HALFPIXEL_DEVICE std::uint16_t nearest_in_16_bits(Real value) {
#ifdef __CUDA_ARCH__
  constexpr bool kSingle = std::is_same_v<Real, float>;
  if constexpr (kType == ElementType::float16) {
    return __half_as_ushort(kSingle ? __float2half_rn(value) : __double2half(value));
  } else {
    return __bfloat16_as_ushort(kSingle ? __float2bfloat16_rn(value) : __double2bfloat16(value));
  }
#else
  if (value == 0) return std::signbit(value) ? 0x8000 : 0;
  const BinaryNumber number =
      decode_bits(facts_of(ElementType::float64), bits_as<std::uint64_t, double>(value));
  return static_cast<std::uint16_t>(round_to_float_bits(facts_of(kType), number));
#endif
}

}  // namespace halfpixel::cuda
