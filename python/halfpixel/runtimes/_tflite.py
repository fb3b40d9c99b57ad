"""TensorFlow Lite, now LiteRT, on models of one operator that are built here."""

import importlib.metadata
from collections.abc import Mapping
from typing import Any

import numpy as np

from halfpixel._onnx.tensors import Array
from halfpixel._operation import Operation
from halfpixel.runtimes._adapter import Driver, check_setting, require
from halfpixel.runtimes._codes import is_foreign
from halfpixel.runtimes._layers import Layer
from halfpixel.runtimes._library import (
    LibraryRuntime,
    Linear,
    Resize,
    along,
    from_nhwc,
    to_nhwc,
)
from halfpixel.runtimes._tensorflow import FLAGS
from halfpixel.runtimes._tflite_layers import layer_options

_RESOLVERS = {
    "default": "AUTO",  # XNNPACK, for the operators that it takes.
    "builtin": "BUILTIN_WITHOUT_DEFAULT_DELEGATES",
    "reference": "BUILTIN_REF",
    "micro": "MICRO",  # The package tflite-micro.
}
_QUANTIZED = ("uint8", "int8", "int16")


def tensor(
    shape: Any, dtype: Any, scale: Any = None, zero_point: Any = 0, axis: int | None = None
) -> Any:
    from ai_edge_litert import schema_py_generated as schema

    kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
    result = schema.TensorT(shape=list(shape), type=kind)
    if scale is not None:
        result.quantization = schema.QuantizationParametersT(
            scale=np.ravel(scale).astype(np.float32),
            zeroPoint=np.ravel(zero_point).astype(np.int64),
            quantizedDimension=axis or 0,
        )
    return result


def invoke(
    x: Array,
    name: str,
    tensors: list[Any],
    resolver: str,
    constants: Any = (),
    kind: str = "",
    **options: Any,
) -> Any:
    """The first tensor is the input, and the last is the output. Those between hold `constants`."""
    import flatbuffers
    from ai_edge_litert import interpreter
    from ai_edge_litert import schema_py_generated as schema

    *inputs, output = range(len(tensors))
    node = schema.OperatorT(inputs=inputs, outputs=[output])
    for index in inputs[1:]:
        tensors[index].buffer = index
    if options or kind:
        kind = (kind or name.title().replace("_", "")) + "Options"
        node.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
        node.builtinOptions = getattr(schema, kind + "T")(**options)
    code = getattr(schema.BuiltinOperator, name)
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)],
        subgraphs=[schema.SubGraphT(tensors, [0], [output], [node])],
        buffers=[
            schema.BufferT(),
            *(schema.BufferT(np.frombuffer(it.tobytes(), np.uint8)) for it in constants),
        ],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    if resolver == "MICRO":
        from tflite_micro.python.tflite_micro import runtime

        micro = runtime.Interpreter.from_bytes(bytes(builder.Output()), arena_size=1 << 26)
        micro.set_input(x, 0)
        micro.invoke()
        return micro.get_output(0).copy()
    machine = interpreter.Interpreter(
        model_content=bytes(builder.Output()),
        num_threads=1,
        experimental_op_resolver_type=getattr(interpreter.OpResolverType, resolver),
    )
    machine.allocate_tensors()
    machine.set_tensor(0, x)
    machine.invoke()
    return machine.get_tensor(output)


def resize_images(
    x: Array, order: list[int], size: list[int], quantization: Any, **options: Any
) -> Any:
    """`order` puts the resized axes last."""
    x = to_nhwc(x, order)
    tensors = [
        tensor(x.shape, x.dtype, *quantization),
        tensor([2], np.int32),
        tensor([len(x), *size, x.shape[3]], x.dtype, *quantization),
    ]
    return from_nhwc(
        invoke(x, tensors=tensors, constants=[np.array(size, np.int32)], **options), order
    )


def run_layer(
    x: Array, shape: list[int], is_picture: bool, sides: Any, constants: Any, **options: Any
) -> Any:
    """Each constant comes with its scale, its zero point and their axis."""
    if is_picture:
        x, shape = np.ascontiguousarray(np.moveaxis(x, 1, -1)), [shape[0], *shape[2:], shape[1]]
    tensors = [
        tensor(x.shape, x.dtype, *sides[0]),
        *(tensor(array.shape, array.dtype, *rest) for array, *rest in constants),
        tensor(shape, x.dtype, *sides[1]),
    ]
    y = invoke(x, tensors=tensors, constants=[each[0] for each in constants], **options)
    return np.moveaxis(y, -1, 1) if is_picture else y


def quantize(x: Array, dtype: str, resolver: str, **parameters: Any) -> Any:
    tensors = [tensor(x.shape, x.dtype), tensor(x.shape, dtype, **parameters)]
    return invoke(x, "QUANTIZE", tensors, resolver)


def dequantize(x: Array, resolver: str, **parameters: Any) -> Any:
    tensors = [tensor(x.shape, x.dtype, **parameters), tensor(x.shape, np.float32)]
    return invoke(x, "DEQUANTIZE", tensors, resolver)


def _linear(operation: Operation) -> Linear:
    linear = Linear.of(operation, _QUANTIZED)
    # Its format asks for this, and the interpreter may crash on a model that breaks the rule.
    require(np.all((linear.scale > 0) & np.isfinite(linear.scale)), "scale but a positive one")
    return linear


class TfLite(LibraryRuntime):
    package = "ai-edge-litert"

    def __init__(self, kernels: str = "default") -> None:
        import ai_edge_litert.interpreter  # noqa: F401  A broken one fails now, not in each case.

        check_setting("kernels", kernels, _RESOLVERS)
        self.version = importlib.metadata.version(self.package)
        if kernels == "micro":
            self.version = importlib.metadata.version("tflite-micro")
        self.settings = {"kernels": kernels}
        self._resolver: Mapping[str, str] = {"resolver": _RESOLVERS[kernels]}

    def resize(self, resize: Resize) -> Driver:
        dtype = resize.x.dtype
        require(dtype.kind in "iuf" and not is_foreign(dtype), f"Resize on {dtype}")
        require(not resize.antialias, "antialias")
        require(resize.is_given_by_sizes, "scale but the ratio of the sizes")
        align_corners, centres = resize.choose(FLAGS)
        spatial = resize.spatial_axes([2], channels_last=True)
        options = {
            "order": resize.order(spatial),
            "size": along(resize.sizes, spatial, 2, 1),
            # An integer tensor always has parameters, and the output shares them.
            "quantization": resize.quantization or ((1.0, 0) if dtype.kind in "iu" else ()),
            "name": "RESIZE_NEAREST_NEIGHBOR" if resize.mode == "nearest" else "RESIZE_BILINEAR",
            "alignCorners": align_corners,
            "halfPixelCenters": centres,
        }
        return Driver(resize_images, {**options, **self._resolver})

    def layer(self, operation: Operation) -> Driver:
        return Driver(run_layer, {**layer_options(Layer(operation, np.int8)), **self._resolver})

    def quantize(self, operation: Operation) -> Driver:
        linear = _linear(operation)
        return Driver(quantize, {"dtype": linear.codes, **linear.options(), **self._resolver})

    def dequantize(self, operation: Operation) -> Driver:
        return Driver(dequantize, {**_linear(operation).options(), **self._resolver})
