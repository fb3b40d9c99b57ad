// Gathers a plan's tables, to give them to the device in one piece.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cuda/device.h"

namespace halfpixel::cuda {

class Tables {
 public:
  // upload() sets `pointer`, which must not move until then, to the device's copy of the values.
  template <class Pointee, class T>
  void add(const Pointee*& pointer, const std::vector<T>& values) {
    constexpr std::size_t kAlignment = 16;
    const std::size_t offset = (bytes_.size() + kAlignment - 1) / kAlignment * kAlignment;
    const auto added = std::as_bytes(std::span(values));
    bytes_.resize(offset);
    bytes_.insert(bytes_.end(), added.begin(), added.end());
    links_.emplace_back([&pointer, offset](const std::byte* copy) {
      pointer = reinterpret_cast<const Pointee*>(copy + offset);
    });
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }

  [[nodiscard]] std::shared_ptr<const std::byte> upload(Device& device) const {
    std::shared_ptr<const std::byte> copy = device.upload(bytes_);
    for (const auto& link : links_) link(copy.get());
    return copy;
  }

 private:
  std::vector<std::byte> bytes_;
  std::vector<std::function<void(const std::byte*)>> links_;
};

}  // namespace halfpixel::cuda
