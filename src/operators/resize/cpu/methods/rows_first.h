// Filters each source row along its length, into a buffer; the pass down the columns then rounds.
// A fused method falls back on this for a tile that does not suit it.
#pragma once

#include "operators/resize/cpu/row_pass.h"

namespace halfpixel::cpu {

class RowsFirst : public Passes {
 public:
  RowsFirst(const PassContext& context, const RowWay& way, bool from_bytes);

  static Sums sums_for(const Job& job, bool from_bytes);

  [[nodiscard]] RowFilter run(const PassRun& run) const final;
  [[nodiscard]] std::size_t table_bytes() const override { return x_.table_bytes() + y_.bytes(); }

 protected:
  [[nodiscard]] const RowPass& x() const { return x_; }
  [[nodiscard]] const PassWeights& y() const { return y_; }

 private:
  bool from_bytes_;
  RowPass x_;
  PassWeights y_;
};

}  // namespace halfpixel::cpu
