// What only a model shows of an output, after its values have been judged as one operator's.
#pragma once

#include <string>

#include "halfpixel/explain.h"

namespace halfpixel::diagnose {

// `output` has another type than the node declares. Its values were judged in the declared type if
// that holds them; otherwise `values` is of the answer itself.
Explanation with_output_type(Explanation values, const std::string& output,
                             const std::string& observed, const std::string& declared,
                             bool values_were_judged);

// The output dequantizes codes, and was printed with too few digits to tell one from the next.
Explanation with_hidden_codes(Explanation values);

}  // namespace halfpixel::diagnose
