#include "operators/resize/conventions/axis_table.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "halfpixel/error.h"
#include "operators/resize/conventions/axis_faults.h"
#include "operators/resize/conventions/tap_weights.h"
#include "operators/resize/geometry/axis_taps.h"

namespace halfpixel::conventions {
namespace {

// The least k for which value·2^k is whole, or 0.
int fraction_bits_of(double value) {
  const BinaryNumber number = binary_of(value);
  const auto magnitude = static_cast<std::uint64_t>(number.magnitude);
  return magnitude == 0 ? 0 : std::max(0, -number.exponent - std::countr_zero(magnitude));
}

}  // namespace

class AxisTable::Builder {
 public:
  Builder(const ResizeSpec& spec, std::size_t axis, const Choices& choices)
      : axis_(axis),
        length_(spec.axes[axis].input_length),
        outputs_(spec.axes[axis].output_length),
        nearest_(spec.mode == ResizeMode::nearest),
        keeps_zeros_(choices.output.zero_weights_count),
        seam_reads_zero_(choices.faults.seam_reads_zero),
        is_sound_(choices.faults == FaultChoices{}),
        choices_(choices.weights),
        faults_(spec, axis, choices.faults),
        coordinates_(spec, axis, choices),
        filter_(spec, axis, choices, coordinates_),
        bits_(nearest_ ? 0 : choices_.bits) {
    const double tap_bytes =
        24 + (choices_.word_bits ? sizeof(double) : 0) + (keeps_numerators() ? sizeof(BigInt) : 0);
    require_affordable_tables(static_cast<double>(outputs_) * tap_bytes *
                              (1 + (nearest_ ? 1 : filter_.most_taps())));
    pages_.resize(static_cast<std::size_t>((outputs_ + kPage - 1) / kPage));
    if (!nearest_ && choices_.bits) {
      plain_pitch_ = static_cast<std::int64_t>(filter_.most_taps());
      plain_weights_.resize(static_cast<std::size_t>(plain_pitch_));
    }
    if (!nearest_ && choices_.bits && choices_.word_bits) {
      bits_ = bits_that_fit(*choices_.bits, *choices_.word_bits);
    }
    if (bits_) bounds.denominator = std::ldexp(1, *bits_);
  }

  Taps at(std::int64_t j) {
    std::vector<Entry>& page = pages_[static_cast<std::size_t>(j) / kPage];
    if (page.empty()) page.resize(static_cast<std::size_t>(std::min(kPage, outputs_)));
    Entry& entry = page[static_cast<std::size_t>(j) % kPage];
    if (!entry.ready) work_out(j, entry);
    return {entry.outside,
            {samples_.data() + entry.begin, entry.count},
            {weights_.data() + entry.begin, entry.count}};
  }

  void complete() {
    const std::size_t taps = static_cast<std::size_t>(outputs_) *
                             (nearest_ ? 1 : static_cast<std::size_t>(filter_.most_taps()) - 1);
    if (samples_.empty()) {
      samples_.reserve(taps);
      weights_.reserve(taps);
    }
    for (std::int64_t j = 0; j < outputs_; ++j) at(j);
  }

  [[nodiscard]] Ratio exact_weight(std::int64_t j, std::size_t tap) const {
    const Entry& entry =
        pages_[static_cast<std::size_t>(j) / kPage][static_cast<std::size_t>(j) % kPage];
    if (keeps_numerators()) {
      return {numerators_[entry.begin + tap], denominators_[entry.denominator]};
    }
    const auto shift = static_cast<int>(entry.denominator);
    const BigInt common = BigInt(1) << shift;
    if (bits_)
      return {static_cast<std::int64_t>(std::ldexp(weights_[entry.begin + tap], shift)), common};
    const auto [top, bottom] = Ratio::of(weights_[entry.begin + tap]);
    return {top * (common >> msb(bottom)), common};
  }

