#include "call.h"

#include <string>
#include <utility>

#include "tensors.h"

namespace halfpixel::plugin {
namespace {

std::optional<std::size_t> place_of(std::size_t index,
                                    const std::vector<std::optional<std::size_t>>& places) {
  return index < places.size() ? places[index] : std::nullopt;
}

}  // namespace

TensorView Call::input(std::size_t index) const {
  if (auto tensor = optional_input(index)) return *std::move(tensor);
  throw Error("halfpixel: the node lacks its input " + std::to_string(index));
}

std::optional<TensorView> Call::optional_input(std::size_t index) const {
  const auto place = wiring_ == nullptr ? index : place_of(index, wiring_->inputs);
  if (!place || *place >= context_.GetInputCount()) return std::nullopt;
  const Ort::ConstValue tensor = context_.GetInput(*place);
  if (tensor == nullptr) return std::nullopt;
  return view_of(tensor);
}

void* Call::output(std::size_t index, const TensorLayout& layout) const {
  const auto place = wiring_ == nullptr ? index : place_of(index, wiring_->outputs);
  if (!place) return nullptr;
  Ort::UnownedValue tensor = context_.GetOutput(*place, layout.shape);
  if (const ElementType inferred = view_of(Ort::ConstValue(tensor)).layout.type;
      inferred != layout.type) {
    throw TypeError("halfpixel: the model gives the output ONNX's element type " +
                    std::to_string(static_cast<int>(inferred)) +
                    ", but the node's inputs and attributes give " +
                    std::to_string(static_cast<int>(layout.type)));
  }
  return tensor.GetTensorMutableRawData();
}

void Call::parallel_for(int count, Task task, void* context) {
  struct Job {
    Task task;
    void* context;
  } job{task, context};
  const auto run = [](void* shared, std::size_t index) {
    const Job& each = *static_cast<const Job*>(shared);
    each.task(each.context, static_cast<int>(index));
  };
  constexpr std::size_t kUnbatched = 0;
  context_.ParallelFor(run, static_cast<std::size_t>(count), kUnbatched, &job);
}

OrtStatus* run_hosted(Kernel& kernel, OrtKernelContext* context, const Wiring* wiring) noexcept {
  return status_of([&] {
    Call call(context, wiring);
    kernel.run(call);
  });
}

}  // namespace halfpixel::plugin
