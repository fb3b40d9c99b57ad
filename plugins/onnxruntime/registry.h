#pragma once

#include "host.h"

namespace halfpixel::plugin {

// A kernel for each operator, at the opsets that the rules cover. A later one stays with the host.
Ort::KernelRegistry make_registry();

}  // namespace halfpixel::plugin
