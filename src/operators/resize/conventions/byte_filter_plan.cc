// Which models the 8-bit kernels can run, and their tables in the kernels' form.
#include <algorithm>
#include <bit>
#include <cmath>

#include "cpu/workspace.h"
#include "operators/resize/conventions/byte_filter.h"

namespace halfpixel::conventions {
namespace {

using cpu::BytePass;
using cpu::ByteSums;

constexpr std::int64_t kLongestRow = 1 << 20;  // In bytes. A strip takes 32 times as many.
constexpr std::int64_t kMostChannels = 4;      // Of pictures; a lone pass along more is vertical.
constexpr double kLargestShort = 32767;
constexpr double kLargestWide = 0x1p24;

// Of the entries that are used.
struct Facts {
  double positive = 0;  // The largest sum of an entry's positive weights,
  double negative = 0;  // and of its negative ones' sizes.
  double largest = 0;
  std::size_t least_taps = SIZE_MAX;  // It is 0 outside a crop.
  std::size_t most_taps = 0;
  std::int32_t low = INT32_MAX;
  std::int32_t high = 0;
  int bits = 0;

  [[nodiscard]] bool fits(double limit) const { return std::ldexp(largest, bits) <= limit; }
};

Facts facts_of(const AxisTable& table, Stretch outputs) {
  Facts facts{.bits = table.fraction_bits().value_or(0)};
  for (std::int64_t j = outputs.first; j < outputs.first + outputs.count; ++j) {
    const Taps taps = table.at(j);
    double positive = 0;
    double negative = 0;
    for (std::size_t i = 0; i < taps.samples.size(); ++i) {
      positive += std::max(taps.weights[i], 0.0);
      negative += std::max(-taps.weights[i], 0.0);
      facts.largest = std::max(facts.largest, std::abs(taps.weights[i]));
      facts.low = std::min(facts.low, taps.samples[i]);
      facts.high = std::max(facts.high, taps.samples[i]);
    }
    facts.positive = std::max(facts.positive, positive);
    facts.negative = std::max(facts.negative, negative);
    facts.least_taps = std::min(facts.least_taps, taps.samples.size());
    facts.most_taps = std::max(facts.most_taps, taps.samples.size());
  }
  return facts;
}

// Whether 32 bits hold a sum of bytes with this gain, and the half that rounds it.
bool sum_fits(double gain, int bits) { return std::ldexp((255 * gain) + 1, bits) < 0x1p31; }

std::uint32_t halves(std::int32_t low, std::int32_t high) {
  return static_cast<std::uint16_t>(low) | (static_cast<std::uint32_t>(high) << 16);
}

bool has_plain_bytes(const ResizeModel& model) {
  const auto is_byte = [](const TypeFacts& type) {
    return type.is_int() && !type.is_signed_int() && type.bits == 8;
  };
  const OutputStage& output = model.output;
  return is_byte(model.from) && is_byte(model.to) && model.whole_samples && model.unit_ratio &&
         model.sample_zero == 0 && model.sum_zero == 0 && !model.scales && !model.copies &&
         output.is_plain_integer() && output.zero_point() == 0 && output.clamp().low == 0 &&
         output.clamp().high == 255 && model.between.precision == Precision::exact;
}

}  // namespace

class ByteFilter::Planner {
 public:
  explicit Planner(const ResizeModel& model) : model_(model) {}

  std::optional<ByteFilter> plan(std::optional<Region> region) {
    const std::ptrdiff_t least = cpu::convention_kernels().strip_rows;
    if (least == 0 || !has_plain_bytes(model_) || !find_axes(region.has_value()) ||
        !has_known_form()) {
      return {};
    }
    const std::size_t axis = filter_.row_axis_;
    const auto [rows, columns] =
        region.value_or(Region{{0, model_.output_shape[axis]}, {0, model_.output_shape[axis + 1]}});
    const std::int64_t channels = filter_.channels_;
    filter_.rows_ = rows.count;
    filter_.scalars_ = columns.count * channels;
    filter_.read_ = {columns.first * channels, filter_.scalars_};
    if (filter_.scalars_ < least || filter_.scalars_ > kLongestRow) return {};
    if (down_ != nullptr) vertical_ = facts_of(*down_, rows);
    if (across_ != nullptr) horizontal_ = facts_of(*across_, columns);
    if (vertical_.least_taps == 0 || horizontal_.least_taps == 0 || !choose_sums()) return {};
    if (across_ != nullptr) {
      filter_.read_ = {horizontal_.low * channels,
                       (horizontal_.high + 1 - horizontal_.low) * channels};
      if (filter_.read_.count < least || filter_.read_.count > kLongestRow) return {};
      plan_across(columns);
    }
    plan_down(rows);
    return std::move(filter_);
  }

