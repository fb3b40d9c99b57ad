// Runs a quantization operator, whose output has its input's shape, by a plan or by the reference.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "arrays.h"
#include "destination.h"
#include "plan_cache.h"
#include "reference/quantize.h"  // For the test hooks alone.
#include "running.h"

namespace halfpixel::binding {

enum class Engine : std::uint8_t { kernels, reference };

inline constexpr const char* kTwinDocumentation = "The operator, as the reference computes it.";

// `make(output_strides)` gives the plan, if the cache lacks it. `run(plan, output)` may not touch
// Python's objects.
template <class Plan, class Make, class Run>
nb::object run_plan(const PlanKey& key, const Array& input, const Destination& destination,
                    const Make& make, const Run& run) {
  RecentCache& cache = plan_cache();
  auto plan = cache.find<Plan>(key.bytes());
  if (!plan) {
    plan = std::make_shared<const Plan>(make(destination.strides(input.layout().shape, input)));
    cache.insert(key.bytes(), plan, 0);  // It holds layouts, and no tables.
  }
  Destination::Result result = destination.result(plan->output());
  run_job(2 * input.size(), [&] { run(*plan, result.data); });
  return std::move(result.object);
}

inline nb::object run_reference(const QuantizeSpec& spec, const Array& input,
                                std::span<const void* const> parameters,
                                const Destination& destination) {
  const TensorLayout output{.type = spec.output_type, .shape = spec.input.shape};
  const nb::object dense = make_ndarray(output.type, output.shape, {});
  reference::quantize(spec, input.data(), parameters, PyArray_DATA(as_array(dense)));
  return destination.filled_from(dense, output, input);
}

}  // namespace halfpixel::binding
