#pragma once

#include <atomic>
#include <memory>

namespace halfpixel {

// In place of a function's static, whose lock a fork could leave held in the child. Threads that
// race may each make a value, and all get the same one. It is never destroyed, since a static
// destructor may still need it.
template <class Value, Value (*kMake)()>
const Value& made_once() {
  constinit static std::atomic<const Value*> kept{nullptr};
  const Value* known = kept;
  if (known != nullptr) return *known;
  auto made = std::make_unique<const Value>(kMake());
  return kept.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

}  // namespace halfpixel
