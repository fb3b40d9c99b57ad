"""`audit --dumps`: a device's tensors, as tools really name and store them."""

import re
from pathlib import Path

import numpy as np
import pytest
from onnx import numpy_helper

import halfpixel as hp
from audited import audit, save, save_text, unjudged
from stacks import FAULTS, INPUT_CODES, OF_ANY_LAYER, ZERO, Stack

ON_DUMPS = "--input x.npy --dumps dumps"


def underscored(name):
    return re.sub(r"\W", "_", name)


NAMINGS = {
    "underscores": lambda index, name: underscored(name),
    "dots kept": lambda index, name: name.strip("/").replace("/", "_"),
    "folders": lambda index, name: f"Result_0/{name.strip('/')}",
    "numbered": lambda index, name: f"{index:04}_{underscored(name).lower()}",
    "tensorflow": lambda index, name: f"{name.replace('/', '.').strip('.')}:0",
    "shaped": lambda index, name: f"{underscored(name)}_1x8x12x10_uint8",
    "before the quantizer": lambda index, name: underscored(
        name.replace("_output_0_QuantizeLinear_Output", "_output_0")
    ),
    "by node": lambda index, name: underscored(
        name.removesuffix("_output_0_QuantizeLinear_Output")
    ),
}
WRITERS = {
    ".npy": np.save,
    ".bin": lambda path, codes: path.write_bytes(codes.tobytes()),
    ".txt": lambda path, codes: np.savetxt(path, codes.reshape(-1, 1), "%d"),
    ".hex": lambda path, codes: np.savetxt(path, codes.reshape(-1, 1), "%02x"),
    ".pb": lambda path, codes: path.write_bytes(numpy_helper.from_array(codes).SerializeToString()),
}


def dump(stack, tensors, naming="underscores", extension=".npy", channels_last=False):
    save(stack.model())
    np.save("x.npy", stack.x)
    for index, (name, codes) in enumerate(tensors.items()):
        path = Path("dumps", NAMINGS[naming](index, name) + extension)
        path.parent.mkdir(parents=True, exist_ok=True)
        WRITERS[extension](path, np.moveaxis(codes, 1, -1).copy() if channels_last else codes)


def blamed(report):
    return [node["name"] for node in report["nodes"] if node["fragile"]]


@pytest.mark.parametrize("seed", range(50))
def test_the_planted_layer_alone_is_blamed(cli, seed):
    rng, stack = np.random.default_rng(seed), Stack(seed)
    layer = stack.layers[rng.integers(len(stack.layers))]
    fault = rng.choice(OF_ANY_LAYER if layer.weights is None else FAULTS)
    tensors = stack.run(layer.name, fault)
    dump(stack, tensors, rng.choice(list(NAMINGS)), rng.choice(list(WRITERS)), seed % 2)
    report = hp.audit("model.onnx", "x.npy", dumps="dumps").as_dict()
    assert blamed(report) == [layer.name]
    assert not unjudged(report)


@pytest.mark.parametrize("naming", NAMINGS)
def test_a_sound_device_passes(cli, naming):
    dump(stack := Stack(), stack.run(), naming)
    report = audit(cli, f"{ON_DUMPS} --strict", 0)
    names = ["quantize", *(layer.name for layer in stack.layers), "dequantize"]
    assert [node["name"] for node in report["nodes"]] == names


def test_a_known_fault_has_its_cause_and_its_effect(cli):
    stack = Stack()
    tensors = stack.run("/b.1/c1/Conv", "pads with code 0")
    dump(stack, tensors)
    (network,) = audit(cli, ON_DUMPS)["networks"]
    (finding,) = network["findings"]
    assert (finding["causes"], finding["nodes"]) == (["edge-handling"], ["/b.1/c1/Conv"])
    last = stack.layers[-1].codes
    steps = np.abs(tensors[last].astype(int) - stack.run()[last])
    for (output,) in (network["outputs"], finding["effect"]):
        assert output["differing"] == np.count_nonzero(steps)
        assert round(output["max_error"] / output["step"]) == steps.max()


