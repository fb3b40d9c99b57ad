// The CPU time that Linux's control groups allow this process, as a container's --cpus sets it.
#pragma once

#include <optional>
#include <string>

namespace halfpixel {

// In CPUs, rounded up: the least quota of the process's groups and of those above them, in version
// 1 or 2. Absent if there is none that can be read. /proc and the mounts are sought under `root`.
std::optional<int> cpu_quota(const std::string& root = {});

}  // namespace halfpixel