 private:
  bool find_axes(bool come_first) {
    const Shape& shape = model_.input_shape;
    if (model_.passes.empty() || model_.passes.size() > 2) return false;
    const auto inner = [&](std::size_t axis) {
      std::int64_t count = 1;
      while (++axis < shape.size()) count *= shape[axis];
      return count;
    };
    std::size_t axis = std::min(model_.passes.front().axis, model_.passes.back().axis);
    if (model_.passes.size() == 1 && axis > 0 && inner(axis) <= kMostChannels) --axis;
    if (axis + 1 >= shape.size() || (come_first && axis != 0)) return false;
    for (const Pass& pass : model_.passes) {
      if (pass.axis > axis + 1) return false;
      (pass.axis == axis ? down_ : across_) = pass.table.get();
    }
    for (std::size_t each = axis + 1; each < shape.size(); ++each) {
      if (shape[each] > 1 && model_.input_strides[each] != inner(each)) return false;
    }
    filter_.row_axis_ = axis;
    filter_.row_stride_ = model_.input_strides[axis];
    filter_.channels_ = inner(axis + 1);
    filter_.columns_first_ = model_.passes.front().axis != axis || across_ == nullptr;
    return true;
  }

  [[nodiscard]] bool has_two_passes() const { return model_.passes.size() == 2; }
  [[nodiscard]] bool takes_mean() const {
    return model_.is_floating() && model_.choices.sums.form == SumForm::mean;
  }

  // What can be told before any weight is read.
  [[nodiscard]] bool has_known_form() const {
    const Rounding rounding = model_.choices.output.rounding;
    const SumChoices& sums = model_.choices.sums;
    if (!model_.is_floating()) {
      return rounding == Rounding::half_up &&
             std::ranges::all_of(model_.passes, [](const Pass& pass) {
               return pass.table->fraction_bits().value_or(0) > 0;
             });
    }
    return sums.precision == Precision::float32 && (sums.form == SumForm::plain || takes_mean()) &&
           !sums.adds_half && !model_.between.rounds() && has_two_passes() &&
           filter_.columns_first_ &&
           (rounding == Rounding::half_up || rounding == Rounding::half_even);
  }

  bool choose_sums() {
    if (model_.is_floating()) return choose_floats();
    if (model_.product_bits) return choose_floored();
    return has_two_passes() && !model_.between.bits ? choose_whole() : choose_rounded();
  }

  bool choose_rounded() {
    const BetweenPasses& between = model_.between;
    const auto& saturation = between.saturation;
    const bool keeps_bytes = between.bits == 0 && between.rounding == Rounding::half_up &&
                             saturation && saturation->low == 0 && saturation->high == 255;
    if (has_two_passes() && !keeps_bytes) return false;
    const auto choose = [](const Facts& facts, BytePass& pass) {
      pass = {facts.fits(kLargestShort) ? ByteSums::rounded : ByteSums::wide_rounded, facts.bits};
      return facts.fits(kLargestWide) &&
             sum_fits(std::max(facts.positive, facts.negative), facts.bits);
    };
    return choose(horizontal_, filter_.across_.pass) && choose(vertical_, filter_.down_.pass);
  }

  bool choose_floored() {
    const BetweenPasses& between = model_.between;
    const int kept = between.bits.value_or(-1);
    const int product_bits = model_.product_bits.value_or(0);
    filter_.across_.pass = {ByteSums::floored, horizontal_.bits - kept};
    filter_.down_.pass = {ByteSums::floored, product_bits};
    const double largest = 255 * horizontal_.positive;
    return has_two_passes() && filter_.columns_first_ && between.rounding == Rounding::floor &&
           !between.saturation && kept >= 0 && kept <= horizontal_.bits &&
           kept + vertical_.bits - product_bits == 16 && horizontal_.negative == 0 &&
           vertical_.negative == 0 && horizontal_.fits(kLargestShort) &&
           vertical_.fits(kLargestShort) && sum_fits(horizontal_.positive, horizontal_.bits) &&
           std::ldexp(largest, kept) <= kLargestShort &&
           std::ldexp((largest * vertical_.positive) + 1, product_bits) <= kLargestShort;
  }

