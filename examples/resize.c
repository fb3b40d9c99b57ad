/* Widens two RGB pixels to four, and then shows how a failure is reported. */
#include <halfpixel/c_api.h>
#include <stdio.h>

int main(void) {
  const uint8_t x[2][3] = {{0, 100, 255}, {7, 200, 0}};
  uint8_t y[4][3];
  const int64_t x_shape[] = {2, 3}, y_shape[] = {4, 3};
  const halfpixel_input input = {x, {HALFPIXEL_UINT8, 2, x_shape, NULL}};
  const halfpixel_output output = {y, {HALFPIXEL_UINT8, 2, y_shape, NULL}};

  halfpixel_resize_options options = halfpixel_resize_defaults();
  options.mode = HALFPIXEL_LINEAR;
  options.sizes = y_shape;
  options.sizes_count = 2;
  if (halfpixel_resize(&input, &options, &output, NULL) != HALFPIXEL_OK) {
    fprintf(stderr, "%s\n", halfpixel_last_error());
    return 1;
  }
  for (int j = 0; j < 4; ++j) printf("%d %d %d\n", y[j][0], y[j][1], y[j][2]);

  options.sizes_count = 1;
  if (halfpixel_resize(&input, &options, &output, NULL) == HALFPIXEL_OK) return 1;
  printf("refused: %s\n", halfpixel_last_error());
  return 0;
}
