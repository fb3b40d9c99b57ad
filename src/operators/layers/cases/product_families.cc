#include <array>
#include <cmath>
#include <optional>

#include "operators/layers/cases/cases.h"
#include "operators/layers/cases/draft.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;
using Integer = std::int64_t;

enum class BiasForm : std::uint8_t { none, usual, other_scale, real };

// The defaults keep every pair of products within int16, so that a runtime which saturates them
// still shows its other faults.
struct Product {
  std::string_view name;
  Shape input{};
  Shape weights{};
  std::size_t channel_axis = 0;  // Of the weights.
  Integer channels = 1;          // Of the output.
  Attributes attributes{};
  ElementType codes = uint8;
  ElementType weight_type = int8;
  Integer weight_reach = 63;
  std::optional<Integer> code_reach{};  // From the zero point; else the whole type.
  bool is_per_channel = false;
  bool is_at_the_top = false;  // The codes and the weights are all near their greatest.
  BiasForm bias = BiasForm::usual;
  std::optional<std::array<double, 3>> scales{};  // Of x, w and y.
  bool gives_reals = false;
  bool may_clamp = true;
};

void add_bias(const Product& product, double x_scale, const std::vector<double>& weight_scales,
              double spread, LayerDraft& draft, Draw& draw) {
  if (product.bias == BiasForm::none || !draft.takes("B")) return;
  const auto reach = static_cast<Integer>(std::min(spread, 1e9)) + 1;
  std::vector<double> scales = weight_scales;
  const double factor = product.bias == BiasForm::other_scale ? draw.pick({2.0, 0.5, 1.5, 4.0}) : 1;
  for (double& each : scales) each = static_cast<float>(factor * x_scale * each);
  if (product.bias == BiasForm::real) {
    std::vector<double> values(product.channels);
    for (double& each : values) each = scales.front() * draw.real(-spread, spread);
    draft.add("B", vector_of(float32, values));
    return;
  }
  draft.add_codes("B", int32, {product.channels}, -reach, reach, draw);
  if (!draft.is_unit()) return;
  draft.add_scales("B", scales);
  draft.add_zeros("B", int32, std::vector<double>(scales.size(), 0));
  if (scales.size() > 1) draft.operation.attributes["b_axis"] = Integer{0};
}

// The output's scale gives its codes a spread of about an eighth of their range.
Operation finish(const Product& product, Draw& draw) {
  const TypeFacts codes = facts_of(product.codes);
  const TypeFacts weights = facts_of(product.weight_type);
  LayerDraft draft(product.name, codes.bits == 16 || weights.bits == 4 ? 21 : 13);
  draft.operation.attributes = product.attributes;
  Quantized x = draw_quantized(product.codes, draw);
  Quantized y = draw_quantized(product.codes, draw);
  if (product.is_at_the_top) x.zero = y.zero = codes.lowest();
  if (product.scales) x.scale = static_cast<float>((*product.scales)[0]);
  const Integer reach = product.code_reach.value_or(codes.highest() - codes.lowest());
  draft.add_codes(
      "X", product.codes, product.input,
      product.is_at_the_top ? codes.highest() - 20 : std::max(x.zero - reach, codes.lowest()),
      std::min(x.zero + reach, codes.highest()), draw);
  draft.quantize("X", x);

  const Integer middle =
      weights.is_signed_int() || product.is_at_the_top ? 0 : (weights.highest() + 1) / 2;
  const Integer most = std::min(middle + product.weight_reach, weights.highest());
  draft.add_codes(
      "W", product.weight_type, product.weights,
      product.is_at_the_top ? most - 20 : std::max(middle - product.weight_reach, weights.lowest()),
      most, draw);
  const Integer listed = product.weights[product.channel_axis];
  std::vector<double> scales(product.is_per_channel && draft.takes("w_scale") ? listed : 1);
  for (double& each : scales) {
    each = static_cast<float>(product.scales ? (*product.scales)[1] : draw.real(0.005, 0.02));
  }
  draft.add_scales("W", scales);
  draft.add_zeros("W", product.weight_type,
                  std::vector(scales.size(), static_cast<double>(middle)));
  if (scales.size() > 1 && draft.is_unit()) {
    draft.operation.attributes["w_axis"] = static_cast<Integer>(product.channel_axis);
  }

  const auto terms =
      static_cast<double>(element_count(product.weights)) / static_cast<double>(product.channels);
  const auto range = static_cast<double>(codes.highest() - codes.lowest());
  const double spread = (product.is_at_the_top ? terms : std::sqrt(terms)) *
                        std::min(static_cast<double>(reach), range / 2) *
                        static_cast<double>(most - middle) / 3;
  std::vector<double> of_channels = scales;
  for (auto i = std::ssize(scales); i > 1 && i < product.channels; ++i)
    of_channels.push_back(scales[i % listed]);
  add_bias(product, x.scale, of_channels, spread, draft, draw);
  y.scale = product.scales ? (*product.scales)[2]
                           : x.scale * 0.0125 * spread * (product.is_at_the_top ? 12 : 8) / range;
  if (!product.gives_reals) draft.quantize("y", y);
  if (product.may_clamp && draft.is_unit() && draw.percent(15)) {
    draft.operation.attributes["activation_min"] = 0.0;
    if (draw.percent(50))
      draft.operation.attributes["activation_max"] =
          double{static_cast<float>(y.scale * range / 7)};
  }
  return std::move(draft).finish();
}

