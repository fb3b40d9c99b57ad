#include "emulated_kernels.h"

#include <stdexcept>

#include "core/float_environment.h"
#include "cuda/kernels/quantize_kernels.h"
#include "cuda/kernels/resize_kernels.h"

namespace halfpixel::test {
namespace {

template <class Body>
void for_each_index(std::uint32_t count, bool backwards, const Body& body) {
  for (std::uint32_t i = 0; i < count; ++i) body(backwards ? count - 1 - i : i);
}

template <class Kernel, class Job>
void run_block(const Job& job, std::uint32_t block, bool backwards) {
  const auto each_thread = [&](const auto& body) {
    for_each_index(cuda::kBlockThreads, backwards,
                   [&](std::uint32_t thread) { body(cuda::Thread{block, thread}); });
  };
  if constexpr (cuda::SharesMemory<Kernel>) {
    typename Kernel::Shared shared;
    std::memset(&shared, backwards ? 0x5A : 0x42, sizeof shared);  // Finite, so not put in doubt.
    each_thread([&](cuda::Thread thread) { Kernel::share(job, thread, shared); });
    each_thread([&](cuda::Thread thread) { Kernel::run(job, thread, shared); });
  } else {
    each_thread([&](cuda::Thread thread) { Kernel::run(job, thread); });
  }
}

template <class Job>
void run_blocks(const Job& job, bool backwards) {
  static_assert(sizeof(Job) <= 4096, "CUDA's limit on a kernel's arguments");
  if (job.blocks == 0) throw std::logic_error("a GPU refuses an empty grid");
  const DefaultFloatEnvironment environment;
  const std::int64_t misaligned = cuda::tally.misaligned;
  cuda::with_kernel(job, [&]<class Kernel>() {
    for_each_index(job.blocks, backwards,
                   [&](std::uint32_t block) { run_block<Kernel>(job, block, backwards); });
  });
  if (cuda::tally.misaligned != misaligned) throw std::logic_error("a misaligned access");
}

}  // namespace

void run_grid(const cuda::ResizeJob& job, bool backwards) { run_blocks(job, backwards); }
void run_grid(const cuda::QuantizeJob& job, bool backwards) { run_blocks(job, backwards); }

}  // namespace halfpixel::test
