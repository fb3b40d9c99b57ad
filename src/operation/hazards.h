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

inline constexpr std::string_view kIgnoredAttribute = "ignored-attribute";
inline constexpr std::string_view kKnownFault = "known-fault";
inline constexpr std::string_view kExportMismatch = "export-mismatch";

// Counting the outputs that differ takes far longer than finding one, so a sweep asks for reasons.
enum class Detail : std::uint8_t { reason, figures };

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
  Detail detail = Detail::figures;  // What each hazard's sentence has.
};

struct Hazard {
  std::string_view name{};
  std::optional<std::int64_t> axis{};
  std::string attribute{};
  std::string sentence{};
  std::vector<std::string> runtimes{};  // Empty if only other honest arithmetic is affected.
};

// What a runtime or the source makes of the node is not known.
struct Doubt {
  std::string runtime{};
  std::string reason{};
  bool is_refused = false;  // By the package itself, and not just by its profile.
};

struct Findings {
  std::vector<Hazard> hazards{};
  std::vector<Doubt> doubts{};

  // Runtimes share one entry for a name, axis and attribute, unless each has its own fault. An
  // empty `runtime` names none.
  void add(Hazard hazard, const std::string& runtime);
  void doubt(const std::string& runtime, const Error& refusal);

  // Whether other honest arithmetic counts, as it must for a runtime whose profile has no word.
  [[nodiscard]] bool need_others(const Question& question) const;
};

}  // namespace halfpixel::audit
