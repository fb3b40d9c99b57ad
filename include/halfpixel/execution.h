#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace halfpixel {

// Lets a host run the work on its own thread pool.
class Executor {
 public:
  using Task = void (*)(void* context, int index);

  virtual ~Executor() = default;

  // Calls task(context, index) once for each index in [0, count), on any threads and in any order,
  // and returns when all have. Tasks never throw and never wait for one another.
  virtual void parallel_for(int count, Task task, void* context) = 0;
};

// No setting here changes a bit of any result.
struct Execution {
  int threads = 0;               // At most this many; 0 means default_threads().
  Executor* executor = nullptr;  // Null means the library's own pool.
};

// HALFPIXEL_THREADS if set, else the number of CPUs that this process may use.
int default_threads();

// The instruction sets that this build has and this CPU runs, best first.
std::vector<std::string_view> available_targets();

// The one in use: HALFPIXEL_TARGET if set, else the best. Throws Error if that is not available.
std::string_view active_target();

// A tensor, or the tables of a plan, above this many bytes is refused before it is allocated.
// The limit starts at HALFPIXEL_MAX_BYTES if set, else at 16 GiB.
std::int64_t max_bytes();
void set_max_bytes(std::int64_t bytes);

std::string_view version();

}  // namespace halfpixel