  OutputTaps describe(std::int64_t j) {
    const Taps taps = at(j);
    const Ratio c = coordinates_.at(j).exact();
    OutputTaps text{to_text(Fraction(c.top, c.bottom)),
                    {taps.samples.begin(), taps.samples.end()},
                    {},
                    (BigInt(1) << bits_.value_or(0)).str()};
    for (std::size_t tap = 0; tap < taps.samples.size(); ++tap) {
      const Ratio weight = exact_weight(j, tap);
      text.numerators.push_back(weight.top.str());
      text.denominator = weight.bottom.str();
    }
    return text;
  }

  [[nodiscard]] std::optional<int> fraction_bits() const { return bits_; }

  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(outputs_) * sizeof(Entry) + samples_.size() * (4 + 8) +
           plain_weights_.size() * sizeof(double) + weighed_.size() * sizeof(PlainTaps) +
           (numerators_.size() + denominators_.size()) * sizeof(BigInt);
  }

  TableBounds bounds;

 private:
  struct Entry {
    std::size_t begin = 0;
    std::size_t count = 0;
    // Its place in denominators_, or else its logarithm.
    std::uint32_t denominator = 0;
    bool ready = false;
    bool outside = false;
  };

  // Else the doubles are the weights exactly.
  [[nodiscard]] bool keeps_numerators() const { return !bits_ && !filter_.is_floating(); }

  [[noreturn]] void refuse(std::int64_t j, const char* fault) const {
    throw Error("resize: the weights of output " + std::to_string(j) + " on axis " +
                std::to_string(axis_) + fault);
  }

  // Fills exact_ or floating_, and returns the denominator of the former.
  BigInt weigh(std::int64_t j, const Coordinate& c) {
    if (const std::optional<Extrapolation> line = faults_.extrapolation(c)) {
      const auto& [first, t] = *line;
      if (!filter_.is_floating()) {
        exact_ = {{first, t.bottom - t.top}, {first + 1, t.top}};
        return t.bottom;
      }
      const Floating weight(t.nearest(choices_.precision), choices_.precision);
      floating_ = {{first, 1 - weight}, {first + 1, weight}};
      return 1;
    }
    BigInt sum =
        filter_.is_floating() ? BigInt(filter_.floating(c, floating_)) : filter_.exact(c, exact_);
    if (sum == 0) refuse(j, " sum to zero, so it has no value (R5)");
    return sum;
  }

  // The usual entries need no big number, and skip the general steps.
  [[nodiscard]] double plain_coordinate(std::int64_t j) const {
    return is_sound_ ? coordinates_.plain_at(j) : NAN;
  }

  // It weighs every entry, so it keeps the plain ones for when they are asked for.
  int bits_that_fit(int most, int word_bits) {
    plain_weights_.resize(static_cast<std::size_t>(outputs_ * plain_pitch_));
    weighed_.resize(static_cast<std::size_t>(outputs_));
    double largest = 0;
    for (std::int64_t j = 0; j < outputs_; ++j) {
      double* const weights = &plain_weights_[j * plain_pitch_];
      weighed_[j] = filter_.plain(plain_coordinate(j), weights);
      if (weighed_[j].count > 0) {
        largest = std::max(largest, *std::max_element(weights, weights + weighed_[j].count));
        continue;
      }
      const auto c = coordinates_.inside(j);
      if (!c) continue;
      const BigInt sum = weigh(j, *c);
      for (const auto& tap : floating_) largest = std::max(largest, tap.weight.value());
      for (const auto& tap : exact_) largest = std::max(largest, Ratio{tap.weight, sum}.nearest());
    }
    int bits = most;
    while (bits > 0 && std::ldexp(largest, bits) + 0.5 >= std::ldexp(1, word_bits - 1)) --bits;
    return bits;
  }

