// The bench's DPI function. It uses the C interface, since simulators choose their own C++ dialect.
#include <halfpixel/c_api.h>

#include <cstdio>
#include <cstdlib>

extern "C" char expected_level(double x, double scale, char zero_point) {
  const auto x_value = static_cast<float>(x);
  const auto scale_value = static_cast<float>(scale);
  const halfpixel_layout one_float{HALFPIXEL_FLOAT32, 0, nullptr, nullptr};
  const halfpixel_layout one_byte{HALFPIXEL_INT8, 0, nullptr, nullptr};
  const halfpixel_input inputs[]{
      {&x_value, one_float}, {&scale_value, one_float}, {&zero_point, one_byte}};
  char level = 0;
  const halfpixel_output output{&level, one_byte};
  if (halfpixel_quantize_linear(&inputs[0], &inputs[1], &inputs[2], nullptr, &output, nullptr) !=
      HALFPIXEL_OK) {
    std::fprintf(stderr, "%s\n", halfpixel_last_error());
    std::abort();
  }
  return level;
}
