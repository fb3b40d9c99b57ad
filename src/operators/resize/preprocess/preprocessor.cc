#include <algorithm>
#include <atomic>
#include <utility>

#include "core/element_type.h"
#include "core/float_environment.h"
#include "core/layout.h"
#include "core/parallel.h"
#include "halfpixel/preprocess.h"
#include "operators/resize/preprocess/picture.h"

namespace halfpixel {
namespace {

using preprocess::Job;
using preprocess::Settings;
using preprocess::Size;

constexpr std::string_view kBatch = "preprocess: the batch";

std::string name_of_picture(std::size_t index) {
  return "preprocess: picture " + std::to_string(index);
}

// With three axes, and strides.
TensorView checked(const TensorView& given, std::size_t index) {
  const std::string name = name_of_picture(index);
  const Shape& shape = given.layout.shape;
  const std::int64_t count = checked_element_count(given.layout.type, shape, name);
  const bool is_plane = shape.size() == 2 || (shape.size() == 3 && shape[2] <= 4);
  if (given.layout.type != ElementType::uint8 || count == 0 || !is_plane) {
    throw Error(name + " is " + std::string(facts_of(given.layout.type).name) + " of the shape " +
                to_text(shape) + "; give uint8 with a height, a width and then 1 to 4 channels");
  }
  TensorView picture{given.data, with_strides(given.layout, name)};
  picture.layout.shape.resize(3, 1);
  picture.layout.strides.resize(3, 1);
  return picture;
}

std::vector<Job> jobs_of(const Settings& settings, std::span<const TensorView> pictures) {
  std::vector<Job> jobs;
  jobs.reserve(pictures.size());
  for (const TensorView& each : pictures) jobs.emplace_back(settings, checked(each, jobs.size()));
  return jobs;
}

// `size_of(i)` is picture i's canvas.
template <class SizeOf>
TensorLayout batch_of(const Settings& settings, std::size_t count, const SizeOf& size_of) {
  if (count == 0) throw Error("preprocess: there is no picture");
  Size most = size_of(0);
  for (std::size_t i = 1; i < count; ++i) {
    const Size own = size_of(i);
    if (own != most && !settings.pad_batch) {
      throw Error(name_of_picture(i) + " comes out as " + to_text({own[0], own[1]}) +
                  ", and the first as " + to_text({most[0], most[1]}) +
                  "; give them one at a time, or set crop or pad_batch");
    }
    most = {std::max(most[0], own[0]), std::max(most[1], own[1])};
  }
  Shape shape{static_cast<std::int64_t>(count), most[0], most[1]};
  shape.insert(settings.is_hwc ? shape.end() : shape.begin() + 1, preprocess::kColours);
  checked_element_count(settings.type, shape, kBatch);
  return {settings.type, shape};
}

void require_batch(const Settings& settings, const TensorLayout& given, TensorLayout wanted) {
  const Shape least = wanted.shape;
  const std::size_t rows = settings.is_hwc ? 1 : 2;
  for (std::size_t axis = rows; axis < rows + 2 && settings.pad_batch && given.shape.size() == 4;
       ++axis) {
    wanted.shape[axis] = std::max(wanted.shape[axis], given.shape[axis]);
  }
  if (given.type == wanted.type && given.shape == wanted.shape) return;
  throw Error(std::string(kBatch) + " is " + std::string(facts_of(given.type).name) + " " +
              to_text(given.shape) + ", but the result is " +
              std::string(facts_of(wanted.type).name) + " " + to_text(least));
}

}  // namespace

struct Preprocessor::State {
  explicit State(const std::vector<Choice>& keys)
      : given(keys),
        settings(preprocess::parse_settings(keys)),
        levels(preprocess::levels_of(settings)) {}

  std::vector<Choice> given;
  Settings settings;
  preprocess::Levels levels;
};

Preprocessor::Preprocessor(const std::vector<Choice>& settings) {
  const DefaultFloatEnvironment environment;
  state_ = std::make_shared<const State>(settings);
}

Preprocessor Preprocessor::from_text(std::string_view text) {
  return Preprocessor(preprocess::read_plan_text(text));
}

std::string Preprocessor::text() const { return preprocess::plan_text(state_->given); }

const std::vector<Choice>& Preprocessor::settings() const { return state_->given; }

Placement Preprocessor::placement(std::int64_t height, std::int64_t width) const {
  const DefaultFloatEnvironment environment;
  checked({nullptr, {ElementType::uint8, {height, width}}}, 0);
  const preprocess::Frame frame = preprocess::frame_of(state_->settings, {height, width});
  return {frame.corner[0], frame.corner[1], frame.resized[0], frame.resized[1]};
}

TensorLayout Preprocessor::output(std::span<const TensorView> pictures) const {
  const DefaultFloatEnvironment environment;
  return batch_of(state_->settings, pictures.size(), [&](std::size_t i) {
    const Shape shape = checked(pictures[i], i).layout.shape;
    return preprocess::frame_of(state_->settings, {shape[0], shape[1]}).canvas;
  });
}

void Preprocessor::run(std::span<const TensorView> pictures, void* batch,
                       const TensorLayout& layout, const Execution& execution) const {
  const DefaultFloatEnvironment environment;
  const Settings& settings = state_->settings;
  const std::vector<Job> jobs = jobs_of(settings, pictures);
  checked_element_count(layout.type, layout.shape, kBatch);
  require_batch(settings, layout, batch_of(settings, jobs.size(), [&](std::size_t i) {
                  return jobs[i].frame.canvas;
                }));
  const TensorLayout strided = with_strides(layout, kBatch);
  require_distinct_elements(strided, kBatch);
  if (batch == nullptr) throw Error(std::string(kBatch) + " is a null pointer");
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const TensorView& picture = jobs[i].picture;
    if (picture.data == nullptr) throw Error(name_of_picture(i) + " is a null pointer");
    if (overlap(picture.data, byte_range(picture.layout), batch, byte_range(strided))) {
      throw Error(name_of_picture(i) + " overlaps the batch in memory");
    }
  }

  const std::size_t rows = settings.is_hwc ? 1 : 2;
  const auto stride = [&](std::size_t axis) {
    return strided.strides[axis] * facts_of(layout.type).bytes();
  };
  const auto write = [&](std::size_t i, const Execution& own) {
    const preprocess::Destination destination{
        static_cast<std::byte*>(batch) + (static_cast<std::int64_t>(i) * stride(0)),
        {layout.shape[rows], layout.shape[rows + 1]},
        {stride(rows), stride(rows + 1), stride(settings.is_hwc ? 3 : 1)}};
    preprocess::write_picture(settings, state_->levels, jobs[i], destination, own);
  };
  // Threads share the pictures if there are enough, and else each picture's rows.
  const int threads = thread_limit(execution);
  if (std::cmp_less(jobs.size(), threads)) {
    for (std::size_t i = 0; i < jobs.size(); ++i) write(i, execution);
    return;
  }
  std::atomic<std::size_t> next = 0;
  parallel_for(execution, threads, [&](int /*thread*/) {
    for (std::size_t i = next++; i < jobs.size(); i = next++) write(i, {.threads = 1});
  });
}

}  // namespace halfpixel
