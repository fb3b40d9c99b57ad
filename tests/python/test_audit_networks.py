"""`audit --runtime --input` on whole networks: taps, findings, remedies and reports."""

import tracemalloc
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import halfpixel as hp
from audited import audit, hazards, run_in_onnxruntime, save, save_text, unjudged
from halfpixel._audit.network import tapped
from halfpixel._check.packages import PackageRunner
from halfpixel._check.runner import Crashed
from halfpixel.runtimes._onnxruntime import OnnxRuntime
from stacks import Stack

ON_X = "--input x.npy --runtime onnxruntime"
WITHOUT_VNNI = f"{ON_X}:cpu=avx2"


def saved(stack, **options):
    save(stack.model(**options))
    np.save("x.npy", stack.x)
    return stack


def convolutions(stack):
    return [layer.name for layer in stack.layers if layer.weights is not None]


def findings(report, key="networks"):
    return [each for each in report[key][0]["findings"] if not each["passed"]]


@pytest.fixture
def saturating_cpu(cli):
    stack = saved(Stack(largest_weight=127))
    (answer,) = hp.backend.run_model(stack.model(), stack.x)
    if np.abs(run_in_onnxruntime("model.onnx", input=stack.x) - answer).max() < 0.1:
        pytest.skip("this CPU does not saturate pairs of products")


@pytest.fixture
def runtime(monkeypatch):
    """Puts change(model, taps) between the audit and an unoptimised ONNX Runtime."""

    def install(change):
        def outputs_of(self, data, inputs, slot=0):
            model = onnx.load_from_string(data)
            change(model, {info.name for info in model.graph.output})
            return OnnxRuntime(optimization="none").load(model)(inputs)

        monkeypatch.setattr(PackageRunner, "start", lambda self: None)
        monkeypatch.setattr(PackageRunner, "outputs_of", outputs_of)

    return install


def drop_bias(model, name):
    del next(node for node in model.graph.node if node.name == name).input[2]


def test_another_machine_is_predicted(cli):
    stack = saved(Stack(largest_weight=127))
    report = audit(cli, WITHOUT_VNNI)
    (finding,) = findings(report)
    assert (finding["causes"], finding["nodes"]) == (["pair-saturation"], convolutions(stack))
    assert finding["tried"][0]["nodes_left"] == 0
    (theirs,) = hp.backend.run_model(stack.model(), stack.x, like="onnxruntime:cpu=avx2")
    (answer,) = hp.backend.run_model(stack.model(), stack.x)
    assert report["networks"][0]["outputs"][0]["max_error"] == pytest.approx(
        np.abs(theirs - answer).max()
    )
    assert [it["causes"] for it in report["nodes"] if it["fragile"]] == [["pair-saturation"]] * 6
    audit(cli, f"{ON_X}:cpu=vnni", 0)


@pytest.mark.usefixtures("saturating_cpu")
@pytest.mark.parametrize("signed", [False, True])
def test_the_real_runtime_saturates_and_the_remedies_work(cli, signed):
    """With int8 codes, it fuses only the Convs whose input and output have one reader each."""
    stack = Stack(largest_weight=127)
    if signed:
        stack.layers = stack.layers[:2] + Stack(1).layers[2:3]
        stack.layers[2] = type(stack.layers[2])(
            "/b.0/Add", stack.layers[1].codes, other=stack.layers[1].codes
        )
    saved(stack, signed=signed)
    report = audit(cli, f"{ON_X} --fix fixed.onnx")
    (finding,) = findings(report)
    assert finding["causes"] == ["pair-saturation"] and not unjudged(report)
    assert finding["nodes"] == convolutions(stack)[: 1 if signed else None]
    assert (finding["tried"][0]["change"], finding["tried"][0]["nodes_left"]) == (
        "x64quantprecision=1",
        0,
    )
    assert not findings(report, "fixed_networks")
    audit(cli, ON_X, 0, "fixed.onnx")
    audit(cli, f"{ON_X}:x64quantprecision=1", 0)


