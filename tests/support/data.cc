#include "support/data.h"

#include <algorithm>
#include <bit>

#include "core/element_type.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

// Makes encodings directly: rounding doubles through the reference is too slow for large tensors.
// Bits above the type's width are dropped when a number is stored.
class Source {
 public:
  Source(ElementType type, std::uint64_t seed)
      : facts_(facts_of(part_type(type))),
        sign_(std::uint64_t{1} << (facts_.bits - 1)),
        random_(seed),
        top_binade_(random_.pick(std::array{-1, 7, 14})),
        chosen_(ordinary()) {
    for (std::size_t i = 0; i < small_.size(); ++i)
      small_[i] = bits_of(static_cast<double>(i), type);
  }

  std::uint64_t next(Data data, std::int64_t position) {
    if (facts_.kind == Kind::boolean) return random_.below(2);
    switch (data) {
      case Data::ordinary: return ordinary();
      case Data::small_whole: return random_.pick(small_);
      case Data::constant: return chosen_;
      case Data::mask: return masked();
      case Data::relu: return random_.one_in(2) ? 0 : ordinary() & ~sign_;
      case Data::holes: return facts_.is_float() && random_.one_in(12) ? hole() : ordinary();
      case Data::binades: return any_magnitude();
      case Data::subnormal: return with_any_sign(random_.below(tiny_count()));
      case Data::extreme: return extreme();
      case Data::cancelling: return cancelling(position);
      case Data::any_bits: break;
    }
    return random_.bits();
  }

 private:
  [[nodiscard]] std::uint64_t hidden_bit() const {
    return std::uint64_t{1} << (facts_.precision - 1);
  }
  [[nodiscard]] std::uint64_t infinity() const { return sign_ - hidden_bit(); }

  [[nodiscard]] std::uint64_t negated(std::uint64_t bits) const {
    return facts_.is_float() ? bits ^ sign_ : 0 - bits;
  }

  std::uint64_t with_any_sign(std::uint64_t bits) {
    return random_.one_in(2) ? negated(bits) : bits;
  }

  std::uint64_t in_binade(int binade) {
    const int field =
        std::clamp(binade - facts_.min_exponent + 1, 0, 2 * (1 - facts_.min_exponent));
    return with_any_sign((field * hidden_bit()) + random_.below(hidden_bit()));
  }

  std::uint64_t ordinary() {
    if (!facts_.is_float()) return random_.bits();
    return in_binade(top_binade_ - std::countr_zero(random_.bits()));
  }

  std::uint64_t masked() {
    if (random_.one_in(5)) inside_mask_ = !inside_mask_;
    return inside_mask_ ? chosen_ : 0;
  }

  std::uint64_t hole() {
    const std::uint64_t nan = infinity() + 1 + random_.below(hidden_bit() - 1);
    return with_any_sign(
        random_.pick(std::array<std::uint64_t, 4>{infinity(), infinity(), nan, 0}));
  }

  std::uint64_t any_magnitude() {
    if (facts_.is_float()) return in_binade(random_.below(60) - 30);
    const int shift = 64 - facts_.bits + random_.below(facts_.bits);
    return random_.bits() >> shift;
  }

  std::uint64_t tiny_count() {
    return facts_.is_float() && random_.one_in(2) ? 2 * hidden_bit() : 4;
  }

  std::uint64_t extreme() {
    const std::uint64_t inward = random_.below(3);
    if (facts_.is_float()) return with_any_sign(infinity() - 1 - inward);
    const std::uint64_t lowest = facts_.is_signed_int() ? sign_ : 0;
    return random_.one_in(2) ? lowest + inward : lowest - 1 - inward;
  }

  std::uint64_t cancelling(std::int64_t position) {
    if (random_.one_in(8)) return facts_.is_float() ? in_binade(top_binade_ - 40) : 1;
    const std::uint64_t near = chosen_ ^ (random_.one_in(4) ? 1 : 0);
    return position % 2 == 0 ? near : negated(near);
  }

  TypeFacts facts_;
  std::uint64_t sign_;
  Random random_;
  int top_binade_;
  std::uint64_t chosen_;
  std::array<std::uint64_t, 8> small_{};
  bool inside_mask_ = false;
};

}  // namespace

std::string_view name_of(Data data) {
  constexpr std::array<std::string_view, kAllData.size()> kNames{
      "ordinary", "small_whole", "constant", "mask",       "relu",    "holes",
      "binades",  "subnormal",   "extreme",  "cancelling", "any_bits"};
  return kNames[static_cast<std::size_t>(data)];
}

Tensor generate(ElementType type, const Shape& shape, Data data, std::uint64_t seed) {
  Tensor tensor(type, shape);
  Source source(type, seed);
  const std::int64_t count = tensor.numbers();
  for (std::int64_t i = 0; i < count; ++i) tensor.set_bits(i, source.next(data, i));
  return tensor;
}

}  // namespace halfpixel::test
