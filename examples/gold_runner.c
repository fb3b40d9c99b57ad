/* Runs one gold case: halfpixel check --command './gold_runner {case} {output}.bin'
 * Put your own kernels in place of the halfpixel calls in resize() and quantize(). */
#include <halfpixel/c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FAILED = 1, REFUSED = 77, LONGEST_LIST = 32 };

typedef struct {
  int64_t shape[LONGEST_LIST];
  halfpixel_layout layout;
  size_t bytes;
  void* data;
} tensor;

static const char* folder;
static FILE* params;

static _Noreturn void stop(int status, const char* why, const char* what) {
  fprintf(stderr, "%s %s\n", why, what);
  exit(status);
}

static FILE* open_in_case(const char* name, const char* suffix) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s%s", folder, name, suffix);
  FILE* file = fopen(path, "rb");
  if (!file) stop(REFUSED, "this case has no", name); /* Strings have no flat form. */
  return file;
}

static const char* next_word(void) {
  static char word[128];
  if (fscanf(params, "%127s", word) != 1) stop(FAILED, "params.txt", "lacks a key or a value");
  return word;
}

/* The first word after a key; next_word() gives the others. */
static const char* find(const char* key, const char* suffix) {
  char wanted[128];
  snprintf(wanted, sizeof wanted, "%s%s", key, suffix);
  if (fseek(params, 0, SEEK_SET) != 0) stop(FAILED, "cannot read", "params.txt");
  while (strcmp(next_word(), wanted) != 0) {
    if (fscanf(params, "%*[^\n]") == EOF) stop(FAILED, "params.txt lacks", wanted);
  }
  return next_word();
}

static double real(const char* key) { return strtod(find(key, ""), NULL); }

/* Reads a list into `wholes` or `reals`, and returns its length. */
static int32_t list(const char* key, const char* suffix, int64_t* wholes, double* reals) {
  const long count = strtol(find(key, suffix), NULL, 10);
  if (count > LONGEST_LIST) stop(REFUSED, "too many values in", key);
  for (long index = 0; index < count; ++index) {
    const double value = strtod(next_word(), NULL);
    if (wholes) wholes[index] = (int64_t)value;
    if (reals) reals[index] = value;
  }
  return (int32_t)count;
}

/* The place of `word` among the names, which are in the order of c_api.h's constants. */
#define ONE_OF(word, ...) place_of(word, (const char* const[]){__VA_ARGS__, NULL})
static int32_t place_of(const char* word, const char* const* names) {
  for (int32_t place = 0; names[place]; ++place) {
    if (strcmp(word, names[place]) == 0) return place;
  }
  stop(REFUSED, "not supported:", word);
}

static int32_t type_of(const char* word) {
  return ONE_OF(word, "undefined", "float32", "uint8", "int8", "uint16", "int16", "int32");
}

static void allocate(tensor* made, const char* name) {
  static const size_t bytes_of_type[] = {0, 4, 1, 1, 2, 2, 4};
  const int32_t type = type_of(find(name, "_type"));
  const int32_t rank = list(name, "_shape", made->shape, NULL);
  made->layout = (halfpixel_layout){type, rank, made->shape, NULL};
  made->bytes = bytes_of_type[type];
  for (int32_t axis = 0; axis < rank; ++axis) made->bytes *= (size_t)made->shape[axis];
  made->data = malloc(made->bytes + 1);
  if (!made->data) stop(FAILED, "no memory for", name);
}

static halfpixel_input load(tensor* made, const char* name) {
  allocate(made, name);
  FILE* file = open_in_case(name, ".bin");
  if (fread(made->data, 1, made->bytes, file) != made->bytes) stop(FAILED, "too short:", name);
  fclose(file);
  return (halfpixel_input){made->data, made->layout};
}

static halfpixel_status resize(const halfpixel_input* x, const halfpixel_output* y) {
  int64_t axes[LONGEST_LIST], sizes[LONGEST_LIST];
  double scales[LONGEST_LIST], roi[LONGEST_LIST];
  halfpixel_resize_options node = halfpixel_resize_defaults();
  node.mode = ONE_OF(find("mode", ""), "nearest", "linear", "cubic");
  node.coordinate_transformation_mode =
      ONE_OF(find("coordinate_transformation_mode", ""), "half_pixel", "half_pixel_symmetric",
             "pytorch_half_pixel", "asymmetric", "tf_half_pixel_for_nn", "align_corners",
             "tf_crop_and_resize");
  node.nearest_mode = ONE_OF(find("nearest_mode", ""), "round_prefer_floor", "round_prefer_ceil",
                             "floor", "ceil", "opset10");
  node.keep_aspect_ratio_policy =
      ONE_OF(find("keep_aspect_ratio_policy", ""), "stretch", "not_larger", "not_smaller");
  node.antialias = real("antialias") != 0;
  node.exclude_outside = real("exclude_outside") != 0;
  node.cubic_coeff_a = real("cubic_coeff_a");
  node.extrapolation_value = (float)real("extrapolation_value");
  node.axes_count = list("axes", "", axes, NULL);
  node.sizes_count = list("sizes", "", sizes, NULL);
  node.scales_count = list("scales", "", NULL, scales);
  node.roi_count = list("roi", "", NULL, roi);
  node.axes = axes;
  node.sizes = sizes;
  node.scales = scales;
  node.roi = roi;
  return halfpixel_resize(x, &node, y, NULL);
}

static halfpixel_status quantize(const halfpixel_input* x, const halfpixel_output* y) {
  static tensor scale_tensor, zero_point_tensor;
  const halfpixel_input scale = load(&scale_tensor, "y_scale");
  const halfpixel_input zero_point = load(&zero_point_tensor, "y_zero_point");
  halfpixel_quantize_options node = halfpixel_quantize_defaults();
  node.axis = (int64_t)real("axis");
  node.block_size = (int64_t)real("block_size");
  const int32_t precision = type_of(find("precision", ""));
  if (precision != scale.layout.type) node.precision = precision;
  return halfpixel_quantize_linear(x, &scale, &zero_point, &node, y, NULL);
}

int main(int argc, char** argv) {
  static tensor x, y;
  if (argc != 3) stop(FAILED, "usage:", "gold_runner CASE OUTPUT");
  folder = argv[1];
  params = open_in_case("params", ".txt");
  const int resizes = ONE_OF(find("operator", ""), "QuantizeLinear", "Resize", "Upsample") > 0;
  const halfpixel_input input = load(&x, "x");
  allocate(&y, "y");
  const halfpixel_output output = {y.data, y.layout};
  if ((resizes ? resize : quantize)(&input, &output) != HALFPIXEL_OK) {
    stop(FAILED, "halfpixel:", halfpixel_last_error());
  }
  FILE* file = fopen(argv[2], "wb");
  if (!file || fwrite(y.data, 1, y.bytes, file) != y.bytes || fclose(file) != 0) {
    stop(FAILED, "cannot write", argv[2]);
  }
  return 0;
}
