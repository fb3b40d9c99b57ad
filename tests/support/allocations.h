#pragma once

#include <cstdint>

namespace halfpixel::test {

// Calls of operator new so far, on all threads.
std::int64_t allocations();

}  // namespace halfpixel::test
