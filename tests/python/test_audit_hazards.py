"""What `halfpixel audit` says from attributes and shapes alone."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

import halfpixel as hp
from audited import (
    SEVEN_TENTHS,
    audit,
    hazards,
    noise,
    resize_node,
    save,
    save_chain,
    save_resize,
    save_text,
)
from halfpixel._text import runs_of
from models import declare, model_of

FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_doubling_passes(cli, mode):
    save_resize([1, 3, 20, 20], scales=[1, 1, 2, 2], mode=mode)
    assert "passes: none of 1 node is fragile" in cli.judges("audit model.onnx", 0)


def test_a_coordinate_on_a_tie(cli):
    save_resize([1, 1, 2, 14], sizes=[1, 1, 2, 46], **FLOOR)  # 23 × 14/46 is 7.
    (node,) = audit(cli)["nodes"]
    (hazard,) = node["hazards"]
    assert (hazard["name"], hazard["axis"]) == ("coordinate-tie", 3)
    assert "output 23 reads 6, not 7" in hazard["message"]


def test_a_scale_that_is_not_the_ratio(cli):
    save_resize([1, 1, 33, 33], scales=[1, 1, 0.5, 0.5], mode="linear")
    assert hazards(audit(cli)) == {"scale-ratio": {"tvm"}}
    audit(cli, "--runtime onnxruntime", 0)


def test_a_doubtful_length(cli):
    save_resize([1, 1, 640, 640], scales=SEVEN_TENTHS, mode="linear")
    assert "output-length" in hazards(audit(cli))
    assert "the length is 447, not 448" in cli.judges("audit model.onnx", 1)


def test_integer_interpolation(cli):
    save_resize([1, 1, 8, 8], np.uint8, scales=[1, 1, 2, 2], mode="linear")
    assert "onnxruntime" in hazards(audit(cli))["integer-interpolation"]
    save_resize([1, 1, 8, 8], np.uint8, scales=[1, 1, 2, 2])
    audit(cli, status=0)


def test_an_ignored_attribute(cli):
    save_resize([1, 1, 32, 32], sizes=[1, 1, 8, 8], mode="linear", antialias=1)
    (node,) = audit(cli, "--runtime tvm --runtime onnxruntime")["nodes"]
    assert {(it["name"], it["attribute"], *it["runtimes"]) for it in node["hazards"]} == {
        ("ignored-attribute", "antialias", "tvm")
    }


@pytest.mark.parametrize(
    ("mode", "attributes"),
    [("linear", {"exclude_outside"}), ("cubic", {"exclude_outside", "cubic_coeff_a"})],
)
def test_an_antialiased_export_of_pytorch(cli, mode, attributes):
    model = save_resize([1, 1, 32, 32], sizes=[1, 1, 8, 8], mode=mode, antialias=1)
    audit(cli, "--runtime onnxruntime", 0)
    reports = [audit(cli, "--runtime onnxruntime --against pytorch")]
    model.producer_name = "pytorch"
    save(model)
    for report in [*reports, audit(cli, "--runtime onnxruntime")]:
        assert hazards(report) == {"export-mismatch": {"onnxruntime"}}
        assert {each["attribute"] for each in report["nodes"][0]["hazards"]} == attributes


def test_a_chain_that_an_optimiser_rewrites(cli):
    save_chain()
    assert hazards(audit(cli))["optimiser-rewrite"] == {"onnxruntime"}
    assert "optimiser-rewrite" not in hazards(audit(cli, "--runtime onnxruntime:optimization=none"))
    save_chain(y_scale=0.06)
    assert "optimiser-rewrite" not in hazards(audit(cli))
    save_chain("nearest")
    audit(cli, status=0)


def save_quantizers(zero_points, shape=("n", "length")):
    nodes, constants = [], {"s": np.float32(0.1)}
    for index, z in enumerate(zero_points):
        constants[f"z{index}"] = np.int8(z)
        nodes.append(helper.make_node("QuantizeLinear", ["x", "s", f"z{index}"], [f"q{index}"]))
    save(model_of(nodes, [declare("x", np.float32, shape)], ["q0"], constants=constants))


def test_500_quantizers_give_a_short_report_and_need_no_shape(cli):
    save_quantizers([index % 100 for index in range(500)])
    text = cli.judges("audit model.onnx", 1)
    assert "odd-zero-point, 250 nodes (q1, q3, q5 and 247 more)" in text
    assert len(text.splitlines()) < 10
    report = audit(cli)
    assert [node["fragile"] for node in report["nodes"]] == [False, True] * 250
    assert hazards(report) == {"odd-zero-point": {"openvino"}}


@pytest.mark.parametrize(
    ("shape", "attributes"), [([3], {"axis": 2}), ([3], {"axis": -3}), ([2, 3], {"block_size": 4})]
)
def test_quantizers_with_many_scales_need_no_shape(cli, shape, attributes):
    node = helper.make_node("QuantizeLinear", ["x", "s", "z"], ["y"], **attributes)
    z = np.zeros(shape, np.uint8)
    z.flat[-1] = 5
    constants = {"s": np.ones(shape, np.float32), "z": z}
    save(model_of([node], [declare("x", np.float32)], ["y"], 21, constants))
    assert "odd-zero-point" in hazards(audit(cli))


def test_two_runtimes_may_differ_where_onnx_allows_both(cli):
    save_quantizers([0])
    audit(cli, "--runtime onnxruntime", 0)
    assert hazards(audit(cli, "--runtime onnxruntime --against pytorch")) == {
        "quantizer-formula": {"onnxruntime"}
    }
    audit(cli, "--runtime onnxruntime --against onnxruntime", 0)


def test_a_convention_file_is_a_runtime(cli):
    Path("hw.json").write_text('{"format_version": 1, "weight_bits": 3}')
    save_resize([1, 1, 10, 10], sizes=[1, 1, 17, 17], mode="linear")
    assert hazards(audit(cli, "--runtime hw.json")) == {"other-weights": {"hw.json"}}


@pytest.mark.parametrize("runtime", ["onnxruntime", "openvino", "tvm"])
def test_a_node_is_fragile_just_where_the_profile_gives_other_values(cli, runtime):
    random, seen = np.random.default_rng(1), set()
    for _ in range(150):
        shape = [1, 1, *random.integers(3, 48, 2).tolist()]
        options = {
            "mode": str(random.choice(["nearest", "linear", "cubic"])),
            "nearest_mode": str(random.choice(["floor", "ceil", "round_prefer_floor"])),
            "coordinate_transformation_mode": str(
                random.choice(["half_pixel", "asymmetric", "align_corners"])
            ),
        }
        if random.random() < 0.5:
            options["sizes"] = [1, 1, *random.integers(2, 64, 2).tolist()]
        else:
            options["scales"] = np.float32([1, 1, *random.integers(5, 30, 2) / 10])
        save_resize(shape, **options)
        x = noise(shape)
        answer, theirs = hp.resize(x, **options), hp.resize(x, **options, like=runtime)
        differs = answer.shape != theirs.shape or not np.allclose(answer, theirs, 0, 0.02)
        cli.judges(f"audit model.onnx --runtime {runtime}", int(differs))
        seen.add(differs)
    assert seen == {False, True}


def test_ranges_list_the_sizes_at_fault(cli):
    save_resize(["n", 3, "h", "w"], scales=[1, 1, 0.5, 0.25], mode="linear")
    (node,) = audit(cli, "--runtime tvm --shape x:1x3x32..128x32..40")["nodes"]
    assert {
        (each["range"], each["runtime"]): each["sizes"]
        for hazard in node["hazards"]
        for each in hazard["sizes_at_fault"]
    } == {
        ("x axis 2", "tvm"): list(range(33, 128, 2)),
        ("x axis 3", "tvm"): [33, 34, 35, 37, 38, 39],
    }
    text = cli.judges("audit model.onnx --runtime tvm --shape x:1x3x32..128x32", 1)
    assert "sizes of x axis 2, in tvm: 33..127/2" in text
    audit(cli, "--shape 1x3x32..128/32x32", 0)


def test_a_fault_on_one_axis_is_not_laid_to_another_s_range(cli):
    save_resize([1, 3, "h", "w"], scales=[1, 1, 2, 0.5], mode="linear")
    (node,) = audit(cli, "--runtime tvm --shape x:1x3x32..40x33")["nodes"]
    assert [(each["axis"], each["sizes_at_fault"]) for each in node["hazards"]] == [(3, [])]


def test_ranges_may_start_at_sizes_that_the_model_does_not_take(cli):
    save_text(
        """g (float[1, 1, h, w] x) => (float[?, ?, ?, ?] y) {
            pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
            doubled = Resize(pooled, "", two)
            sum = Add(doubled, x)
            y = Resize<mode = "linear">(sum, "", quarter)
        }""",
        two=np.float32([1, 1, 2, 2]),
        quarter=np.float32([1, 1, 0.25, 0.25]),
    )
    text = cli.judges("audit model.onnx --runtime tvm --shape 1x1x15..24x25..35", 1)
    assert "sizes of x axis 2, in tvm: 18, 22\n" in text
    assert "sizes of x axis 3, in tvm: 26, 30, 34\n" in text
    assert "with x axis 2 at 15..23/2 the model's shapes do not fit" in text


def test_axes_with_one_symbol_move_together(cli):
    save_resize([1, 3, "side", "side"], scales=[1, 1, 0.5, 0.5], mode="linear")
    text = cli.judges("audit model.onnx --runtime tvm --shape 1x3x8..11x8..11", 1)
    assert "sizes of x axis 2, x axis 3, in tvm: 9, 11" in text


def test_runs_are_written_as_ranges():
    assert runs_of([]) == ""
    assert runs_of([1, 5, 6, 7, 8, 10, 20, 30, 40, 41]) == "1, 5..8, 10..40/10, 41"


def test_all_honest_arithmetic_counts_where_a_profile_has_no_word(cli):
    save_resize([1, 1, 2, 9], scales=[1, 1, 2, 0.5], mode="cubic")
    report = audit(cli, "--runtime tvm")
    assert hazards(report) == {"scale-ratio": set()}
    assert "does not model" in report["nodes"][0]["unmodelled"]["tvm"]


def test_upsample_and_strings(cli):
    node = helper.make_node("Upsample", ["x"], ["y"], scales=[1.0, 1.0, 1.5, 1.5], mode="linear")
    save(model_of([node], [declare("x", np.float32, [1, 1, 5, 5])], ["y"], 7))
    assert "scale-ratio" in hazards(audit(cli))
    save_resize([1, 1, 2, 14], object, sizes=[1, 1, 2, 46], **FLOOR)
    assert "coordinate-tie" in hazards(audit(cli))


def test_functions_are_audited_at_each_call(cli):
    scales = helper.make_node(
        "Constant", [], ["scales"], value=onnx.numpy_helper.from_array(np.float32([1, 1, 0.5, 0.5]))
    )
    opsets = [helper.make_opsetid("", 19), helper.make_opsetid("mine", 1)]
    body = [scales, resize_node(mode="linear")]
    calls = [helper.make_node("Halve", [a], [b], domain="mine") for a, b in ("xm", "my")]
    model = model_of(calls, [declare("x", np.float32, [1, 1, 18, 18])], ["y"])
    model.functions.append(helper.make_function("mine", "Halve", ["x"], ["y"], body, opsets[:1]))
    model.opset_import.append(opsets[1])
    save(model)
    assert [(it["shape"][2], it["fragile"]) for it in audit(cli)["nodes"]] == [
        (18, False),
        (9, True),
    ]


def test_reports_keep_a_model_s_text_as_text(cli):
    save_resize([1, 1, 9, 9], scales=[1, 1, 0.5, 0.5], mode="linear", name="<script>[red]\x1b[2J")
    text = cli.judges("audit model.onnx --report a.html --report a.json", 1)
    assert "<script>[red]\\x1b[2J" in text
    page = Path("a.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and "scale-ratio" in page
    assert '"format_version": 1' in Path("a.json").read_text()


def test_a_model_without_such_nodes_passes(cli):
    save(model_of([helper.make_node("Relu", ["X"], ["Y"])]))
    assert "has no Resize, Upsample or quantization node" in cli.judges("audit model.onnx", 0)


def test_the_plugin_has_only_the_hazards_of_its_host_s_lengths(cli):
    plugin = "--runtime onnxruntime:provider=halfpixel"
    options = {"scales": [1, 1, 0.5, 0.5], "mode": "linear"}
    save_resize([1, 1, 9, 9], np.uint8, **options)
    audit(cli, plugin, 0)
    assert "integer-interpolation" in hazards(audit(cli, f"{plugin},claim=unfused"))
    save_resize([1, 1, 9, 9], **options, coordinate_transformation_mode="align_corners")
    audit(cli, plugin, 0)
    save_resize([1, 1, 100, 100], scales=[1, 1, 0.53, 0.53], mode="linear")  # Just under 53.
    assert set(hazards(audit(cli, plugin))) == {"output-length"}
