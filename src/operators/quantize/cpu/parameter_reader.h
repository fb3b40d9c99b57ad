// One thread's view of one parameter, as the lanes that kernels take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "operators/quantize/cpu/operand.h"
#include "operators/quantize/kernels/interface.h"

namespace halfpixel::cpu {

// The most lanes that a reader gives at a time.
inline constexpr std::int64_t kMostLanes = 1024;

class ParameterReader {
 public:
  ParameterReader() = default;
  // The buffer has more than kMostLanes + kSpareLanes, and the rest serves as a cache.
  ParameterReader(const QuantizeKernels& kernels, const Operand& operand, const void* data,
                  std::span<Lane> buffer);

  // The values that a stretch reads, each once. They last until the next call.
  const Lane* values(std::int64_t offset, std::int64_t count);

  // A lane for each position. Likewise.
  const Lane* lanes(std::int64_t position, std::int64_t count);

 private:
  void convert(std::int64_t offset, std::int64_t count, Lane* to) const;
  void expand(std::int64_t position, std::int64_t count);

  const QuantizeKernels* kernels_ = nullptr;
  const Operand* operand_ = nullptr;
  const std::byte* data_ = nullptr;
  std::span<Lane> buffer_;
  std::int64_t cached_ = 0;  // The buffer has the lanes of this many positions from 0.
};

}  // namespace halfpixel::cpu
