// A pass sums slabs: all that the earlier passes make of one of its samples. It keeps the last few
// in a ring, since neighbouring outputs share them. The axis that shrinks most comes first, so no
// pass makes more numbers than the input or the output has.
#include "operators/resize/cpu/exact_passes.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <memory>
#include <utility>

#include "core/parallel.h"
#include "cpu/workspace.h"

namespace halfpixel::cpu {
namespace {

// A number is its limbs, then a word that says which non-finite terms it has (R7).
constexpr std::uint64_t kPlusInfinity = 1;
constexpr std::uint64_t kMinusInfinity = 2;
constexpr std::uint64_t kNan = kPlusInfinity | kMinusInfinity;

// What one thread knows of a pass.
struct Pass {
  std::int64_t box_length = 1;  // It makes this many outputs at a time.
  std::int64_t begin = 0, end = 0;
  std::int64_t slab_numbers = 1;
  std::int64_t* held = nullptr;  // The sample whose slab is in each slot of the ring, or -1.
  std::uint64_t* ring = nullptr;
  std::uint64_t* divisor = nullptr;
};

// The first pass's slabs are single samples, which are cheap to read again.
int ring_slots(const Dimension& dimension, std::size_t pass) {
  return pass == 0 ? std::min(dimension.width(), 8) : dimension.width();
}

// About how many samples have weight: those between the two ends, unless the taps leave gaps.
double samples_read(const Dimension& dimension) {
  if (dimension.taps == nullptr) return static_cast<double>(dimension.length);
  const AxisTaps& taps = *dimension.taps;
  const double span =
      std::max(taps.first.front() + taps.count.front(), taps.first.back() + taps.count.back()) -
      std::min(taps.first.front(), taps.first.back());
  return std::min(span, static_cast<double>(dimension.length) * dimension.width());
}

BinaryNumber read_sample(const TypeFacts& type, const std::byte* sample) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, sample, static_cast<std::size_t>(type.bytes()));
  return decode_bits(type, bits);
}

}  // namespace

// Of the samples that are finite and not zero.
struct ExactPasses::Exponents {
  int least = INT_MAX;
  int greatest = INT_MIN;
};

template <class Length>
double ExactPasses::bytes_for(int limbs, const Length& length) const {
  double slab = 1;
  double numbers = 2;  // For the division.
  double slots = 0;
  for (std::size_t pass = 0; pass < passes_; ++pass) {
    if (pass > 0) slab *= static_cast<double>(length(pass - 1));
    slots += ring_slots(dimensions_[pass], pass);
    numbers += ring_slots(dimensions_[pass], pass) * slab + 1;
  }
  return static_cast<double>(passes_ * sizeof(Pass)) + 8 * (slots + (numbers + slab) * (limbs + 1));
}

// One thread's share of a run.
class ExactPasses::Evaluation {
 public:
  Evaluation(const ExactPasses& plan, int limbs, int exponent, std::span<std::byte> workspace)
      : plan_(plan),
        last_(plan.passes_ - 1),
        limbs_(limbs),
        words_(limbs + 1),
        exponent_(exponent),
        passes_(reinterpret_cast<Pass*>(workspace.data()), plan.passes_) {
    std::uninitialized_default_construct(passes_.begin(), passes_.end());
    choose_box(static_cast<double>(workspace.size()));
    auto* next = reinterpret_cast<std::uint64_t*>(passes_.data() + passes_.size());
    const auto take = [&](std::int64_t words) { return (next += words) - words; };
    std::int64_t slab = 1;
    for (std::size_t pass = 0; pass <= last_; ++pass) {
      if (pass > 0) slab *= passes_[pass - 1].box_length;
      const int slots = ring_slots(dimension(pass), pass);
      passes_[pass].held = reinterpret_cast<std::int64_t*>(take(slots));
      passes_[pass].ring = take(slots * slab * words_);
      passes_[pass].divisor = take(words_);
    }
    sums_ = take(slab * words_);
    scratch_ = take(2 * words_);
  }

