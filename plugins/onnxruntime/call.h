#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "halfpixel/execution.h"
#include "halfpixel/tensor.h"
#include "host.h"

namespace halfpixel::plugin {

// The index of an input that the node does not have.
inline constexpr std::size_t kNoInput = std::numeric_limits<std::size_t>::max();

// One run of one node: its tensors, and the host's thread pool.
class Call final : private Executor {
 public:
  explicit Call(OrtKernelContext* context) : context_(context) {}

  [[nodiscard]] TensorView input(std::size_t index) const;
  [[nodiscard]] std::optional<TensorView> optional_input(std::size_t index) const;

  // The host allocates it, in the type that it inferred. Throws TypeError if that is another.
  [[nodiscard]] void* output(std::size_t index, const TensorLayout& layout) const;

  [[nodiscard]] Execution execution() { return {.executor = this}; }

 private:
  void parallel_for(int count, Task task, void* context) override;

  Ort::KernelContext context_;
};

// The work of a node. Any number of threads may run it at once.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void run(Call& call) = 0;
};

OrtStatus* run_hosted(Kernel& kernel, OrtKernelContext* context) noexcept;

}  // namespace halfpixel::plugin
