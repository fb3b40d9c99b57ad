"""Models of quantized layers, for tests."""

import numpy as np
from onnx import helper

from halfpixel import _suite as suite
from halfpixel._schemas import SCHEMAS
from models import declare, model_of

LAYERS = tuple(name for name, schema in SCHEMAS.items() if schema.is_layer)
# The suite has no case of these, but `gold --from` and the backend meet them.
ONLY_IN_MODELS = ("ReduceMean", "Identity", "Flatten", "Squeeze", "Unsqueeze", "Split")


def layer_cases(seed=0):
    return suite.generate(suite.Filters(operators=LAYERS), seed)


def unit(operator, tensors, y, opset=19, **attributes):
    """A model and its input. A tensor is its codes, scale and zero point; `y` lacks codes."""
    nodes, constants = [], {}
    for name, (codes, scale, zero) in tensors.items():
        constants |= {name: codes, f"{name}_scale": np.float32(scale)}
        constants[f"{name}_zero"] = np.full(np.shape(scale), zero, codes.dtype)
        inputs = [name, f"{name}_scale", f"{name}_zero"]
        axis = 0 if np.ndim(scale) else None
        nodes.append(helper.make_node("DequantizeLinear", inputs, [f"real_{name}"], axis=axis))
    reals = [f"real_{name}" for name in tensors]
    nodes.append(helper.make_node(operator, reals, ["real"], "the_layer", **attributes))
    x = constants.pop("X")
    if y is None:
        output = declare("real", np.float32)
    else:
        constants |= {"y_scale": np.float32(y[0]), "y_zero": y[1]}
        nodes.append(helper.make_node("QuantizeLinear", ["real", "y_scale", "y_zero"], ["Y"]))
        output = declare("Y", y[1].dtype)
    return model_of(nodes, [declare("X", x.dtype, x.shape)], [output], opset, constants), x


def scaled_sums(sums, scale):
    """A MatMul unit whose integer sums are these."""
    tensors = {"X": (np.int8(sums)[:, None], 1, 0), "W": (np.int8([[1]]), scale, 0)}
    return unit("MatMul", tensors, (1, np.int8(0)))


def saturating_dot():
    """Its sum is -3132, or -3050 if its first two products are clamped to int16."""
    node = helper.make_node("MatMulInteger", ["X", "W"], ["Y"])
    ends = [declare("X", np.uint8, [1, 3])], [declare("Y", np.int32, [1, 1])]
    model = model_of([node], *ends, constants={"W": np.int8([[-81], [-80], [127]])})
    model.ir_version = 9
    return model, np.uint8([[210, 198, 234]])
