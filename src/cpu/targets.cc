#include "cpu/targets.h"

#include <cstdlib>
#include <string>
#include <vector>

#include "core/made_once.h"
#include "halfpixel/error.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

// The build compiles the kernels once into each of these namespaces.
#define HALFPIXEL_DECLARE_KERNELS(space)     \
  namespace space {                          \
  const ResizeKernels* resize_kernels();     \
  const QuantizeKernels* quantize_kernels(); \
  const LayerKernels* layer_kernels();       \
  }
#define HALFPIXEL_TARGET(name, space, for_bytes)                                           \
  Target {                                                                                 \
    name, space::resize_kernels(), for_bytes::resize_kernels(), space::quantize_kernels(), \
        space::layer_kernels()                                                             \
  }

namespace halfpixel::cpu {

HALFPIXEL_DECLARE_KERNELS(on_AVX3_DL)
HALFPIXEL_DECLARE_KERNELS(on_AVX3)
HALFPIXEL_DECLARE_KERNELS(on_AVX2)
HALFPIXEL_DECLARE_KERNELS(on_NEON)
HALFPIXEL_DECLARE_KERNELS(on_SCALAR)

namespace {

#if defined(__x86_64__)
// Clang's __builtin_cpu_supports does not know this one in every version.
bool has_f16c() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
}

bool runs_avx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") && has_f16c();
}

// Skylake-X and Cascade Lake.
bool runs_avx512bw() {
  return runs_avx2() && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw");
}

// Ice Lake, Zen 4 and later.
[[maybe_unused]] bool runs_avx512() {
  return runs_avx512bw() && __builtin_cpu_supports("avx512vbmi") &&
         __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni") &&
         __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq");
}
#endif

std::vector<Target> find_targets() {
  std::vector<Target> targets;
#ifdef HALFPIXEL_HAS_AVX3_DL
  if (runs_avx512()) targets.push_back(HALFPIXEL_TARGET("avx512", on_AVX3_DL, on_AVX3_DL));
#endif
#if defined(HALFPIXEL_HAS_AVX3) && defined(HALFPIXEL_HAS_AVX2)
  if (runs_avx512bw()) targets.push_back(HALFPIXEL_TARGET("avx512bw", on_AVX3, on_AVX2));
#endif
#ifdef HALFPIXEL_HAS_AVX2
  if (runs_avx2()) targets.push_back(HALFPIXEL_TARGET("avx2", on_AVX2, on_AVX2));
#endif
#ifdef HALFPIXEL_HAS_NEON
  targets.push_back(HALFPIXEL_TARGET("neon", on_NEON, on_NEON));
#endif
  targets.push_back(HALFPIXEL_TARGET("plain", on_SCALAR, on_SCALAR));
  return targets;
}

const Target* choose_target() {
  const char* wanted = std::getenv("HALFPIXEL_TARGET");
  if (wanted == nullptr || *wanted == '\0') return runnable_targets().data();
  std::string names;
  for (const Target& target : runnable_targets()) {
    if (target.name == wanted) return &target;
    names += (names.empty() ? "" : ", ") + std::string(target.name);
  }
  throw Error("HALFPIXEL_TARGET is '" + std::string(wanted) +
              "', but this CPU and build run only " + names);
}

}  // namespace

std::span<const Target> runnable_targets() {
  return made_once<std::vector<Target>, find_targets>();
}

const Target& chosen_target() { return *made_once<const Target*, choose_target>(); }

}  // namespace halfpixel::cpu