  // A unit is one output of the last pass, in one box of one block.
  void run(const std::byte* input, std::byte* output, int thread, int threads) {
    const std::int64_t length = dimension(last_).length;
    Int128 units = Int128{plan_.blocks_} * length;
    for (std::size_t pass = 0; pass < last_; ++pass) units *= boxes_along(pass);
    const auto end = static_cast<std::int64_t>(units * (thread + 1) / threads);
    for (auto unit = static_cast<std::int64_t>(units * thread / threads); unit < end;) {
      Pass& last = passes_[last_];
      last.begin = unit % length;
      last.end = std::min(length, last.begin + end - unit);
      run_box(unit / length, input, output);
      unit += last.end - last.begin;
    }
  }

 private:
  [[nodiscard]] const Dimension& dimension(std::size_t pass) const {
    return plan_.dimensions_[pass];
  }
  [[nodiscard]] std::int64_t boxes_along(std::size_t pass) const {
    return divide_up(dimension(pass).length, passes_[pass].box_length);
  }

  // Neighbouring boxes repeat the sums that they share, so they are as large as memory allows.
  void choose_box(double bytes) {
    for (std::size_t pass = 0; pass < last_; ++pass) {
      passes_[pass].box_length = dimension(pass).length;
    }
    const auto length = [&](std::size_t pass) { return passes_[pass].box_length; };
    while (plan_.bytes_for(limbs_, length) > bytes) {
      Pass& longest = *std::ranges::max_element(passes_, {}, &Pass::box_length);
      longest.box_length = divide_up(longest.box_length, 2);
    }
  }

  void run_box(std::int64_t index, const std::byte* input, std::byte* output) {
    for (std::size_t pass = 0; pass < last_; ++pass) {
      Pass& each = passes_[pass];
      each.begin = index % boxes_along(pass) * each.box_length;
      each.end = std::min(each.begin + each.box_length, dimension(pass).length);
      passes_[pass + 1].slab_numbers = each.slab_numbers * (each.end - each.begin);
      index /= boxes_along(pass);
    }
    for (const Dimension& each : std::span(plan_.dimensions_).subspan(passes_.size())) {
      input += index % each.length * each.input_stride;
      output += index % each.length * each.output_stride;
      index /= each.length;
    }
    const Multiword denominator(scratch_ + words_, limbs_);
    denominator.assign(plan_.map_.denominator);
    empty_ring(last_);
    for (std::int64_t j = passes_[last_].begin; j < passes_[last_].end; ++j) {
      sum_taps(last_, j, input, sums_);
      round_slab(last_, j, sums_, denominator, output);
    }
  }

  void empty_ring(std::size_t pass) const {
    std::fill_n(passes_[pass].held, ring_slots(dimension(pass), pass), -1);
  }

  void load(const std::byte* sample, std::uint64_t* number) const {
    const BinaryNumber read = read_sample(plan_.input_, sample);
    const auto size = static_cast<Int128>(read.magnitude);
    const Multiword value(number, limbs_);
    value.assign((read.negative ? -size : size) - plan_.map_.input_zero);
    if (size != 0 && read.exponent != exponent_) value.shift_left(read.exponent - exponent_);
    const std::uint64_t infinity = read.negative ? kMinusInfinity : kPlusInfinity;
    number[limbs_] = read.kind == BinaryNumber::Class::finite ? 0
                     : read.kind == BinaryNumber::Class::nan  ? kNan
                                                              : infinity;
  }

  // What the passes before `pass` make of the samples at `input`.
  void make_slab(std::size_t pass, const std::byte* input, std::uint64_t* slab) const {
    if (pass == 0) {
      load(input, slab);
      return;
    }
    const Pass& earlier = passes_[pass - 1];
    empty_ring(pass - 1);
    for (std::int64_t j = earlier.begin; j < earlier.end; ++j) {
      sum_taps(pass - 1, j, input, slab + (j - earlier.begin) * earlier.slab_numbers * words_);
    }
  }

