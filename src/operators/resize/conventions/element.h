// One output of a Resize under any choices. This is their definition; resize_rows.h is the same,
// faster.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "operators/resize/conventions/model.h"

namespace halfpixel::conventions {

std::uint64_t element_bits(const ResizeModel& model, const std::byte* input, std::int64_t position);
Sum element_sum(const ResizeModel& model, const std::byte* input, std::int64_t position);

// Tells the bits of exact sums from their estimates in doubles, where it can. It holds for the
// table entries that had been worked out when it was made.
class Certifier {
 public:
  explicit Certifier(const ResizeModel& model);

  [[nodiscard]] std::optional<std::uint64_t> operator()(double estimate, double magnitude) const {
    return model_.output.certify(estimate * model_.rounded_ratio,
                                 magnitude * error_factor_ + underflow_, denominator_);
  }

  // What products too small for a double may lose, whatever their magnitude comes out as.
  static double underflow(const ResizeModel& model);

 private:
  const ResizeModel& model_;
  double error_factor_;
  double underflow_;
  double denominator_;
};

}  // namespace halfpixel::conventions