Product conv(std::string_view name, Shape lengths, Shape kernel, Integer channels, Integer columns,
             Integer groups = 1) {
  lengths.insert(lengths.begin(), {1, channels * groups});
  kernel.insert(kernel.begin(), {columns * groups, channels});
  Product product{name, lengths, kernel, 0, columns * groups};
  if (groups > 1) product.attributes["group"] = groups;
  return product;
}

// A Gemm has its weights as exporters leave them.
Product matrices(std::string_view name, Integer rows, Integer terms, Integer columns) {
  if (!name.ends_with("Gemm")) return {name, {rows, terms}, {terms, columns}, 1, columns};
  return {name, {rows, terms}, {columns, terms}, 0, columns, {{"transB", Integer{1}}}};
}

Product either(std::string_view name, Integer rows, Integer terms, Integer columns) {
  if (name.find("Conv") == std::string_view::npos) return matrices(name, rows, terms, columns);
  return conv(name, {rows, 1}, {1, 1}, terms, columns);
}

Shape draw_list(std::size_t count, Integer low, Integer high, Draw& draw) {
  Shape values(count);
  for (Integer& each : values) each = draw.between(low, high);
  return values;
}

constexpr std::array<std::string_view, 4> kConvs{"Conv", "QLinearConv", "Conv", "ConvInteger"};

Operation conv_shapes(Draw& draw) {
  const std::string_view name = draw.in_turn(kConvs);
  const ElementType codes = draw.in_turn({uint8, int8});
  const std::size_t rank = draw.in_turn<std::size_t>({2, 1, 2, 3, 2});
  const Shape lengths = draw_list(rank, 6, rank == 3 ? 7 : 14, draw);
  const Shape kernel = draw_list(rank, 1, 3, draw);
  const Shape counts = draw_list(2, 1, 6, draw);
  Product product =
      conv(name, lengths, kernel, counts[0], counts[1], draw.pick<Integer>({1, 1, 2, 3}));
  product.codes = codes;
  product.input[0] = draw.pick<Integer>({1, 1, 2});
  product.is_per_channel = draw.percent(50);
  if (draw.percent(20)) product.bias = BiasForm::none;
  if (draw.percent(50)) product.attributes["strides"] = draw_list(rank, 1, 3, draw);
  if (draw.percent(15)) {
    product.attributes["auto_pad"] = draw.pick({"SAME_UPPER", "SAME_LOWER", "VALID"});
  } else {
    if (draw.percent(30)) product.attributes["dilations"] = draw_list(rank, 1, 2, draw);
    if (draw.percent(60)) product.attributes["pads"] = draw_list(2 * rank, 0, 2, draw);
  }
  return finish(product, draw);
}

