"""`halfpixel audit` passes only what it judged."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

from audited import (
    HALVE,
    audit,
    audit_unjudged,
    hazards,
    noise,
    save,
    save_chain,
    save_resize,
    save_text,
    unjudged,
)
from halfpixel._cli import execute
from networks import CHANNELS, NEAREST, convolutional, parsed

ON_X = "--input x.npy --runtime onnxruntime"
DOUBLE = np.float32([1, 1, 2, 2])
QUANTIZER = {"s": np.float32(0.1), "z": np.uint8(128)}


def save_body(body, inputs="float[1, 4, 8, 8] x", opset=19, **constants):
    """`body` makes y. It may use the quantizer (s, z), and operators of other domains."""
    model = parsed(f"g ({inputs}) => (float y) {{ {body} }}", opset, **QUANTIZER | constants)
    model.graph.output[0].ClearField("type")
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return save(model)


def test_a_convolution_between_quantizers(cli):
    """Without VNNI, ONNX Runtime gives half of its output."""
    save_body(
        """q = QuantizeLinear(x, sx, zero)
        d = DequantizeLinear(q, sx, zero)
        w = DequantizeLinear(codes, sw)
        sum = Conv(d, w)
        r = QuantizeLinear(sum, sy, zero)
        y = DequantizeLinear(r, sy, zero)""",
        "float[1, 32, 8, 8] x",
        codes=np.full([1, 32, 1, 1], 127, np.int8),
        zero=np.uint8(0),
        sx=np.float32(1 / 255),
        sw=np.float32(1 / 127),
        sy=np.float32(0.25),
    )
    np.save("x.npy", np.ones([1, 32, 8, 8], np.float32))
    report = audit(cli)
    assert unjudged(report) == {"sum": {"operator"}} and "pair-saturation" in hazards(report)
    report = audit(cli, f"{ON_X}:cpu=avx2")
    assert not unjudged(report) and report["nodes"][1]["causes"][0] == "pair-saturation"


@pytest.mark.parametrize(
    "body",
    [
        "n = Add(d, d) y = QuantizeLinear(n, s, z)",
        "n = Conv(d, w) c = Clip(n) y = QuantizeLinear(c, s, z)",
        "n = AveragePool<kernel_shape = [2, 2]>(d) y = com.microsoft.QuantizeLinear(n, s, z)",
        "t = Transpose(d) n = Sigmoid(t) u = Transpose(n) y = QuantizeLinear(u, s, z)",
        "n = MatMul(d, d) y = Neg(n)",
        "n = Conv(d, d) y = Neg(n)",
        "c = Concat<axis = 0>(w, d) n = Conv(c, w) y = Neg(n)",
        "r = Relu(d) p = DepthToSpace<blocksize = 2>(r) n = Add(p, p) y = Neg(n)",
        "e = Exp(d) n = ConvTranspose(e, d) y = Neg(n)",
        'n = Resize<mode = "linear">(d, "", double) y = QuantizeLinear(n, many)',
        "n = QLinearMatMul(x, s, z, x, s, z, s, z) y = Identity(n)",
        "n = ConvInteger(x, x) y = Identity(n)",
        "n = com.microsoft.QLinearAdd(x, s, z, x, s, z, s, z) y = DequantizeLinear(n, s, z)",
        "n = com.microsoft.QGemm(x, s, z, x, s, z) y = Identity(n)",
        "n = com.microsoft.MatMulNBits(w, x, s) y = Identity(n)",
        "n = GridSample(w, w) y = Identity(n)",
        "n = RoiAlign(w, w, w) y = Identity(n)",
        "n = local.grid_sampler(w, w) y = Identity(n)",
        'n = local.ATen<operator = "upsample_bicubic2d">(w) y = Identity(n)',
        """y = If(flag) <
            then_branch = a () => (uint8 q) { n = Mul(d, d) q = QuantizeLinear(n, s, z) },
            else_branch = b () => (uint8 q) { q = Identity(x) }>""",
    ],
)
def test_layers_and_resamplers_that_have_no_answer(cli, body):
    save_body(
        f"d = DequantizeLinear(x, s, z) {body}",
        "uint8[1, 4, 8, 8] x, bool flag",
        w=np.ones([4, 4, 1, 1], np.float32),
        many=np.ones(4, np.float32),
        double=DOUBLE,
    )
    assert unjudged(audit_unjudged(cli)) == {"n": {"operator"}}


def test_a_resize_and_a_clamp_between_quantizers_are_no_unit(cli):
    body = """d = DequantizeLinear(x, s, z) n = Resize<mode = "linear">(d, "", double)
        c = Relu(n) y = QuantizeLinear(c, s, z)"""
    save_body(body, "uint8[1, 4, 8, 8] x", double=DOUBLE)
    assert unjudged(audit_unjudged(cli)) == {"n": {"operator"}, "c": {"operator"}}


def test_float_operators_beside_a_quantizer_are_no_layers(cli):
    save_body("a = Neg(x) q = QuantizeLinear(a, s, z) d = DequantizeLinear(q, s, z) y = Exp(d)")
    assert audit(cli, status=0)["unjudged"] == 0


def test_two_pairs_of_quantizers_that_the_optimiser_merges(cli):
    body = """q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z)
        r = QuantizeLinear(d, t, z) e = DequantizeLinear(r, t, z) y = Neg(e)"""
    save_body(body, t=np.float32(0.01))
    np.save("x.npy", noise([1, 4, 8, 8]) / 255)
    for options in ("", f"{ON_X}:cpu=vnni"):
        assert unjudged(audit_unjudged(cli, options)) == {"r": {"operator"}}
    assert audit(cli, ON_X)["networks"][0]["outputs"][0]["stands_out"]
    audit(cli, f"{ON_X}:optimization=none", 0)
    audit(cli, "--runtime onnxruntime:optimization=none", 0)
    save_body(body, t=QUANTIZER["s"])
    audit(cli, status=0)


def test_a_hundred_layers_give_a_short_report(cli):
    layers = [
        f"d{i} = DequantizeLinear(q{i}, s, z) n{i} = {'Add' if i % 4 else 'Mul'}(d{i}, d{i}) "
        f"q{i + 1} = QuantizeLinear(n{i}, s, z)"
        for i in range(100)
    ]
    save_body(f"q0 = QuantizeLinear(x, s, z) {' '.join(layers)} y = Identity(q100)")
    lines = cli.judges("audit model.onnx", 1).splitlines()
    assert len(lines) < 10 and "unjudged 75 Add, 25 Mul: n0, n1, n2 and 97 more" in lines
    assert "100 of 101 nodes are unjudged" in lines[-1]


BEHIND_CUSTOM = "q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z) m = local.Mystery(d)"


@pytest.mark.parametrize("lengths", ["half", '"", sizes', "computed"])
def test_a_resize_of_unknown_shape_keeps_the_hazards_that_need_none(cli, lengths):
    constants = {"half": HALVE, "sizes": np.int64([1, 4, 4, 4])}
    body = f'{BEHIND_CUSTOM} computed = local.Other(m) y = Resize<%s>(m, "", {lengths})'
    save_body(body % 'mode = "linear", antialias = 1', **constants)
    report = audit(cli, "--allow-unjudged")
    assert hazards(report) == {"ignored-attribute": {"openvino", "tvm"}}
    assert unjudged(report) == {"y": {"skipped"}}
    audit_unjudged(cli, "--runtime onnxruntime")
    assert "export-mismatch" in hazards(audit(cli, "--runtime onnxruntime --against pytorch"))
    save_body(body % 'mode = "linear"', **constants)
    (gap,) = audit_unjudged(cli)["nodes"][-1]["unjudged"]
    assert "local.Mystery" in gap["reason"] and "follows that operator" in gap["remedy"]


def test_scales_show_a_fault_with_no_shape(cli):
    body = 'm = local.Mystery(x) y = Resize<mode = "cubic">(m, "", by)'
    save_body(body, by=np.float32([1, 2, 2, 1]))
    assert hazards(audit(cli, "--runtime openvino")) == {"known-fault": {"openvino"}}


@pytest.mark.parametrize(
    ("runtime", "options", "kind"),
    [
        ("openvino", {"dtype": np.float16}, "unmodelled"),
        ("tvm", {"coordinate_transformation_mode": "half_pixel_symmetric"}, "refused"),
        ("onnxruntime", {"mode": "linear", "exclude_outside": 1}, "refused"),
        ("onnx-reference", {}, "unmodelled"),
        ("openvino:precision=bf16", {}, "unmodelled"),
        ("onnxruntime --against opencv", {"dtype": np.float16}, "unmodelled"),
    ],
)
def test_a_node_that_no_profile_speaks_for(cli, runtime, options, kind):
    save_resize([1, 1, 8, 8], scales=DOUBLE, **options)
    assert unjudged(audit_unjudged(cli, f"--runtime {runtime}")) == {"y": {kind}}


def test_the_usual_runtimes_count_as_named_ones_do(cli):
    save_resize([1, 1, 8, 8], np.float16, scales=DOUBLE)
    assert set(audit_unjudged(cli)["nodes"][0]["unmodelled"]) == {"openvino", "tvm"}
    audit(cli, "--runtime onnxruntime", 0)


def test_a_run_settles_what_no_profile_says(cli):
    save_resize([1, 1, 8, 8], scales=DOUBLE)
    noise([1, 1, 8, 8], name="x.npy")
    audit(cli, "--runtime onnx-reference --input x.npy", 0)


@pytest.mark.parametrize(
    ("body", "runtime"),
    [
        ("y, scale, zero = DynamicQuantizeLinear(x)", "openvino"),
        ("y = DequantizeLinear(codes, s, z)", "hw.json"),
        ("y = QuantizeLinear(x, one, wide)", "openvino"),
    ],
)
def test_quantizers_that_differ_by_their_data(cli, body, runtime):
    Path("hw.json").write_text('{"format_version": 1, "zero_point": "ignored"}')
    save_body(body, opset=21, codes=np.uint8([1, 2]), one=np.float32(1), wide=np.int16(0))
    assert unjudged(audit_unjudged(cli, f"--runtime {runtime}")) == {"y": {"unmodelled"}}
    audit(cli, "--runtime onnxruntime", 0)


@pytest.mark.parametrize("choice", ['"rounding": "floor"', '"overflow": "wrap"'])
def test_a_quantizer_that_differs_far_from_ties(cli, choice):
    Path("hw.json").write_text(f'{{"format_version": 1, {choice}}}')
    save_body("y = QuantizeLinear(x, s, z)")
    assert hazards(audit(cli, "--runtime hw.json")) == {"other-rounding": {"hw.json"}}


@pytest.mark.parametrize(
    ("operator", "opset", "runtime"), [("Resize", 10, "tvm"), ("Upsample", 9, "openvino")]
)
def test_old_operators_that_a_runtime_reads_otherwise(cli, operator, opset, runtime):
    mode = "linear" if runtime == "tvm" else "nearest"
    save_body(
        f'y = {operator}<mode = "{mode}">(x, by)', opset=opset, by=np.float32([1, 1, 1, 1.25])
    )
    assert unjudged(audit(cli, f"--runtime {runtime}")).keys() == {"y"}
    audit(cli, "--runtime onnxruntime", 0)


def test_a_node_that_the_runtime_refuses_when_it_is_run(cli):
    save_body('a = Resize(x, "", by) y = Resize<axes = [0, 1, 2, 3]>(a, "", by)', by=DOUBLE)
    noise([1, 4, 8, 8], name="x.npy")
    report = audit_unjudged(cli, "--input x.npy --runtime halfpixel:like=tvm")
    assert unjudged(report) == {"y": {"refused"}}
    assert report["nodes"][1]["runs"][0]["verdict"] == "unsupported"


def test_a_model_that_onnxruntime_will_not_load(cli):
    save_body('a = Resize(x, "", by) y = com.microsoft.Missing(a)', by=DOUBLE)
    noise([1, 4, 8, 8], name="x.npy")
    (node,) = audit_unjudged(cli, ON_X)["nodes"]
    assert "onnxruntime cannot load the model" in node["not_run"]
    audit(cli, "--input x.npy --runtime halfpixel", 0)


def test_a_parameter_in_missing_external_data(cli):
    model = save_chain("nearest")
    onnx.save(model, "model.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    audit(cli, status=0)
    Path("w.bin").unlink()
    report = audit_unjudged(cli)
    assert report["unjudged"] == 3
    assert "external data" in report["nodes"][0]["unjudged"][0]["remedy"]


@pytest.mark.parametrize("attributes", [NEAREST, 'mode = "linear"'])
def test_a_resize_that_the_optimiser_blocks_is_judged_in_that_form(cli, attributes):
    save(convolutional(f'a = Conv(X, W) b = Resize<{attributes}>(a, "", S) Y = Conv(b, W)'))
    noise([1, CHANNELS, 8, 8], name="x.npy")
    (run,) = audit(cli, ON_X, 0)["nodes"][0]["runs"]
    assert run["verdict"] in ("exact", "rounding")


@pytest.mark.parametrize(("source", "gaps"), [("x", {}), ("state", {"r": {"sizes"}})])
def test_a_loop_counts_where_it_changes_the_node_s_input(cli, source, gaps):
    save_text(
        f"""g (float[1, 1, 8, 8] x) => (float[?, ?, ?, ?] y) {{
            y = Loop(turns, "", x) <body = b (int64 turn, bool go, float[?, ?, ?, ?] state)
                => (bool on, float[?, ?, ?, ?] next) {{
                on = Identity(go)
                r = Resize({source}, "", by)
                next = Concat<axis = 2>(state, x)
            }}>
        }}""",
        turns=np.int64(3),
        by=DOUBLE,
    )
    assert unjudged(audit(cli, status=len(gaps))) == gaps


@pytest.mark.parametrize(
    "body",
    [
        'n = Cast<to = 7>(high) sizes = Add(base, n) y = Resize(x, "", "", sizes)',
        "rows = Expand(high, eight) keep = Not(rows) a = Compress<axis = 2>(x, keep) "
        'y = Resize(a, "", by)',
    ],
)
def test_a_shape_on_which_made_up_data_agrees_by_chance(cli, body):
    save_body(
        "q = QuantizeLinear(x, s, z) top = ReduceMax<keepdims = 0>(x) high = Greater(top, limit) "
        + body,
        limit=np.float32(1000),
        base=np.int64([1, 4, 16, 16]),
        eight=np.int64([8]),
        by=DOUBLE,
    )
    assert unjudged(audit_unjudged(cli)) == {"y": {"skipped"}}
    noise([1, 4, 8, 8], name="x.npy")
    audit(cli, "--input x.npy", 0)


def test_an_open_first_axis_that_is_resized(cli, capfd):
    save_resize(["h", 8], scales=[2, 2])
    assert execute(["audit", "model.onnx", "--runtime", "onnxruntime"]) == 1
    assert "it resizes an input's open first axis" in capfd.readouterr().out
    audit(cli, "--runtime onnxruntime --shape 5x8", 0)
    for lengths in ({"scales": DOUBLE}, {"sizes": [1, 1, 16, 16]}):
        save_resize(["n", 1, 8, 8], **lengths)
        cli.succeeds(
            "audit model.onnx", "the open first axis of 'x' was taken as 1; --shape sets it"
        )


def test_sizes_of_a_range_at_which_a_node_has_no_shape(cli):
    save_body(
        """pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
        doubled = Resize(pooled, "", by)
        sum = Add(doubled, x)
        y = Resize(sum, "", by)""",
        "float[1, 1, h, 8] x",
        by=DOUBLE,
    )
    assert unjudged(audit_unjudged(cli, "--shape 1x1x8..12x8")) == {"y": {"sizes"}}
    audit(cli, "--shape 1x1x8..12/2x8", 0)


def test_ranges_of_which_one_sets_the_other_s_scale(cli):
    fitted = {"axes": [2, 3], "keep_aspect_ratio_policy": "not_larger", "mode": "linear"}
    save_resize([1, 1, "h", "w"], sizes=[64, 64], **fitted)
    options = "--runtime halfpixel --shape 1x1x"
    assert unjudged(audit_unjudged(cli, f"{options}8..47x8..47")) == {"y": {"sizes"}}
    audit(cli, f"{options}8..15x8..15", 0)
    save_resize([1, 1, "h", "w"], sizes=[1, 1, 64, 64], mode="linear")
    audit(cli, f"{options}8..47x8..47", 0)


def test_a_hazard_that_only_a_pair_of_sizes_has(cli):
    """The tensor is copied only where both lengths are kept."""
    Path("hw.json").write_text('{"format_version": 1, "same_shape": "copy_tensor"}')
    save_body(
        """y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize">(
            x, roi, "", sizes)""",
        "float[1, 1, h, w] x",
        roi=np.float32([0, 0, 0.25, 0.25, 1, 1, 0.75, 0.75]),
        sizes=np.int64([1, 1, 21, 23]),
    )
    report = audit(cli, "--runtime hw.json --shape 1x1x8..47x8..47")
    assert hazards(report) == {"same-shape-copy": {"hw.json"}}