  // Exact sums are the same in either order, and may wrap on their way to a result that fits.
  bool choose_whole() {
    const int bits = horizontal_.bits + vertical_.bits;
    filter_.columns_first_ = true;
    filter_.across_.pass = {ByteSums::whole, 0};
    filter_.down_.pass = {ByteSums::whole, bits};
    const Facts& a = horizontal_;
    const Facts& b = vertical_;
    return a.fits(kLargestShort) && b.fits(kLargestWide) &&
           sum_fits(std::max((a.positive * b.positive) + (a.negative * b.negative),
                             (a.positive * b.negative) + (a.negative * b.positive)),
                    bits);
  }

  bool choose_floats() {
    filter_.across_.pass = {ByteSums::floats};
    BytePass& last = filter_.down_.pass;
    last = {ByteSums::floats, 0, 1, model_.choices.output.rounding == Rounding::half_up};
    const Facts& a = horizontal_;
    const Facts& b = vertical_;
    if (!takes_mean()) return sum_fits((a.positive + a.negative) * (b.positive + b.negative), 1);
    // Its one joint sum is exact below 2^24, and so is the same pass by pass.
    const std::size_t count = a.most_taps * b.most_taps;
    last.factor = 1 / static_cast<float>(count);
    return count == a.least_taps * b.least_taps && count <= 1 << 16;
  }

  // `place_of` takes a sample's index.
  template <class Place>
  void pair_up(const AxisTable& from, Stretch outputs, const Facts& facts, Table& table,
               const Place& place_of) const {
    const ByteSums sums = table.pass.sums;
    const bool is_on_bytes = &from == across_ || cpu::bytes_between(sums) == 1;
    const double one = std::ldexp(1, facts.bits);
    const bool has_ones = takes_mean();
    const auto word_of = [&](double weight) {
      if (sums != ByteSums::floats) return static_cast<std::int32_t>(weight * one);
      return std::bit_cast<std::int32_t>(has_ones ? 1.0F : static_cast<float>(weight));
    };
    table.begins.reserve(static_cast<std::size_t>(outputs.count) + 1);
    table.pairs.reserve(static_cast<std::size_t>(outputs.count) * ((facts.most_taps + 1) / 2));
    table.begins.push_back(0);
    for (std::int64_t j = outputs.first; j < outputs.first + outputs.count; ++j) {
      const Taps taps = from.at(j);
      for (std::size_t i = 0; i < taps.samples.size(); i += 2) {
        const std::size_t other = std::min(i + 1, taps.samples.size() - 1);
        const std::int32_t a = word_of(taps.weights[i]);
        const std::int32_t b = other == i ? 0 : word_of(taps.weights[other]);
        std::array weights{static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b)};
        if (sums == ByteSums::wide_rounded) {
          constexpr int kLow = cpu::kLowWeightBits;
          constexpr std::int32_t kMask = (1 << kLow) - 1;
          weights = {halves(a & kMask, b & kMask), halves(a >> kLow, b >> kLow)};
        } else if (is_on_bytes && sums != ByteSums::floats) {
          weights = {halves(a, b), 0};
        }
        table.pairs.push_back(
            {{place_of(taps.samples[i]), place_of(taps.samples[other])}, weights});
      }
      table.begins.push_back(static_cast<std::int32_t>(table.pairs.size()));
    }
  }

  void plan_across(Stretch columns) {
    const auto channels = static_cast<std::int32_t>(filter_.channels_);
    pair_up(*across_, columns, horizontal_, filter_.across_,
            [&](std::int32_t sample) { return (sample - horizontal_.low) * channels; });
    const ByteSums sums = filter_.across_.pass.sums;
    if (horizontal_.most_taps <= 2 && (sums == ByteSums::rounded || sums == ByteSums::floored)) {
      for (std::int64_t scalars = cpu::kPickedScalars; scalars > 0; --scalars) {
        if (plan_picks(scalars)) return;
      }
    }
    plan_strips();
  }

