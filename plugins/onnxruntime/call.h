#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "graph.h"
#include "halfpixel/execution.h"
#include "halfpixel/tensor.h"
#include "host.h"

namespace halfpixel::plugin {

// The index of an input that the node does not have.
inline constexpr std::size_t kNoInput = std::numeric_limits<std::size_t>::max();

// Where a node's inputs and outputs are among those of the node that the host has put in its place.
// That one lacks the outputs that nothing reads.
struct Wiring {
  std::vector<std::optional<std::size_t>> inputs;
  std::vector<std::optional<std::size_t>> outputs;
};

// One run of one node: its tensors, and the host's thread pool.
class Call final : private Executor {
 public:
  Call(OrtKernelContext* context, const Wiring* wiring) : context_(context), wiring_(wiring) {}

  [[nodiscard]] TensorView input(std::size_t index) const;
  [[nodiscard]] std::optional<TensorView> optional_input(std::size_t index) const;

  // The host allocates it, in the type that it inferred. Throws TypeError if that is another.
  // Null if nothing reads it, which only a node of several outputs need expect.
  [[nodiscard]] void* output(std::size_t index, const TensorLayout& layout) const;

  [[nodiscard]] Execution execution() { return {.executor = this}; }

 private:
  void parallel_for(int count, Task task, void* context) override;

  Ort::KernelContext context_;
  const Wiring* wiring_;  // Null if each is in its own place.
};

// The work of a node. Any number of threads may run it at once.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void run(Call& call) = 0;

  // Throws what each run would throw, as far as the graph shows the node's inputs.
  virtual void check(Node /*node*/) const {}
};

OrtStatus* run_hosted(Kernel& kernel, OrtKernelContext* context,
                      const Wiring* wiring = nullptr) noexcept;

}  // namespace halfpixel::plugin
