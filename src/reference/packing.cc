#include "reference/packing.h"

#include "core/element_type.h"
#include "core/layout.h"

namespace halfpixel::reference {

Bits load_at(const void* data, std::int64_t offset, ElementType type, Packing packing) {
  const TypeFacts facts = facts_of(type);
  const auto* const bytes = static_cast<const std::uint8_t*>(data);
  if (!is_packed(type, packing)) {
    const Bits bits = load(bytes + (offset * facts.bytes()), type);
    return facts.bits < 8 ? bits % (Bits{1} << facts.bits) : bits;
  }
  Bits bits = 0;
  for (int bit = 0; bit < facts.bits; ++bit) {
    const std::int64_t place = (offset * facts.bits) + bit;
    bits |= ((Bits{bytes[place / 8]} >> (place % 8)) & 1) << bit;
  }
  return bits;
}

void store_at(Bits bits, void* data, std::int64_t offset, ElementType type, Packing packing) {
  const TypeFacts facts = facts_of(type);
  auto* const bytes = static_cast<std::uint8_t*>(data);
  if (!is_packed(type, packing)) {
    store(bits, type, bytes + (offset * facts.bytes()));
    return;
  }
  for (int bit = 0; bit < facts.bits; ++bit) {
    const std::int64_t place = (offset * facts.bits) + bit;
    const Bits others = bytes[place / 8] & ~(Bits{1} << (place % 8));
    bytes[place / 8] = static_cast<std::uint8_t>(others | (((bits >> bit) & 1) << (place % 8)));
  }
}

}  // namespace halfpixel::reference