  void sum_taps(std::size_t pass, std::int64_t j, const std::byte* input,
                std::uint64_t* sums) const {
    const Pass& state = passes_[pass];
    const AxisTaps& taps = *dimension(pass).taps;
    const std::int64_t slab_words = state.slab_numbers * words_;
    const int slots = ring_slots(dimension(pass), pass);
    std::fill_n(sums, slab_words, 0);
    const std::uint64_t* weight = taps.numerators.data() + j * taps.stride * taps.limbs;
    std::int32_t sample = taps.first[static_cast<std::size_t>(j)];
    const std::int32_t end = sample + taps.count[static_cast<std::size_t>(j)];
    for (int slot = sample % slots; sample < end;
         ++sample, weight += taps.limbs, slot = slot + 1 == slots ? 0 : slot + 1) {
      if (std::all_of(weight, weight + taps.limbs, [](auto limb) { return limb == 0; })) continue;
      std::uint64_t* const slab = state.ring + slot * slab_words;
      if (state.held[slot] != sample) {
        make_slab(pass, input + sample * dimension(pass).input_stride, slab);
        state.held[slot] = sample;
      }
      const bool negative = (weight[taps.limbs - 1] >> 63) != 0;
      for (std::int64_t at = 0; at < slab_words; at += words_) {
        Multiword(sums + at, limbs_).add_product({slab + at, limbs_}, weight, taps.limbs);
        const std::uint64_t terms = slab[at + limbs_];
        sums[at + limbs_] |= negative ? (terms >> 1 | terms << 1) & kNan : terms;
      }
    }
  }

  // For output j of a pass. `later` is what the later passes divide by.
  void round_slab(std::size_t pass, std::int64_t j, std::uint64_t* sums, Multiword later,
                  std::byte* output) const {
    const AxisTaps& taps = *dimension(pass).taps;
    const Multiword divisor(passes_[pass].divisor, limbs_);
    divisor.assign(0);
    divisor.add_product(later, taps.sums.data() + j * taps.limbs, taps.limbs);
    output += j * dimension(pass).output_stride;
    if (pass == 0) {
      const std::uint64_t bits =
          round_to_bits(plan_.output_, quotient(sums, divisor), plan_.map_.output_zero);
      std::memcpy(output, &bits, static_cast<std::size_t>(plan_.output_.bytes()));
      return;
    }
    const Pass& earlier = passes_[pass - 1];
    for (std::int64_t i = earlier.begin; i < earlier.end; ++i) {
      round_slab(pass - 1, i, sums + (i - earlier.begin) * earlier.slab_numbers * words_, divisor,
                 output);
    }
  }

  [[nodiscard]] BinaryNumber quotient(std::uint64_t* sum, Multiword divisor) const {
    if (sum[limbs_] == kNan) return {.kind = BinaryNumber::Class::nan};
    if (sum[limbs_] != 0) return {BinaryNumber::Class::infinite, sum[limbs_] == kMinusInfinity};
    const Multiword dividend(scratch_, limbs_);
    dividend.assign(0);
    dividend.add_product({sum, limbs_}, &plan_.map_.numerator, 1);
    BinaryNumber result = dividend.divide(divisor, rounding_bits(plan_.output_));
    result.exponent += exponent_ + plan_.map_.exponent;
    return result;
  }

  const ExactPasses& plan_;
  std::size_t last_;
  int limbs_;
  std::int64_t words_;
  int exponent_;  // Numbers count units of 2^exponent_.
  std::span<Pass> passes_;
  std::uint64_t* sums_ = nullptr;
  std::uint64_t* scratch_ = nullptr;
};

ExactPasses::ExactPasses(const Nest& nest, const OutputMap& map)
    : nest_(nest),
      map_(map),
      input_(facts_of(nest.input_type)),
      output_(facts_of(nest.output_type)),
      dimensions_{nest.channel, nest.x, nest.y} {
  dimensions_.insert(dimensions_.end(), nest.outer.begin(), nest.outer.end());
  dimensions_.insert(dimensions_.end(), nest.batch.begin(), nest.batch.end());
  std::ranges::sort(dimensions_, {}, [](const Dimension& each) {
    return std::pair(each.taps == nullptr, static_cast<double>(each.length) / samples_read(each));
  });

  double samples = 1;
  double outputs = 1;
  double products = 0;
  for (const Dimension& each : dimensions_) {
    if (each.taps == nullptr) {
      blocks_ *= each.length;
      continue;
    }
    ++passes_;
    weight_bits_ += each.taps->weight_bits;
    samples *= samples_read(each);
    outputs *= static_cast<double>(each.length);
    products = products * samples_read(each) + outputs * each.width() * each.taps->limbs;
  }
  block_bytes_ = std::max(samples * input_.bytes(), outputs * output_.bytes());
  const int limbs = limbs_for(input_.bits + 16);  // Ordinary floats span a few binades.
  const double division = kLeastCycles + rounding_bits(output_) * (12.0 + 6 * limbs);
  cycles_ = static_cast<double>(blocks_) *
            (50 * samples + products * (10 + 5 * limbs) + outputs * division);
}

