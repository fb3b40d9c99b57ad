/* The C interface, in C99. docs/c.md is its manual.
 *
 * Any thread may call any function. None throws, and none keeps a pointer that it was given. One
 * that fails has written no output, and halfpixel_last_error() says why.
 *
 * A struct that starts with struct_size may gain fields at its end, whose default is zero. Make
 * one with its _defaults() function. A null pointer to one stands for those defaults. */
#ifndef HALFPIXEL_C_API_H
#define HALFPIXEL_C_API_H

/* NOLINTBEGIN(modernize-*, readability-redundant-*): this is C. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t halfpixel_status;
enum {
  HALFPIXEL_OK = 0,
  HALFPIXEL_INVALID_ARGUMENT = 1, /* A size above the byte limit is one too. */
  HALFPIXEL_INVALID_TYPE = 2,
  HALFPIXEL_OUT_OF_MEMORY = 3,
  HALFPIXEL_INTERNAL_ERROR = 4
};

/* Why this thread's last failed call failed, or "". It stays until the next one fails. */
const char* halfpixel_last_error(void);

const char* halfpixel_version(void);

/* A tensor, or the tables of a plan, above this many bytes is refused before it is allocated. */
halfpixel_status halfpixel_set_max_bytes(int64_t bytes);

/* Tensors */

/* The values are those of ONNX's TensorProto.DataType. */
enum {
  HALFPIXEL_FLOAT32 = 1,
  HALFPIXEL_UINT8 = 2,
  HALFPIXEL_INT8 = 3,
  HALFPIXEL_UINT16 = 4,
  HALFPIXEL_INT16 = 5,
  HALFPIXEL_INT32 = 6,
  HALFPIXEL_INT64 = 7,
  HALFPIXEL_BOOL = 9,
  HALFPIXEL_FLOAT16 = 10,
  HALFPIXEL_FLOAT64 = 11,
  HALFPIXEL_UINT32 = 12,
  HALFPIXEL_UINT64 = 13,
  HALFPIXEL_COMPLEX64 = 14,
  HALFPIXEL_COMPLEX128 = 15,
  HALFPIXEL_BFLOAT16 = 16,
  /* These serve quantization only. */
  HALFPIXEL_FLOAT8E4M3FN = 17,
  HALFPIXEL_FLOAT8E4M3FNUZ = 18,
  HALFPIXEL_FLOAT8E5M2 = 19,
  HALFPIXEL_FLOAT8E5M2FNUZ = 20,
  HALFPIXEL_UINT4 = 21,
  HALFPIXEL_INT4 = 22,
  HALFPIXEL_FLOAT4E2M1 = 23,
  HALFPIXEL_FLOAT8E8M0 = 24,
  HALFPIXEL_UINT2 = 25,
  HALFPIXEL_INT2 = 26,
  HALFPIXEL_FLOAT6E2M3 = 27,
  HALFPIXEL_FLOAT6E3M2 = 28
};

typedef struct {
  int32_t type;
  int32_t rank;
  const int64_t* shape;
  /* In elements; negative is allowed, and zero in an input. Null means dense and row-major. */
  const int64_t* strides;
} halfpixel_layout;

/* `data` addresses element [0, ..., 0], at any alignment. */
typedef struct {
  const void* data;
  halfpixel_layout layout;
} halfpixel_input;

/* Its layout is the caller's: it chooses the result's type, and its shape is checked. Its span
 * of addresses may not overlap an input's. */
typedef struct {
  void* data;
  halfpixel_layout layout;
} halfpixel_output;

/* Threads */

typedef void (*halfpixel_task)(void* context, int index);

/* No setting here changes a bit of any result. */
typedef struct {
  uint32_t struct_size;
  int32_t threads; /* At most this many; 0 means HALFPIXEL_THREADS, or else every CPU. */
  /* Calls task(context, index) once for each index in [0, count), on any threads and in any order,
   * and returns when all have. Null means the library's own pool. */
  void (*parallel_for)(void* pool, int count, halfpixel_task task, void* context);
  void* pool;
} halfpixel_execution;

static inline halfpixel_execution halfpixel_execution_defaults(void) {
  halfpixel_execution execution;
  memset(&execution, 0, sizeof execution);
  execution.struct_size = sizeof execution;
  return execution;
}

/* Conventions: other people's bits in place of the answer's */

/* Such as {"weight_bits", "8"}. */
typedef struct {
  const char* key;
  const char* value;
} halfpixel_setting;

/* Immutable. A plan that was made with it does not need it to live on. */
typedef struct halfpixel_convention halfpixel_convention;

/* `name` is such as "pillow" or "tflite:kernels=reference". On failure, *convention is null. */
halfpixel_status halfpixel_convention_profile(const char* name, halfpixel_convention** convention);

/* The keys are those of a convention file. */
halfpixel_status halfpixel_convention_create(const halfpixel_setting* choices, int32_t choice_count,
                                             halfpixel_convention** convention);

