"""A typed call's arguments as an Operation, for the reference and the adapters."""

import numpy as np
from onnx import helper

from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

# For each function, its operator and an opset that has all its attributes.
_NODES = {
    "resize": ("Resize", 19),
    "quantize_linear": ("QuantizeLinear", 25),
    "dequantize_linear": ("DequantizeLinear", 25),
    "dynamic_quantize_linear": ("DynamicQuantizeLinear", 19),
    "fake_quantize": ("FakeQuantize", 1),
}


def _operand(formal, value, x, reals):
    if formal.name in ("roi", "scales", "sizes"):
        return np.asarray(value, np.int64 if formal.name == "sizes" else reals)
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    return np.asarray(value, x.dtype if formal.role == "zero_point" else np.float32)


def _attribute(name, value):
    if name in ("output_dtype", "precision") and not isinstance(value, int):
        return helper.np_dtype_to_tensor_dtype(np.dtype(value))
    if name in ("cubic_coeff_a", "extrapolation_value"):
        return float(value)
    return int(value) if isinstance(value, bool) else np.asarray(value).tolist()


def operation_of(function, x, *parameters, reals=np.float64, declared_shape=(), **options):
    """`reals` is the type of scales and roi: float32 for a model, which loses their last digits."""
    operator, opset = _NODES[function]
    schema = SCHEMAS["QuantizedResize" if "y_scale" in options else operator]
    if operator.endswith("izeLinear") and "scale" in options:
        parameters = options.pop("scale"), options.pop("zero_point", None)
    if len(parameters) == len(schema.inputs):
        *parameters, options["levels"] = parameters
    given = dict(zip((each.name for each in schema.inputs), (x, *parameters), strict=False))
    given |= {each.name: options.pop(each.name) for each in schema.inputs if each.name in options}
    operands = {
        each.name: _operand(each, given[each.name], x, reals)
        for each in schema.inputs
        if given.get(each.name) is not None
    }
    attributes = {name: _attribute(name, it) for name, it in options.items() if it is not None}
    return Operation(schema.name, opset, attributes, operands, declared_shape=declared_shape)


def reference(function):
    """The function as the reference computes it, for what a node can state."""

    def run(*arguments, **options):
        assert "dtype" not in options
        outputs = operation_of(function, *arguments, **options).native().reference()
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    return run
