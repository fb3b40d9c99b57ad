// wrong-stride and wrong-plane: elements that are read from, or written to, another place.
#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "core/layout.h"
#include "core/random.h"
#include "diagnose/faults/altered_input.h"

namespace halfpixel::diagnose {
namespace {

using std::to_string;

constexpr std::int64_t kNowhere = -1;

// For each position, the one whose element it has; or kNowhere.
using Map = std::function<std::int64_t(std::int64_t)>;

class MisplacedInput final : public InputFault {
 public:
  MisplacedInput(const Tensor& own, Map map, std::string_view name, std::string sentence,
                 double price)
      : InputFault(own, name, std::move(sentence), price), map_(std::move(map)) {}

 private:
  [[nodiscard]] Altered altered(const Tensor& data) const override {
    Altered result{Tensor(data.layout().type, data.shape())};
    std::vector<std::int64_t> unknown;
    for (std::int64_t position = 0; position < data.size(); ++position) {
      const std::int64_t source = map_(position);
      source == kNowhere ? unknown.push_back(position)
                         : result.data.set_bits(position, data.bits(source));
    }
    if (unknown.empty()) return result;
    // A large value of any type, so that it shows through a small weight.
    const TypeFacts& type = data.scalar();
    const std::uint64_t large =
        type.kind == Kind::unsigned_int
            ? ~std::uint64_t{0} >> (64 - type.bits)
            : (~std::uint64_t{0} >> (64 - type.bits) >> 1) &
                  ~(type.is_float() ? std::uint64_t{1} << (type.bits - 4) : 0);
    result.otherwise = result.data;
    for (const std::int64_t position : unknown) result.otherwise->set_bits(position, large);
    return result;
  }

  Map map_;
};

class MovedOutput final : public Relayed {
 public:
  MovedOutput(std::unique_ptr<Prediction> inner, const Map& map)
      : Relayed(std::move(inner)), map_(map) {}

 private:
  [[nodiscard]] Source source_of(std::int64_t position) const override {
    const std::int64_t source = map_(position);
    return {source == kNowhere ? nullptr : &inner(), source};
  }

  const Map& map_;
};

// It may read its input with the same mistake.
class MisplacedOutput final : public Fault {
 public:
  MisplacedOutput(Shape shape, Map map, std::string_view name, std::string sentence, double price,
                  std::unique_ptr<Fault> reading = nullptr)
      : Fault(Slot::place, name, std::move(sentence), price),
        shape_(std::move(shape)),
        map_(std::move(map)),
        reading_(std::move(reading)) {}

  [[nodiscard]] std::unique_ptr<Prediction> predict(const Hypothesis& rest, const Tensor& data,
                                                    const Predict& without) const override {
    std::unique_ptr<Prediction> inner =
        reading_ ? reading_->predict(rest, data, without) : without(rest, data);
    if (inner->shape() != shape_) throw Error("explain: its places are those of another shape");
    return std::make_unique<MovedOutput>(std::move(inner), map_);
  }

  void settle_in(Problem& problem) override {
    if (reading_) reading_->settle_in(problem);
  }

 private:
  Shape shape_;
  Map map_;
  std::unique_ptr<Fault> reading_;
};

Shape dense_strides(const Shape& shape) {
  return with_strides({ElementType::uint8, shape}, "explain").strides;
}

// Element i of a dense tensor is taken from where these strides have it.
Map gathering(const Shape& shape, const Shape& strides) {
  const std::int64_t size = dense_strides(shape).front() * shape.front();
  return [=](std::int64_t position) {
    std::int64_t offset = 0;
    for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
      offset += position % shape[axis] * strides[axis];
    }
    return offset < size ? offset : kNowhere;
  };
}

// Element i of a dense tensor is put where these strides have it. Of several, the last stays.
Map scattering(const Shape& shape, const Shape& strides) {
  std::vector<std::size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t axis) { return strides[axis]; });
  return [=, dense = dense_strides(shape)](std::int64_t offset) {
    std::int64_t position = 0;
    for (const std::size_t axis : order) {
      const std::int64_t index = std::min(offset / strides[axis], shape[axis] - 1);
      offset -= index * strides[axis];
      position += index * dense[axis];
    }
    return offset == 0 ? position : kNowhere;
  };
}

Map moving_planes(const Shape& shape, std::size_t axis, Shape sources) {
  return
      [sources = std::move(sources), stride = dense_strides(shape)[axis]](std::int64_t position) {
        const std::int64_t index = position / stride % std::ssize(sources);
        return position + ((sources[index] - index) * stride);
      };
}

struct Strides {
  Shape values;
  std::string words;  // As in "axis 2 at a pitch of 44, not 41".
};

