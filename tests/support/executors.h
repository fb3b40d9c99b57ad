#pragma once

#include "halfpixel/execution.h"

namespace halfpixel::test {

// A host's executor at its least helpful: one task at a time, the last one first.
class BackwardExecutor final : public Executor {
 public:
  void parallel_for(int count, Task task, void* context) override {
    ++calls;
    for (int index = count - 1; index >= 0; --index) task(context, index);
  }

  int calls = 0;
};

}  // namespace halfpixel::test
