#include "support/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <new>

namespace halfpixel::test {

GuardedMemory::~GuardedMemory() { release(); }

void GuardedMemory::release() {
  if (!mapping_.empty()) munmap(mapping_.data(), mapping_.size());
  mapping_ = {};
}

std::span<std::byte> GuardedMemory::place(std::size_t bytes, Edge edge, std::size_t gap,
                                          std::byte poison) {
  constexpr std::size_t kMargin = 256;
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t used = gap + bytes + kMargin;
  if (mapping_.size() < used + (2 * page)) {
    release();
    const std::size_t usable = std::bit_ceil(std::max(used, page));
    void* pages = mmap(nullptr, usable + (2 * page), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    mapping_ = {static_cast<std::byte*>(pages), usable + (2 * page)};
    if (mprotect(&mapping_[page], usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  }
  const std::span<std::byte> region =
      mapping_.subspan(edge == Edge::start ? page : mapping_.size() - page - used, used);
  std::ranges::fill(region, poison);
  poison_ = poison;
  before_ = region.first(edge == Edge::start ? gap : kMargin);
  after_ = region.subspan(before_.size() + bytes);
  return region.subspan(before_.size(), bytes);
}

bool GuardedMemory::margins_intact() const {
  return all_equal(before_, poison_) && all_equal(after_, poison_);
}

bool all_equal(std::span<const std::byte> bytes, std::byte value) {
  return std::ranges::count(bytes, value) == std::ssize(bytes);
}

}  // namespace halfpixel::test
