"""The ONNX Runtime plugin, in the stock package."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument

import halfpixel as hp
from check_cases import checked
from halfpixel import _plugin
from halfpixel._suite import generate
from halfpixel.runtimes import Unsupported
from halfpixel.runtimes._registry import find
from layer_models import LAYERS
from networks import CHANNELS, NEAREST, convolutional, noise, parsed, quantized_chain, scales

pytestmark = pytest.mark.skipif(_plugin.library() is None, reason="it needs `make plugin`")

HOST_LENGTHS = {"output_length": "float32_product"}
IMAGE = "g (float[1, 1, H, W] X) => (float[?, ?, ?, ?] Y)"
LINEAR = 'mode = "linear"'


def options(**fields):
    result = onnxruntime.SessionOptions()
    result.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    for name, value in fields.items():
        setattr(result, name, value)
    return result


def ours(model, claim="unfused", **fields):
    return hp.ort.session(model, claim=claim, sess_options=options(**fields))


def host(model):
    return onnxruntime.InferenceSession(model.SerializeToString(), None, ["CPUExecutionProvider"])


def taken(session):
    parts = session.get_provider_graph_assignment_info()
    return sorted(
        node.op_type
        for part in parts
        if part.ep_name == _plugin.PROVIDER
        for node in part.get_nodes()
    )


def output(session, x, **others):
    return session.run(None, {"X": x, **others})[0]


def one_resize(factor, attributes=LINEAR):
    return parsed(f'{IMAGE} {{ Y = Resize<{attributes}>(X, "", S) }}', S=scales(factor))


def test_the_plugin_runs_the_node(tmp_path):
    model, x = one_resize(2.5), noise(1, 1, 30, 40)
    session = ours(model, enable_profiling=True, profile_file_prefix=str(tmp_path / "profile"))
    answer = hp.resize(x, scales=scales(2.5), mode="linear")
    assert_array_equal(output(session, x), answer)
    assert not np.array_equal(output(host(model), x), answer)
    events = json.loads(Path(session.end_profiling()).read_text())
    ran = [(e["args"]["op_name"], e["args"]["provider"]) for e in events if e["cat"] == "Node"]
    assert ran == [("Resize", _plugin.PROVIDER)]


def test_a_model_is_a_path_or_bytes_or_a_proto(tmp_path, capfd):
    model, path, shared = one_resize(2), tmp_path / "model.onnx", options()
    onnx.save(model, path)
    for source in (path, str(path), model.SerializeToString(), model):
        session = hp.ort.session(source, sess_options=shared)
        assert isinstance(session, onnxruntime.InferenceSession)
        assert taken(session) == ["Resize"]
    assert not shared.has_providers()
    assert hp.ort.session(quantized_chain()).get_providers()[0] == _plugin.PROVIDER
    assert capfd.readouterr() == ("", "")


def test_a_dynamic_model_with_a_scale_of_0_7_and_a_skip_connection_runs():
    """The skip is cut to the length that the host gives, so any other length fails in Add."""
    model = parsed(
        f"""{IMAGE} {{
            small = Resize<{LINEAR}>(X, "", S)
            shape = Shape(X)
            real_shape = Cast<to = 1>(shape)
            product = Mul(real_shape, S)
            ends = Cast<to = 7>(product)
            skip = Slice(X, starts, ends)
            Y = Add(small, skip)
        }}""",
        S=scales(0.7),
        starts=np.zeros(4, np.int64),
    )
    session, alone = ours(model), host(model)
    assert taken(session) == ["Resize"]
    for width in (*range(3, 200), 640):
        x = noise(1, 1, 10, width)
        y = output(session, x)
        assert_allclose(y, output(alone, x), atol=1e-3)
        small = hp.resize(x, scales=scales(0.7), mode="linear", like=HOST_LENGTHS)
        assert_array_equal(y, small + x[..., : y.shape[2], : y.shape[3]])
    assert y.shape == (1, 1, 7, 448)


def test_each_doubtful_length_of_the_suite_is_the_hosts():
    with_plugin = find("onnxruntime:provider=halfpixel").start()
    alone, not_the_answers = find("onnxruntime").start(), 0
    for case in generate():
        if "output-length" in case.left_open:
            y, theirs = (each.load(case.model)(case.inputs)[0] for each in (with_plugin, alone))
            assert y.shape == theirs.shape, case.name
            not_the_answers += y.shape != case.first_expected.shape
    assert not_the_answers > 10


def test_corners_are_aligned_with_the_whole_length_as_in_the_host():
    model = one_resize(0.6, f'{LINEAR}, coordinate_transformation_mode = "align_corners"')
    x = np.tile(np.float32([1, 2, 3, 4]), (1, 1, 2, 1))
    assert output(ours(model), x).ravel().tolist() == [1, 4]
    assert output(host(model), x).ravel().tolist() == [1, 4]


def test_check_finds_it_exact_but_for_the_hosts_two_choices(cli):
    runtime = checked(cli, "onnxruntime:provider=halfpixel --no-shrink --no-scripts", 0)
    assert runtime["settings"]["claim"] == "all"
    alone, judged = find("onnxruntime").start(), 0
    for case in generate():
        result = runtime["cases"][case.name]
        if result["verdict"] == "unsupported":
            if case.operator not in LAYERS:  # The plugin has no layers.
                with pytest.raises(Unsupported):
                    alone.load(case.model)
            continue
        judged += 1
        if result["verdict"] != "exact":
            assert result["verdict"] == "allowed", result
            assert set(result["causes"]) <= {"output-length"}, result
    assert judged > 2000


def between(attributes, **settings):
    body = f'a = Conv(X, W) b = Resize<{attributes}>(a, "", S) Y = Conv(b, W)'
    return convolutional(body, **settings)


@pytest.mark.parametrize(
    ("model", "is_fused"),
    [
        pytest.param(between(NEAREST), True, id="nearest between convolutions"),
        pytest.param(between(LINEAR), True, id="linear between convolutions"),
        pytest.param(
            convolutional(
                f"""a = Conv(X, W) gate = Sigmoid(a) b = Mul(a, gate)
                c = Resize<{NEAREST}>(b, "", S) d = Add(c, c) Y = Conv(d, W)"""
            ),
            True,
            id="through elementwise nodes",
        ),
        pytest.param(between(NEAREST, dtype=np.float16), True, id="float16"),
        pytest.param(between(LINEAR, factor=1.5), False, id="a fractional scale"),
        pytest.param(between('mode = "cubic"'), False, id="cubic"),
        pytest.param(
            convolutional(f'a = Conv(X, W) Y = Resize<{LINEAR}>(a, "", S)'), False, id="last"
        ),
        pytest.param(
            convolutional(f'a = Resize<{LINEAR}>(X, "", S) Y = Conv(a, W)'), False, id="first"
        ),
    ],
)
def test_a_resize_in_a_chain_of_the_host_is_taken_on_request_alone(model, is_fused):
    assert taken(ours(model)) == ([] if is_fused else ["Resize"])
    dtype = onnx.helper.tensor_dtype_to_np_dtype(model.graph.input[0].type.tensor_type.elem_type)
    session, x = ours(model, "resize"), noise(1, CHANNELS, 8, 8, dtype=dtype)
    assert taken(session) == ["Resize"]
    assert_allclose(output(session, x), output(host(model), x), atol=32 * np.finfo(dtype).eps)


def test_quantization_nodes_are_opt_in(tmp_path):
    model, path = quantized_chain(), tmp_path / "optimised.onnx"
    session = ours(model, optimized_model_filepath=str(path), log_severity_level=3)
    assert taken(session) == []
    assert [node.op_type for node in onnx.load(path).graph.node].count("QLinearConv") == 2
    assert taken(ours(model, "resize")) == ["Resize"]
    assert set(taken(ours(model, "all"))) == {"DequantizeLinear", "QuantizeLinear", "Resize"}


def ran(session):
    """The provider of each node that has run, by its operator."""
    events = json.loads(Path(session.end_profiling()).read_text())
    return {e["args"]["op_name"]: e["args"]["provider"] for e in events if e["cat"] == "Node"}


UNIT = """x = DequantizeLinear(X, x_step, zero) w = DequantizeLinear(W, w_step, w_zero) {}
    codes = QuantizeLinear(a, y_step, zero) Y = DequantizeLinear(codes, y_step, zero)"""


@pytest.mark.parametrize(
    ("body", "weights", "expected"),
    [
        pytest.param(UNIT.format("a = Conv(x, w)"), (32, 32, 1, 1), 32, id="Conv"),
        pytest.param(UNIT.format("a = MatMul(x, w)"), (32, 32), 32, id="MatMul"),
        pytest.param(UNIT.format("a = Add(x, w)"), (1, 32, 32, 32), 2, id="Add"),
        pytest.param(
            UNIT.format("b = MaxPool<kernel_shape = [1, 1]>(x) a = Mul(b, w)"), (1,), 1, id="pool"
        ),
        pytest.param(
            """x = DequantizeLinear(X, x_step, zero) q, step, offset = DynamicQuantizeLinear(x)
            sums = MatMulInteger(q, V, offset) reals = Cast<to = 1>(sums)
            both = Mul(step, y_step) Y = Mul(reals, both)""",
            (1,),
            8,
            id="dynamic",
        ),
    ],
)
def test_the_host_fuses_no_quantizer_that_is_reported_as_taken(body, weights, expected, tmp_path):
    model = parsed(
        f"g (uint8[1, 32, 32, 32] X) => (float[?, ?, ?, ?] Y) {{ {body} }}",
        W=np.full(weights, 127, np.int8),
        V=np.ones((32, 32), np.int8),
        x_step=np.float32(1 / 255),
        w_step=np.float32(1 / 127),
        y_step=np.float32(0.25),
        zero=np.uint8(0),
        w_zero=np.int8(0),
    )
    profile = {"enable_profiling": True, "profile_file_prefix": str(tmp_path / "profile")}
    session = ours(model, "all", log_severity_level=3, **profile)
    assert_allclose(output(session, np.full((1, 32, 32, 32), 255, np.uint8)), expected, rtol=1e-6)
    quantizers = [node for node in model.graph.node if "uantizeLinear" in node.op_type]
    assert len(taken(session)) >= len(quantizers)
    assert list(ran(session).values()).count(_plugin.PROVIDER) == len(taken(session))


@pytest.mark.parametrize("read", [[0], [1], [2, 0], [2, 1, 0]])
def test_a_quantizer_gives_whichever_outputs_are_read(read):
    outputs = ["uint8[2, 3] Y", "float step", "uint8 zero"]
    model = parsed(
        f"""g (float[2, 3] X) => ({", ".join(outputs[index] for index in read)}) {{
            Y, step, zero = DynamicQuantizeLinear(X)
        }}"""
    )
    session, x = ours(model, "all"), noise(2, 3)
    assert taken(session) == ["DynamicQuantizeLinear"]
    for index, y in zip(read, session.run(None, {"X": x}), strict=True):
        assert_array_equal(y, hp.dynamic_quantize_linear(x)[index], strict=True)


def test_a_quantizer_may_read_one_tensor_twice():
    model = parsed("g (float[3] X) => (uint8[3] Y) { Y = QuantizeLinear<axis = 0>(X, X) }")
    session = ours(model, "all")
    assert taken(session) == ["QuantizeLinear"]
    assert output(session, np.float32([2, 3, 4])).tolist() == [1, 1, 1]


@pytest.mark.parametrize("shared", [False, True])
def test_a_quantized_resize_rounds_once_unless_its_middle_is_read(shared):
    model = parsed(
        f"""g (uint8[1, 1, 40, 40] X) => (uint8[?, ?, ?, ?] Y {", float[?, ?, ?, ?] b" * shared}) {{
            a = DequantizeLinear(X, step, zero)
            b = Resize<{LINEAR}>(a, "", S)
            Y = QuantizeLinear(b, step, zero)
        }}""",
        S=scales(2),
        step=(step := np.float32(0.1)),
        zero=(zero := np.uint8(7)),
    )
    x = np.random.default_rng(0).integers(0, 256, (1, 1, 40, 40), np.uint8)
    resize = {"scales": scales(2), "mode": "linear"}
    once = hp.resize(x, **resize, x_scale=step, x_zero_point=zero, y_scale=step, y_zero_point=zero)
    thrice = hp.quantize_linear(
        hp.resize(hp.dequantize_linear(x, step, zero), **resize), step, zero
    )
    assert not np.array_equal(once, thrice)
    assert_array_equal(output(ours(model, "all"), x), thrice if shared else once)


@pytest.mark.parametrize("claim", ["unfused", "all"])
def test_nodes_in_subgraphs_and_functions_are_taken(claim):
    model = parsed(
        f"""g (float[1, 1, H, W] X, bool C) => (float[?, ?, ?, ?] Y) {{
            Y = If(C) <
                then_branch = yes () => (float[?, ?, ?, ?] a) {{ a = Resize<{LINEAR}>(X, "", S) }},
                else_branch = no () => (float[?, ?, ?, ?] b) {{ b = local.cubic(X, S) }}
            >
        }}
        <domain: "local", opset_import: ["": 19]>
        cubic (x, s) => (y) {{ y = Resize<mode = "cubic">(x, "", s) }}""",
        S=scales(3),
    )
    session, x = ours(model, claim), noise(1, 1, 20, 20)
    for condition, mode in ((True, "linear"), (False, "cubic")):
        answer = hp.resize(x, scales=scales(3), mode=mode)
        assert_array_equal(output(session, x, C=np.array(condition)), answer)
        assert not np.array_equal(output(host(model), x, C=np.array(condition)), answer)


def test_a_node_that_onnx_forbids_stays_with_the_host():
    model = parsed(f'{IMAGE} {{ Y = Resize<mode = "cubic">(X, S) }}', opset=10, S=scales(2))
    session, x = ours(model, "all"), noise(1, 1, 5, 5)
    assert taken(session) == []
    assert_array_equal(output(session, x), output(host(model), x))


@pytest.mark.parametrize("claim", ["unfused", "resize", "all"])
@pytest.mark.parametrize(
    ("opset", "unreadable", "inputs"),
    [
        (10, 'Resize<mode = "cubic">(a, S)', "b, S"),
        (9, 'Upsample<mode = "cubic">(a, S)', "b, S"),
        (19, 'Resize<mode = "cubic", cubic_coeff_a = inf>(a, "", S)', 'b, "", S'),
    ],
)
def test_a_node_that_cannot_be_read_costs_no_other(claim, opset, unreadable, inputs):
    last = f"{unreadable.partition('<')[0]}<{LINEAR}>({inputs})"
    model = parsed(
        f"""g (float[1, {CHANNELS}, 8, 8] X) => (float[?, ?, ?, ?] Y) {{
            a = Conv(X, W) b = {unreadable} Y = {last}
        }}""",
        opset=opset,
        W=noise(CHANNELS, CHANNELS, 1, 1) / 8,
        S=scales(2),
    )
    session, x = ours(model, claim), noise(1, CHANNELS, 8, 8)
    assert len(taken(session)) == 1
    assert_allclose(output(session, x), output(host(model), x), atol=1e-5)


def test_a_scalar_serves_as_scales_as_it_does_in_the_host():
    model = parsed(f'{IMAGE} {{ Y = Resize<axes = [3]>(X, "", S) }}', S=np.float32(3))
    session, x = ours(model), noise(1, 1, 5, 5)
    assert taken(session) == ["Resize"]
    assert_array_equal(output(session, x), output(host(model), x))


def test_many_threads_run_one_session_on_more_shapes_than_it_keeps_plans():
    session = ours(one_resize(1.5), intra_op_num_threads=3)

    def is_exact(index):
        x = noise(1, 1, 200, 200 + 2 * (index % 40))
        return np.array_equal(output(session, x), hp.resize(x, scales=scales(1.5), mode="linear"))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_exact, range(200)))


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it counts threads in /proc")
def test_it_starts_no_thread_of_its_own(run_python, tmp_path):
    onnx.save(one_resize(2), path := tmp_path / "model.onnx")
    script = f"""