def test_weights_that_can_saturate_are_one_hazard_which_fix_ends(cli):
    stack = saved(Stack(largest_weight=127))
    text = cli.judges("audit model.onnx --fix fixed.onnx", 1)
    assert text.count("pair-saturation") == 1 and "6 nodes" in text
    (before,), (after,) = (
        hp.backend.run_model(onnx.load(it), stack.x) for it in ("model.onnx", "fixed.onnx")
    )
    assert np.array_equal(before, after)
    assert not hazards(audit(cli, model="fixed.onnx"))
    for spared in ("cpu=vnni", "x64quantprecision=1", "optimization=none"):
        assert not hazards(audit(cli, f"--runtime onnxruntime:{spared}"))
    saved(Stack(largest_weight=64))
    assert not hazards(audit(cli))


def test_steps_at_ties_are_one_line_and_fail_only_when_strict(cli):
    saved(Stack())
    Path("hw.json").write_text(
        '{"format_version": 2, "conv.scaling": "fixed_point", "conv.multiplier_bits": 12}'
    )
    lines = cli.judges("audit model.onnx --input x.npy --runtime hw.json", 0).splitlines()
    assert sum("only at or near ties" in line for line in lines) == 1
    report = audit(cli, "--input x.npy --runtime hw.json --strict")
    assert all(node["fragile"] == node["near_ties"] for node in report["nodes"])


def test_a_fault_that_a_tap_hides_is_not_passed(cli, runtime):
    stack = saved(Stack())
    hidden = stack.layers[3]
    runtime(lambda model, taps: hidden.codes in taps or drop_bias(model, hidden.name))
    report = audit(cli, ON_X)
    (finding,) = findings(report)
    assert (finding["kind"], finding["causes"]) == ("differs", [])
    assert finding["nodes"] == ["/b.1/c1/Conv", "/b.1/c2/Conv"]


def test_a_fault_that_only_a_tap_brings_is_not_named(cli, runtime):
    stack = saved(Stack())
    runtime(lambda model, taps: stack.layers[3].codes in taps and drop_bias(model, "/b.1/c1/Conv"))
    audit(cli, ON_X, 0)


def test_taps_come_in_batches(cli, runtime, monkeypatch):
    stack, counts = Stack(blocks=12, shape=(1, 8, 256, 192)), []
    model = stack.model()
    runtime(lambda model, taps: (counts.append(len(taps)), drop_bias(model, "/b.7/c2/Conv")))
    monkeypatch.setattr(tapped, "BATCH_BYTES", 3 * stack.x.size)
    monkeypatch.setattr("halfpixel._audit.network.remedies.settings_to_try", lambda *_: [])
    tracemalloc.start()
    report = hp.audit(model, stack.x, runtimes="onnxruntime").as_dict()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert findings(report)[0]["nodes"] == ["/b.7/c2/Conv"] and max(counts) == 4
    deeper = Stack(blocks=36, shape=stack.x.shape).model()
    tracemalloc.start()
    hp.audit(deeper, stack.x, runtimes="onnxruntime")
    more_tensors = 72 * stack.x.size
    assert tracemalloc.get_traced_memory()[1] < peak + more_tensors / 3
    tracemalloc.stop()


def test_a_node_with_no_rules_that_stands_out(cli, runtime):
    def misread(model, taps):
        model.graph.node[1].attribute.append(helper.make_attribute("align_corners", 1))

    grid = np.random.default_rng(1).uniform(-1, 1, [1, 5, 5, 2]).astype(np.float32)
    body = "a = Tanh(x) b = GridSample(a, grid) y = Exp(b)"
    save_text(f"g (float[1, 3, 8, 8] x) => (float[1, 3, 5, 5] y) {{ {body} }}", grid=grid)
    np.save("x.npy", np.random.default_rng(0).random([1, 3, 8, 8], np.float32))
    audit(cli, ON_X, 0)
    assert unjudged(audit(cli, f"{ON_X}:cpu=vnni")) == {"b": {"operator"}}
    runtime(misread)
    (node,) = audit(cli, ON_X)["nodes"]
    assert (node["name"], node["fragile"], node["causes"]) == ("b", True, [])


def test_a_crash_fails_even_if_the_unjudged_are_allowed(cli, runtime):
    def die(model, taps):
        raise Crashed("died", "it was killed by SIGSEGV")

    save_text("g (float[2] x) => (float[2] y) { y = Exp(x) }")
    np.save("x.npy", np.float32([1, 2]))
    runtime(die)
    assert "SIGSEGV" in cli.judges(f"audit model.onnx {ON_X} --allow-unjudged", 1)


