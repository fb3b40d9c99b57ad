// Stands in for libFuzzer in a build without it: runs a fuzzer on seeded random bytes.
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "support/random.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size);

int main(int count, char** arguments) {
  if (count != 3) {
    std::cerr << "usage: " << arguments[0] << " SEED RUNS\n";
    return 2;
  }
  halfpixel::test::Random random(std::stoull(arguments[1]));
  for (std::int64_t runs = std::stoll(arguments[2]); runs > 0; --runs) {
    std::vector<std::uint8_t> bytes(random.below(1024));
    for (std::uint8_t& byte : bytes) byte = random.below(256);
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
