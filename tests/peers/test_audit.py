"""What `halfpixel audit` says of a package, beside what the package itself does."""

import io
import json
import warnings

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest

from halfpixel._cli import execute


@pytest.mark.parametrize(
    ("opset", "call"),
    [
        (9, {"scale_factor": 2, "mode": "bilinear"}),
        (10, {"scale_factor": 4, "mode": "bilinear"}),
        (10, {"size": (12, 20), "mode": "bilinear"}),
        (10, {"scale_factor": 0.75, "mode": "nearest"}),
    ],
)
def test_a_mended_export_gives_pytorch_s_values(heavy, tmp_path, opset, call):
    heavy("torch")
    import torch

    layers = torch.nn.Conv2d(2, 2, 1), torch.nn.ReLU6(), torch.nn.Upsample(**call)
    torch.manual_seed(0)
    network, x = torch.nn.Sequential(*layers), 8 * torch.randn(1, 2, 8, 8)
    exported, model, fixed = io.BytesIO(), tmp_path / "model.onnx", tmp_path / "fixed.onnx"
    with warnings.catch_warnings(action="ignore"):  # It warns of the very fault.
        torch.onnx.export(
            network, (x,), exported, input_names=["x"], opset_version=opset, dynamo=False
        )
    model.write_bytes(exported.getvalue())
    question = ["--against", "pytorch", "--runtime", "onnxruntime"]
    assert execute(["audit", str(model), *question, "--fix", str(fixed)]) == 1
    assert execute(["audit", str(fixed), *question]) == 0
    before, after = (
        onnxruntime.InferenceSession(path).run(None, {"x": x.numpy()})[0] for path in (model, fixed)
    )
    theirs = network(x).detach().numpy()
    assert np.abs(before - theirs).max() > 0.1
    assert np.abs(after - theirs).max() < 1e-5


@pytest.mark.parametrize(
    ("runtime", "element", "shape", "sizes", "mode"),
    [
        ("openvino", "float", [1, 16, 16, 3], [1, 32, 32, 3], "cubic"),
        ("openvino", "float", [6, 6, 3], [9, 9, 3], "cubic"),
        ("openvino", "float", [1, 2, 3, 3, 3, 3], [1, 2, 6, 6, 6, 6], "linear"),
        ("tvm", "float", [1, 16, 16, 3], [1, 32, 32, 3], "nearest"),
        ("tvm", "uint8", [1, 2, 8, 8], [1, 2, 16, 16], "cubic"),
        ("tflite", "int16", [1, 1, 2, 4], [1, 1, 2, 2700], "linear"),
    ],
)
def test_a_known_fault_is_real(heavy, tmp_path, capfd, runtime, element, shape, sizes, mode):
    heavy(runtime)
    model = onnx.parser.parse_model(
        f"""<ir_version: 9, opset_import: ["": 19]>
        g ({element}{shape} x) => ({element}{sizes} y) {{
            sizes = Constant<value_ints = {sizes}>()
            y = Resize<mode = "{mode}">(x, "", "", sizes)
        }}"""
    )
    onnx.save(model, path := tmp_path / "model.onnx")
    x = np.random.default_rng(0).integers(0, 256, shape)
    np.save(data := tmp_path / "x.npy", x.astype("float32" if element == "float" else element))
    assert execute(["audit", str(path), "--runtime", runtime, "-i", str(data), "--json"]) == 1
    (node,) = json.loads(capfd.readouterr().out)["nodes"]
    assert "known-fault" in [hazard["name"] for hazard in node["hazards"]]
    assert node["runs"][0]["verdict"] in ("wrong", "crashed")
