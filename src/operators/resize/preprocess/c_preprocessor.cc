#include <algorithm>
#include <fstream>
#include <string>

#include "c/arguments.h"
#include "c/status.h"
#include "halfpixel/preprocess.h"

struct halfpixel_preprocessor {
  halfpixel::Preprocessor plan;
};

namespace halfpixel::c {
namespace {

std::string read_plan(const char* path) {
  constexpr std::streamsize kLargestPlan = 1 << 16;
  std::ifstream file(path, std::ios::binary);
  std::string text(kLargestPlan, '\0');
  file.read(text.data(), kLargestPlan);
  if (!file.is_open() || file.bad()) throw ArgumentError(path, " cannot be read");
  if (!file.eof()) throw ArgumentError(path, " is far too large for a plan");
  text.resize(static_cast<std::size_t>(file.gcount()));
  return text;
}

std::vector<TensorView> read_pictures(const halfpixel_input* pictures, std::int32_t count) {
  std::vector<TensorView> views;
  for (const halfpixel_input& each : read_list(pictures, count, "picture")) {
    views.push_back({each.data, read_layout(&each, "a picture")});
  }
  return views;
}

}  // namespace
}  // namespace halfpixel::c

using namespace halfpixel;
using namespace halfpixel::c;

halfpixel_status halfpixel_preprocessor_create(const halfpixel_setting* settings,
                                               int32_t setting_count,
                                               halfpixel_preprocessor** plan) {
  return guarded(__func__, [&] {
    required(plan, "plan") = nullptr;
    *plan =
        new halfpixel_preprocessor{Preprocessor(read_settings(settings, setting_count, "setting"))};
  });
}

halfpixel_status halfpixel_preprocessor_load(const char* path, halfpixel_preprocessor** plan) {
  return guarded(__func__, [&] {
    required(plan, "plan") = nullptr;
    *plan = new halfpixel_preprocessor{Preprocessor::from_text(read_plan(&required(path, "path")))};
  });
}

halfpixel_status halfpixel_preprocessor_output(const halfpixel_preprocessor* plan,
                                               const halfpixel_input* pictures,
                                               int32_t picture_count, int32_t* type,
                                               int64_t* shape) {
  return guarded(__func__, [&] {
    const TensorLayout batch =
        required(plan, "plan").plan.output(read_pictures(pictures, picture_count));
    int64_t& first_length = required(shape, "shape");
    required(type, "type") = static_cast<int32_t>(batch.type);
    std::ranges::copy(batch.shape, &first_length);
  });
}

halfpixel_status halfpixel_preprocessor_run(const halfpixel_preprocessor* plan,
                                            const halfpixel_input* pictures, int32_t picture_count,
                                            const halfpixel_output* batch,
                                            const halfpixel_execution* execution) {
  return guarded(__func__, [&] {
    Threads threads(execution);
    const TensorLayout layout = read_layout(batch, "batch");
    required(plan, "plan")
        .plan.run(read_pictures(pictures, picture_count), batch->data, layout, threads.execution());
  });
}

void halfpixel_preprocessor_destroy(halfpixel_preprocessor* plan) { delete plan; }