def test_a_folder_of_samples(cli):
    stack = saved(Stack(largest_weight=127))
    Path("samples").mkdir()
    np.save("samples/a.npy", np.full_like(stack.x, -4))
    np.save("samples/b.npy", stack.x)
    (network,) = audit(cli, "--input samples --runtime onnxruntime:cpu=avx2")["networks"]
    assert network["samples"] == 2
    assert network["findings"][0]["effect"][0]["total"] == 2 * stack.x.size
    np.save("samples/c.npy", stack.x[0])
    cli.fails("audit model.onnx --input samples --runtime onnxruntime", "c.npy")


def test_onnx_s_test_layout_serves_every_input(cli):
    save_text("g (float[2] a, float[2] b) => (float[2] y) { y = Div(a, b) }")
    for index in range(3):
        (folder := Path(f"case/test_data_set_{index}")).mkdir(parents=True)
        for name, value in {"input_0": 6 + index, "input_1": 2, "output_0": 3 + index / 2}.items():
            onnx.save_tensor(
                numpy_helper.from_array(np.full(2, value, np.float32)), folder / f"{name}.pb"
            )
    assert audit(cli, "--input case --expected case", 0)["networks"][0]["samples"] == 3


def test_the_reports(cli):
    stack = Stack(blocks=20, largest_weight=127)
    model = stack.model()
    next(node for node in model.graph.node if node.op_type == "Conv").name = "<b>first</b>"
    save(model)
    np.save("x.npy", stack.x)
    lines = cli.judges(f"audit model.onnx {WITHOUT_VNNI} --report a.html", 1).splitlines()
    assert len(lines) <= 30 and "steps from the reference run's" in lines[3]
    page = Path("a.html").read_text()
    assert page.count("<rect") == len(stack.layers) + 2 and "<b>first</b>" not in page
    assert page.index("pair-saturation") < page.index("<svg")


def test_the_call_in_python(cli):
    stack = Stack(largest_weight=127)
    good = hp.audit(stack.model(), {"input": stack.x}, runtimes=["onnxruntime:cpu=vnni"])
    bad = hp.audit(stack.model(), [stack.x, -stack.x], runtimes=["onnxruntime:cpu=avx2"])
    assert good and good.passed and not bad
    assert "pair-saturation" in str(bad) and bad.as_dict()["networks"][0]["samples"] == 2
    with pytest.raises(ValueError, match="no input 'x'"):
        hp.audit(stack.model(), {"x": stack.x})
    with pytest.raises(TypeError, match="ModelProto or a path"):
        hp.audit(b"")


def test_nodes_may_be_out_of_order(cli):
    text = "g (float[3] x) => (float[3] y) { y = DequantizeLinear(q, s) q = QuantizeLinear(%s, s) }"
    save_text(text % "x", s=np.float32(0.5))
    assert hp.audit("model.onnx", np.float32([1, 2, 3]), runtimes="onnxruntime")
    save_text(text % "y", s=np.float32(0.5))
    cli.fails("audit model.onnx", "depends on itself")


@pytest.mark.parametrize("x", [np.float32([]), np.float32([np.nan, np.nan])])
def test_an_input_with_no_numbers_judges_nothing(cli, x):
    save_text("g (float[n] x) => (float[n] y) { y = Tanh(x) }")
    with pytest.raises(ValueError, match="empty or all NaN"):
        hp.audit("model.onnx", x, runtimes="onnxruntime")


def test_signed_data_keeps_its_signed_weights(cli):
    body = "y = QLinearMatMul(x, s, z, w, s, z, s, z)"
    constants = {"s": np.float32(1), "z": np.int8(0), "w": np.full((8, 4), 127, np.int8)}
    save_text(f"g (int8[2, 8] x) => (int8[2, 4] y) {{ {body} }}", **constants)
    assert not any(it["rewritten"] for it in audit(cli, "--fix fixed.onnx")["nodes"])


def test_dynamically_quantized_weights_can_saturate(cli):
    body = "q, s, z = DynamicQuantizeLinear(x) y = MatMulInteger(q, w, z)"
    weights = np.full((8, 4), 127, np.int8)
    save_text(f"g (float[n, 8] x) => (int32[n, 4] y) {{ {body} }}", w=weights)
    assert "pair-saturation" in hazards(audit(cli, "--fix fixed.onnx"))
    assert "pair-saturation" not in hazards(audit(cli, model="fixed.onnx"))
