// Choices for property tests. Each shrinks towards the first, so the plainest comes first.
#pragma once

#include <cstdint>
#include <iterator>

#include "support/tensor.h"

namespace halfpixel::test {

// The program supplies these two: from RapidCheck in the tests, and from bytes in a fuzzer.
std::int64_t between(std::int64_t low, std::int64_t high);
void discard_unless(bool usable);

bool one_in(int count);

template <class List>
auto one_of(const List& list) {
  return list[between(0, std::ssize(list) - 1)];
}

template <class Enum>
Enum up_to(Enum last) {
  return static_cast<Enum>(between(0, static_cast<std::int64_t>(last)));
}

Shape shuffled_axes(std::int64_t rank);

// Permuted, spaced, padded and reversed, in any mixture.
Shape draw_strides(const Shape& shape);

// Some may be zero too; the tensor's slices along such an axis are made equal.
Shape draw_input_strides(Tensor& tensor);

void make_broadcast_slices_equal(Tensor& tensor, const Shape& strides);

}  // namespace halfpixel::test
