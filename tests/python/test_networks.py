"""A whole network, as ONNX Runtime's quantizer writes it."""

import json
import platform
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest

import halfpixel as hp
from layer_models import saturating_dot
from networks import parsed

onnxruntime = pytest.importorskip("onnxruntime")
PICTURES = np.random.default_rng(1).standard_normal((6, 1, 3, 20, 18)).astype(np.float32)


def float_network(activation):
    rng = np.random.default_rng(0)

    def weights(*shape):
        return (rng.standard_normal(shape) * 2 / np.sqrt(np.prod(shape[1:]))).astype(np.float32)

    return parsed(
        f"""g (float[1, 3, 20, 18] X) => (float[1, 10] Y) {{
            stem = Conv<strides = [2, 2], pads = [1, 1, 1, 1]>(X, W1, B1)
            a = {activation}(stem)
            deep = Conv<group = 24, pads = [1, 1, 1, 1]>(a, W2)
            b = Relu(deep)
            squeezed = GlobalAveragePool(b)
            excited = Conv(squeezed, W3)
            gate = Sigmoid(excited)
            gated = Mul(b, gate)
            sum = Add(gated, a)
            small = MaxPool<kernel_shape = [2, 3], strides = [2, 3]>(sum)
            large = Resize<mode = "nearest">(small, "", S)
            both = Concat<axis = 1>(large, sum)
            head = Conv(both, W4)
            pooled = AveragePool<kernel_shape = [5, 3], strides = [5, 3]>(head)
            features = Flatten(pooled)
            Y = Gemm<transB = 1>(features, W5, B5)
        }}""",
        opset=17,
        W1=weights(24, 3, 3, 3),
        B1=weights(24, 1)[:, 0],
        W2=weights(24, 1, 3, 3),
        W3=weights(24, 24, 1, 1),
        S=np.float32([1, 1, 2, 3]),
        W4=weights(8, 48, 1, 1),
        W5=weights(10, 48),
        B5=weights(10, 1)[:, 0],
    )


def quantized(folder, form="QDQ", activation="HardSwish"):
    from onnxruntime import quantization

    class Calibration(quantization.CalibrationDataReader):
        inputs = ({"X": x} for x in PICTURES)

        def get_next(self):
            return next(self.inputs, None)

    model = float_network(activation)
    del model.opset_import[1:]
    options = {}
    if form == "QDQ":
        options["op_types_to_quantize"] = [node.op_type for node in model.graph.node]
    quantization.quantize_static(
        model,
        path := Path(folder, "net.onnx"),
        Calibration(),
        quant_format=quantization.QuantFormat[form],
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        **options,
    )
    return onnx.load(path)


def theirs(model, **inputs):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return quantized(tmp_path_factory.mktemp("network"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the profile is x86's")
@pytest.mark.parametrize(("form", "activation"), [("QDQ", "HardSwish"), ("QOperator", "LeakyRelu")])
def test_the_profile_gives_every_bit_of_onnxruntime(form, activation, tmp_path):
    dot, x = saturating_dot()
    cpu = "vnni" if theirs(dot, X=x) == -3132 else "avx2"
    model = quantized(tmp_path, form, activation)
    prepared = hp.backend.prepare(model, like=f"onnxruntime:cpu={cpu}")
    for x in PICTURES:
        np.testing.assert_array_equal(prepared.run(x)[0], theirs(model, X=x), strict=True)


def test_the_answer_follows_the_float_network(network):
    prepared = hp.backend.prepare(network)
    reals = np.array([theirs(float_network("HardSwish"), X=x) for x in PICTURES])
    ours = np.array([prepared.run(x)[0] for x in PICTURES])
    assert np.abs(ours - reals).max() < 0.05 * np.ptp(reals)


def test_kept_plans_serve_any_thread_layout_and_convention(network):
    expected = [hp.backend.prepare(network, threads=1).run(x)[0] for x in PICTURES]
    prepared = hp.backend.prepare(network)

    def run(index):
        x = PICTURES[index % 6]
        prepared.run(x, like={"rounding": "floor"} if index % 4 == 0 else None)
        return prepared.run(np.asfortranarray(x) if index % 5 == 0 else x)[0]

    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_array_equal(list(pool.map(run, range(24))), expected * 4)


def test_run_writes_every_quantized_tensor(network, cli):
    onnx.save(network, "net.onnx")
    np.save("x.npy", PICTURES[0])
    cli.succeeds("run net.onnx x.npy -o y.npy --dump tensors")
    names = [node.output[0] for node in network.graph.node if node.op_type == "QuantizeLinear"]
    assert {path.stem for path in Path("tensors").iterdir()} == set(names)
    parameters = {it.name: onnx.numpy_helper.to_array(it) for it in network.graph.initializer}
    codes, *rest = network.graph.node[-1].input
    y = hp.dequantize_linear(np.load(f"tensors/{codes}.npy"), *map(parameters.get, rest))
    np.testing.assert_array_equal(np.load("y.npy"), y)
    cli.fails("run net.onnx x.npy -o y.npy --dump tensors", "no empty folder")


def test_explain_blames_no_layer_for_a_networks_output(network):
    (y,) = hp.backend.run_model(network, PICTURES[0])
    assert hp.explain(network, PICTURES[0], y).verdict == "exact"
    (other,) = hp.backend.prepare(network, like={"conv.rounding": "floor"}).run(PICTURES[0])
    with pytest.raises(ValueError, match="may have begun"):
        hp.explain(network, PICTURES[0], other)


@pytest.mark.parametrize(("form", "conv"), [("QDQ", "Conv"), ("QOperator", "QLinearConv")])
def test_gold_has_each_layer_with_its_multipliers(form, conv, cli):
    quantized(".", form, "LeakyRelu")
    cli.attempt(f"gold vectors --from net.onnx --operator {conv} --format raw")
    manifest = json.loads(Path("vectors/manifest.json").read_text())
    assert len({case["name"].split("_")[1] for case in manifest["cases"]}) == 4
    for case in manifest["cases"]:
        lines = Path("vectors", case["name"], "params.txt").read_text().splitlines()
        words = {key: rest for key, *rest in map(str.split, lines)}
        keys = ("multipliers", "shifts", "x_scale", "w_scale", "y_scale")
        multipliers, shifts, x, w, y = (np.float64(words[key][1:]) for key in keys)
        np.testing.assert_allclose(multipliers / 2**shifts, x * w / y, rtol=2**-30)
    cli.judges("check halfpixel --cases vectors", 0)
