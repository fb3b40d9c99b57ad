"""LiteRT's default interpreter, which gives XNNPACK the nodes that it takes."""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from peers.calls import Array, Call, Outputs, Unsupported

# align_corners and half_pixel_centers
_FLAGS = {
    ("nearest", "asymmetric", "floor"): (False, False),
    ("nearest", "half_pixel", "round_prefer_ceil"): (False, True),
    ("nearest", "align_corners", "round_prefer_ceil"): (True, False),
    ("linear", "asymmetric"): (False, False),
    ("linear", "half_pixel"): (False, True),
    ("linear", "align_corners"): (True, False),
}


def _tensor(like: Array, scale: Any = None, zero_point: Any = None, axis: int = 0) -> Any:
    kind = getattr(schema.TensorType, like.dtype.name.upper())
    tensor = schema.TensorT(shape=list(like.shape), type=kind)
    if scale is not None:
        zero_point = np.zeros(np.size(scale)) if zero_point is None else zero_point
        tensor.quantization = schema.QuantizationParametersT(
            scale=np.ravel(scale).astype(np.float32),
            zeroPoint=np.ravel(zero_point).astype(np.int64),
            quantizedDimension=axis,
        )
    return tensor


def _invoke(name: str, node: Any, tensors: list[Any], x: Array, constant: bytes = b"") -> Outputs:
    """The first tensor is the input, and the last is the output. Buffer 1 holds the constant."""
    *node.inputs, output = range(len(tensors))
    node.outputs = [output]
    code = getattr(schema.BuiltinOperator, name)
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)],
        subgraphs=[schema.SubGraphT(tensors, [0], [output], [node])],
        buffers=[schema.BufferT(), schema.BufferT(np.frombuffer(constant, np.uint8))],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    try:
        interpreter = Interpreter(model_content=bytes(builder.Output()), num_threads=1)
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, x)
        interpreter.invoke()
    except (RuntimeError, ValueError) as error:
        raise Unsupported(str(error)) from error
    return (interpreter.get_tensor(output),)


def _resize(call: Call) -> Outputs:
    name = "ResizeNearestNeighbor" if call.mode == "nearest" else "ResizeBilinear"
    options = getattr(schema, name + "OptionsT")(*call.choose(_FLAGS))
    node = schema.OperatorT(
        builtinOptionsType=getattr(schema.BuiltinOptions, name + "Options"), builtinOptions=options
    )
    sizes = np.int32(call.along("sizes", [1, 2]))
    # An integer tensor always has parameters, and the output shares them.
    parameters = call.options.get("x_scale", 1), call.options.get("x_zero_point", 0)
    parameters = parameters if call.x.dtype.kind in "iu" else ()
    y = np.empty((call.x.shape[0], *sizes, call.x.shape[3]), call.x.dtype)
    tensors = [_tensor(call.x, *parameters), _tensor(sizes), _tensor(y, *parameters)]
    tensors[1].buffer = 1
    operator = "RESIZE_NEAREST_NEIGHBOR" if call.mode == "nearest" else "RESIZE_BILINEAR"
    return _invoke(operator, node, tensors, call.x, sizes.tobytes())


def run(call: Call) -> Outputs:
    if call.operator == "resize":
        return _resize(call)
    (y,) = call.evaluate()
    scale = call.options["scale"]
    axis = call.options.get("axis", 1) % y.ndim if np.size(scale) > 1 else 0
    parameters = scale, call.options.get("zero_point"), axis
    if call.operator == "quantize_linear":
        name, tensors = "QUANTIZE", [_tensor(call.x), _tensor(y, *parameters)]
    else:
        name, tensors = "DEQUANTIZE", [_tensor(call.x, *parameters), _tensor(y)]
    return _invoke(name, schema.OperatorT(), tensors, call.x)
