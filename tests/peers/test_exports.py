"""`halfpixel audit --fix` makes an old export compute what PyTorch itself does."""

import io
import warnings

import numpy as np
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
