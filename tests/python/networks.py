"""Small networks for the tests of the ONNX Runtime plugin."""

import numpy as np
import onnx.parser
from onnx import numpy_helper

CHANNELS = 32  # A whole number of the host's blocks, at every vector width.
NEAREST = 'mode = "nearest", coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"'


def noise(*shape, dtype=np.float32):
    return np.random.default_rng(0).standard_normal(shape).astype(dtype)


def parsed(text, opset=19, **constants):
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": {opset}, "local": 1]> {text}'
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    return model


def scales(factor):
    return np.float32([1, 1, factor, factor])


def convolutional(body, factor=2, dtype=np.float32):
    """`body` makes Y of X, and may use the weights W and the scales S."""
    element = {np.float32: "float", np.float16: "float16"}[dtype]
    return parsed(
        f"g ({element}[1, {CHANNELS}, 8, 8] X) => ({element}[?, ?, ?, ?] Y) {{ {body} }}",
        W=noise(CHANNELS, CHANNELS, 1, 1, dtype=dtype) / 8,
        S=scales(factor),
    )


def quantized_chain():
    """Two convolutions around a Resize, as a quantizer writes them."""
    return parsed(
        f"""g (uint8[1, {CHANNELS}, 8, 8] X) => (uint8[?, ?, ?, ?] Y) {{
            x = DequantizeLinear(X, step, zero)
            w = DequantizeLinear(W, step, w_zero)
            a = Conv(x, w)
            a_codes = QuantizeLinear(a, step, zero)
            a_values = DequantizeLinear(a_codes, step, zero)
            b = Resize<mode = "linear">(a_values, "", S)
            b_codes = QuantizeLinear(b, step, zero)
            b_values = DequantizeLinear(b_codes, step, zero)
            c = Conv(b_values, w)
            Y = QuantizeLinear(c, step, zero)
        }}""",
        W=(noise(CHANNELS, CHANNELS, 1, 1) * 4).astype(np.int8),
        S=scales(2),
        step=np.float32(1 / 32),
        zero=np.uint8(128),
        w_zero=np.int8(0),
    )
