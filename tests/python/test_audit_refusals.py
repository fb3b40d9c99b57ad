"""What `halfpixel audit` makes of a call that a source lacks, or that a runtime gets wrong."""

import numpy as np
import onnx
import pytest

import halfpixel as hp
from audited import (
    audit,
    audit_unjudged,
    hazards,
    noise,
    run_in_onnxruntime,
    save,
    save_resize,
    save_text,
    unjudged,
)

SHAPE = [1, 2, 8, 8]
TRANSFORMATION = "coordinate_transformation_mode"


def save_old(opset, mode, scale, before="a = Relu(x)"):
    """As PyTorch exported interpolate() before opset 11."""
    operator, scales = "Resize" if opset == 10 else "Upsample", [1.0, 1.0, scale, scale]
    resize = (
        f'{operator}<mode = "{mode}">(a, by)'
        if opset > 8
        else f'{operator}<mode = "{mode}", scales = {scales}>(a)'
    )
    text = f"g (float[1, 2, 8, 8] x) => (float[?, ?, ?, ?] y) {{ {before} y = {resize} }}"
    constants = {"by": np.float32(scales)} if opset > 8 else {}
    if "other" in before:
        constants["other"] = np.float32([1, 1, 0.75, 0.75])
    model = save_text(text, opset, **constants)
    del model.opset_import[1:]
    return save(model)


@pytest.mark.parametrize(
    ("opset", "mode", "scale", "attribute", "meant"),
    [
        (10, "linear", 4.0, TRANSFORMATION, {}),
        (9, "linear", 2.0, TRANSFORMATION, {}),
        (7, "linear", 2.0, TRANSFORMATION, {}),
        (10, "nearest", 0.75, "nearest_mode", {TRANSFORMATION: "asymmetric"}),
    ],
)
def test_an_old_export_is_at_fault_and_is_mended(cli, opset, mode, scale, attribute, meant):
    save_old(opset, mode, scale)
    (node,) = audit(cli, "--against pytorch --fix fixed.onnx")["nodes"]
    assert {(it["name"], it["attribute"]) for it in node["hazards"]} == {
        ("export-mismatch", attribute)
    }
    assert node["rewritten"] and not node["left_alone"]
    onnx.checker.check_model("fixed.onnx", full_check=True)
    x = noise(SHAPE)
    theirs = hp.resize(x, scales=[1, 1, scale, scale], mode=mode, **meant, like="pytorch")
    assert np.allclose(run_in_onnxruntime("fixed.onnx", x=x), theirs, 0, 1e-3)
    assert not np.allclose(run_in_onnxruntime("model.onnx", x=x), theirs, 0, 10)
    audit(cli, "--against pytorch --runtime onnxruntime", 0, "fixed.onnx")


def test_the_producer_s_name_shows_such_an_export(cli):
    model = save_old(10, "linear", 4.0)
    audit(cli, "--runtime onnxruntime", 0)
    model.producer_name = "pytorch"
    save(model)
    assert hazards(audit(cli, "--runtime onnxruntime")) == {"export-mismatch": {"onnxruntime"}}


def test_an_old_export_that_computes_what_its_source_did(cli):
    save_old(10, "nearest", 2.0)
    noise(SHAPE, name="x.npy")
    for options in ("", "--input x.npy"):
        audit(cli, f"--against pytorch --runtime onnxruntime {options}", 0)


def test_the_other_nodes_mean_the_same_at_the_raised_opset(cli):
    before = """c = Clip<min = 20.0, max = 200.0>(x)
        p = Pad<pads = [0, 0, 1, 1, 0, 0, 1, 1]>(c)
        s = Slice<starts = [1, 1], ends = [9, 9], axes = [2, 3]>(p)
        a = Upsample(s, by)"""
    model = save_old(9, "linear", 3.0, before)
    model.ir_version = 3
    model.graph.input.append(onnx.helper.make_tensor_value_info("by", 1, [4]))
    model.metadata_props.add(key="labels", value="cat")
    save(model)
    report = audit(cli, "--against pytorch --runtime onnxruntime --fix fixed.onnx")
    assert [node["fragile"] for node in report["nodes"]] == [False, True]
    assert "the fixed model has opset 11" in report["notes"]
    fixed = onnx.load("fixed.onnx")
    onnx.checker.check_model(fixed, full_check=True)
    assert fixed.metadata_props == model.metadata_props and len(fixed.graph.input) == 1
    x = noise(SHAPE)
    tripled = x.clip(20, 200).repeat(3, 2).repeat(3, 3)
    theirs = hp.resize(tripled, scales=[1, 1, 3, 3], mode="linear")
    assert np.allclose(run_in_onnxruntime("fixed.onnx", x=x), theirs, 0, 1e-2)