// For one axis: padded, off by one, or that of another axis or of the other tensor.
std::vector<std::int64_t> pitches_of(const Shape& shape, std::size_t axis, const Shape& other) {
  const Shape dense = dense_strides(shape);
  const std::int64_t own = dense[axis];
  const std::int64_t inner = dense[axis + 1];
  const auto padded = [](std::int64_t length, std::int64_t unit) {
    return (length + unit - 1) / unit * unit;
  };
  std::vector<std::int64_t> all;
  for (const std::int64_t unit : {4, 8, 16, 32, 64, 2, 128}) {
    all.insert(all.end(), {padded(own, unit), padded(shape[axis + 1], unit) * inner});
  }
  all.insert(all.end(), {own + inner, own - inner, own + 1, own - 1, shape[axis] * inner, inner});
  if (other.size() == shape.size()) {
    all.insert(all.end(), {dense_strides(other)[axis], other[axis + 1] * inner});
  }
  if (axis + 2 < shape.size()) {
    all.insert(all.end(), {own / shape[axis + 2], own / shape[axis + 2] * shape[axis + 1],
                           inner * shape[axis + 2]});
  }
  std::set<std::int64_t> seen{own};
  std::erase_if(all, [&](std::int64_t pitch) { return pitch <= 0 || !seen.insert(pitch).second; });
  return all;
}

// The outer axes keep their pitches, or follow from the wrong one.
std::vector<Strides> other_pitches(const Shape& shape, const Shape& other) {
  std::vector<Strides> all;
  const Shape dense = dense_strides(shape);
  for (std::size_t axis = shape.size() - 1; axis-- > 0;) {
    if (shape[axis] == 1) continue;
    for (const std::int64_t pitch : pitches_of(shape, axis, other)) {
      Strides strides{dense, "axis " + to_string(axis) + " at a pitch of " + to_string(pitch) +
                                 " elements, not " + to_string(dense[axis])};
      strides.values[axis] = pitch;
      all.push_back(strides);
      if (dense[axis] * shape[axis] == dense.front() * shape.front()) continue;
      for (std::size_t outer = axis; outer-- > 0;) {
        strides.values[outer] = strides.values[outer + 1] * shape[outer + 1];
      }
      all.push_back(std::move(strides));
    }
  }
  return all;
}

// The strides if the axis `from` lay at `to` in memory.
Shape strides_with_axis_moved(const Shape& shape, std::size_t from, std::size_t to) {
  const auto moved = [](Shape values, std::size_t source, std::size_t target) {
    const std::int64_t value = values[source];
    values.erase(values.begin() + static_cast<std::ptrdiff_t>(source));
    values.insert(values.begin() + static_cast<std::ptrdiff_t>(target), value);
    return values;
  };
  return moved(dense_strides(moved(shape, from, to)), to, from);
}

class Proposer {
 public:
  Proposer(Judge& judge, const Propose& propose)
      : judge_(judge),
        propose_(propose),
        facts_(judge.problem().facts()),
        input_(judge.problem().input()),
        in_(input_.shape()),
        out_(judge.observed().shape()),
        alters_input_(facts_.takes_any_input && in_.size() > 1 && input_.size() > 0) {}

  // Those of the output cost no work on the input, so they come first.
  void run() {
    for (const std::size_t axis : facts_.plane_axes) infer_planes(axis);
    for (const Strides& each : other_pitches(out_, in_)) {
      write(scattering(out_, each.values), "It wrote " + each.words + ".");
      write(gathering(out_, each.values), "Its output was read with " + each.words + ".");
    }
    if (!alters_input_) return;
    for (const Strides& each : other_pitches(in_, out_)) {
      if (!read(gathering(in_, each.values), "It read " + each.words + ".")) return;
    }
    if (!move_channels() || !read_other_planes()) return;
    for (const Strides& each : other_pitches(in_, out_)) {
      if (!read(scattering(in_, each.values), "Its input was stored with " + each.words + "."))
        return;
    }
  }

 private:
  static constexpr std::string_view kStride = "wrong-stride";
  static constexpr std::string_view kPlane = "wrong-plane";

  [[nodiscard]] std::unique_ptr<Fault> reading(Map map, std::string sentence) const {
    return std::make_unique<MisplacedInput>(input_, std::move(map), kStride, std::move(sentence),
                                            cost::kOneSetting);
  }
  bool read(Map map, std::string sentence) {
    return propose_(reading(std::move(map), std::move(sentence)));
  }
  bool write(Map map, std::string sentence, std::unique_ptr<Fault> before = nullptr) {
    return propose_(std::make_unique<MisplacedOutput>(
        out_, std::move(map), kStride, std::move(sentence), cost::kOneSetting, std::move(before)));
  }

