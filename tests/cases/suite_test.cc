#include "cases/suite.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <variant>

#include "halfpixel/error.h"
#include "halfpixel/resize.h"
#include "operators/list.h"
#include "operators/resize/operators.h"
#include "operators/resize/reference/resize.h"

namespace halfpixel::cases {
namespace {

// FNV-1a, over values and not memory, so that it means the same on every machine.
class Hash {
 public:
  void add(std::uint64_t word) {
    for (int byte = 0; byte < 8; ++byte) {
      value_ = (value_ ^ ((word >> (8 * byte)) & 0xff)) * 0x100000001b3;
    }
  }
  void add(std::int64_t number) { add(static_cast<std::uint64_t>(number)); }
  void add(char letter) { add(std::int64_t{letter}); }
  void add(double number) { add(std::bit_cast<std::uint64_t>(number)); }
  void add(const std::ranges::range auto& items) {
    add(std::int64_t{std::ssize(items)});
    for (const auto& item : items) add(item);
  }
  void add(const Tensor& tensor) {
    add(facts_of(tensor.layout().type).name);
    add(tensor.shape());
    for (std::int64_t i = 0; i < tensor.size(); ++i) add(tensor.bits(i));
  }
  void add(const Case& made, const std::vector<Tensor>& outputs) {
    const Operation& operation = made.operation;
    add(made.name);
    add(operation.op->schema().name);
    add(Shape{operation.opset, static_cast<int>(operation.delivery), operation.is_text ? 1 : 0});
    for (const auto& [name, attribute] : operation.attributes) {
      add(name);
      std::visit([&](const auto& value) { add(value); }, attribute);
    }
    for (const Operand& operand : operation.operands) {
      add(operand.name());
      add(operand.tensor());
    }
    add(outputs);
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

std::string family_of(const Case& made) { return made.name.substr(0, made.name.rfind('_')); }

int version_of(const Case& made) {
  const std::string name = family_of(made).substr(std::strlen("test_"));
  return std::ranges::find(gold_suite().families(), name, &Family::name)->version;
}

bool resizes(const Operation& operation) { return !operation.op->schema().layouts.empty(); }

// Of the families that a version had.
std::uint64_t hash_of_suite(std::uint64_t seed, int version = 2) {
  Hash hash;
  for (std::int64_t index = 0; index < gold_suite().size(); ++index) {
    const Case made = gold_suite().case_at(index, seed);
    if (version_of(made) <= version) hash.add(made, answer(made.operation));
  }
  return hash.value();
}

// Version 1 took the fractional length.
std::uint64_t hash_as_version_1(std::uint64_t seed) {
  Hash hash;
  for (std::int64_t index = 0; index < gold_suite().size(); ++index) {
    const Case made = gold_suite().case_at(index, seed);
    if (version_of(made) > 1) continue;
    std::vector<Tensor> outputs = answer(made.operation);
    if (resizes(made.operation)) {
      ResizeOptions options = resize_options(made.operation);
      options.like = Convention(std::vector<Choice>{{"integer_length", "false"}});
      const Tensor& x = made.operation.data();
      resize(x.data(), x.layout(), options, outputs[0].data());
    }
    hash.add(made, outputs);
  }
  return hash.value();
}

std::vector<Tensor> by_reference(const Operation& operation, const std::vector<Tensor>& right) {
  std::vector<Tensor> outputs;
  outputs.reserve(right.size());
  for (const Tensor& each : right) outputs.emplace_back(each.layout().type, each.shape());
  std::vector<void*> places(outputs.size());
  std::ranges::transform(outputs, places.begin(), [](Tensor& each) { return each.data(); });
  operation.op->reference(operation, places);
  return outputs;
}

// Users keep folders and baselines of a version. A family whose bytes change needs a new one.
constexpr std::uint64_t kHashOfSeed0 = 0x630ae63062c26f91;
constexpr std::uint64_t kHashOfVersion3 = 0x8f4a8d44ff4f37ae;
constexpr std::uint64_t kHashOfSeed1 = 0x5c08a990e0aad3bc;

TEST(Suite, HasTheFrozenBytes) {
  EXPECT_EQ(hash_of_suite(0), kHashOfSeed0);
  EXPECT_EQ(hash_of_suite(1), kHashOfSeed1);
  EXPECT_EQ(hash_of_suite(0, 3), kHashOfVersion3);
}

TEST(Suite, KeepsTheCasesOfVersion1) {
  EXPECT_EQ(hash_as_version_1(0), 0xeb000b75eea56e4a);
  EXPECT_EQ(hash_as_version_1(1), 0x6420e65e32ba3690);
}

TEST(Suite, IgnoresTheHostsRoundingMode) {
  ASSERT_EQ(std::fesetround(FE_UPWARD), 0);
  const std::uint64_t hash = hash_of_suite(0, 3);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(hash, kHashOfVersion3);
}

TEST(Suite, EveryAnswerIsTheReferences) {
  for (std::int64_t index = 0; index < gold_suite().size(); ++index) {
    const Case made = gold_suite().case_at(index, 0);
    SCOPED_TRACE(made.name);
    const std::vector<Tensor> outputs = answer(made.operation);
    EXPECT_TRUE(std::ranges::equal(outputs, by_reference(made.operation, outputs), same_bits));
  }
}

TEST(Suite, AnySeedGivesValidCasesOfTheSameNames) {
  for (std::int64_t index = 0; index < gold_suite().size(); ++index) {
    const std::string name = gold_suite().case_at(index, 0).name;
    for (const std::uint64_t seed : {std::uint64_t{2}, ~std::uint64_t{0}}) {
      const Case made = gold_suite().case_at(index, seed);
      EXPECT_EQ(made.name, name);
      EXPECT_NO_THROW(answer(made.operation)) << name << ", seed " << seed;
    }
  }
}

TEST(Suite, StartsWithOneCaseOfEachFamily) {
  std::set<std::string> names;
  std::map<std::string, std::int64_t> first_of_family;
  for (std::int64_t index = 0; index < gold_suite().size(); ++index) {
    const Case made = gold_suite().case_at(index, 0);
    names.insert(made.name);
    first_of_family.emplace(family_of(made), index);
  }
  EXPECT_EQ(std::ssize(names), gold_suite().size());
  EXPECT_GE(gold_suite().size(), 2000);
  for (const auto& [family, index] : first_of_family) {
    EXPECT_LT(index, std::ssize(first_of_family)) << family;
  }
}

TEST(Suite, RefusesAnIndexOutsideIt) {
  EXPECT_THROW(static_cast<void>(gold_suite().case_at(-1, 0)), Error);
  EXPECT_THROW(static_cast<void>(gold_suite().case_at(gold_suite().size(), 0)), Error);
}

}  // namespace
}  // namespace halfpixel::cases
