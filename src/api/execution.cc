#include "halfpixel/execution.h"

#include "cpu/targets.h"

namespace halfpixel {

std::vector<std::string_view> available_targets() {
  std::vector<std::string_view> names;
  for (const cpu::Target& target : cpu::runnable_targets()) names.push_back(target.name);
  return names;
}

std::string_view active_target() { return cpu::chosen_target().name; }

std::string_view version() { return HALFPIXEL_VERSION; }

}  // namespace halfpixel
