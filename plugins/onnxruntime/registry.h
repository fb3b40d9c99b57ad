// The operators that the plugin runs, at the opsets that the rules cover.
#pragma once

#include <memory>

#include "call.h"
#include "graph.h"

namespace halfpixel::plugin {

// Null for another operator, or a later opset. Throws Error on attributes that ONNX forbids.
std::unique_ptr<Kernel> make_kernel(Node node);

// The kernels of Resize and Upsample, for nodes that stay in the host's graph as they are.
Ort::KernelRegistry make_registry();

}  // namespace halfpixel::plugin
