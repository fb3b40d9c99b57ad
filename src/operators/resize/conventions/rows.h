// All the outputs of a Resize under any choices, with the same bits as resize_element.h gives.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "operators/resize/conventions/model.h"

namespace halfpixel::conventions {

// A way to make them, which is immutable. It refers to its model, whose tables must be complete and
// whose output must not be empty.
class RowMethod {
 public:
  virtual ~RowMethod() = default;

  // The strides are in bytes.
  virtual void run(const std::byte* input, std::byte* output, const Shape& strides,
                   const Execution& execution) const = 0;
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
};

// Each is null if it does not suit the model, except for the last.
std::unique_ptr<RowMethod> copying_method(const ResizeModel& model);
std::unique_ptr<RowMethod> byte_method(const ResizeModel& model);
std::unique_ptr<RowMethod> fixed_point_method(const ResizeModel& model);
std::unique_ptr<RowMethod> floating_method(const ResizeModel& model);
std::unique_ptr<RowMethod> estimating_method(const ResizeModel& model);
std::unique_ptr<RowMethod> element_method(const ResizeModel& model);

// As ResizeEvaluator::scan().
bool scan_sums(const ResizeModel& given, const std::byte* input,
               const std::function<bool(const SumRun&)>& visit);

}  // namespace halfpixel::conventions