// Threads that share a block repeat the slabs where they meet.
std::int64_t ExactPasses::most_threads() const {
  return blocks_ * divide_up(dimensions_[passes_ - 1].length, 8);
}

// The sign and the division take 3 bits.
int ExactPasses::limbs_for(int sample_bits) const {
  const int mapped =
      std::max(sample_bits + bit_length(map_.numerator), bit_length(map_.denominator));
  return (weight_bits_ + mapped + 3 + 63) / 64;
}

int ExactPasses::most_limbs() const {
  return limbs_for(input_.bits + 1 + 2 * (1 - input_.min_exponent));
}

std::ptrdiff_t ExactPasses::least_bytes() const {
  const double bytes = bytes_for(most_limbs(), [](std::size_t /*pass*/) { return 1; });
  return round_up(static_cast<std::int64_t>(bytes), kCacheLine);
}

std::ptrdiff_t ExactPasses::workspace_bytes(int threads) const {
  const double whole =
      bytes_for(most_limbs(), [&](std::size_t pass) { return dimensions_[pass].length; });
  // Memory in step with the tensors keeps the number of boxes, and so of repeated sums, bounded.
  const double share = std::max(0x1p24, 2 * block_bytes_) / threads;
  const auto bytes = static_cast<std::int64_t>(std::min(whole, share));
  return threads * std::max<std::int64_t>(least_bytes(), round_up(bytes, kCacheLine));
}

void ExactPasses::survey(std::size_t dimensions, const std::byte* sample,
                         Exponents& exponents) const {
  if (dimensions == 0) {
    if (const BinaryNumber number = read_sample(input_, sample); number.magnitude != 0) {
      exponents.least = std::min(exponents.least, number.exponent);
      exponents.greatest = std::max(exponents.greatest, number.exponent);
    }
    return;
  }
  const Dimension& each = dimensions_[dimensions - 1];
  const auto visit = [&](std::int64_t from, std::int64_t to) {
    for (; from < to; ++from) survey(dimensions - 1, sample + from * each.input_stride, exponents);
  };
  if (each.taps == nullptr) {
    visit(0, each.length);
    return;
  }
  std::int64_t low = 0;  // The latest run of samples that have been seen.
  std::int64_t high = 0;
  for (std::int64_t j = 0; j < each.length; ++j) {
    const std::int64_t first = each.first(j);
    const std::int64_t end = first + each.taps->count[static_cast<std::size_t>(j)];
    if (first > high || end < low) low = high = first;
    visit(first, low);
    visit(high, end);
    low = std::min(low, first);
    high = std::max(high, end);
  }
}

void ExactPasses::run(const std::byte* input, std::byte* output, std::span<std::byte> workspace,
                      int threads, const Execution& execution) const {
  Exponents exponents;
  if (input_.is_float()) survey(dimensions_.size(), input, exponents);
  if (exponents.least > exponents.greatest) exponents = {0, 0};
  const int limbs =
      limbs_for(input_.is_float() ? exponents.greatest - exponents.least + input_.precision
                                  : input_.bits + 1);
  const std::size_t share = workspace.size() / threads / kCacheLine * kCacheLine;
  parallel_for(execution, threads, [&](int thread) {
    Evaluation(*this, limbs, exponents.least, workspace.subspan(thread * share, share))
        .run(input, output + nest_.output_offset, thread, threads);
  });
}

}  // namespace halfpixel::cpu
