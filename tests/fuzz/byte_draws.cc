#include "fuzz/byte_draws.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <iostream>

#include "core/element_type.h"
#include "support/draws.h"

namespace halfpixel::test {
namespace {

struct Discarded {};

std::span<const std::uint8_t> unread;

// Takes whole bytes.
std::uint64_t take_bits(int count) {
  std::uint64_t bits = 0;
  for (int place = 0; place < count && !unread.empty(); place += 8) {
    bits |= std::uint64_t{unread.front()} << place;
    unread = unread.subspan(1);
  }
  return count < 64 ? bits % (std::uint64_t{1} << count) : bits;
}

}  // namespace

std::int64_t between(std::int64_t low, std::int64_t high) {
  const auto most = static_cast<std::uint64_t>(high - low);
  const auto bytes = static_cast<int>((std::bit_width(most) + 7) / 8);
  return low + static_cast<std::int64_t>(take_bits(8 * bytes) % (most + 1));
}

void discard_unless(bool usable) {
  if (!usable) throw Discarded{};
}

int check_with_bytes(std::span<const std::uint8_t> bytes, testing::AssertionResult (*check)()) {
  constexpr int kKeepOutOfCorpus = -1;
  unread = bytes;
  try {
    const testing::AssertionResult result = check();
    if (result) return 0;
    std::cerr << result.message() << '\n';
    std::abort();
  } catch (const Discarded&) {
    return kKeepOutOfCorpus;
  }
}

std::uint64_t draw_bits() { return take_bits(64); }

void draw_numbers(Tensor& tensor, const Shape& strides) {
  constexpr std::int64_t kLongestRun = 40;
  if (tensor.numbers() == 0 || !one_in(2)) return;
  const TypeFacts facts = facts_of(part_type(tensor.type));
  const int bits = facts.kind == Kind::boolean ? 1 : facts.bits;
  const std::int64_t first = between(0, tensor.numbers() - 1);
  const std::int64_t end = std::min(first + between(1, kLongestRun), tensor.numbers());
  for (std::int64_t i = first; i < end; ++i) tensor.set_bits(i, take_bits(bits));
  if (!strides.empty()) make_broadcast_slices_equal(tensor, strides);
}

RunSetting draw_setting() {
  return {.threads = static_cast<int>(between(1, 8)),
          .edge = up_to(Edge::start),
          .scramble = one_in(2) ? static_cast<int>(between(1, 255)) : 0,
          .host_executor = true,
          .proposal = one_in(2) ? static_cast<int>(between(0, 63)) : -1};
}

}  // namespace halfpixel::test
