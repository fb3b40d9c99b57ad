#include "operators/resize/diagnosis/identify.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "core/layout.h"
#include "core/random.h"
#include "halfpixel/resize.h"
#include "operators/resize/conventions/alpha.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/profiles/profiles.h"

namespace halfpixel::diagnose {
namespace {

using conventions::OwnCall;
using conventions::ResizeEvaluator;

constexpr ElementType kByte = ElementType::uint8;
constexpr ElementType kFloat = ElementType::float32;
constexpr std::int64_t kFewPixels = 24;
constexpr std::int64_t kManyPixels = 192;
constexpr std::size_t kKeptFrames = 6;
// Float sums are within this share of the range, on a picture of up to some thousand pixels a side.
constexpr double kFloatSlack = 1e-3;
// On average they are within these shares of the output's own variation, and of its size.
constexpr double kSlackOfVariation = 1e-4;
constexpr double kSlackOfSize = 0x1p-21;
// The mean error of a profile on bytes, where the package's last bits depend on the CPU.
constexpr double kGuessedSlack = 0.1;

// Absent unless each value times `levels` is a byte.
std::optional<Tensor> as_bytes(const Tensor& picture, double levels) {
  Tensor bytes(kByte, picture.shape());
  for (std::int64_t i = 0; i < picture.size(); ++i) {
    const double value = picture.value(i) * levels;
    const double level = std::clamp(std::round(value), 0.0, 255.0);
    if (!(std::abs(value - level) <= 0x1p-14)) return {};
    bytes.set_bits(i, static_cast<std::uint64_t>(level));
  }
  return bytes;
}

Tensor as_floats(const Tensor& picture) {
  Tensor floats(kFloat, picture.shape());
  for (std::int64_t i = 0; i < picture.size(); ++i) {
    floats.set_bits(i, std::bit_cast<std::uint32_t>(static_cast<float>(picture.value(i))));
  }
  return floats;
}

double mean_slack_of(const Tensor& output) {
  const std::int64_t step = output.shape()[2];
  double sum = 0;
  for (std::int64_t i = step; i < output.size(); ++i) {
    sum += (kSlackOfVariation * std::abs(output.value(i) - output.value(i - step))) +
           (kSlackOfSize * std::abs(output.value(i)));
  }
  return sum / static_cast<double>(output.size());
}

std::vector<std::int64_t> centred(std::int64_t whole, std::int64_t part) {
  const std::int64_t below = (whole - part) / 2;
  return (whole - part) % 2 == 0 ? std::vector{below} : std::vector{below, below + 1};
}

// The middle of the input at the output's proportions; and the middle of the input, resized to a
// square or in proportion, up to half as large again as the output.
std::vector<Recipe> cropping_frames(const Recipe& whole) {
  const auto [top, left, height, width] = whole.source;
  const Box& kept = whole.kept;
  std::vector<Recipe> frames;
  const auto proportional = [](std::int64_t length, std::int64_t top_of, std::int64_t bottom) {
    return std::set{length * top_of / bottom, ((2 * length * top_of) + bottom) / (2 * bottom)};
  };
  const auto add_source = [&](std::int64_t rows, std::int64_t columns) {
    if (rows > height || columns > width || rows * columns == 0) return;
    for (const std::int64_t y : centred(height, rows)) {
      for (const std::int64_t x : centred(width, columns))
        frames.emplace_back(whole).source = {y, x, rows, columns};
    }
  };
  for (const std::int64_t columns : proportional(height, kept.width, kept.height))
    add_source(height, columns);
  for (const std::int64_t rows : proportional(width, kept.height, kept.width))
    add_source(rows, width);
  const auto add_resized = [&](std::int64_t rows, std::int64_t columns) {
    if (rows < kept.height || columns < kept.width) return;
    for (const std::int64_t y : centred(rows, kept.height)) {
      for (const std::int64_t x : centred(columns, kept.width)) {
        Recipe& frame = frames.emplace_back(whole);
        frame.resized = {0, 0, rows, columns};
        frame.kept = {y, x, kept.height, kept.width};
      }
    }
  };
  const std::int64_t shorter = std::min(height, width);
  const std::int64_t least = std::min(kept.height, kept.width);
  for (std::int64_t edge = least; edge <= std::max(kept.height, kept.width) * 3 / 2; ++edge) {
    for (const std::int64_t other : proportional(std::max(height, width), edge, shorter)) {
      height == shorter ? add_resized(edge, other) : add_resized(other, edge);
    }
    if (height != width) add_resized(edge, edge);
  }
  return frames;
}

class Identifier {
 public:
  Identifier(const Tensor& input, const Tensor& output, const Storage& storage)
      : output_(output),
        storage_(storage),
        channels_(input.shape()[2]),
        floats_(as_floats(input)),
        range_(std::max(input.extent().largest, 0x1p-20)),
        mean_slack_(mean_slack_of(output)) {
    // Floats from 0 to 1 are of the input's own units, unless the input goes far beyond them.
    const bool is_small = output.layout().type == kFloat && output.extent().largest < 2;
    whole_.divisor = is_small && range_ > 4 ? 255 : 1;
    whole_.source = {0, 0, input.shape()[0], input.shape()[1]};
    whole_.resized = whole_.kept = {0, 0, output.shape()[0], output.shape()[1]};
    bytes_ = as_bytes(input, 1);
    gives_bytes_ = as_bytes(output, whole_.divisor).has_value();
  }

