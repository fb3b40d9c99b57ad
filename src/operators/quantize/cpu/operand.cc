#include "operators/quantize/cpu/operand.h"

#include <array>
#include <optional>
#include <utility>

#include "cpu/packing.h"
#include "cpu/strided_copy.h"

namespace halfpixel::cpu {
namespace {

// An axis that reads one element throughout is one block.
OperandAxis normalised(OperandAxis axis) {
  if (axis.stride == 0 || axis.block >= axis.length) return {axis.length, 0, axis.length};
  return axis;
}

std::optional<OperandAxis> merged(const OperandAxis& inner, const OperandAxis& outer,
                                  bool into_blocks) {
  const std::int64_t length = inner.length * outer.length;
  if (inner.stride == 0 && (into_blocks || inner.length == 1 || outer.stride == 0)) {
    return OperandAxis{length, outer.stride, outer.block * inner.length};
  }
  if (outer.block == 1 && inner.length % inner.block == 0 &&
      outer.stride == __int128_t{inner.stride} * (inner.length / inner.block)) {
    return OperandAxis{length, inner.stride, inner.block};
  }
  return std::nullopt;
}

}  // namespace

Operand::Operand(Role role, ElementType type, bool packed, const std::vector<OperandAxis>& axes)
    : type_(type), facts_(facts_of(type)), packed_(packed), axes_(1) {
  for (const OperandAxis& axis : axes) {
    if (axis.length == 1) continue;
    if (const auto both = merged(axes_.back(), normalised(axis), role == Role::parameter)) {
      axes_.back() = *both;
    } else {
      axes_.push_back(normalised(axis));
    }
  }
  direct_ =
      !packed && axes_.size() == 1 && row().block == 1 && (row().stride == 1 || row().length == 1);
  if (axes_.size() > 1 && axes_.back().stride == 0) axes_.pop_back();
  for (const OperandAxis& axis : axes_) period_ *= axis.length;
}

Stretch Operand::stretch(std::int64_t position) const {
  const std::int64_t column = position % row().length;
  Stretch result{column / row().block * row().stride, 0, row().length - column};
  result.first = std::min(result.count, row().block - column % row().block);
  position /= row().length;
  for (std::size_t i = 1; i < axes_.size(); position /= axes_[i++].length) {
    result.offset += position % axes_[i].length / axes_[i].block * axes_[i].stride;
  }
  return result;
}

void Operand::read(const std::byte* data, std::int64_t offset, std::int64_t count,
                   std::byte* to) const {
  const std::int64_t stride = row().stride;
  if (!packed_) {
    const std::ptrdiff_t bytes = facts_.bytes();
    const std::array axes{CopyAxis{count, stride * bytes, bytes}};
    copy_strided(data + offset * bytes, to, axes, static_cast<std::size_t>(bytes));
  } else if (stride == 1) {
    unpack(facts_.bits, data, offset, count, to);
  } else {
    for (std::int64_t i = 0; i < count; ++i)
      unpack(facts_.bits, data, offset + i * stride, 1, to + i);
  }
}

// Calls copy(offset in the tensor, offset in a buffer, axes from the one to the other), in bytes.
// Whole rows go together, since they may be very short.
template <class Copy>
void Operand::for_each_box(std::int64_t position, std::int64_t count, const Copy& copy) const {
  const std::ptrdiff_t bytes = facts_.bytes();
  for (std::int64_t done = 0; done < count;) {
    const Stretch part = stretch(position + done);
    std::array<CopyAxis, 2> axes{
        {{std::min(part.count, count - done), row().stride * bytes, bytes}}};
    if (axes[0].length == row().length && axes_.size() > 1) {
      const OperandAxis& next = axes_[1];
      const std::int64_t rows = next.length - (position + done) / row().length % next.length;
      axes[1] = {std::min(rows, (count - done) / row().length), next.stride * bytes,
                 row().length * bytes};
    }
    copy(part.offset * bytes, done * bytes, axes);
    done += axes[0].length * axes[1].length;
  }
}

void Operand::gather(const std::byte* data, std::int64_t position, std::int64_t count,
                     std::byte* to) const {
  if (packed_) {
    unpack(facts_.bits, data, position, count, to);
    return;
  }
  for_each_box(position, count, [&](auto in_tensor, auto in_buffer, const auto& axes) {
    copy_strided(data + in_tensor, to + in_buffer, axes, static_cast<std::size_t>(facts_.bytes()));
  });
}

void Operand::scatter(const std::byte* from, std::int64_t position, std::int64_t count,
                      std::byte* data) const {
  if (packed_) {
    pack(facts_.bits, from, position, count, data);
    return;
  }
  for_each_box(position, count, [&](auto in_tensor, auto in_buffer, auto axes) {
    for (CopyAxis& axis : axes) std::swap(axis.from_stride, axis.to_stride);
    copy_strided(from + in_buffer, data + in_tensor, axes,
                 static_cast<std::size_t>(facts_.bytes()));
  });
}

}  // namespace halfpixel::cpu
