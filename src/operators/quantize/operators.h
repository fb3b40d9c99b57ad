// The four quantizers as Operators.
#pragma once

#include "operation/operator.h"
#include "operators/quantize/call.h"

namespace halfpixel {

const Operator& quantizer_operator(Quantizer kind);

// It borrows the operation's tensors. Throws Error on a bad attribute.
QuantizerCall quantizer_call(Quantizer kind, const Operation& operation);

}  // namespace halfpixel