  std::vector<Recipe> run() {
    std::vector<Recipe> found = best_in({whole_});
    if (found.empty() || found.front().agreement == Agreement::bits) return found;
    std::vector<Recipe> cropped = best_in(nearest_of(cropping_frames(whole_)));
    const auto rank = [](const Recipe& each) { return std::pair(each.agreement, each.mean_error); };
    return !cropped.empty() && rank(cropped.front()) < rank(found.front()) ? cropped : found;
  }

 private:
  // A call on one frame, which can give any element of the output.
  struct Attempt {
    Recipe recipe;
    const std::byte* data = nullptr;
    std::shared_ptr<const ResizeEvaluator> evaluator;
    bool is_checked = true;  // Its profile vouches for its bits.
    bool premultiplies = false;
  };

  [[nodiscard]] TensorView source_of(const Recipe& recipe) const {
    const Tensor& picture = recipe.route == Route::bytes && bytes_ ? *bytes_ : floats_;
    TensorLayout layout = with_strides(picture.layout(), "identify");
    layout.shape = {recipe.source.height, recipe.source.width, channels_};
    const std::int64_t offset =
        (recipe.source.top * layout.strides[0]) + (recipe.source.left * channels_);
    return {picture.data() + (offset * picture.scalar().bytes()), layout};
  }

  static ResizeOptions sizes_of(const Recipe& recipe) {
    return {.sizes = {recipe.resized.height, recipe.resized.width}, .axes = {0, 1}};
  }

  // Absent where the package has no such call.
  [[nodiscard]] std::optional<Attempt> attempt(const OwnCall& call, Recipe recipe) const {
    recipe.package = call.package;
    recipe.words = call.words;
    const TensorView source = source_of(recipe);
    const ResizeOptions options = call.with_lists_of(sizes_of(recipe));
    // Pillow has floats only in one channel, and PyTorch no area for bytes.
    const bool has_bytes = call.package != "pytorch" || call.mode != ResizeMode::area;
    if (recipe.route == Route::bytes ? !has_bytes : call.package == "pillow" && channels_ > 1)
      return {};
    for (const auto fidelity : {conventions::Fidelity::checked, conventions::Fidelity::guessed}) {
      try {
        const auto choices =
            choices_for(Convention::profile(call.package), source.layout, options, fidelity);
        const bool premultiplies = call.package == "pillow" && call.mode != ResizeMode::nearest &&
                                   conventions::has_alpha(source.layout);
        return Attempt{recipe, static_cast<const std::byte*>(source.data),
                       std::make_shared<const ResizeEvaluator>(source.layout, options, choices),
                       fidelity == conventions::Fidelity::checked, premultiplies};
      } catch (const Error&) {
        continue;
      }
    }
    return {};
  }

  // Where an element of the output lies among all that were resized.
  [[nodiscard]] std::int64_t place_of(const Recipe& recipe, std::int64_t position) const {
    const std::int64_t channel = position % channels_;
    const std::int64_t pixel = position / channels_;
    const std::int64_t y = recipe.kept.top + (pixel / recipe.kept.width);
    const std::int64_t x = recipe.kept.left + (pixel % recipe.kept.width);
    const bool is_reversed = recipe.reverses_channels && channel < 3;
    return (((y * recipe.resized.width) + x) * channels_) + (is_reversed ? 2 - channel : channel);
  }

  static double finished(const Recipe& recipe, double value) {
    if (recipe.route == Route::floats_rounded) return std::clamp(std::nearbyint(value), 0.0, 255.0);
    return recipe.route == Route::floats_truncated ? std::clamp(std::trunc(value), 0.0, 255.0)
                                                   : value;
  }