  // Channels first taken for channels last, or the reverse; or rows for columns.
  bool move_channels() {
    const std::size_t last = in_.size() - 1;
    std::set<std::pair<std::size_t, std::size_t>> moves{{last - 1, last}};
    if (last > 1) moves.insert({{last - 2, last}, {last, last - 2}});
    return std::ranges::all_of(moves, [&](const auto& move) {
      const auto [from, to] = move;
      const std::string words =
          " as if axis " + to_string(from) + " were axis " + to_string(to) + " in memory.";
      const auto misread = [&] { return gathering(in_, strides_with_axis_moved(in_, from, to)); };
      if (!read(misread(), "It read its input" + words)) return false;
      if (out_.size() != in_.size()) return true;
      const Map miswritten = scattering(out_, strides_with_axis_moved(out_, from, to));
      return write(miswritten, "It wrote its output" + words) &&
             write(miswritten, "It read and wrote" + words, reading(misread(), {}));
    });
  }

  static std::string planes_text(std::size_t axis, const Shape& sources) {
    const std::string of_axis = " of axis " + to_string(axis);
    if (std::ranges::count(sources, sources.front()) == std::ssize(sources)) {
      return "It took index " + to_string(sources.front()) + of_axis + " for every index.";
    }
    constexpr std::size_t kListed = 4;
    std::string text;
    std::size_t moved = 0;
    for (std::int64_t index = 0; index < std::ssize(sources); ++index) {
      if (sources[index] == index || ++moved > kListed) continue;
      text += (text.empty() ? "It took index " + to_string(sources[index]) + of_axis
                            : ", " + to_string(sources[index])) +
              " for " + to_string(index);
    }
    return text + (moved > kListed ? ", and so on." : ".");
  }

  // Where the planes are mixed on their way, no slice of the output is another's.
  bool read_other_planes() {
    for (const std::size_t axis : facts_.plane_axes) {
      if (axis >= in_.size() || in_[axis] < 2 || !facts_.results_recur) continue;
      const std::int64_t n = in_[axis];
      std::vector<Shape> all(6);
      for (std::int64_t i = 0; i < n; ++i) {
        const std::array sources{std::int64_t{0},
                                 n - 1 - i,
                                 (i + 1) % n,
                                 (i + n - 1) % n,
                                 std::min(i + 1, n - 1),
                                 std::max<std::int64_t>(i - 1, 0)};
        for (std::size_t kind = 0; kind < all.size(); ++kind) all[kind].push_back(sources.at(kind));
      }
      for (const Shape& sources : all) {
        if (!propose_(std::make_unique<MisplacedInput>(input_, moving_planes(in_, axis, sources),
                                                       kPlane, planes_text(axis, sources),
                                                       cost::kSeldom))) {
          return false;
        }
      }
    }
    return true;
  }

  // Each slice of the output goes to the answer's that is far nearer to it than its own.
  void infer_planes(std::size_t axis) {
    constexpr std::int64_t kMostPlanes = 512;
    constexpr std::int64_t kCompared = 24;
    constexpr double kFarNearer = 8;
    const Tensor& observed = judge_.observed();
    const std::int64_t n = axis < out_.size() ? out_[axis] : 0;
    if (n < 2 || n > kMostPlanes) return;
    const std::int64_t stride = dense_strides(out_)[axis];
    Shape places;  // In the slice at index 0.
    for (std::int64_t i = 0; i < kCompared; ++i) {
      const auto position = static_cast<std::int64_t>(scatter(i) % observed.size());
      places.push_back(position - (position / stride % n * stride));
    }
    Shape sources(n);
    std::set<std::int64_t> shifts;
    std::set<std::int64_t> sums;
    std::set<std::int64_t> taken;
    double moved = 0;
    for (std::int64_t index = 0; index < n; ++index) {
      std::vector<double> distances(n);
      for (std::int64_t other = 0; other < n; ++other) {
        for (const std::int64_t place : places) {
          distances[other] +=
              std::fmin(std::abs(observed.value(place + (index * stride)) -
                                 judge_.problem().answer().value(place + (other * stride))),
                        1e30);
        }
      }
      const auto nearest = std::ranges::min_element(distances);
      sources[index] =
          kFarNearer * *nearest < distances[index] ? nearest - distances.begin() : index;
      if (sources[index] == index) continue;
      moved += 1;
      shifts.insert(sources[index] - index);
      sums.insert(sources[index] + index);
      taken.insert(sources[index]);
    }
    if (moved == 0) return;
    // A shift, a reversal or one source takes few bits to state, however many planes it moves.
    const auto rules = static_cast<double>(std::min({shifts.size(), sums.size(), taken.size()}));
    const double price = cost::kFloat + (rules * std::log2(static_cast<double>(n)));
    propose_(std::make_unique<MisplacedOutput>(out_, moving_planes(out_, axis, sources), kPlane,
                                               planes_text(axis, sources), price));
  }

  Judge& judge_;
  const Propose& propose_;
  const Facts& facts_;
  const Tensor& input_;
  const Shape& in_;
  const Shape& out_;
  bool alters_input_;
};

}  // namespace

void propose_misplacements(Judge& judge, const Propose& propose) {
  if (judge.observed().shape().size() > 1) Proposer(judge, propose).run();
}

}  // namespace halfpixel::diagnose
