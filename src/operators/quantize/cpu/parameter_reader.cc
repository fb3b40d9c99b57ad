#include "operators/quantize/cpu/parameter_reader.h"

#include <algorithm>
#include <array>

#include "cpu/workspace.h"

namespace halfpixel::cpu {

ParameterReader::ParameterReader(const QuantizeKernels& kernels, const Operand& operand,
                                 const void* data, std::span<Lane> buffer)
    : kernels_(&kernels),
      operand_(&operand),
      data_(static_cast<const std::byte*>(data)),
      buffer_(buffer) {}

const Lane* ParameterReader::values(std::int64_t offset, std::int64_t count) {
  cached_ = 0;
  convert(offset, count, buffer_.data());

  return buffer_.data();
}

const Lane* ParameterReader::lanes(std::int64_t position, std::int64_t count) {
  const std::int64_t period = operand_->row().stride == 0 ? 1 : operand_->period();
  if (period + kMostLanes + kSpareLanes > std::ssize(buffer_)) {
    expand(position, count);
    return buffer_.data();
  }
  // A short period is expanded once, and then repeated as far as any call reads.
  if (cached_ == 0) expand(0, cached_ = period);
  const std::int64_t start = position % period;
  while (cached_ < start + count) {
    const std::int64_t phase = cached_ % period;
    const std::int64_t more = std::min(cached_ - phase, start + count - cached_);
    std::copy_n(buffer_.data() + phase, more, buffer_.data() + cached_);
    cached_ += more;
  }
  return buffer_.data() + start;
}

void ParameterReader::convert(std::int64_t offset, std::int64_t count, Lane* to) const {
  auto* const to_lanes = kernels_->to_lanes[operand_->type()];
  const TypeFacts& facts = operand_->facts();
  if (!operand_->packed() && (operand_->row().stride == 1 || count == 1)) {
    to_lanes(facts, data_ + offset * facts.bytes(), count, to);
    return;
  }
  std::array<std::byte, kMostLanes * sizeof(Lane)> staged;
  for (std::int64_t done = 0; done < count; done += kMostLanes) {
    const std::int64_t part = std::min(kMostLanes, count - done);
    operand_->read(data_, offset + done * operand_->row().stride, part, staged.data());
    to_lanes(facts, staged.data(), part, to + done);
  }
}

void ParameterReader::expand(std::int64_t position, std::int64_t count) {
  const OperandAxis& row = operand_->row();
  Lane* to = buffer_.data();
  operand_->for_each_stretch(position, count, [&](Stretch part) {
    if (row.block == 1) {
      convert(part.offset, part.count, to);
      to += part.count;
      return;
    }
    std::array<Lane, kMostLanes / 4> distinct;
    while (part.count > 0) {
      const std::int64_t blocks =
          std::min(std::ssize(distinct),
                   1 + divide_up(std::max<std::int64_t>(part.count - part.first, 0), row.block));
      const std::int64_t written = std::min(part.count, part.first + (blocks - 1) * row.block);
      convert(part.offset, blocks, distinct.data());
      kernels_->repeat(distinct.data(), part.first, row.block, written, to);
      to += written;
      part = {part.offset + blocks * row.stride, row.block, part.count - written};
    }
  });
}

}  // namespace halfpixel::cpu
