#include "core/float_environment.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#elif !defined(__aarch64__)
#include <array>
#include <cfenv>
#include <cstring>
#endif

// Writing a control register stalls the pipeline, so it is written only where it differs.
namespace halfpixel {

#if defined(__x86_64__)

namespace {
constexpr unsigned kDefaultControl = 0x1f80;  // Every exception masked, and nothing else set.
constexpr unsigned kFlags = 0x3f;
}  // namespace

DefaultFloatEnvironment::DefaultFloatEnvironment() {
  const unsigned host = _mm_getcsr();
  control_ = host & ~kFlags;
  status_ = host & kFlags;
  if (control_ != kDefaultControl) _mm_setcsr(kDefaultControl);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
  const auto host = static_cast<unsigned>(control_ | status_);
  if (_mm_getcsr() != host) _mm_setcsr(host);
}

#elif defined(__aarch64__)

DefaultFloatEnvironment::DefaultFloatEnvironment() {
  asm volatile("mrs %0, fpcr" : "=r"(control_));
  asm volatile("mrs %0, fpsr" : "=r"(status_));
  if (control_ != 0) asm volatile("msr fpcr, xzr" : : : "memory");
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
  std::uint64_t status = 0;
  asm volatile("mrs %0, fpsr" : "=r"(status) : : "memory");
  if (status != status_) asm volatile("msr fpsr, %0" : : "r"(status_) : "memory");
  if (control_ != 0) asm volatile("msr fpcr, %0" : : "r"(control_) : "memory");
}

#else

using Words = std::array<std::uint64_t, 2>;
static_assert(sizeof(std::fenv_t) <= sizeof(Words));

DefaultFloatEnvironment::DefaultFloatEnvironment() {
  std::fenv_t host;
  std::fegetenv(&host);
  Words words{};
  std::memcpy(words.data(), &host, sizeof host);
  control_ = words[0];
  status_ = words[1];
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
  const Words words{control_, status_};
  std::fenv_t host;
  std::memcpy(&host, words.data(), sizeof host);
  std::fesetenv(&host);
}

#endif

}  // namespace halfpixel