  // On a few pixels, in the channel that no reversal moves.
  [[nodiscard]] double sampled_error(const Attempt& attempt, std::int64_t pixels) const {
    const Recipe& recipe = attempt.recipe;
    const TypeFacts type = facts_of(attempt.evaluator->output().type);
    double sum = 0;
    for (std::int64_t i = 0; i < pixels; ++i) {
      const auto pixel = static_cast<std::int64_t>(scatter(i) % (output_.size() / channels_));
      const std::int64_t position = (pixel * channels_) + (channels_ > 2 ? 1 : 0);
      const std::uint64_t bits =
          attempt.evaluator->bits_at(attempt.data, place_of(recipe, position));
      sum += std::abs(finished(recipe, decode(type, bits)) -
                      (output_.value(position) * recipe.divisor));
    }
    return sum / static_cast<double>(pixels);
  }

  // By the nearest of a plain filter, a wide one and none, on ever more pixels.
  [[nodiscard]] std::vector<Recipe> nearest_of(std::vector<Recipe> frames) const {
    const auto keep = [&](std::size_t count, std::int64_t pixels, std::size_t filters) {
      for (Recipe& frame : frames) {
        frame.route = Route::floats;
        frame.mean_error = HUGE_VAL;
        const TensorView source = source_of(frame);
        for (const OwnCall& call : std::span(kProxies).first(filters)) {
          const Attempt proxy{frame, static_cast<const std::byte*>(source.data),
                              std::make_shared<const ResizeEvaluator>(
                                  source.layout, call.with_lists_of(sizes_of(frame)), kQuick)};
          frame.mean_error = std::min(frame.mean_error, sampled_error(proxy, pixels));
        }
      }
      std::ranges::stable_sort(frames, {}, &Recipe::mean_error);
      frames.resize(std::min(frames.size(), count));
    };
    keep(8 * kKeptFrames, kFewPixels, 2);
    keep(kKeptFrames, kManyPixels, kProxies.size());
    return frames;
  }

  [[nodiscard]] Tensor resized_by(const Attempt& attempt) const {
    const TensorLayout& layout = attempt.evaluator->output();
    Tensor resized(layout.type, layout.shape);
    if (!attempt.premultiplies) {
      attempt.evaluator->run(attempt.data, resized.data());
      return resized;
    }
    const OwnCall& call = *std::ranges::find_if(conventions::own_calls(), [&](const OwnCall& each) {
      return each.words == attempt.recipe.words;
    });
    ResizeOptions options = call.with_lists_of(sizes_of(attempt.recipe));
    options.like = Convention::profile(call.package);
    ResizePlan(source_of(attempt.recipe).layout, options).run(attempt.data, resized.data());
    return resized;
  }

  [[nodiscard]] Recipe judged(const Attempt& attempt, const Tensor& resized, bool reversed) const {
    Recipe recipe = attempt.recipe;
    recipe.reverses_channels = reversed;
    const bool has_floats = recipe.route == Route::floats;
    Tensor result(has_floats ? kFloat : kByte, output_.shape());
    for (std::int64_t i = 0; i < result.size(); ++i) {
      const std::int64_t place = place_of(recipe, i);
      result.set_bits(i, has_floats
                             ? resized.bits(place)
                             : static_cast<std::uint64_t>(finished(recipe, resized.value(place))));
    }
    if (storage_) result = storage_(result);
    recipe.mean_error = recipe.max_error = 0;
    for (std::int64_t i = 0; i < result.size(); ++i) {
      const double theirs = output_.value(i) * recipe.divisor;
      const double error = std::abs(result.value(i) - (has_floats ? theirs : std::round(theirs)));
      recipe.mean_error += error / static_cast<double>(result.size());
      recipe.max_error = std::max(recipe.max_error, std::isnan(error) ? HUGE_VAL : error);
    }
    // A profile that vouches for its bits must give them, unless floats took another path.
    const bool may_round = !attempt.is_checked || recipe.route != Route::bytes;
    const bool is_near =
        has_floats ? recipe.max_error <= kFloatSlack * range_ &&
                         recipe.mean_error <= mean_slack_ * recipe.divisor
                   : recipe.max_error <= 1 &&
                         recipe.mean_error <= (recipe.route == Route::bytes ? kGuessedSlack : 0.01);
    recipe.agreement = recipe.max_error == 0               ? Agreement::bits
                       : may_round && is_near && !storage_ ? Agreement::rounding
                                                           : Agreement::none;
    return recipe;
  }

