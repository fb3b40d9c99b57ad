// Where runtimes will disagree on a node, from its attributes and shapes alone. docs/audit.md
// describes each hazard.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/convention.h"

namespace halfpixel::audit {

struct Runtime {
  std::string name{};
  std::optional<Convention> convention{};  // Absent for one that gives the answer.
  bool rewrites_chains = false;            // Its optimiser drops the quantizers around a Resize.
};

struct Question {
  // What the runtimes are compared with; the answer if absent.
  std::optional<Convention> against{};
  std::vector<Runtime> runtimes{};
  bool any_runtime = false;  // What other honest arithmetic would do counts too.
  bool exported_by_pytorch = false;
};

struct Hazard {
  std::string_view name{};
  std::optional<std::int64_t> axis{};
  std::string attribute{};
  std::string sentence{};
  std::vector<std::string> runtimes{};  // Empty if only other honest arithmetic is affected.
};

// A profile does not model the node.
struct Doubt {
  std::string runtime{};
  std::string reason{};
};

struct Findings {
  std::vector<Hazard> hazards{};
  std::vector<Doubt> doubts{};

  // Runtimes share one entry for a name, axis and attribute. An empty `runtime` names none.
  void add(Hazard hazard, const std::string& runtime);
  void doubt(const std::string& runtime, const Error& refusal);

  // Whether other honest arithmetic counts, as it must for a runtime whose profile has no word.
  [[nodiscard]] bool need_others(const Question& question) const;
};

}  // namespace halfpixel::audit
