#include "cuda_operators.h"

#include <memory>
#include <optional>
#include <string>

#include "cuda/quantize_program.h"
#include "cuda/resize_program.h"
#include "cuda_call.h"
#include "dlpack.h"
#include "halfpixel/resize.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

// Whether the argument was on a GPU. A scale or a zero point of one value need not be.
template <class Arguments>
bool take_parameter(CudaCall& gpu, Arguments& arguments, LinearCall::Parameter index) {
  if (!cuda_index_of(arguments[index].value)) return false;
  gpu.take(arguments, index, Access::read);
  return true;
}

cuda::Parameter parameter_of(const Array* array, bool on_gpu, const Argument& argument) {
  if (array == nullptr) return {};
  if (!on_gpu && array->size() > 1) {
    argument.fail("has " + std::to_string(array->size()) +
                  " values, so it must be on the GPU, as x is");
  }
  return {.data = array->data(), .on_host = !on_gpu};
}

// `more` points to the options that the key needs besides those that the two operators share.
template <class Call, class... More>
nb::object linear_on_cuda(typename Call::Arguments& arguments, int index, const More&... more) {
  using enum LinearCall::Parameter;
  CudaCall gpu(arguments[kX], arguments[kOut], index);
  gpu.take(arguments, kX, Access::read);
  gpu.take(arguments, kOut, Access::write);
  const bool scale_on_gpu = take_parameter(gpu, arguments, kScale);
  const bool zero_point_on_gpu = take_parameter(gpu, arguments, kZeroPoint);

  const Call call(arguments);
  const auto& options = call.options;
  const Array* const out = call.destination.given();
  const Array* const zero_points = call.zero_point ? &*call.zero_point : nullptr;
  const cuda::Parameter scale = parameter_of(&call.scale, scale_on_gpu, arguments[kScale]);
  const cuda::Parameter zero_point =
      parameter_of(zero_points, zero_point_on_gpu, arguments[kZeroPoint]);

  RecentCache& cache = plan_cache();
  const PlanKey key =
      PlanKey(typeid(Call), &call.x, &call.scale, zero_points, out, options.axis,
              options.block_size, options.output_type, call.like.number, options.*more...)
          .on(&gpu.device());
  auto program = cache.find<cuda::QuantizeProgram>(key.bytes());
  if (!program) {
    cuda::LinearLayouts layouts{call.x.layout(), call.scale.layout(), std::nullopt,
                                call.destination.strides(call.x.layout().shape, call.x)};
    if (zero_points != nullptr) layouts.zero_point = zero_points->layout();
    program = std::make_shared<const cuda::QuantizeProgram>(gpu.device(), layouts, options);
    cache.insert(key.bytes(), program, 0);
  }
  return gpu.run(program->output(), out, [&](void* output, cuda::Stream stream) {
    program->run(call.x.data(), scale, zero_point, output, stream);
  });
}

}  // namespace

nb::object resize_on_cuda(ResizeAttributes::Arguments arguments, int index) {
  using enum ResizeAttributes::Parameter;
  ResizeAttributes attributes(arguments);
  to_execution(arguments[kThreads]);  // A bad value is an error here too.
  CudaCall gpu(arguments[kX], arguments[kOut], index);
  gpu.take(arguments, kX, Access::read);
  gpu.take(arguments, kOut, Access::write);
  const Array input(arguments[kX], Access::read);
  const Destination destination = attributes.read_types(arguments, input.type());

  RecentCache& cache = plan_cache();
  const PlanKey key = attributes.key(input, destination.given()).on(&gpu.device());
  auto program = cache.find<cuda::ResizeProgram>(key.bytes());
  if (!program) {
    const TensorLayout layout = input.layout();
    const ResizeOptions options = attributes.options();
    const auto strides = destination.strides(resize_output(layout, options).shape, input);
    without_gil([&] {
      program = std::make_shared<const cuda::ResizeProgram>(gpu.device(), layout, options, strides);
    });
    cache.insert(key.bytes(), program, program->table_bytes());
  }
  return gpu.run(program->output(), destination.given(), [&](void* output, cuda::Stream stream) {
    program->run(input.data(), output, stream);
  });
}

nb::object quantize_on_cuda(QuantizeCall::Arguments arguments, int index) {
  return linear_on_cuda<QuantizeCall>(arguments, index, &QuantizeOptions::precision,
                                      &QuantizeOptions::saturate);
}

nb::object dequantize_on_cuda(DequantizeCall::Arguments arguments, int index) {
  return linear_on_cuda<DequantizeCall>(arguments, index);
}

}  // namespace halfpixel::binding
