// The rows in which a runtime takes an attribute to have another value.
#include <numeric>

#include "core/layout.h"
#include "core/text.h"
#include "operators/resize/diagnosis/rows.h"
#include "operators/resize/names.h"

namespace halfpixel::diagnose::rows {
namespace {

std::string value_text(bool flag) { return flag ? "1" : "0"; }
std::string value_text(double value) { return number_text(value); }
std::string value_text(const Shape& values) { return to_text(values); }
template <class Enum>
  requires std::is_enum_v<Enum>
std::string value_text(Enum value) {
  return std::string(name_of(value));
}

template <class Value>
Cause used(const char* name, const char* rule, const std::optional<Value>& value,
           const Value& given) {
  return other_attribute(name, rule, value_text(value.value_or(given)), value_text(given));
}

ResizeRow attribute(ResizeRow row) {
  row.aspect = Aspect::attribute;
  return row;
}

constexpr auto kOther = always<"other-attribute">;

Cause describe_axes(Change change, Call call) {
  if (change.axes == AxesReading::swapped) {
    return because("R2", "It gave each of the two axes the other's size or scale.");
  }
  Shape taken = call.options.axes;
  std::erase_if(taken, [](std::int64_t axis) { return axis < 0; });
  if (change.axes != AxesReading::spatial) {
    return used("axes", "R2", std::optional(taken), call.options.axes);
  }
  taken.resize(call.geometry.axes.size() - 2);
  std::iota(taken.begin(), taken.end(), 2);
  return {.rule = "R2",
          .sentence = "It resized only the axes " + to_text(taken) +
                      ", as if the first two were always the batch and the channels.",
          .attribute = "axes",
          .value = to_text(taken)};
}

// A filter that ONNX lacks comes with its own reach and edges, which are no further causes.
bool has_other_filter(Change change) {
  return change.mode == ResizeMode::area || change.mode == ResizeMode::lanczos;
}

void copy_mode(Change from, ResizeDeparture& to) {
  to.mode = from.mode;
  if (!has_other_filter(from)) return;
  const auto own_keys = [](auto& all) {
    return std::tie(all.attributes.antialias, all.attributes.exclude_outside, all.geometry.lobes,
                    all.weights.area_form);
  };
  own_keys(to.choices) = own_keys(from.choices);
}

void add_modes(Call call, List& list) {
  using enum ResizeMode;
  using enum conventions::AreaForm;
  list.add_each({nearest, linear, cubic}, call.options.mode.value(),
                [](auto& to, auto value) { to.mode = value; });
  for (const auto form : {overlap, touched, centres}) {
    list.add() = {.choices = {.weights = {.area_form = form}}, .mode = area};
  }
  for (const auto& [lobes, widens] : {std::pair{3, true}, {3, false}, {4, false}}) {
    list.add() = {.choices = {.attributes = {.antialias = widens, .exclude_outside = widens},
                              .geometry = {.lobes = lobes}},
                  .mode = lanczos};
  }
}

Cause describe_mode(Change change, Call call) {
  using enum conventions::AreaForm;
  Cause cause = used("mode", "R5", change.mode, call.options.mode.value());
  const std::string given = ", where the model says " + value_text(call.options.mode.value()) + ".";
  if (change.mode == ResizeMode::area) {
    const conventions::AreaForm form = change.choices.weights.area_form;
    cause.sentence = form == touched   ? "It averaged all the samples that each cell touches"
                     : form == centres ? "It averaged the samples whose centres lie in each cell"
                                       : "It averaged the area under each output's cell";
    cause.sentence += given;
  } else if (change.mode == ResizeMode::lanczos) {
    cause.sentence = "It used Lanczos' filter with " +
                     std::to_string(change.choices.geometry.lobes) + " lobes" +
                     (change.choices.attributes.antialias == true ? " and antialias" : "") + given;
  }
  return cause;
}

}  // namespace

ResizeRow nearest_mode(int turn) {
  using enum NearestMode;
  return attribute(
      {.turn = turn,
       .copy_keys = keys([](auto& d) { return std::tie(d.choices.attributes.nearest_mode); }),
       .candidates =
           [](Call call, List& list) {
             list.add_each({round_prefer_floor, round_prefer_ceil, floor, ceil},
                           call.options.nearest_mode.value(), [](auto& to, auto value) {
                             to.choices.attributes.nearest_mode = value;
                           });
           },
       .cause = kOther,
       .sentence =
           [](Change change, Call call) {
             return used("nearest_mode", "R4", change.choices.attributes.nearest_mode,
                         call.options.nearest_mode.value());
           },
       .may_matter =
           [](Change change, Change rest, Call call) {
             return is_nearest(rest, call) && !both_settle_ties(change, rest, call) &&
                    rest.choices.coordinates.nearest_ties == conventions::NearestTies::as_given;
           }});
}

ResizeRow transformation(int turn) {
  using enum CoordinateTransformation;
  return attribute(
      {.turn = turn,
       .copy_keys = keys([](auto& d) { return std::tie(d.choices.attributes.transformation); }),
       .candidates =
           [](Call call, List& list) {
             list.add_each(
                 {half_pixel, half_pixel_symmetric, pytorch_half_pixel, asymmetric,
                  tf_half_pixel_for_nn, align_corners},
                 call.options.coordinate_transformation_mode.value(),
                 [](auto& to, auto value) { to.choices.attributes.transformation = value; });
           },
       .cause = kOther,
       .sentence =
           [](Change change, Call call) {
             return used("coordinate_transformation_mode", "R3",
                         change.choices.attributes.transformation,
                         call.options.coordinate_transformation_mode.value());
           },
       .nature = [](Change, Call) { return Nature{.hides_until_refined = true}; }});
}

ResizeRow antialias(int turn) {
  return attribute({.turn = turn,
                    .copy_keys =
                        [](Change from, ResizeDeparture& to) {
                          if (!has_other_filter(from))
                            to.choices.attributes.antialias = from.choices.attributes.antialias;
                        },
                    .candidates =
                        [](Call call, List& list) {
                          list.add().choices.attributes.antialias = !call.options.antialias;
                        },
                    .cause = kOther,
                    .sentence =
                        [](Change change, Call call) {
                          return used("antialias", "R5", change.choices.attributes.antialias,
                                      call.options.antialias.value());
                        },
                    .may_matter = has_weights});
}

ResizeRow exclude_outside(int turn) {
  return attribute(
      {.turn = turn,
       .copy_keys =
           [](Change from, ResizeDeparture& to) {
             if (!has_other_filter(from))
               to.choices.attributes.exclude_outside = from.choices.attributes.exclude_outside;
           },
       .candidates =
           [](Call call, List& list) {
             list.add().choices.attributes.exclude_outside = !call.options.exclude_outside;
           },
       .cause = kOther,
       .sentence =
           [](Change change, Call call) {
             return used("exclude_outside", "R5", change.choices.attributes.exclude_outside,
                         call.options.exclude_outside.value());
           },
       .may_matter = has_weights});
}

ResizeRow cubic_coeff_a(int turn) {
  return attribute(
      {.turn = turn,
       .copy_keys = keys([](auto& d) { return std::tie(d.choices.attributes.cubic_coeff_a); }),
       .candidates =
           [](Call call, List& list) {
             list.add_each({-0.5, -0.75, -1.0}, call.options.cubic_coeff_a.value(),
                           [](auto& to, double a) { to.choices.attributes.cubic_coeff_a = a; });
           },
       .cause = kOther,
       .sentence =
           [](Change change, Call call) {
             return used("cubic_coeff_a", "R5", change.choices.attributes.cubic_coeff_a,
                         call.options.cubic_coeff_a.value());
           },
       .may_matter =
           [](Change /*change*/, Change rest, Call call) {
             return rest.mode.value_or(call.options.mode) == ResizeMode::cubic;
           }});
}

ResizeRow mode(int turn) {
  return attribute({.turn = turn,
                    .copy_keys = copy_mode,
                    .candidates = add_modes,
                    .cause = [](Change change) -> std::string_view {
                      return has_other_filter(change) ? "other-filter" : "other-attribute";
                    },
                    .sentence = describe_mode,
                    .nature =
                        [](Change change, Call) {
                          return Nature{
                              .cost = has_other_filter(change) ? cost::kUncommon : cost::kPlain,
                              .changes_filter = true};
                        }});
}

ResizeRow policy(int turn) {
  using enum AspectRatioPolicy;
  return attribute(
      {.turn = turn,
       .sets_shape = true,
       .copy_keys = keys([](auto& d) { return std::tie(d.choices.attributes.aspect_policy); }),
       .candidates =
           [](Call call, List& list) {
             if (call.options.sizes.empty()) return;
             list.add_each(
                 {stretch, not_larger, not_smaller}, call.options.keep_aspect_ratio_policy,
                 [](auto& to, auto value) { to.choices.attributes.aspect_policy = value; });
           },
       .cause = kOther,
       .sentence =
           [](Change change, Call call) {
             return used("keep_aspect_ratio_policy", "R2", change.choices.attributes.aspect_policy,
                         call.options.keep_aspect_ratio_policy);
           }});
}

ResizeRow axes(int turn) {
  return attribute(
      {.turn = turn,
       .sets_shape = true,
       .copy_keys = keys([](auto& d) { return std::tie(d.axes); }),
       .candidates =
           [](Call call, List& list) {
             const Shape& named = call.options.axes;
             if (std::ranges::any_of(named, [](auto axis) { return axis < 0; })) {
               list.add().axes = AxesReading::without_negative;
             }
             const auto& all = call.geometry.axes;
             if (all.size() > 2 && (all[0].resized || all[1].resized || !named.empty())) {
               list.add().axes = AxesReading::spatial;
             }
             if (call.resampled_axes.size() == 2) list.add().axes = AxesReading::swapped;
           },
       .cause = [](Change change) -> std::string_view {
         return change.axes == AxesReading::swapped ? "swapped-axes" : "other-attribute";
       },
       .sentence = describe_axes});
}

ResizeRow extrapolation(int turn) {
  return attribute({.turn = turn,
                    .copy_keys = keys([](auto& d) { return std::tie(d.extrapolates_zero); }),
                    .candidates =
                        [](Call call, List& list) {
                          list.add().extrapolates_zero = call.geometry.extrapolation_value != 0;
                        },
                    .cause = kOther,
                    .sentence =
                        [](Change /*change*/, Call call) {
                          return used<double>("extrapolation_value", "R3", 0,
                                              call.options.extrapolation_value);
                        }});
}

}  // namespace halfpixel::diagnose::rows
