// The parallel-for behind every operator.
#pragma once

#include "halfpixel/execution.h"

namespace halfpixel {

// The most threads that an execution allows, at least 1. Throws Error on a negative count.
int thread_limit(const Execution& execution);

// Runs task(context, index) for each index in [0, count), on the execution's executor or on the
// library's pool. Each call runs in the default floating-point environment, whatever the host has
// set. A count of 1, or a busy pool, runs on the caller's thread. If calls throw, the first
// exception is thrown again once all have ended.
void parallel_for(const Execution& execution, int count, Executor::Task task, void* context);

template <class Body>
void parallel_for(const Execution& execution, int count, Body body) {
  parallel_for(
      execution, count, [](void* context, int index) { (*static_cast<Body*>(context))(index); },
      &body);
}

}  // namespace halfpixel
