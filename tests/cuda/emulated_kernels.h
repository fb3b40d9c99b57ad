// Runs a kernel's grid on the host, one thread after another.
#pragma once

#include "cuda/driver.h"

namespace halfpixel::test {

// These throw std::logic_error on what a GPU would refuse.
void run_grid(const cuda::ResizeJob& job, bool backwards);
void run_grid(const cuda::QuantizeJob& job, bool backwards);

}  // namespace halfpixel::test
