#include "cpu/packing.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/binary_number.h"

namespace halfpixel::cpu {
namespace {

// The low `bits` of every `period` bits.
constexpr std::uint64_t fields(int bits, int period) {
  return ~std::uint64_t{0} / low_ones(period) * low_ones(bits);
}

// A word holds a group. Three steps close or open the gaps between its ones, twos and fours.
template <int kBits>
constexpr std::uint64_t squeeze(std::uint64_t word) {
  for (int each = 1; each < kPackedGroup; each *= 2) {
    const std::uint64_t low = fields(each * kBits, 16 * each);
    word = (word & low) | ((word & ~low) >> (each * (8 - kBits)));
  }
  return word;
}

template <int kBits>
constexpr std::uint64_t spread(std::uint64_t word) {
  for (int each = kPackedGroup / 2; each > 0; each /= 2) {
    const std::uint64_t low = fields(each * kBits, 16 * each);
    word = (word & low) | ((word & ~low) << (each * (8 - kBits)));
  }
  return word;
}

std::uint64_t read_word(const std::byte* from, std::int64_t bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, from, static_cast<std::size_t>(bytes));
  return word;
}

void write_word(std::uint64_t word, std::byte* to, std::int64_t bytes) {
  std::memcpy(to, &word, static_cast<std::size_t>(bytes));
}

constexpr std::int64_t bytes_for(std::int64_t count, int bits) { return (count * bits + 7) / 8; }

template <class Body>
void with_known_bits(int bits, Body body) {
  if (bits == 2) body(std::integral_constant<int, 2>());
  if (bits == 4) body(std::integral_constant<int, 4>());
  if (bits == 6) body(std::integral_constant<int, 6>());
}

}  // namespace

void unpack(int bits, const std::byte* stream, std::int64_t first, std::int64_t count,
            std::byte* to) {
  with_known_bits(bits, [=](auto size) mutable {
    const std::byte* from = stream + first / kPackedGroup * size;
    const auto part = [&](std::int64_t skipped, std::int64_t taken) {
      const std::uint64_t word = spread<size>(read_word(from, bytes_for(skipped + taken, size)));
      write_word(word >> (8 * skipped), to, taken);
    };
    if (const std::int64_t skipped = first % kPackedGroup; skipped != 0) {
      const std::int64_t taken = std::min(count, kPackedGroup - skipped);
      part(skipped, taken);
      if (taken == count) return;
      from += size, to += taken, count -= taken;
    }
    for (; count >= kPackedGroup; from += size, to += kPackedGroup, count -= kPackedGroup) {
      part(0, kPackedGroup);
    }
    if (count > 0) part(0, count);
  });
}

void pack(int bits, const std::byte* from, std::int64_t first, std::int64_t count,
          std::byte* stream) {
  with_known_bits(bits, [=](auto size) mutable {
    std::byte* to = stream + first / kPackedGroup * size;
    for (; count >= kPackedGroup; from += kPackedGroup, to += size, count -= kPackedGroup) {
      write_word(squeeze<size>(read_word(from, kPackedGroup)), to, size);
    }
    if (count > 0) write_word(squeeze<size>(read_word(from, count)), to, bytes_for(count, size));
  });
}

}  // namespace halfpixel::cpu