void halfpixel_convention_destroy(halfpixel_convention* convention);

/* Resize */

enum { HALFPIXEL_NEAREST, HALFPIXEL_LINEAR, HALFPIXEL_CUBIC, HALFPIXEL_AREA, HALFPIXEL_LANCZOS };

enum {
  HALFPIXEL_HALF_PIXEL,
  HALFPIXEL_HALF_PIXEL_SYMMETRIC,
  HALFPIXEL_PYTORCH_HALF_PIXEL,
  HALFPIXEL_ASYMMETRIC,
  HALFPIXEL_TF_HALF_PIXEL_FOR_NN,
  HALFPIXEL_ALIGN_CORNERS,
  HALFPIXEL_TF_CROP_AND_RESIZE
};

enum {
  HALFPIXEL_ROUND_PREFER_FLOOR,
  HALFPIXEL_ROUND_PREFER_CEIL,
  HALFPIXEL_FLOOR,
  HALFPIXEL_CEIL,
  HALFPIXEL_OPSET10 /* Upsample and Resize-10: floor where the scale is at least 1, else ceil. */
};

enum { HALFPIXEL_STRETCH, HALFPIXEL_NOT_LARGER, HALFPIXEL_NOT_SMALLER };

/* An integer q of a quantized tensor stands for (q - zero_point) * scale. */
typedef struct {
  double scale;
  int64_t zero_point;
} halfpixel_quantization;

/* The inputs and attributes of ONNX Resize. A list with a count of 0 is absent. */
typedef struct {
  uint32_t struct_size;
  int32_t mode;
  int32_t coordinate_transformation_mode;
  int32_t nearest_mode;
  int32_t keep_aspect_ratio_policy;
  int32_t antialias;
  int32_t exclude_outside;
  float extrapolation_value;
  double cubic_coeff_a;
  const double* scales; /* Exactly one of scales and sizes. */
  const int64_t* sizes;
  const int64_t* axes;
  const double* roi; /* All the starts, then all the ends. */
  int32_t scales_count;
  int32_t sizes_count;
  int32_t axes_count;
  int32_t roi_count;
  /* Null where that side holds its values as they are. */
  const halfpixel_quantization* input_quantization;
  const halfpixel_quantization* output_quantization;
  /* Null for the answer. To a package with defaults of its own, the mode is always stated, and any
   * other attribute only if it differs from halfpixel_resize_defaults(). */
  const halfpixel_convention* like;
} halfpixel_resize_options;

static inline halfpixel_resize_options halfpixel_resize_defaults(void) {
  halfpixel_resize_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.cubic_coeff_a = -0.75;
  return options;
}

/* Writes the result's lengths, one for each of the input's axes. */
halfpixel_status halfpixel_resize_shape(const halfpixel_layout* input,
                                        const halfpixel_resize_options* options, int64_t* shape);

halfpixel_status halfpixel_resize(const halfpixel_input* input,
                                  const halfpixel_resize_options* options,
                                  const halfpixel_output* output,
                                  const halfpixel_execution* execution);

/* A Resize prepared for one pair of layouts. Any number of threads may run it at once, each with
 * its own workspace. */
typedef struct halfpixel_resize_plan halfpixel_resize_plan;

/* On failure, *plan is null. */
halfpixel_status halfpixel_resize_plan_create(const halfpixel_layout* input,
                                              const halfpixel_resize_options* options,
                                              const halfpixel_layout* output,
                                              halfpixel_resize_plan** plan);

/* It depends on the threads, so ask with the execution that the run will get. */
halfpixel_status halfpixel_resize_plan_workspace_bytes(const halfpixel_resize_plan* plan,
                                                       const halfpixel_execution* execution,
                                                       size_t* bytes);

/* The workspace needs no alignment and no particular contents, and may overlap neither tensor. If
 * it is null, the run allocates one. Otherwise only the library's pool does, to start a thread. */
halfpixel_status halfpixel_resize_plan_run(const halfpixel_resize_plan* plan, const void* input,
                                           void* output, void* workspace, size_t workspace_bytes,
                                           const halfpixel_execution* execution);

/* Null is allowed. */
void halfpixel_resize_plan_destroy(halfpixel_resize_plan* plan);

/* Quantization */

/* How a call holds elements of fewer than 8 bits, in all its tensors. */
enum {
  HALFPIXEL_PACKED,   /* As ONNX does. Such a tensor must be dense and row-major. */
  HALFPIXEL_BYTE_EACH /* In the low bits of a byte. */
};

/* The attributes of ONNX QuantizeLinear and DequantizeLinear. */
typedef struct {
  uint32_t struct_size;
  int32_t packing;
  int64_t axis;
  int64_t block_size;
  /* DequantizeLinear ignores these two. */
  int32_t precision; /* An element type; 0 lets the scale's type decide. */
  int32_t saturate;
  const halfpixel_convention* like; /* Null for the answer. */
} halfpixel_quantize_options;

