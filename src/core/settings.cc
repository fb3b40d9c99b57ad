// The settings of halfpixel/execution.h that the environment can give.
#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <thread>

#include "core/cpu_quota.h"
#include "halfpixel/error.h"
#include "halfpixel/execution.h"

#ifdef __linux__
#include <sched.h>
#endif

namespace halfpixel {
namespace {

constexpr std::int64_t kDefaultMaxBytes = std::int64_t{16} << 30;

// Zero until first read. A function's static would take a lock, which a fork could leave held.
std::atomic<int> known_threads{0};
std::atomic<std::int64_t> known_max_bytes{0};

template <class Int>
std::optional<Int> positive_variable(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  const char* end = text + std::string_view(text).size();
  Int value = 0;
  const auto parsed = std::from_chars(text, end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || value < 1) {
    throw Error(std::string(name) + " is '" + text + "'; it must be a whole number from 1 to " +
                std::to_string(std::numeric_limits<Int>::max()));
  }
  return value;
}

int allowed_cpus() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

// Threads beyond a quota would spend it on spinning, and the whole process would then be paused.
int usable_cpus() {
  const int allowed = allowed_cpus();
  return std::min(allowed, cpu_quota().value_or(allowed));
}

}  // namespace

int default_threads() {
  if (known_threads == 0) {
    known_threads = positive_variable<int>("HALFPIXEL_THREADS").value_or(usable_cpus());
  }
  return known_threads;
}

std::int64_t max_bytes() {
  if (std::int64_t unread = 0; known_max_bytes == unread) {
    known_max_bytes.compare_exchange_strong(
        unread, positive_variable<std::int64_t>("HALFPIXEL_MAX_BYTES").value_or(kDefaultMaxBytes));
  }
  return known_max_bytes;
}

void set_max_bytes(std::int64_t bytes) {
  if (bytes < 1) {
    throw Error("set_max_bytes: the limit is " + std::to_string(bytes) + "; it must be positive");
  }
  known_max_bytes = bytes;
}

}  // namespace halfpixel