def test_findings_are_ordered_by_their_effect(cli):
    class Twice(Stack):
        def _real(self, layer, tensors, fault):
            late = "pads with code 0" if layer.name == "/b.2/c1/Conv" else None
            return super()._real(layer, tensors, late)

    dump(stack := Twice(), stack.run("/b.0/c1/Conv", "truncates"))
    findings = audit(cli, ON_DUMPS)["networks"][0]["findings"]
    assert [each["causes"] for each in findings] == [["edge-handling"], ["truncation"]]


def test_an_archive_and_real_values(cli):
    stack = Stack()
    tensors = stack.run("/b.0/c2/Conv", "holds a bit")
    dump(stack, {})
    reals = {
        name: (it.astype(np.float32) - ZERO) * stack._scale(name) for name, it in tensors.items()
    }
    for arrays in (tensors, reals, {name: it.astype(np.int64) for name, it in tensors.items()}):
        np.savez("tensors.npz", **arrays)
        assert blamed(audit(cli, "--input x.npy --dumps tensors.npz")) == ["/b.0/c2/Conv"]


def test_what_run_dumps_passes(cli):
    dump(Stack(), {})
    cli.succeeds("run model.onnx x.npy -o y.npy --dump dumps")
    audit(cli, f"{ON_DUMPS} --strict", 0)


def test_a_layer_whose_tensors_are_absent_is_unjudged(cli):
    stack = Stack()
    tensors = stack.run("/b.1/c1/Conv", "holds a bit")
    del tensors[stack.layers[3].codes]
    dump(stack, tensors)
    report = audit(cli, ON_DUMPS)
    assert unjudged(report) == {"/b.1/c1/Conv": {"absent"}, "/b.1/c2/Conv": {"absent"}}
    assert not blamed(report)
    audit(cli, f"{ON_DUMPS} --allow-unjudged", 0)


def test_a_damaged_or_doubled_file_is_unjudged(cli):
    dump(stack := Stack(), stack.run(), extension=".bin")
    last = Path("dumps", underscored(stack.layers[-1].codes) + ".bin")
    whole = last.read_bytes()
    last.write_bytes(whole[:-1])
    assert unjudged(audit(cli, ON_DUMPS)) == {"/b.2/Add": {"absent"}}
    last.unlink()
    for number in (1, 2):
        last.with_name(f"{number}{last.name}").write_bytes(whole)
    assert "could hold" in audit(cli, ON_DUMPS)["nodes"][-2]["unjudged"][0]["reason"]


def test_the_answer_does_not_choose_the_layout(cli):
    tensors = (stack := Stack(shape=(1, 8, 8, 8))).run()
    del tensors[INPUT_CODES]
    dump(stack, tensors, channels_last=True)
    cli.fails(f"audit model.onnx {ON_DUMPS}", "--dump-layout last")
    assert not blamed(audit(cli, f"{ON_DUMPS} --dump-layout last"))
    assert blamed(audit(cli, f"{ON_DUMPS} --dump-layout first"))


def test_one_layer_in_the_other_layout_is_a_fault(cli):
    tensors = (stack := Stack(shape=(1, 8, 8, 8))).run()
    last = stack.layers[-1]
    tensors[last.codes] = np.moveaxis(tensors[last.codes], 1, -1)
    dump(stack, tensors)
    assert blamed(audit(cli, ON_DUMPS)) == [last.name]


def test_bad_input(cli):
    dump(stack := Stack(), {"something": stack.run()[INPUT_CODES]})
    cli.fails(f"audit model.onnx {ON_DUMPS}", "has none of the model's tensors")
    cli.fails("audit model.onnx --dumps dumps", "need the --input")
    cli.fails("audit model.onnx --input x.npy --dumps x.npy", "neither a folder nor a .npz")
    cli.fails("audit model.onnx --input x.npy --dumps nowhere", "nowhere")
    cli.fails(f"audit model.onnx {ON_DUMPS} --dump-format octal", "octal")