import os, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 4
session = hp.ort.session({str(path)!r}, sess_options=options)
x = np.random.default_rng(0).random((1, 1, 1000, 1000), np.float32)
before = len(os.listdir("/proc/self/task"))
(y,) = session.run(None, {{"X": x}})
hosted = len(os.listdir("/proc/self/task"))
assert np.array_equal(y, hp.resize(x, scales=[1, 1, 2, 2], mode="linear"))
print(hosted - before, len(os.listdir("/proc/self/task")) > hosted)
"""
    # The library's own call shows that this job is large enough for threads.
    assert run_python(script, HALFPIXEL_THREADS="4") == "0 True"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([1, 2, 2], "scales has 3 values but the input has 4 axes"),
        ([1, 1, 2, -2], "is -2; a scale must be finite and greater than 0"),
        ([1, 1, 2, np.nan], "a scale must be finite"),
        ([1, 1, 1e8, 1e8], "resize: the output"),
        ([], "scales.*sizes"),
    ],
)
def test_bad_input_is_an_error_that_the_session_survives(given, message):
    model = parsed(
        'g (float[1, 1, H, W] X, float[] S) => (float[?, ?, ?, ?] Y) { Y = Resize(X, "", S) }'
    )
    session, x = ours(model, log_severity_level=4), noise(1, 1, 4, 4)
    with pytest.raises(InvalidArgument, match=message):
        output(session, x, S=np.float32(given))
    assert output(session, x, S=scales(2)).shape == (1, 1, 8, 8)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"claim": "most"}, "claim is 'most'; choose from unfused, resize, all"),
        ({"clam": "all"}, "no option 'clam'; the only one is claim"),
    ],
)
def test_the_provider_refuses_a_bad_option(given, message):
    _plugin.register(onnxruntime, _plugin.required_library())
    settings = onnxruntime.SessionOptions()
    devices = [each for each in onnxruntime.get_ep_devices() if each.ep_name == _plugin.PROVIDER]
    settings.add_provider_for_devices(devices, given)
    with pytest.raises((Fail, InvalidArgument, RuntimeError), match=message):
        onnxruntime.InferenceSession(one_resize(2).SerializeToString(), settings, enable_fallback=0)


def test_info_gives_the_library(cli):
    assert Path(json.loads(cli.succeeds("info --json"))["onnxruntime_plugin"]).is_file()
