#include "operation/hazards.h"

#include <algorithm>
#include <utility>

#include "arithmetic/refusal.h"

namespace halfpixel::audit {

void Findings::add(Hazard hazard, const std::string& runtime) {
  auto entry = std::ranges::find_if(hazards, [&](const Hazard& each) {
    return each.name == hazard.name && each.axis == hazard.axis &&
           each.attribute == hazard.attribute &&
           (each.name != kKnownFault || each.sentence == hazard.sentence);
  });
  if (entry == hazards.end()) entry = hazards.insert(entry, std::move(hazard));
  if (!runtime.empty() && std::ranges::count(entry->runtimes, runtime) == 0) {
    entry->runtimes.push_back(runtime);
  }
}

void Findings::doubt(const std::string& runtime, const Error& refusal) {
  if (runtime.empty() || std::ranges::count(doubts, runtime, &Doubt::runtime) != 0) return;
  const std::string_view message = refusal.what();
  const std::size_t prefix = message.find(": ");  // The operator's name.
  const auto* const grounded = dynamic_cast<const conventions::Refusal*>(&refusal);
  doubts.push_back(
      {runtime, std::string(message.substr(prefix == std::string_view::npos ? 0 : prefix + 2)),
       grounded != nullptr && grounded->ground() == conventions::Ground::no_such_call});
}

bool Findings::need_others(const Question& question) const {
  return question.any_runtime || std::ranges::any_of(doubts, [&](const Doubt& each) {
           return std::ranges::count(question.runtimes, each.runtime, &Runtime::name) != 0;
         });
}

}  // namespace halfpixel::audit