  // Fills binary_ with fixed-point weights.
  void quantize(std::int64_t j, const BigInt& sum, int bits) {
    const auto one = static_cast<double>(std::int64_t{1} << bits);
    for (const auto& [sample, weight] : floating_) {
      binary_.push_back({sample, round_whole(weight.value() * one, choices_.rounding)});
    }
    for (const auto& [sample, weight] : exact_) {
      const BigInt whole = Ratio{weight, sum}.scaled(bits).rounded(choices_.rounding);
      binary_.push_back({sample, whole.convert_to<double>()});
    }
    double left = one;
    double total = 0;
    for (const auto& tap : binary_) {
      left -= tap.weight;
      total += std::abs(tap.weight);
    }
    if (!(total < 0x1p52)) refuse(j, " take more than 52 bits in fixed point");
    if (choices_.sum == WeightSum::first) binary_.front().weight += left;
    if (choices_.sum == WeightSum::largest) {
      std::ranges::max_element(binary_, {}, &Tap<double>::weight)->weight += left;
    }
    for (auto& tap : binary_) tap.weight *= 1 / one;
  }

  [[nodiscard]] bool counts(std::int64_t sample, bool zero) const {
    const bool is_cut = seam_reads_zero_ && (sample < readable_.begin || sample >= readable_.end);
    return sample != kNoSample && !is_cut && (keeps_zeros_ || !zero);
  }

  void append(std::int64_t sample, double weight) {
    samples_.push_back(
        static_cast<std::int32_t>(std::clamp(sample, readable_.begin, readable_.end - 1)));
    weights_.push_back(weight);
  }

  // Each returns what Entry::denominator holds.
  std::uint32_t append_exact(BigInt sum) {
    BigInt common = sum;
    for (const auto& tap : exact_) {
      if (common != 1) common = gcd(common, abs(tap.weight));
    }
    sum /= common;
    for (const auto& [sample, weight] : exact_) {
      if (!counts(sample, weight == 0)) continue;
      numerators_.push_back(weight / common);
      append(sample, Ratio{numerators_.back(), sum}.nearest());
    }
    bounds.denominator = std::max(bounds.denominator, Ratio{sum}.nearest());
    denominators_.push_back(std::move(sum));
    return static_cast<std::uint32_t>(denominators_.size() - 1);
  }

  std::uint32_t append_fixed(std::int64_t j, const BigInt& sum, int bits) {
    binary_.clear();
    quantize(j, sum, bits);
    for (const auto& [sample, weight] : binary_) {
      if (counts(sample, weight == 0)) append(sample, weight);
    }
    return static_cast<std::uint32_t>(bits);
  }

  std::uint32_t append_floating(std::int64_t j) {
    const auto finite = [](const Tap<Floating>& tap) { return std::isfinite(tap.weight.value()); };
    if (!std::ranges::all_of(floating_, finite))
      refuse(j, " overflow in the convention's precision");
    int bits = 0;
    for (const auto& [sample, weight] : floating_) {
      if (!counts(sample, weight.value() == 0)) continue;
      append(sample, weight.value());
      bits = std::max(bits, fraction_bits_of(weight.value()));
    }
    bounds.denominator = std::max(bounds.denominator, std::ldexp(1, bits));
    return static_cast<std::uint32_t>(bits);
  }

  // As append_fixed(). False if the entry is not a plain one.
  bool append_plain(std::int64_t j, int bits, Entry& entry) {
    const bool is_weighed = !weighed_.empty();
    double* const weights = plain_weights_.data() + (is_weighed ? j * plain_pitch_ : 0);
    const auto [first, count] =
        is_weighed ? weighed_[j] : filter_.plain(plain_coordinate(j), weights);
    if (count == 0) return false;
    const auto one = static_cast<double>(std::int64_t{1} << bits);
    const double unit = 1 / one;
    const Rounding rounding = choices_.rounding;
    double total = 0;
    for (std::int32_t i = 0; i < count; ++i) {
      const double whole = round_whole(weights[i] * one, rounding);
      if (whole == 0 && !keeps_zeros_) continue;
      total += std::abs(whole);
      samples_.push_back(first + i);
      weights_.push_back(whole * unit);
    }
    if (!(total < 0x1p52)) refuse(j, " take more than 52 bits in fixed point");
    entry.count = samples_.size() - entry.begin;
    entry.denominator = static_cast<std::uint32_t>(bits);
    bounds.gain = std::max(bounds.gain, total * unit);
    bounds.width = std::max(bounds.width, entry.count);
    return true;
  }

