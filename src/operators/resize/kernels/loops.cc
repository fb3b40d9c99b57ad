// The conventions' plain loops, for the compiler to vectorise with this instruction set.
#include "core/made_once.h"
#include "cpu/kernels/simd.h"
#include "operators/resize/kernels/byte_filters.h"
#include "operators/resize/kernels/level_planes.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

template <class Loop>
HWY_FLATTEN void run(const Loop& loop) {
  const Loop own = loop;  // A copy, so that no store can seem to change it.
  own();
}

template <class... Loops>
void compile(std::tuple<void (*)(const Loops&)...>& loops) {
  loops = {run<Loops>...};
}

ConventionKernels make_kernels() {
  ConventionKernels kernels;
  compile(kernels.loops);
  add_byte_filters(kernels);
  add_level_planes(kernels);
  return kernels;
}

}  // namespace
}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();

namespace halfpixel::cpu::HALFPIXEL_KERNELS {

// Call it only on a CPU that has the instruction set.
const ConventionKernels* convention_kernels() {
  return &made_once<ConventionKernels, make_kernels>();
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