static inline halfpixel_quantize_options halfpixel_quantize_defaults(void) {
  halfpixel_quantize_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.axis = 1;
  options.saturate = 1;
  return options;
}

/* In these two, zero_point may be null. */
halfpixel_status halfpixel_quantize_linear(const halfpixel_input* input,
                                           const halfpixel_input* scale,
                                           const halfpixel_input* zero_point,
                                           const halfpixel_quantize_options* options,
                                           const halfpixel_output* output,
                                           const halfpixel_execution* execution);

halfpixel_status halfpixel_dequantize_linear(const halfpixel_input* input,
                                             const halfpixel_input* scale,
                                             const halfpixel_input* zero_point,
                                             const halfpixel_quantize_options* options,
                                             const halfpixel_output* output,
                                             const halfpixel_execution* execution);

/* From float32 to uint8. It also writes the scale and the zero point that it chose. */
halfpixel_status halfpixel_dynamic_quantize_linear(const halfpixel_input* input,
                                                   const halfpixel_output* output, float* scale,
                                                   uint8_t* zero_point,
                                                   const halfpixel_execution* execution);

/* OpenVINO's FakeQuantize-1. Each bound broadcasts to the input's shape, as in NumPy. */
halfpixel_status halfpixel_fake_quantize(const halfpixel_input* input,
                                         const halfpixel_input* input_low,
                                         const halfpixel_input* input_high,
                                         const halfpixel_input* output_low,
                                         const halfpixel_input* output_high, int64_t levels,
                                         const halfpixel_output* output,
                                         const halfpixel_execution* execution);

/* Any one operator, by its name in ONNX: the layers of a quantized network, and all the others */

/* An element of fewer than 8 bits has a byte to itself. */
typedef struct {
  const char* name; /* Such as "X", "W" or "x_scale". */
  halfpixel_input tensor;
} halfpixel_named_input;

/* As ONNX numbers them. */
enum {
  HALFPIXEL_FLOAT = 1,
  HALFPIXEL_INT = 2,
  HALFPIXEL_STRING = 3,
  HALFPIXEL_FLOATS = 6,
  HALFPIXEL_INTS = 7
};

/* Only the value of its kind is read. `count` is that of a list. */
typedef struct {
  const char* name;
  int32_t kind;
  int32_t count;
  int64_t integer;
  double real;
  const char* text;
  const int64_t* integers;
  const double* reals;
} halfpixel_attribute;

typedef struct halfpixel_node_plan halfpixel_node_plan;

/* It copies all but the data inputs, of which it reads only the layouts. `like` is null for the
 * answer. On failure, *plan is null. */
halfpixel_status halfpixel_node_plan_create(const char* name, const halfpixel_named_input* inputs,
                                            int32_t input_count,
                                            const halfpixel_attribute* attributes,
                                            int32_t attribute_count,
                                            const halfpixel_convention* like,
                                            halfpixel_node_plan** plan);

/* The output is dense, with these strides: a Conv and a pool have their channels last in memory.
 * The shape and the strides live as long as the plan. */
halfpixel_status halfpixel_node_plan_output(const halfpixel_node_plan* plan, int32_t index,
                                            halfpixel_layout* layout);

/* `data` has X, and then any X2 and so on. Any number of threads may run one plan at once. */
halfpixel_status halfpixel_node_plan_run(const halfpixel_node_plan* plan, const void* const* data,
                                         int32_t data_count, void* const* outputs,
                                         int32_t output_count,
                                         const halfpixel_execution* execution);

void halfpixel_node_plan_destroy(halfpixel_node_plan* plan);

/* Preprocessing: from pictures of any size to a model's input */

/* Immutable. Any number of threads may run it at once. */
typedef struct halfpixel_preprocessor halfpixel_preprocessor;

/* docs/preprocess.md has the keys. On failure, *plan is null. */
halfpixel_status halfpixel_preprocessor_create(const halfpixel_setting* settings,
                                               int32_t setting_count,
                                               halfpixel_preprocessor** plan);

/* From the file that `halfpixel preprocess --write-plan` writes. */
halfpixel_status halfpixel_preprocessor_load(const char* path, halfpixel_preprocessor** plan);

/* The element type and the 4 lengths of the batch. Each picture is uint8, with a height, a width
 * and perhaps 1 to 4 channels. Its data is not read. */
halfpixel_status halfpixel_preprocessor_output(const halfpixel_preprocessor* plan,
                                               const halfpixel_input* pictures,
                                               int32_t picture_count, int32_t* type,
                                               int64_t* shape);

halfpixel_status halfpixel_preprocessor_run(const halfpixel_preprocessor* plan,
                                            const halfpixel_input* pictures, int32_t picture_count,
                                            const halfpixel_output* batch,
                                            const halfpixel_execution* execution);

void halfpixel_preprocessor_destroy(halfpixel_preprocessor* plan);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-redundant-*) */

#endif