  bool append_plain_nearest(std::int64_t j, Entry& entry) {
    const double c = plain_coordinate(j);
    if (std::isnan(c)) return false;
    readable_ = {0, length_};
    append(coordinates_.nearest(c), 1);
    entry.count = 1;
    return true;
  }

  void work_out(std::int64_t j, Entry& entry) {
    entry.begin = samples_.size();
    const bool is_plain = nearest_ ? append_plain_nearest(j, entry)
                                   : bits_ && choices_.sum == WeightSum::uncorrected &&
                                         append_plain(j, *bits_, entry);
    if (!is_plain) append_any(j, entry);
    entry.ready = true;
  }

  void append_any(std::int64_t j, Entry& entry) {
    const auto c = faults_.at_border(coordinates_.inside(j));
    if (!c) {
      entry.outside = bounds.any_outside = true;
      return;
    }
    readable_ = faults_.readable(coordinates_, j);
    if (nearest_) {
      append(std::clamp<std::int64_t>(coordinates_.nearest(*c), 0, length_ - 1), 1);
    } else if (BigInt sum = weigh(j, *c); bits_) {
      entry.denominator = append_fixed(j, sum, *bits_);
    } else {
      entry.denominator = filter_.is_floating() ? append_floating(j) : append_exact(std::move(sum));
    }
    entry.count = samples_.size() - entry.begin;
    double gain = 0;
    for (std::size_t i = entry.begin; i < weights_.size(); ++i) gain += std::abs(weights_[i]);
    bounds.gain = std::max(bounds.gain, gain);
    bounds.width = std::max(bounds.width, entry.count);
  }

  std::size_t axis_;
  std::int64_t length_;
  std::int64_t outputs_;
  bool nearest_;
  bool keeps_zeros_;
  bool seam_reads_zero_;
  bool is_sound_;
  WeightChoices choices_;
  AxisFaults faults_;
  IndexRange readable_{0, 0};  // By the entry that is being worked out.
  AxisCoordinates coordinates_;
  TapWeights filter_;
  std::optional<int> bits_;

  // A diagnosis keeps hundreds of tables and reads a few outputs of each, so entries come in pages.
  static constexpr std::int64_t kPage = 256;
  std::vector<std::vector<Entry>> pages_;
  std::vector<std::int32_t> samples_;
  std::vector<double> weights_;
  std::vector<BigInt> numerators_;
  std::vector<BigInt> denominators_;

  // The entry that is being worked out.
  std::vector<Tap<BigInt>> exact_;
  std::vector<Tap<Floating>> floating_;
  std::vector<Tap<double>> binary_;

  // The plain weights of that entry; or those of all, if `weighed_` has them.
  std::int64_t plain_pitch_ = 0;
  std::vector<double> plain_weights_;
  std::vector<PlainTaps> weighed_;
};

AxisTable::AxisTable(const ResizeSpec& spec, std::size_t axis, const Choices& choices)
    : builder_(std::make_unique<Builder>(spec, axis, choices)) {}
AxisTable::~AxisTable() = default;

Taps AxisTable::at(std::int64_t j) const { return builder_->at(j); }
void AxisTable::complete() const { builder_->complete(); }
Ratio AxisTable::exact_weight(std::int64_t j, std::size_t tap) const {
  return builder_->exact_weight(j, tap);
}
OutputTaps AxisTable::describe(std::int64_t j) const { return builder_->describe(j); }
std::optional<int> AxisTable::fraction_bits() const { return builder_->fraction_bits(); }
const TableBounds& AxisTable::bounds() const { return builder_->bounds; }
std::size_t AxisTable::bytes() const { return builder_->bytes(); }

}  // namespace halfpixel::conventions
