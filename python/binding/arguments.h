// Reads the arguments of a call. Plain ints, floats, strings, tuples and lists allocate nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "fixed_list.h"
#include "halfpixel/error.h"
#include "numpy_api.h"

namespace halfpixel::binding {

// One argument, with the names that an error about it needs.
struct Argument {
  const char* function;
  const char* name;
  nb::handle value;

  [[nodiscard]] bool absent() const { return !value.is_valid() || value.is_none(); }

  // Throw "function: name complaint".
  [[noreturn]] void fail(const std::string& complaint) const;
  [[noreturn]] void fail_type(const std::string& complaint) const;
};

// A value's repr, cut short.
std::string describe(nb::handle value);

// The arguments of a vectorcall, as Python passes them.
struct RawCall {
  PyObject* const* values;
  std::size_t positional_count;
  PyObject* keywords;

  // The call without its first few positional arguments. Throws if it lacks them.
  [[nodiscard]] RawCall after(std::size_t count) const {
    if (positional_count < count) throw TypeError("a leading argument is missing");
    return {values + count, positional_count - count, keywords};
  }
};

struct Parameters {
  const char* function;
  std::span<const char* const> names;
  std::span<PyObject* const> interned_names;
  std::size_t required_count;  // These come first.
  std::size_t positional_count;
};

PyObject* intern(const char* name);

// Puts each argument in its parameter's slot. The slots start null.
void match_arguments(const Parameters& parameters, const RawCall& call, std::span<PyObject*> slots);

// A function's parameters. Make one as a static, with the GIL held.
template <std::size_t kCount>
class Signature {
 public:
  class Bound {
   public:
    Bound(const Signature& signature, const RawCall& call) : signature_(&signature) {
      match_arguments({signature.function_, signature.names_, signature.interned_,
                       signature.required_count_, signature.positional_count_},
                      call, slots_);
    }

    Argument operator[](std::size_t index) const {
      return {signature_->function_, signature_->names_[index], slots_[index]};
    }

    // The caller keeps the value alive.
    void replace(std::size_t index, nb::handle value) { slots_[index] = value.ptr(); }

    // The arguments that were given, by name.
    [[nodiscard]] nb::dict as_dict() const {
      nb::dict given;
      for (std::size_t index = 0; index < kCount; ++index) {
        if (slots_[index] != nullptr) given[signature_->names_[index]] = nb::handle(slots_[index]);
      }
      return given;
    }

   private:
    const Signature* signature_;
    std::array<PyObject*, kCount> slots_{};
  };

  Signature(const char* function, const std::array<const char*, kCount>& names,
            std::size_t required_count, std::size_t positional_count)
      : function_(function),
        names_(names),
        required_count_(required_count),
        positional_count_(positional_count) {
    for (std::size_t index = 0; index < kCount; ++index) interned_[index] = intern(names[index]);
  }

 private:
  const char* function_;
  std::array<const char*, kCount> names_;
  std::array<PyObject*, kCount> interned_{};
  std::size_t required_count_;
  std::size_t positional_count_;
};

inline bool is_text(PyObject* value) { return PyUnicode_Check(value) || PyBytes_Check(value); }

std::string_view to_text(const Argument& argument);
std::int64_t to_integer(const Argument& argument);
double to_real(const Argument& argument);
bool to_flag(const Argument& argument);
std::size_t to_choice(const Argument& argument, std::span<const std::string_view> names);
void read_values(const Argument& argument, FixedList<std::int64_t>& list);
void read_values(const Argument& argument, FixedList<double>& list);

// Each of these leaves its target as it is if the argument is absent.

inline void read(const Argument& argument, std::int64_t& target) {
  if (!argument.absent()) target = to_integer(argument);
}

inline void read(const Argument& argument, double& target) {
  if (!argument.absent()) target = to_real(argument);
}

inline void read(const Argument& argument, bool& target) {
  if (!argument.absent()) target = to_flag(argument);
}

template <class T>
void read(const Argument& argument, FixedList<T>& target) {
  if (!argument.absent()) read_values(argument, target);
}

// `names` is in the order of the enumeration.
template <class Enum>
void read(const Argument& argument, std::span<const std::string_view> names, Enum& target) {
  if (!argument.absent()) target = static_cast<Enum>(to_choice(argument, names));
}

}  // namespace halfpixel::binding
