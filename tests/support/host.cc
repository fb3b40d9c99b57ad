#include "support/host.h"

#include <sys/wait.h>
#include <unistd.h>

#include <bit>

#include "halfpixel/error.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace halfpixel::test {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t kFlushToZero = 0x8040;
std::uint64_t control_register() { return _mm_getcsr(); }
void set_control_register(std::uint64_t value) { _mm_setcsr(static_cast<unsigned>(value)); }
#elif defined(__aarch64__)
constexpr std::uint64_t kFlushToZero = std::uint64_t{1} << 24;
std::uint64_t control_register() {
  std::uint64_t value = 0;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
}
void set_control_register(std::uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
#else
constexpr std::uint64_t kFlushToZero = 0;
std::uint64_t control_register() { return std::fegetround(); }
void set_control_register(std::uint64_t /*value*/) {}
#endif

std::uint64_t float_state() {
  return (control_register() << 32) | static_cast<std::uint32_t>(std::fetestexcept(FE_ALL_EXCEPT));
}

}  // namespace

HostileFloatEnvironment::HostileFloatEnvironment(int rounding_mode) {
  std::fegetenv(&original_);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(rounding_mode);
  set_control_register(control_register() | kFlushToZero);
  state_ = float_state();
}

HostileFloatEnvironment::~HostileFloatEnvironment() { std::fesetenv(&original_); }

bool HostileFloatEnvironment::unchanged() const { return float_state() == state_; }

bool arithmetic_is_default() {
  const volatile float one = 1;
  const volatile float tiny = 0x1p-140F;
  return one + 0x1p-30F == 1 && one - 0x1p-30F == 1 &&
         std::bit_cast<std::uint32_t>(tiny * one) != 0;
}

bool succeeds_in_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);  // A deadlock must not outlive the test.
    _exit(body() ? 0 : 1);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

testing::AssertionResult refuses(const std::function<void()>& body, std::string_view words) {
  try {
    body();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was refused";
}

}  // namespace halfpixel::test