def test_a_model_that_cannot_be_raised_is_left_alone(cli):
    model = save_old(10, "linear", 2.0, "a = Resize(x, other)")
    model.graph.initializer[1].CopyFrom(
        onnx.numpy_helper.from_array(np.float32([1, 1, 2, 0.5]), "other")
    )
    save(model)
    _, node = audit(cli, "--against pytorch --runtime onnxruntime --fix fixed.onnx")["nodes"]
    assert node["rewritten"] is None and "rounds up on one axis" in node["left_alone"]
    assert onnx.load("fixed.onnx") == model


@pytest.mark.parametrize(
    ("source", "options", "is_mended"),
    [
        ("pytorch", {"mode": "cubic", "cubic_coeff_a": -0.5}, True),
        ("opencv", {"mode": "linear", TRANSFORMATION: "asymmetric"}, True),
        ("opencv", {"mode": "linear", TRANSFORMATION: "align_corners"}, False),
        ("pytorch", {TRANSFORMATION: "align_corners"}, False),
        ("tflite", {"mode": "cubic"}, False),
    ],
)
def test_other_calls_that_a_source_lacks(cli, source, options, is_mended):
    save_resize(SHAPE, scales=[1, 1, 2, 2], **options)
    question = f"--against {source} --runtime onnxruntime"
    report = audit(cli, f"{question} --fix fixed.onnx")
    assert "export-mismatch" in hazards(report) and not unjudged(report)
    assert bool(report["nodes"][0]["rewritten"]) == is_mended
    audit(cli, question, int(not is_mended), "fixed.onnx")


def test_a_source_that_takes_sizes_is_given_the_output_s(cli):
    question = "--against tflite --runtime onnxruntime"
    save_resize(SHAPE, scales=[1, 1, 2, 2], mode="linear")
    audit(cli, question, 0)
    save_resize(SHAPE, scales=[1, 1, 1.7, 1.7], mode="linear")
    assert hazards(audit(cli, question)).keys() == {"scale-ratio"}


FAULTS = [
    ("openvino", [1, 16, 16, 3], {"scales": [1, 2, 2, 1], "mode": "cubic"}),
    ("openvino", [6, 6, 3], {"sizes": [9, 9, 3], "mode": "cubic"}),
    ("openvino", [1, 1, 2, 2, 2, 2], {"scales": [1, 1, 2, 2, 2, 2], "mode": "linear"}),
    ("tvm", [1, 16, 16, 3], {"scales": [1, 2, 2, 1]}),
    ("tvm", SHAPE, {"scales": [1, 1, 2, 2], "mode": "cubic", "dtype": np.uint8}),
    (
        "tflite",
        [1, 1, 2, 4],
        {"sizes": [1, 1, 2, 2700], "mode": "linear", "dtype": np.int16},
    ),
]


@pytest.mark.parametrize(("runtime", "shape", "options"), FAULTS)
def test_a_known_fault_is_a_finding(cli, runtime, shape, options):
    save_resize(shape, **options)
    report = audit(cli, f"--runtime {runtime} --allow-unjudged")
    assert hazards(report)["known-fault"] == {runtime}


def test_each_runtime_has_its_own_fault(cli):
    save_resize([1, 16, 16, 3], scales=[1, 2, 2, 1], mode="cubic")
    (node,) = audit(cli)["nodes"]
    assert [(it["message"].split()[0], it["runtimes"]) for it in node["hazards"]] == [
        ("openvino", ["openvino"]),
        ("tvm", ["tvm"]),
    ]
    against = audit(cli, "--runtime onnxruntime --against openvino")
    assert hazards(against) == {"known-fault": {"onnxruntime"}}


@pytest.mark.parametrize("end", [0.75, 1.25])
def test_a_fault_is_named_only_where_onnxruntime_has_it(cli, end):
    roi, sizes = np.float32([0, 0.25, 0.25, 0, 1, 0.75, end, 1]), [1, 13, 13, 3]
    options = {"mode": "cubic", TRANSFORMATION: "tf_crop_and_resize"}
    save_text(
        f"""g (float[1, 8, 8, 3] x) => (float[?, ?, ?, ?] y) {{
            y = Resize<mode = "cubic", {TRANSFORMATION} = "tf_crop_and_resize">(x, roi, "", sizes)
        }}""",
        roi=roi,
        sizes=sizes,
    )
    x = noise([1, 8, 8, 3])
    answer = hp.resize(x, sizes=sizes, roi=roi, **options)
    if np.allclose(run_in_onnxruntime("model.onnx", x=x), answer, 0, 0.01):
        assert end < 1 and audit_unjudged(cli, "--runtime onnxruntime")
    else:
        assert hazards(audit(cli, "--runtime onnxruntime")) == {"known-fault": {"onnxruntime"}}
