#include "core/cpu_quota.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <limits>
#include <sstream>
#include <vector>

namespace halfpixel {
namespace {

std::vector<std::string> lines_of(const std::string& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

bool lists_cpu(const std::string& controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
}

// A line of /proc/self/mountinfo, as proc(5) has it.
struct Mount {
  explicit Mount(const std::string& line) {
    std::istringstream fields(line);
    std::string skipped;
    fields >> skipped >> skipped >> skipped >> top_group >> folder;
    while (fields >> skipped && skipped != "-") continue;
    fields >> type >> skipped >> options;
  }

  [[nodiscard]] bool is_version_2() const { return type == "cgroup2"; }
  [[nodiscard]] bool has_quotas() const {
    return is_version_2() || (type == "cgroup" && lists_cpu(options));
  }

  std::string top_group;
  std::string folder;
  std::string type;
  std::string options;
};

// The path from the mount's folder to the process's group: empty, or starting with a slash.
// `memberships` are the lines of /proc/self/cgroup, each "number:controllers:group".
std::optional<std::string> own_group(const Mount& mount,
                                     const std::vector<std::string>& memberships) {
  const auto without_root = [](const std::string& path) { return path == "/" ? "" : path; };
  const std::string top = without_root(mount.top_group);
  for (const std::string& line : memberships) {
    std::istringstream fields(line);
    std::string number;
    std::string controllers;
    std::string group;
    std::getline(std::getline(std::getline(fields, number, ':'), controllers, ':'), group);
    const bool is_this_tree = mount.is_version_2() ? number == "0" : lists_cpu(controllers);
    // A group outside the process's namespace starts with "/..", and is under no mount.
    if (is_this_tree && (group + "/").starts_with(top + "/") && !group.starts_with("/..")) {
      return without_root(group).substr(top.size());
    }
  }
  return std::nullopt;
}

// Zero for a word that is no number. A stream would read it by the host's locale.
std::int64_t next_number(std::istream& file) {
  std::string word;
  file >> word;
  std::int64_t number = 0;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

// With no quota, version 2 has "max" and version 1 has -1.
std::optional<int> quota_in(const std::string& folder, bool is_version_2) {
  std::ifstream file(folder + (is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
  const std::int64_t quota = next_number(file);
  if (!is_version_2) file = std::ifstream(folder + "/cpu.cfs_period_us");
  const std::int64_t period = next_number(file);
  if (quota <= 0 || period <= 0) return std::nullopt;
  const std::int64_t cpus = ((quota - 1) / period) + 1;
  return static_cast<int>(std::min<std::int64_t>(cpus, std::numeric_limits<int>::max()));
}

}  // namespace

std::optional<int> cpu_quota(const std::string& root) {
  const std::vector<std::string> memberships = lines_of(root + "/proc/self/cgroup");
  std::optional<int> least;
  for (const std::string& line : lines_of(root + "/proc/self/mountinfo")) {
    const Mount mount(line);
    std::optional<std::string> group;
    if (mount.has_quotas()) group = own_group(mount, memberships);
    while (group) {
      const auto quota = quota_in(root + mount.folder + *group, mount.is_version_2());
      if (quota && (!least || *quota < *least)) least = quota;
      group = group->empty() ? std::nullopt : std::optional(group->substr(0, group->rfind('/')));
    }
  }
  return least;
}

}  // namespace halfpixel
