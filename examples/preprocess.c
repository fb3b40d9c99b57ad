/* Runs a plan that `halfpixel preprocess --write-plan` wrote on a ramp, and prints the result. */
#include <halfpixel/c_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { kHeight = 48, kWidth = 64 };

static int print_batch(const halfpixel_preprocessor* plan, const halfpixel_input* picture) {
  int64_t shape[4];
  halfpixel_output batch = {NULL, {0, 4, shape, NULL}};
  if (halfpixel_preprocessor_output(plan, picture, 1, &batch.layout.type, shape) != HALFPIXEL_OK) {
    return 1;
  }
  const size_t count = (size_t)(shape[0] * shape[1] * shape[2] * shape[3]);
  float* const values = malloc(count * sizeof(float));
  batch.data = values;
  batch.layout.type = HALFPIXEL_FLOAT32; /* A plan for another type is then refused. */
  const int failed = halfpixel_preprocessor_run(plan, picture, 1, &batch, NULL) != HALFPIXEL_OK;
  for (size_t i = 0; i < count && !failed; ++i) printf("%.9g\n", values[i]);
  free(values);
  return failed;
}

int main(int argc, char** argv) {
  static uint8_t pixels[kHeight * kWidth * 3];
  for (size_t i = 0; i < sizeof pixels; ++i) pixels[i] = (uint8_t)(i % 251);
  const int64_t shape[] = {kHeight, kWidth, 3};
  const halfpixel_input picture = {pixels, {HALFPIXEL_UINT8, 3, shape, NULL}};

  halfpixel_preprocessor* plan = NULL;
  const int failed =
      halfpixel_preprocessor_load(argc > 1 ? argv[1] : "plan.txt", &plan) != HALFPIXEL_OK ||
      print_batch(plan, &picture);
  if (failed) fprintf(stderr, "%s\n", halfpixel_last_error());
  halfpixel_preprocessor_destroy(plan);
  return failed;
}