def dump_named(x, extension=".npy", /, **tensors):
    np.save("x.npy", x)
    Path("dumps").mkdir(exist_ok=True)
    for name, tensor in tensors.items():
        WRITERS[extension](Path("dumps", name + extension), np.ascontiguousarray(tensor))


X = np.random.default_rng(0).normal(size=(1, 4, 6, 6)).astype(np.float32)
STEP, MIDDLE = np.float32(0.03), np.uint8(128)
CODES = hp.quantize_linear(X, STEP, MIDDLE)
REALS = hp.dequantize_linear(CODES, STEP, MIDDLE)
QUANTIZERS = "q = QuantizeLinear(x, s, z) r = DequantizeLinear(q, s, z)"
DOUBLE = 2 * np.eye(4, dtype=np.float32).reshape(4, 4, 1, 1)


def save_body(body, output="y", **constants):
    text = f"g (float[1, 4, 6, 6] x) => (float[] {output}) {{ {body} }}"
    save_text(text, s=STEP, z=MIDDLE, **constants)


@pytest.mark.parametrize("output", [REALS[..., 1:], REALS.astype(np.float16)])
def test_an_unreadable_output_is_unjudged(cli, output):
    save_body(QUANTIZERS, "r")
    dump_named(X, ".bin", q=CODES, r=output)
    assert unjudged(audit(cli, ON_DUMPS)) == {"r": {"absent"}}


def test_zeros_among_real_values_are_no_codes(cli):
    body = "a = Relu(r) p = QuantizeLinear(a, s, z) y = DequantizeLinear(p, s, z)"
    save_body(f"{QUANTIZERS} {body}")
    dump_named(-np.abs(X), r=-np.abs(REALS), y=np.zeros_like(X))
    assert not blamed(hp.audit("model.onnx", "x.npy", dumps="dumps").as_dict())


@pytest.mark.parametrize("extension", [".npy", ".bin"])
def test_matrices_keep_their_layout_beside_pictures(cli, extension):
    body = "a = Conv(x, w) m = Reshape(a, to) y = Tanh(m)"
    save_body(body, w=DOUBLE, to=np.int64([1, 12, 12]))
    last, m = np.moveaxis(X, 1, -1), 2 * X.reshape(1, 12, 12)
    dump_named(X, extension, x=last, a=2 * last, m=m, y=np.tanh(m))
    audit(cli, ON_DUMPS, 0)
    audit(cli, f"{ON_DUMPS} --dump-layout last", 0)


def test_a_fused_activation_may_keep_the_earlier_name(cli):
    save_body("a = Conv(x, w) b = Relu(a) y = Neg(b)", w=DOUBLE)
    dump_named(X, a=np.maximum(2 * X, 0), y=-np.maximum(2 * X, 0))
    audit(cli, ON_DUMPS, 0)
    dump_named(X, a=np.maximum(3 * X, 0), y=-np.maximum(3 * X, 0))
    assert blamed(audit(cli, ON_DUMPS)) == ["a", "b"]


def test_a_dequantizer_is_blamed_for_its_own_fault(cli):
    save_body(f"{QUANTIZERS} y = Sin(r)")
    dump_named(X, q=CODES, r=CODES * STEP, y=np.sin(CODES * STEP))
    assert blamed(audit(cli, ON_DUMPS)) == ["r"]


def test_an_index_is_blamed_for_its_own_fault(cli):
    body = "a = Flatten(x) i = ArgMax<axis = 1, keepdims = 0>(a) y = Gather(table, i)"
    save_body(body, table=X.ravel())
    wrong = np.int64([X.argmin()])
    dump_named(X, a=X.reshape(1, -1), i=wrong, y=X.ravel()[wrong])
    assert blamed(audit(cli, ON_DUMPS)) == ["i"]


def test_dumps_of_another_input_blame_no_layer(cli):
    save_body("y = Conv(x, w)", w=DOUBLE)
    dump_named(X[:, ::-1], x=X, y=2 * X)
    cli.fails(f"audit model.onnx {ON_DUMPS}", "made from another input")
