#include "operators/fitting.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "diagnose/problem.h"
#include "operation/operator.h"
#include "operators/profiles.h"

namespace halfpixel::conventions {
namespace {

constexpr int kExpansions = 40;
constexpr std::size_t kFirstLook = 3;    // Samples.
constexpr std::size_t kSecondLook = 24;  // Moves.
constexpr std::size_t kWorkingSet = 16;
constexpr std::size_t kCatalogues = 6;
constexpr double kWorstLoss = 16;
constexpr double kBestSize = 400;  // Of an output: it tells much, and takes little time.

using Samples = std::vector<const Sample*>;

Convention convention_of(const Choices& choices) {
  auto definition = std::make_shared<Definition>(Convention({}).definition());
  definition->choices.each.fill(choices);
  return Convention(std::move(definition));
}

// Absent where the choices do not suit the operation.
std::optional<Tensor> output_of(const Operation& operation, const Convention& convention) {
  try {
    std::vector<Tensor> outputs;
    for (const TensorLayout& each : operation.op->outputs(operation, convention)) {
      outputs.emplace_back(each.type, each.shape);
    }
    std::vector<void*> places(outputs.size());
    std::ranges::transform(outputs, places.begin(), [](Tensor& each) { return each.data(); });
    operation.op->run(operation, places, convention, {.threads = 1});
    return std::move(outputs.front());
  } catch (const Error&) {
    return {};
  }
}

// About the bits that each element's error takes, in units of the last place. Any error costs some.
double distance(const std::optional<Tensor>& own, const Tensor& other) {
  if (!own || own->shape() != other.shape()) return kWorstLoss;
  const double unit = other.scalar().is_int() ? 0 : std::ldexp(1.0, -other.scalar().precision);
  double sum = 0;
  for (std::int64_t i = 0; i < other.size(); ++i) {
    if (other.same(own->bits(i), other.bits(i))) continue;
    const double error = std::abs(other.difference(own->bits(i), other.bits(i)));
    const double units = unit == 0 ? error : error / (unit * std::abs(other.value(i)));
    sum += std::fmin(std::max(std::log2(1 + units), 1.0), kWorstLoss);
  }
  return sum == 0 ? 0 : (sum + 1) / static_cast<double>(other.size());
}

double loss_of(const Choices& choices, std::span<const Sample* const> samples) {
  const Convention convention = convention_of(choices);
  double sum = 0;
  for (const Sample* each : samples)
    sum += distance(output_of(each->operation, convention), each->output);
  return sum;
}

bool reproduces(const Choices& choices, const Samples& samples) {
  return std::ranges::all_of(samples,
                             [&](const Sample* each) { return loss_of(choices, {&each, 1}) == 0; });
}

std::unique_ptr<diagnose::Problem> problem_of(const Operation& operation) {
  return operation.op->problem(operation, {}, {.threads = 1});
}

// An operator that only moves integers has no problem, and no choices.
Scope scope_of(const Operation& operation) try {
  return problem_of(operation)->facts().scope;
} catch (const Error&) {
  return Scope::move;
}

double misfit_of(const Tensor& output) {
  return std::abs(std::log(static_cast<double>(output.size() + 1) / kBestSize));
}

// Each list has those of the best size first.
std::map<Scope, Samples> by_scope(std::span<const Sample> samples) {
  std::map<Scope, Samples> groups;
  for (const Sample& each : samples) groups[scope_of(each.operation)].push_back(&each);
  for (auto& [scope, group] : groups) {
    std::ranges::stable_sort(group, {}, [](const Sample* each) { return misfit_of(each->output); });
  }
  return groups;
}

// The changes that the search makes: of one key, or of all that a variant of explain's sets.
class Moves {
 public:
  explicit Moves(const Samples& samples) {
    std::set<std::pair<const Operator*, ElementType>> kinds;
    for (const Sample* each : samples) {
      const bool is_new = kinds.emplace(each->operation.op, each->output.layout().type).second;
      if (!is_new && problems_.size() >= kCatalogues) continue;
      try {
        problems_.push_back(problem_of(each->operation));
      } catch (const Error&) {
        continue;
      }
      for (const diagnose::Entry& entry : problems_.back()->catalogue()) {
        Choices alone;
        entry.variant->apply_to(alone);
        if (!entry.leads || alone.faults != FaultChoices{} || std::ranges::count(known_, alone) > 0)
          continue;
        known_.push_back(alone);
        variants_.push_back(entry.variant);
      }
    }
  }

