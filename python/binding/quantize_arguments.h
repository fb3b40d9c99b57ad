// The arguments of quantize_linear and dequantize_linear, for every function that takes them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "arguments.h"
#include "arrays.h"
#include "conventions.h"
#include "destination.h"
#include "halfpixel/execution.h"
#include "halfpixel/quantize_options.h"
#include "parameters.h"

namespace halfpixel::binding {

// What QuantizeLinear and DequantizeLinear share.
struct LinearCall {
  // The indices of their parameters. dequantize_linear has all but the last two.
  enum Parameter : std::uint8_t {
    kX,
    kScale,
    kZeroPoint,
    kAxis,
    kBlockSize,
    kOutputDtype,
    kOut,
    kThreads,
    kLike,
    kPrecision,
    kSaturate,
  };

  [[nodiscard]] std::optional<TensorView> zero_point_view() const {
    return zero_point ? std::optional(zero_point->view()) : std::nullopt;
  }

  Array x;
  Array scale;
  std::optional<Array> zero_point;
  Execution execution;
  Like like;

 protected:
  template <class Arguments>
  explicit LinearCall(const Arguments& arguments);
};

struct QuantizeCall : LinearCall {
  using Arguments = Signature<kSaturate + 1>::Bound;
  static Arguments bind(const RawCall& call);

  explicit QuantizeCall(const Arguments& arguments);

  Destination destination;
  QuantizeOptions options;

 private:
  QuantizeCall(const Arguments& arguments, const ZeroPoint& given,
               std::optional<ElementType> named);
};

struct DequantizeCall : LinearCall {
  using Arguments = Signature<kLike + 1>::Bound;
  static Arguments bind(const RawCall& call);

  explicit DequantizeCall(const Arguments& arguments);

  Destination destination;
  DequantizeOptions options;
};

}  // namespace halfpixel::binding
