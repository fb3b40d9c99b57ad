#include "c/arguments.h"

#include <algorithm>
#include <cstring>

#include "core/element_type.h"
#include "core/layout.h"

namespace halfpixel::c {
namespace {

// No release will have a larger struct, so more means that struct_size was never set.
constexpr std::size_t kMaxStructSize = 1024;

constexpr std::size_t kFirstExecutionSize = offsetof(halfpixel_execution, pool) + sizeof(void*);

}  // namespace

void read_sized_bytes(const void* given, std::span<std::byte> known, std::size_t first_size,
                      std::string_view name) {
  std::uint32_t size = 0;
  std::memcpy(&size, given, sizeof size);
  if (size < first_size || size > kMaxStructSize) {
    throw ArgumentError(name, "->struct_size is " + std::to_string(size) + ", not " +
                                  std::to_string(known.size()) +
                                  "; make the struct with its _defaults() function");
  }
  const std::span bytes(static_cast<const std::byte*>(given), size);
  const std::size_t shared = std::min(bytes.size(), known.size());
  if (!std::ranges::all_of(bytes.subspan(shared), [](std::byte b) { return b == std::byte{}; })) {
    throw ArgumentError(name, " sets a field that halfpixel " HALFPIXEL_VERSION
                              " does not have; use a later release");
  }
  std::ranges::copy(bytes.first(shared), known.begin());
}

TensorLayout read_layout(const halfpixel_layout* layout, std::string_view name) {
  const auto& [type, rank, shape, strides] = required(layout, name);
  if (rank < 0) throw ArgumentError(name, " has rank " + std::to_string(rank) + ", below 0");
  if (rank > 0 && shape == nullptr) {
    throw ArgumentError(name, " has rank " + std::to_string(rank) + " but a null shape");
  }
  return {static_cast<ElementType>(type), read_list(shape, rank, name),
          read_list(strides, strides != nullptr ? rank : 0, name)};
}

TensorLayout read_layout(const halfpixel_input* tensor, std::string_view name) {
  return read_layout(&required(tensor, name).layout, name);
}

TensorLayout read_layout(const halfpixel_output* tensor, std::string_view name) {
  return read_layout(&required(tensor, name).layout, name);
}

std::vector<Choice> read_settings(const halfpixel_setting* settings, std::int32_t count,
                                  std::string_view name) {
  std::vector<Choice> all;
  for (const halfpixel_setting& each : read_list(settings, count, name)) {
    all.push_back({&required(each.key, "a key"), &required(each.value, "a value")});
  }
  return all;
}

void require_output(std::string_view operation, const TensorLayout& given,
                    const TensorLayout& result) {
  if (given.type != result.type) {
    throw TypeError(std::string(operation) + ": the output is " +
                    std::string(facts_of(given.type).name) + " but the result is " +
                    std::string(facts_of(result.type).name));
  }
  if (given.shape != result.shape) {
    throw Error(std::string(operation) + ": the output has shape " + to_text(given.shape) +
                " but the result has " + to_text(result.shape));
  }
}

Threads::Threads(const halfpixel_execution* execution)
    : settings_(read_sized(execution, halfpixel_execution_defaults(), kFirstExecutionSize,
                           "execution")) {}

Execution Threads::execution() {
  Executor* const self = this;
  return {settings_.threads, settings_.parallel_for != nullptr ? self : nullptr};
}

void Threads::parallel_for(int count, Task task, void* context) {
  settings_.parallel_for(settings_.pool, count, task, context);
}

}  // namespace halfpixel::c