  [[nodiscard]] std::vector<Choices> from(const Choices& choices) const {
    std::vector<Choices> all = one_key_away(choices);
    for (const diagnose::Variant* variant : variants_) {
      Choices changed = choices;
      variant->apply_to(changed);
      if (changed != choices && std::ranges::count(all, changed) == 0) all.push_back(changed);
    }
    return all;
  }

 private:
  std::vector<std::unique_ptr<diagnose::Problem>> problems_;
  std::vector<Choices> known_{Choices{}};
  std::vector<const diagnose::Variant*> variants_;
};

// Best first, on a few samples. Choices that give all of those are tried on the rest, and the first
// that they miss join the few.
class Search {
 public:
  explicit Search(const Samples& samples) : samples_(samples), moves_(samples) {}

  Choices run(const std::vector<Choices>& starts) {
    Choices best = starts.front();
    for (const Choices& each : starts) {
      if (reproduces(each, samples_)) return each;
    }
    add_missed(best, kWorkingSet);
    for (const Choices& each : starts) push(each);
    double least = HUGE_VAL;
    for (int left = kExpansions; !frontier_.empty() && left > 0;) {
      const auto [rank, choices] = *frontier_.begin();
      frontier_.erase(frontier_.begin());
      if (rank.first == 0) {
        if (!add_missed(choices, kFirstLook)) return choices;
        least = HUGE_VAL;
        losses_.clear();
        const auto older = std::exchange(frontier_, {});
        push(choices);
        for (const auto& [old_rank, other] : older) {
          if (frontier_.size() < kSecondLook) push(other);
        }
        continue;
      }
      if (rank.first < least) std::tie(least, best) = std::tie(rank.first, choices);
      expand(choices, left--);
    }
    return best;
  }

 private:
  using Rank = std::pair<double, std::size_t>;  // The loss, and the number of keys.

  // Returns whether there was any.
  bool add_missed(const Choices& choices, std::size_t most) {
    const std::size_t before = working_.size();
    for (const Sample* each : samples_) {
      if (working_.size() == before + most) break;
      if (loss_of(choices, {&each, 1}) > 0) working_.push_back(each);
    }
    return working_.size() > before;
  }

  // The same loss nearly always means the same outputs, which have been followed up already.
  void push(const Choices& choices) {
    const double loss = loss_of(choices, working_);
    if (losses_.insert(loss).second)
      frontier_.emplace(Rank{loss, print_choices(choices).size()}, choices);
  }

  void expand(const Choices& choices, int turn) {
    Samples missed = working_;
    std::erase_if(missed, [&](const Sample* each) { return loss_of(choices, {&each, 1}) == 0; });
    // Each turn looks at others first.
    std::ranges::rotate(
        missed, missed.begin() + static_cast<std::ptrdiff_t>(turn * kFirstLook % missed.size()));
    missed.resize(std::min(missed.size(), kFirstLook));
    const double own = loss_of(choices, missed);
    std::multimap<Rank, Choices> children;
    for (const Choices& child : moves_.from(choices)) {
      // Most moves change nothing or do great harm, which the first samples show.
      double loss = 0;
      for (std::size_t i = 0; i < missed.size() && loss < 2 * own; ++i)
        loss += loss_of(child, {&missed[i], 1});
      if (loss != own && loss < 2 * own)
        children.emplace(Rank{loss, print_choices(child).size()}, child);
    }
    std::map<double, std::size_t> alike;
    std::size_t pushed = 0;
    for (const auto& [rank, child] : children) {
      if (++alike[rank.first] > kFirstLook && rank.first > 0) continue;
      push(child);
      if (++pushed >= kSecondLook && rank.first > 0) break;
    }
  }

