#include "core/made_once.h"
#include "cpu/targets.h"
#include "operators/resize/kernels/interface.h"

#define HALFPIXEL_DECLARE_KERNELS(space)         \
  namespace space {                              \
  const ConventionKernels* convention_kernels(); \
  }

namespace halfpixel::cpu {

HALFPIXEL_DECLARE_KERNELS(on_AVX3_DL)
HALFPIXEL_DECLARE_KERNELS(on_AVX2)
HALFPIXEL_DECLARE_KERNELS(on_NEON)
HALFPIXEL_DECLARE_KERNELS(on_SCALAR)

namespace {

const ConventionKernels* choose_kernels() {
  [[maybe_unused]] const std::string_view name = chosen_target().name;
#ifdef HALFPIXEL_HAS_AVX3_DL
  if (name == "avx512") return on_AVX3_DL::convention_kernels();
#endif
#ifdef HALFPIXEL_HAS_AVX2
  if (name.starts_with("avx")) return on_AVX2::convention_kernels();
#endif
#ifdef HALFPIXEL_HAS_NEON
  if (name == "neon") return on_NEON::convention_kernels();
#endif
  return on_SCALAR::convention_kernels();
}

}  // namespace

const ConventionKernels& convention_kernels() {
  return *made_once<const ConventionKernels*, choose_kernels>();
}

}  // namespace halfpixel::cpu

const halfpixel::conventions::CompiledLoops& halfpixel::conventions::compiled_loops() {
  return cpu::convention_kernels().loops;
}