// Most outputs read padding, whose code is far from 0.
Operation conv_padding(Draw& draw) {
  const std::string_view name = draw.in_turn(kConvs);
  const ElementType codes = draw.in_turn({uint8, int8});
  const bool is_depthwise = draw.in_turn({false, true, false});
  const Integer taps = draw.pick<Integer>({3, 3, 5});
  Product product = is_depthwise ? conv(name, {4, 5}, {taps, taps}, 1, 1, 16)
                                 : conv(name, {4, 5}, {taps, taps}, 4, 8);
  product.codes = codes;
  product.attributes["pads"] = draw.percent(60) ? Shape(4, taps / 2) : draw_list(4, 1, 3, draw);
  return finish(product, draw);
}

// Channels that end just before, at and after the widths of vectors.
Operation conv_channels(Draw& draw) {
  constexpr std::array<Integer, 14> kCounts{1, 3, 7, 8, 9, 15, 16, 17, 24, 31, 33, 48, 63, 67};
  const std::string_view name = draw.in_turn({"Conv", "QLinearConv"});
  const ElementType codes = draw.in_turn({uint8, int8});
  const bool is_depthwise = draw.in_turn({false, true, false});
  const Shape counts{draw.pick(kCounts), draw.pick(kCounts)};
  const Integer taps = is_depthwise ? 3 : draw.pick<Integer>({1, 3});
  Product product = is_depthwise ? conv(name, {7, 6}, {3, 3}, 1, 1, counts[0] + 1)
                                 : conv(name, {7, 6}, {taps, taps}, counts[0], counts[1]);
  product.codes = codes;
  product.is_per_channel = true;
  product.attributes["pads"] = Shape(4, taps / 2);
  if (draw.percent(30)) product.attributes["strides"] = Shape{2, 2};
  return finish(product, draw);
}

Operation transposed_convs(Draw& draw) {
  const std::size_t rank = draw.in_turn<std::size_t>({2, 1, 2, 3});
  const Integer groups = draw.in_turn<Integer>({1, 1, 2});
  const Shape lengths = draw_list(rank, 3, 5, draw);
  const Shape kernel = draw_list(rank, 2, 4, draw);
  const Shape counts = draw_list(2, 2, 5, draw);
  Product product = conv("ConvTranspose", lengths, kernel, counts[0], counts[1], groups);
  product.weights[0] = counts[0] * groups;
  product.weights[1] = counts[1];
  product.channel_axis = 1;
  product.is_per_channel = draw.percent(50);
  product.attributes["strides"] = Shape(rank, 2);
  if (draw.percent(50)) product.attributes["pads"] = draw_list(2 * rank, 0, 1, draw);
  if (draw.percent(40)) product.attributes["output_padding"] = draw_list(rank, 0, 1, draw);
  return finish(product, draw);
}

Operation matmul_shapes(Draw& draw) {
  const std::string_view name =
      draw.in_turn({"MatMul", "Gemm", "QLinearMatMul", "QGemm", "MatMulInteger"});
  const ElementType codes = draw.in_turn({uint8, int8});
  const Shape lengths{draw.between(1, 20), draw.between(1, 70), draw.between(1, 40)};
  Product product = matrices(name, lengths[0], lengths[1], lengths[2]);
  product.codes = codes;
  product.is_per_channel = draw.percent(50);
  if (codes == uint8 && draw.percent(25)) product.weight_type = uint8;
  if (name.ends_with("Gemm") && draw.percent(25)) {
    product.attributes["transA"] = Integer{1};
    std::swap(product.input[0], product.input[1]);
  } else if (!name.ends_with("Gemm") && draw.percent(40)) {
    product.input.insert(product.input.begin(), {2, 3});
    if (draw.percent(50)) {
      product.weights.insert(product.weights.begin(), 3);
      product.channels *= 3;
      product.is_per_channel = false;
    }
  }
  return finish(product, draw);
}

constexpr std::array<std::string_view, 7> kSummers{
    "Conv", "QLinearConv", "MatMulInteger", "Gemm", "QLinearMatMul", "MatMul", "QGemm"};

