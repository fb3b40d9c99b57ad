"""`audit` on trained networks and on real exports."""

import json
import warnings

import numpy as np
import onnx
import onnxruntime
import pytest

import halfpixel as hp
from halfpixel._cli import execute
from networks import parsed


def failing(report):
    return [each for each in report.as_dict()["networks"][0]["findings"] if not each["passed"]]


@pytest.mark.parametrize("name", ["ResNet-18", "MobileNetV2"])
def test_trained_networks_saturate_unless_their_range_is_reduced(heavy, name):
    heavy("huggingface_hub")
    from bench.networks import sources

    path, (x,) = sources.quantized(name, "QDQ"), sources.pictures(1, seed=5)
    predicted = hp.audit(path, x, runtimes=["onnxruntime:cpu=avx2"])
    first = failing(predicted)[0]
    assert first["causes"] == ["pair-saturation"] and first["tried"][0]["nodes_left"] == 0
    assert len(str(predicted).splitlines()) <= 30
    if real := failing(hp.audit(path, x, runtimes=["onnxruntime"])):  # Unless the CPU has VNNI.
        assert real[0]["nodes"] == first["nodes"] and real[0]["tried"][0]["nodes_left"] == 0
    reduced = sources.quantized(name, "QDQ", reduce_range=True)
    assert hp.audit(reduced, x, runtimes=["onnxruntime", "onnxruntime:cpu=avx2"])


def export(network, x, folder, **options):
    import torch

    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network.eval(), (x,), folder / "model.onnx", input_names=["x"], **options)
    np.save(folder / "x.npy", x.numpy())
    np.save(folder / "y.npy", y := network(x).detach().numpy())
    return y


def audited(folder, capfd, *options):
    capfd.readouterr()
    files = [str(folder / name) for name in ("model.onnx", "x.npy", "fixed.onnx")]
    assert execute(["audit", files[0], "-i", files[1], "--fix", files[2], "--json", *options]) == 1
    return json.loads(capfd.readouterr().out)


@pytest.mark.parametrize(
    ("opset", "call", "lost"),
    [
        (10, {"scale_factor": 2, "mode": "bilinear"}, None),
        (
            17,
            {"scale_factor": 2, "mode": "bilinear", "align_corners": True},
            "coordinate_transformation_mode",
        ),
        (17, {"scale_factor": 3, "mode": "nearest"}, "nearest_mode"),
    ],
)
def test_an_export_is_mended_by_the_source_s_output(heavy, tmp_path, capfd, opset, call, lost):
    heavy("torch")
    import torch
    from torch import nn

    torch.manual_seed(0)
    stages = [[nn.Conv2d(3, 3, 3), nn.ReLU(), nn.Upsample(**call)] for _ in range(2)]
    network, x = (
        nn.Sequential(*stages[0], *stages[1], nn.Conv2d(3, 3, 1)),
        torch.randn(1, 3, 12, 10),
    )
    y = export(network, x, tmp_path, opset_version=opset, dynamo=False)
    model = onnx.load(tmp_path / "model.onnx")
    for node in model.graph.node:  # As a converter that does not know the attribute does.
        for attribute in [each for each in node.attribute if each.name == lost]:
            node.attribute.remove(attribute)
    onnx.save(model, tmp_path / "model.onnx")
    report = audited(tmp_path, capfd, "--expected", str(tmp_path / "y.npy"))
    assert report["networks"][0]["findings"][0]["causes"] == ["other-attribute"]
    (after,) = onnxruntime.InferenceSession(tmp_path / "fixed.onnx").run(None, {"x": x.numpy()})
    assert np.abs(after - y).max() < 1e-5


def test_a_transformer_s_position_embeddings_are_folded(heavy, tmp_path, capfd):
    heavy("torch"), heavy("onnxscript"), heavy("openvino")
    import torch
    from torch import nn

    class Transformer(nn.Module):
        def __init__(self):
            super().__init__()
            self.patches = nn.Conv2d(3, 96, 8, 8)
            self.places = nn.Parameter(torch.randn(1, 14, 14, 96))
            self.block = nn.TransformerEncoderLayer(96, 2, 64, batch_first=True)

        def forward(self, x):
            x = self.patches(x)
            table = self.places.permute(0, 3, 1, 2)
            table = nn.functional.interpolate(table, x.shape[2:], mode="bicubic", antialias=True)
            return self.block((x + table).flatten(2).transpose(1, 2))

    torch.manual_seed(0)
    x = torch.randn(1, 3, 48, 48)
    y = export(Transformer(), x, tmp_path, dynamo=True, external_data=False, optimize=False)
    options = ["--runtime", "openvino", "--expected", str(tmp_path / "y.npy")]
    report = audited(tmp_path, capfd, *options)
    assert [node["operator"] for node in report["nodes"] if node["fragile"]] == ["Resize"]
    assert hp.audit(tmp_path / "fixed.onnx", x.numpy(), runtimes=["openvino"], expected=y)


def test_an_omitted_sampling_ratio_in_openvino(heavy):
    heavy("openvino")
    x = np.random.default_rng(0).random([1, 2, 32, 32], np.float32)
    reports = [
        hp.audit(
            parsed(
                f"""g (float[1, 2, 32, 32] x) => (float[1, 2, 3, 3] y) {{
                    a = Relu(x)
                    y = RoiAlign<output_height = 3, output_width = 3{ratio}>(a, boxes, items)
                }}""",
                16,
                boxes=np.float32([[2, 3, 27, 29]]),
                items=np.int64([0]),
            ),
            x,
            runtimes=["openvino"],
        )
        for ratio in ("", ", sampling_ratio = 0")
    ]
    (finding,) = failing(reports[0])
    assert (finding["kind"], finding["nodes"], finding["causes"]) == ("differs", ["y"], [])
    assert reports[1]
