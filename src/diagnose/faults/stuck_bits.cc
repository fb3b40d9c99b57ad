// stuck-bit: one bit of the output or of the input is held, perhaps in one lane of a vector alone.
#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "diagnose/faults/altered_input.h"

namespace halfpixel::diagnose {
namespace {

using std::to_string;

constexpr std::string_view kName = "stuck-bit";

struct Bit {
  int place = 0;
  bool is_set = false;

  [[nodiscard]] std::uint64_t mask() const { return std::uint64_t{1} << place; }
  [[nodiscard]] std::uint64_t held(std::uint64_t bits) const {
    return is_set ? bits | mask() : bits & ~mask();
  }
  [[nodiscard]] std::string sentence(const std::string& where) const {
    return "Bit " + to_string(place) + " of " + where + " is always " + (is_set ? "1." : "0.");
  }
};

struct Lane {
  Run run;
  std::int64_t count = 1;
  std::int64_t index = 0;

  [[nodiscard]] bool has(std::int64_t position) const {
    return run.index_of(position) % count == index;
  }
  [[nodiscard]] std::string name() const {
    if (count == 1) return "the output";
    if (count == run.length())
      return "the output at index " + to_string(index) + " of " + run.name();
    return "the output in lane " + to_string(index) + " of " + to_string(count) + ", along " +
           run.name() + ",";
  }
};

class WithStuckBit final : public Relayed {
 public:
  WithStuckBit(std::unique_ptr<Prediction> inner, Bit bit, const Lane& lane)
      : Relayed(std::move(inner)), bit_(bit), lane_(lane) {}

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    const std::uint64_t bits = inner().bits_at(position);
    return lane_.has(position) ? bit_.held(bits) : bits;
  }

  bool admits(std::int64_t position, std::uint64_t own, std::uint64_t observed,
              Tolerance tolerance) override {
    if (!lane_.has(position)) return Relayed::admits(position, own, observed, tolerance);
    own = inner().bits_at(position);
    return bit_.held(observed) == observed &&
           (Relayed::admits(position, own, observed, tolerance) ||
            Relayed::admits(position, own, observed ^ bit_.mask(), tolerance));
  }

 private:
  Bit bit_;
  const Lane& lane_;
};

class StuckOutput final : public Fault {
 public:
  StuckOutput(Bit bit, const Lane& lane)
      : Fault(Slot::bit, kName, bit.sentence(lane.name()),
              cost::kOneSetting + (2 * std::log2(static_cast<double>(lane.count)))),
        bit_(bit),
        lane_(lane) {}

  [[nodiscard]] std::unique_ptr<Prediction> predict(const Hypothesis& rest, const Tensor& data,
                                                    const Predict& without) const override {
    return std::make_unique<WithStuckBit>(without(rest, data), bit_, lane_);
  }

 private:
  Bit bit_;
  Lane lane_;
};

class StuckInput final : public InputFault {
 public:
  StuckInput(const Tensor& own, Bit bit)
      : InputFault(own, kName, bit.sentence("the input"), cost::kOneSetting), bit_(bit) {}

 private:
  [[nodiscard]] Altered altered(const Tensor& data) const override {
    Altered result{data};
    for (std::int64_t i = 0; i < data.size(); ++i) result.data.set_bits(i, bit_.held(data.bits(i)));
    return result;
  }

  Bit bit_;
};

// What all the elements of a lane have in common.
struct Common {
  std::uint64_t set = ~std::uint64_t{0};
  std::uint64_t clear = ~std::uint64_t{0};

  void add(std::uint64_t bits) {
    set &= bits;
    clear &= ~bits;
  }
};

struct Suspect {
  Bit bit;
  Lane lane;
  std::int64_t mended = 0;  // The answer's elements that it changes.
};

void add_suspects(const Judge& judge, const Run& run, std::int64_t lanes,
                  std::vector<Suspect>& all) {
  constexpr std::int64_t kMostSeen = 1 << 16;
  const Tensor& observed = judge.observed();
  const Tensor& answer = judge.problem().answer();
  const std::int64_t seen = std::min(observed.size(), kMostSeen);
  std::vector<Common> common(lanes);
  for (std::int64_t i = 0; i < seen; ++i) common[run.index_of(i) % lanes].add(observed.bits(i));
  const auto width = static_cast<std::size_t>(observed.scalar().bits);
  std::vector<std::int64_t> mended(lanes * width);
  for (std::int64_t i = 0; i < seen; ++i) {
    const std::int64_t lane = run.index_of(i) % lanes;
    const std::uint64_t bits = answer.bits(i);
    for (std::uint64_t off = (common[lane].set & ~bits) | (common[lane].clear & bits); off != 0;
         off &= off - 1) {
      const auto place = static_cast<std::size_t>(std::countr_zero(off));
      if (place < width) ++mended[(lane * width) + place];
    }
  }
  const auto most = std::ranges::max_element(mended);
  const auto lane = static_cast<std::int64_t>((most - mended.begin()) / width);
  const auto place = static_cast<int>((most - mended.begin()) % width);
  all.push_back({{place, ((common[lane].set >> place) & 1) != 0}, {run, lanes, lane}, *most});
}

}  // namespace

void propose_stuck_bits(Judge& judge, const Propose& propose) {
  constexpr std::int64_t kLeastMended = 3;
  constexpr std::int64_t kMostLanes = 64;
  std::vector<Suspect> all;
  for (const Run& run : Run::all_of(judge.observed().shape())) {
    for (std::int64_t lanes = all.empty() ? 1 : 2; lanes <= kMostLanes; lanes *= 2) {
      add_suspects(judge, run, std::min(lanes, run.length()), all);
      if (lanes >= run.length()) break;
    }
  }
  if (all.empty()) return;
  const Suspect& best = *std::ranges::max_element(all, {}, &Suspect::mended);
  // Each value of the lane is one more that has the bit by no chance.
  constexpr std::size_t kLeastValues = 8;
  std::set<std::uint64_t> values;
  for (std::int64_t i = 0; i < judge.observed().size() && values.size() < kLeastValues; ++i) {
    if (best.lane.has(i)) values.insert(judge.observed().bits(i));
  }
  if (best.mended >= kLeastMended && values.size() == kLeastValues)
    propose(std::make_unique<StuckOutput>(best.bit, best.lane));
}

void propose_stuck_input_bits(Judge& judge, const Propose& propose) {
  const Tensor& input = judge.problem().input();
  if (!input.scalar().is_int() || input.scalar().bits > 16 ||
      !judge.problem().facts().takes_any_input)
    return;
  for (int place = 0; place < input.scalar().bits; ++place) {
    for (const bool is_set : {false, true}) {
      if (!propose(std::make_unique<StuckInput>(input, Bit{place, is_set}))) return;
    }
  }
}

}  // namespace halfpixel::diagnose