// Weights of the whole range, two of which take their products beyond int16.
Operation saturating_pairs(Draw& draw) {
  const std::string_view name = draw.in_turn(kSummers);
  const ElementType codes = draw.in_turn({uint8, uint8, int8});
  const Integer terms = draw.pick<Integer>({2, 3, 16, 33, 64});
  Product product = name.ends_with("Conv") && draw.percent(50)
                        ? conv(name, {8, 8}, {3, 3}, terms, 16)
                        : either(name, 24, terms, 16);
  product.codes = codes;
  product.weight_reach = 127;
  product.may_clamp = false;
  return finish(product, draw);
}

// Sums beyond 16, 24 and 32 bits. With uint8 weights, no pair saturates.
Operation long_sums(Draw& draw) {
  const std::string_view name =
      draw.in_turn({"MatMulInteger", "Conv", "QLinearMatMul", "ConvInteger"});
  const Integer terms = draw.in_turn<Integer>({600, 5000, 40000});
  Product product = either(name, 2, terms, 2);
  product.weight_type = uint8;
  product.weight_reach = 255;
  product.is_at_the_top = true;
  product.bias = BiasForm::none;
  product.may_clamp = false;
  return finish(product, draw);
}

// Small sums at scales that put many on a tie, or within a last bit of one.
Operation ties(Draw& draw) {
  const std::string_view name =
      draw.in_turn({"Conv", "Gemm", "QLinearConv", "QLinearMatMul", "MatMul"});
  const ElementType codes = draw.in_turn({uint8, int8});
  Product product = either(name, 48, draw.between(2, 4), 16);
  product.codes = codes;
  product.scales = draw.in_turn<std::array<double, 3>>({{1, 1, 4},
                                                        {0.1, 0.1, 0.3},
                                                        {0.5, 0.25, 0.25},
                                                        {0.1, 0.5, 0.3},
                                                        {1, 1, 16},
                                                        {0.02, 0.05, 0.01}});
  product.code_reach = 20;
  product.weight_reach = 5;
  product.may_clamp = false;
  return finish(product, draw);
}

Operation biases(Draw& draw) {
  const std::string_view name = draw.in_turn({"Gemm", "Conv"});
  const BiasForm bias =
      draw.in_turn({BiasForm::other_scale, BiasForm::other_scale, BiasForm::real});
  Product product = either(name, 12, 16, 12);
  product.bias = bias;
  product.is_per_channel = bias != BiasForm::real && draw.percent(50);
  product.may_clamp = false;
  return finish(product, draw);
}

Operation types(Draw& draw) {
  const std::string_view name = draw.in_turn({"Conv", "MatMul", "Gemm"});
  const auto [codes, weights] = draw.in_turn<std::pair<ElementType, ElementType>>(
      {{uint16, int8}, {int16, int8}, {uint8, int4}, {int8, uint4}, {uint8, int8}});
  Product product = either(name, 10, draw.between(8, 40), 9);
  product.codes = codes;
  product.weight_type = weights;
  product.gives_reals = codes == uint8 && weights == int8;
  product.is_per_channel = draw.percent(50);
  return finish(product, draw);
}

constexpr auto kFamilies = std::to_array<Family>({
    {"conv_shapes", 80, conv_shapes, kLayersVersion},
    {"conv_padding", 24, conv_padding, kLayersVersion},
    {"conv_channels", 48, conv_channels, kLayersVersion},
    {"conv_transpose", 12, transposed_convs, kLayersVersion},
    {"matmul_shapes", 50, matmul_shapes, kLayersVersion},
    {"layer_pairs", 42, saturating_pairs, kLayersVersion},
    {"layer_long_sums", 12, long_sums, kLayersVersion},
    {"layer_ties", 60, ties, kLayersVersion},
    {"layer_bias", 12, biases, kLayersVersion},
    {"layer_types", 15, types, kLayersVersion},
});

}  // namespace

std::span<const Family> product_families() { return kFamilies; }

}  // namespace halfpixel::cases
