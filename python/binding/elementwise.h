// Runs a quantization operator, whose output has its input's shape, by a cached plan.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "arrays.h"
#include "destination.h"
#include "plan_cache.h"
#include "running.h"

namespace halfpixel::binding {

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

}  // namespace halfpixel::binding