  [[nodiscard]] std::vector<Route> routes() const {
    std::vector all{Route::bytes, Route::floats, Route::floats_rounded, Route::floats_truncated};
    std::erase_if(all, [&](Route route) {
      if (route == Route::floats) return output_.layout().type != kFloat;
      return !gives_bytes_ || (route == Route::bytes && !bytes_);
    });
    return all;
  }

  [[nodiscard]] std::vector<Attempt> attempts_in(const std::vector<Recipe>& frames) const {
    std::vector<Attempt> attempts;
    for (Recipe frame : frames) {
      for (const Route route : routes()) {
        frame.route = route;
        for (const OwnCall& call : conventions::own_calls()) {
          if (std::optional<Attempt> each = attempt(call, frame)) {
            each->recipe.mean_error = sampled_error(*each, kManyPixels);
            attempts.push_back(std::move(*each));
          }
        }
      }
    }
    return attempts;
  }

  [[nodiscard]] std::vector<Recipe> best_in(const std::vector<Recipe>& frames) const {
    const std::vector<Attempt> attempts = attempts_in(frames);
    if (attempts.empty()) return {};
    const auto error_of = [](const Attempt& each) { return each.recipe.mean_error; };
    const double least = error_of(*std::ranges::min_element(attempts, {}, error_of));
    // A lossy file is nearer to a filter that blurs than to its own, so more must be tried.
    const double most = storage_ ? (1.5 * least) + 1 : (1.02 * least) + (kFloatSlack * range_ / 8);
    std::vector<Recipe> all;
    for (const Attempt& each : attempts) {
      const double slack = each.is_checked ? 0 : 2 * kGuessedSlack;
      if (!(error_of(each) <= most + slack) && !each.premultiplies) continue;
      const Tensor resized = resized_by(each);
      Recipe recipe = judged(each, resized, false);
      if (channels_ >= 3 && recipe.agreement == Agreement::none) {
        const Recipe reversed = judged(each, resized, true);
        if (reversed.mean_error < recipe.mean_error) recipe = reversed;
      }
      all.push_back(recipe);
    }
    if (all.empty()) return {};
    const Agreement best = std::ranges::min(all, {}, &Recipe::agreement).agreement;
    if (best == Agreement::none) return {std::ranges::min(all, {}, &Recipe::mean_error)};
    // Each call is given once, by its plainest route.
    std::set<std::string_view> due;
    for (const Recipe& each : all) {
      if (each.agreement == best) due.insert(each.words);
    }
    std::erase_if(all, [&](const Recipe& each) {
      const bool agrees =
          each.route == Route::bytes ? each.agreement != Agreement::none : each.agreement == best;
      return !agrees || due.erase(each.words) == 0;
    });
    return all;
  }

  static constexpr std::array<OwnCall, 4> kProxies{
      OwnCall{"", "", ResizeMode::linear},
      {"", "", ResizeMode::linear, CoordinateTransformation::half_pixel, true},
      {"", "", ResizeMode::linear, CoordinateTransformation::align_corners},
      {"", "", ResizeMode::linear, CoordinateTransformation::asymmetric}};
  static constexpr conventions::Choices kQuick{
      .coordinates = {.precision = conventions::Precision::float64},
      .weights = {.precision = conventions::Precision::float64},
      .sums = {.precision = conventions::Precision::float64}};

  const Tensor& output_;
  const Storage& storage_;
  std::int64_t channels_;
  Tensor floats_;
  std::optional<Tensor> bytes_;
  double range_;
  double mean_slack_;
  bool gives_bytes_ = false;
  Recipe whole_;
};

}  // namespace

std::vector<Recipe> identify(const Tensor& input, const Tensor& output, const Storage& storage) {
  for (const Tensor* each : {&input, &output}) {
    const ElementType type = each->layout().type;
    if (each->shape().size() != 3 || each->size() == 0 || (type != kByte && type != kFloat)) {
      throw Error(
          "identify: a picture has a height, a width and channels, of uint8 or float32, but this "
          "is " +
          std::string(facts_of(type).name) + " of the shape " + to_text(each->shape()));
    }
    if (!each->extent().all_finite) throw Error("identify: a picture holds NaN or infinity");
  }
  if (input.shape()[2] != output.shape()[2]) {
    throw Error("identify: the input has " + std::to_string(input.shape()[2]) +
                " channels, and the output " + std::to_string(output.shape()[2]) +
                "; convert the input as it was before the resize");
  }
  return Identifier(input, output, storage).run();
}

}  // namespace halfpixel::diagnose