  const Samples& samples_;
  Moves moves_;
  Samples working_;
  std::multimap<Rank, Choices> frontier_;
  std::set<double> losses_;
};

Choices without_idle_keys(const Choices& choices, const Samples& samples) {
  std::vector<Choice> kept = print_choices(choices);
  for (std::size_t i = kept.size(); i-- > 0;) {
    std::vector<Choice> fewer = kept;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (reproduces(parse_choices(fewer).in(Scope::all), samples)) kept = std::move(fewer);
  }
  return parse_choices(kept).in(Scope::all);
}

// The keys of both. Where they differ on one, the first has its way.
Choices joined(const Choices& first, const Choices& second) {
  std::vector<Choice> keys = print_choices(first);
  for (Choice& each : print_choices(second)) {
    if (std::ranges::count(keys, each.key, &Choice::key) == 0) keys.push_back(std::move(each));
  }
  return parse_choices(keys).in(Scope::all);
}

}  // namespace

Fitted fit_convention(std::span<const Sample> samples) {
  const std::map<Scope, Samples> groups = by_scope(samples);
  // A filter shows more of a design's coordinates than nearest does, so it goes first.
  std::vector<Scope> order;
  order.reserve(groups.size());
  for (const auto& [scope, group] : groups) order.push_back(scope);
  std::ranges::stable_partition(order, [](Scope scope) { return scope != Scope::nearest; });

  std::map<Scope, Choices> found;
  std::vector<Choices> starts(1);
  Choices common;  // For every scope, unless one has choices of its own.
  Samples in_common;
  for (const Scope scope : order) {
    const Samples& group = groups.at(scope);
    std::vector<Choices> own_starts = starts;
    own_starts.insert(own_starts.begin(), common);
    Choices own = Search(group).run(own_starts);
    if (reproduces(own, group)) own = without_idle_keys(own, group);
    starts.push_back(found[scope] = own);
    Samples more = in_common;
    more.insert(more.end(), group.begin(), group.end());
    for (const Choices& both : {common, joined(common, own), joined(own, common)}) {
      if (!reproduces(both, more)) continue;
      common = both;
      in_common = more;
      found.erase(scope);
      break;
    }
  }
  ScopedChoices scoped;
  scoped.each.fill(common);
  for (const auto& [scope, own] : found) {
    if (!reproduces(common, groups.at(scope)))
      scoped.each.at(static_cast<std::size_t>(scope)) = own;
  }
  Fitted fitted{print_choices(scoped), {}};
  const Convention convention(fitted.choices);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (distance(output_of(samples[i].operation, convention), samples[i].output) > 0)
      fitted.missed.push_back(i);
  }
  return fitted;
}

std::vector<std::size_t> separating_operations(std::span<const Sample> samples,
                                               const Convention& convention,
                                               std::span<const Operation> operations) {
  constexpr std::size_t kMostTried = 32;
  std::vector<Sample> predicted;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (std::optional<Tensor> output = output_of(operations[i], convention)) {
      predicted.push_back({operations[i], std::move(*output)});
      places.push_back(i);
    }
  }
  std::map<Scope, Samples> untried = by_scope(predicted);
  std::vector<std::size_t> chosen;
  for (auto& [scope, seen] : by_scope(samples)) {
    Samples& fresh = untried[scope];
    fresh.resize(std::min(fresh.size(), kMostTried));
    const Samples few(seen.begin(), seen.begin() + static_cast<std::ptrdiff_t>(
                                                       std::min(seen.size(), kFirstLook)));
    for (const Choices& rival : one_key_away(convention.definition().choices.in(scope))) {
      if (!reproduces(rival, few)) continue;
      const auto telling = std::ranges::find_if(
          fresh, [&](const Sample* each) { return loss_of(rival, {&each, 1}) > 0; });
      if (telling == fresh.end() || !reproduces(rival, seen)) continue;
      // It stands for what the device will give, so that it also rules out the rivals after this.
      seen.insert(seen.begin(), *telling);
      chosen.push_back(places[*telling - predicted.data()]);
    }
  }
  return chosen;
}

}  // namespace halfpixel::conventions
