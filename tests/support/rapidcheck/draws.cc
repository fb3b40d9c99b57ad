#include "support/draws.h"

#include <rapidcheck.h>

namespace halfpixel::test {

std::int64_t between(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

void discard_unless(bool usable) { RC_PRE(usable); }

}  // namespace halfpixel::test
