"""Models for the tests of `halfpixel audit`, and its JSON."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper

from models import declare, model_of
from networks import parsed

HALVE = np.float32([1, 1, 0.5, 0.5])
FLOOR_TEXT = 'coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"'
SEVEN_TENTHS = np.float32([1, 1, 0.7, 0.7])


def save(model, name="model.onnx"):
    model.ir_version = min(model.ir_version, 10)
    onnx.save(model, name)
    return model


def resize_node(source="x", target="y", by="scales", **attributes):
    inputs = [source, "", by] if by.startswith("scales") else [source, "", "", by]
    return helper.make_node(
        "Resize", inputs, [target], attributes.pop("name", target), **attributes
    )


def save_resize(shape, dtype=np.float32, opset=19, scales=None, sizes=None, **attributes):
    constants = {"scales": np.float32(scales)} if sizes is None else {"sizes": np.int64(sizes)}
    node = resize_node(by=next(iter(constants)), **attributes)
    if opset < 13:
        constants["empty"] = np.float32([])
        node.input[:] = [name or "empty" for name in node.input]
    x, y = declare("x", dtype, shape), declare("y", dtype, [None] * len(shape))
    return save(model_of([node], [x], [y], opset, constants))


def save_chain(mode="linear", y_scale=0.05):
    """DequantizeLinear, Resize and QuantizeLinear, as a quantizer leaves them."""
    nodes = [
        helper.make_node("DequantizeLinear", ["x", "s", "z"], ["real"], "dequantize"),
        resize_node("real", "resized", mode=mode),
        helper.make_node("QuantizeLinear", ["resized", "t", "z"], ["y"], "quantize"),
    ]
    constants = {
        "s": np.float32(0.05),
        "t": np.float32(y_scale),
        "z": np.uint8(128),
        "scales": np.float32([1, 1, 2, 2]),
    }
    ends = [declare("x", np.uint8, [1, 2, 12, 12])], [declare("y", np.uint8, [None] * 4)]
    return save(model_of(nodes, *ends, constants=constants))


def save_text(text, opset=19, **constants):
    return save(parsed(text, opset, **constants))


def noise(shape, dtype=np.float32, name=None):
    x = (np.random.default_rng(0).random(shape) * 255).astype(dtype)
    if name:
        np.save(name, x)
    return x


def audit(cli, options="", status=1, model="model.onnx"):
    return json.loads(cli.judges(f"audit {model} --json {options}", status))


def hazards(report):
    """The runtimes of each, by its name."""
    found = {}
    for node in report["nodes"]:
        for hazard in node["hazards"]:
            found.setdefault(hazard["name"], set()).update(hazard["runtimes"])
    return found


def unjudged(report):
    """The kinds of gap of each node that has any, by its name."""
    return {
        node["name"]: {gap["kind"] for gap in node["unjudged"]}
        for node in report["nodes"]
        if node["unjudged"]
    }


def audit_unjudged(cli, options=""):
    """Checks that nothing is fragile, and that every report fails unless it is allowed not to."""
    report = audit(cli, f"{options} --report a.html")
    count = len(unjudged(report))
    assert not report["passed"] and report["unjudged"] == count > 0
    assert not any(node["fragile"] for node in report["nodes"])
    assert '<span class="tag fails">unjudged</span>' in Path("a.html").read_text()
    last = cli.judges(f"audit model.onnx {options} --allow-unjudged", 0).splitlines()[-1]
    assert last.startswith("passes: ") and f"{count} of " in last and "unjudged" in last
    return report


def run_in_onnxruntime(path, **inputs):
    return onnxruntime.InferenceSession(path).run(None, inputs)[0]