  // Each output has one pair. False if the taps of so many scalars can lie beyond one block.
  bool plan_picks(std::int64_t scalars_in_block) {
    using cpu::PickStep;
    constexpr std::int64_t kInStep = PickStep::kRuns * PickStep::kBlocks;
    const auto last_place = static_cast<std::int32_t>(filter_.read_.count - cpu::kStripBlock);
    const std::int64_t blocks = cpu::divide_up(filter_.scalars_, scalars_in_block);
    std::vector<PickStep> steps(static_cast<std::size_t>(cpu::divide_up(blocks, kInStep)));
    const cpu::TapPair* pair = filter_.across_.pairs.data();
    std::int32_t channel = 0;
    for (std::int64_t block = 0; block < blocks; ++block) {
      PickStep& step = steps[block / kInStep];
      const std::int64_t run = block % kInStep / PickStep::kBlocks;
      const std::int64_t q = block % PickStep::kBlocks;
      const std::int64_t count =
          std::min(scalars_in_block, filter_.scalars_ - (block * scalars_in_block));
      std::array<std::array<std::int32_t, 2>, cpu::kPickedScalars> taps{};
      std::int32_t place = last_place;
      for (std::int64_t i = 0; i < count; ++i) {
        taps[i] = {pair->places[0] + channel, pair->places[1] + channel};
        place = std::min({place, taps[i][0], taps[i][1]});
        step.weights[q][run][i] = pair->weights[0];
        if (++channel < filter_.channels_) continue;
        channel = 0;
        ++pair;
      }
      step.places[q][run] = place;
      for (std::int64_t i = 0; i < count; ++i) {
        if (std::max(taps[i][0], taps[i][1]) >= place + cpu::kStripBlock) return false;
        constexpr std::int32_t kHighByte = cpu::kPickZero << 8;
        step.picks[q][run][i] =
            halves(kHighByte + taps[i][0] - place, kHighByte + taps[i][1] - place);
      }
    }
    filter_.picks_ = std::move(steps);
    filter_.scalars_in_block_ = scalars_in_block;
    filter_.strip_rows_ = cpu::kPickedRows;
    return true;
  }

  // A large reduction without antialias skips many blocks.
  void plan_strips() {
    constexpr auto kBlock = static_cast<std::int32_t>(cpu::kStripBlock);
    const auto channels = static_cast<std::int32_t>(filter_.channels_);
    const auto length = static_cast<std::int32_t>(filter_.read_.count);
    filter_.strip_rows_ = cpu::convention_kernels().strip_rows;
    std::vector<std::uint8_t> is_read(static_cast<std::size_t>(length));
    for (const cpu::TapPair& pair : filter_.across_.pairs) {
      is_read[pair.places[0]] = is_read[pair.places[1]] = 1;
    }
    std::int32_t covered = 0;
    for (std::int32_t place = 0; place < length; place += channels) {
      while (is_read[place] != 0 && covered < place + channels) {
        filter_.blocks_.push_back(std::min(std::max(place, covered), length - kBlock));
        covered = filter_.blocks_.back() + kBlock;
      }
    }
  }

  void plan_down(Stretch rows) {
    std::vector<std::int32_t>& used = filter_.used_rows_;
    if (down_ == nullptr) {
      for (std::int64_t y = 0; y < rows.count; ++y)
        used.push_back(static_cast<std::int32_t>(rows.first + y));
      return;
    }
    std::vector<std::int32_t> indices(static_cast<std::size_t>(vertical_.high) + 1);
    pair_up(*down_, rows, vertical_, filter_.down_, [&](std::int32_t sample) {
      indices[sample] = 1;
      return sample;
    });
    for (std::int32_t sample = vertical_.low; sample <= vertical_.high; ++sample) {
      if (indices[sample] == 0) continue;
      indices[sample] = static_cast<std::int32_t>(used.size());
      used.push_back(sample);
    }
    for (cpu::TapPair& pair : filter_.down_.pairs) {
      pair.places = {indices[pair.places[0]], indices[pair.places[1]]};
    }
    for (std::int64_t y = 0; y < rows.count && filter_.columns_first_; ++y) {
      filter_.rows_at_once_ = std::max(filter_.rows_at_once_, filter_.down_.reach_of(y).count);
    }
  }

  const ResizeModel& model_;
  const AxisTable* across_ = nullptr;
  const AxisTable* down_ = nullptr;
  Facts horizontal_;
  Facts vertical_;
  ByteFilter filter_;
};

std::optional<ByteFilter> ByteFilter::of(const ResizeModel& model, std::optional<Region> region) {
  return Planner(model).plan(region);
}

}  // namespace halfpixel::conventions
