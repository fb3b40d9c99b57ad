"""`halfpixel audit --fix`: the copy means the same, and is portable."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

import halfpixel as hp
from audited import (
    FLOOR_TEXT,
    HALVE,
    SEVEN_TENTHS,
    audit,
    noise,
    resize_node,
    run_in_onnxruntime,
    save,
    save_resize,
    save_text,
)
from halfpixel import _native
from models import declare, model_of

FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
TIED = {"sizes": [1, 2, 46, 46], **FLOOR}


def fix(cli, options=""):
    """Returns the report's nodes, and the copy."""
    before = Path("model.onnx").read_bytes()
    report = audit(cli, f"--fix fixed.onnx {options}")
    assert Path("model.onnx").read_bytes() == before
    onnx.checker.check_model("fixed.onnx", full_check=True)
    return report["nodes"], onnx.load("fixed.onnx")


def operators(model):
    return [node.op_type for node in model.graph.node]


def input_shape(model):
    return [
        axis.dim_param or axis.dim_value for axis in model.graph.input[0].type.tensor_type.shape.dim
    ]


@pytest.mark.parametrize("opset", [11, 13, 19])
@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_ties_become_gathers(cli, opset, dtype):
    save_resize([1, 2, 14, 14], dtype, opset, **TIED)
    (node,), fixed = fix(cli)
    assert node["rewritten"] == "Gather, with exact indices"
    assert operators(fixed) == ["Gather", "Gather"] and len(fixed.graph.initializer) == 2
    x = noise([1, 2, 14, 14], dtype)
    assert np.array_equal(run_in_onnxruntime("fixed.onnx", x=x), hp.resize(x, **TIED))
    audit(cli, status=0, model="fixed.onnx")


@pytest.mark.parametrize("opset", [11, 13, 19])
def test_doubtful_scales_become_sizes_and_the_batch_stays_open(cli, opset):
    save_resize(["n", 1, "h", "w"], opset=opset, scales=SEVEN_TENTHS, mode="linear")
    (node,), fixed = fix(cli, "--shape 1x1x640x10")
    assert (node["rewritten"], node["left_alone"]) == ("Resize with sizes", None)
    assert input_shape(fixed) == ["n", 1, 640, 10]
    x = noise([3, 1, 640, 10])
    answer = hp.resize(x, scales=SEVEN_TENTHS, mode="linear")
    assert np.allclose(run_in_onnxruntime("fixed.onnx", x=x), answer, 0, 0.05)
    audit(cli, "--shape 3x1x640x10", 0, "fixed.onnx")


def test_a_batch_that_the_node_fixes_is_pinned(cli):
    save_resize(["n", 2, 14, 14], **TIED)
    assert input_shape(fix(cli, "--shape 1x2x14x14")[1]) == [1, 2, 14, 14]


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_an_export_gets_the_attributes_that_pytorch_used(cli, mode):
    options = {"sizes": [1, 1, 8, 8], "mode": mode, "antialias": 1}
    model = save_resize([1, 1, "h", "w"], **options)
    model.producer_name = "pytorch"
    save(model)
    (node,), _ = fix(cli, "--shape 1x1x32x30 --runtime onnxruntime")
    assert "--against pytorch" in node["left_alone"]
    question = "--shape 1x1x32x30 --runtime onnxruntime --against pytorch"
    (node,), fixed = fix(cli, question)
    assert "exclude_outside" in node["rewritten"] and input_shape(fixed) == [1, 1, "h", "w"]
    x = noise([1, 1, 41, 23])
    theirs = hp.resize(x, **options, like="pytorch")
    assert np.allclose(run_in_onnxruntime("fixed.onnx", x=x), theirs, 0, 1e-3)
    assert not np.allclose(run_in_onnxruntime("model.onnx", x=x), theirs, 0, 1)
    audit(cli, question, 0, "fixed.onnx")


@pytest.mark.parametrize(
    ("shape", "options", "flags", "reason"),
    [
        ([1, 1, 9, 9], {"scales": HALVE, "mode": "linear"}, "", "no other way to state"),
        ([1, 1, 8, 8], {"scales": HALVE, "mode": "linear", "dtype": np.uint8}, "", "how it rounds"),
        ([1, 2, "h", 14], TIED, "--shape 1x2x14..15x14", "--shape has ranges"),
    ],
)
def test_what_has_no_portable_form_is_left_alone(cli, shape, options, flags, reason):
    model = save_resize(shape, **options)
    (node,), fixed = fix(cli, flags)
    assert node["rewritten"] is None and reason in node["left_alone"]
    assert fixed == model
    assert reason in cli.judges(f"audit model.onnx --fix fixed.onnx {flags}", 1)


def test_a_rewrite_that_fails_its_check_is_not_made(cli, monkeypatch):
    wrong = ({2: [0] * 46, 3: [0] * 46}, {}, [], "")
    monkeypatch.setattr(_native, "portable_form", lambda *given, **options: wrong)
    model = save_resize([1, 2, 14, 14], **TIED)
    (node,), fixed = fix(cli)
    assert "not equivalent" in node["left_alone"] and fixed == model


def test_nodes_in_branches_and_in_a_row_are_all_rewritten(cli):
    def branch(name):
        nodes = [resize_node("x", name, "sizes", **FLOOR)]
        return helper.make_graph(nodes, name, [], [declare(name, np.float32, [1, 2, 46, 46])])

    nodes = [
        resize_node("x", "first", "sizes", **FLOOR),
        helper.make_node(
            "If", ["flag"], ["second"], then_branch=branch("a"), else_branch=branch("b")
        ),
        helper.make_node("Shape", ["first"], ["sizes_again"]),
        resize_node("x", "third", "sizes_again", **FLOOR),
        helper.make_node("Sum", ["first", "second", "third"], ["y"]),
    ]
    inputs = [declare("x", np.float32, [1, 2, 14, 14]), declare("flag", bool, [])]
    y = declare("y", np.float32, [1, 2, 46, 46])
    save(model_of(nodes, inputs, [y], constants={"sizes": np.int64(TIED["sizes"])}))
    _, fixed = fix(cli)
    assert "Shape" not in operators(fixed) and "Resize" not in onnx.printer.to_text(fixed.graph)
    x = np.round(noise([1, 2, 14, 14]))
    for flag in (True, False):
        found = run_in_onnxruntime("fixed.onnx", x=x, flag=np.array(flag))
        assert np.array_equal(found, 3 * hp.resize(x, **TIED))


def test_an_old_model_stays_valid(cli):
    node = helper.make_node("Upsample", ["x"], ["y"], scales=[1.0, 1.0, 1.7, 1.7])
    ends = [declare("x", np.float32, [1, 1, 5, 5])], [declare("y", np.float32, [1, 1, 8, 8])]
    model = model_of([node], *ends, 7)
    model.ir_version = 3
    save(model)
    assert operators(fix(cli)[1]) == ["Gather", "Gather"]
    x = noise([1, 1, 5, 5])
    assert np.array_equal(
        run_in_onnxruntime("fixed.onnx", x=x), run_in_onnxruntime("model.onnx", x=x)
    )


def test_the_copy_shares_external_data(cli):
    nodes = [resize_node("x", "r", "sizes", **FLOOR), helper.make_node("Add", ["r", "w"], ["y"])]
    constants = {"sizes": np.int64(TIED["sizes"]), "w": np.ones(TIED["sizes"], np.float32)}
    ends = [declare("x", np.float32, [1, 2, 14, 14])], [declare("y", np.float32, TIED["sizes"])]
    model = model_of(nodes, *ends, constants=constants)
    model.ir_version = 10
    onnx.save(model, "model.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    fix(cli)
    assert Path("fixed.onnx").stat().st_size < 2000
    x = noise([1, 2, 14, 14])
    assert np.array_equal(run_in_onnxruntime("fixed.onnx", x=x), hp.resize(x, **TIED) + 1)
    Path("elsewhere").mkdir()
    cli.fails("audit model.onnx --fix elsewhere/fixed.onnx", "must be in the model's folder")
    cli.fails("audit model.onnx --fix w.bin", "it is also an input")


def test_the_original_is_never_the_destination(cli):
    save_resize([1, 2, 14, 14], **TIED)
    Path("link.onnx").symlink_to("model.onnx")
    for name in ("model.onnx", "link.onnx"):
        cli.fails(f"audit model.onnx --fix {name}", "it is also an input")


@pytest.mark.parametrize("axes", [[-2, -1], [2, -1]])
def test_negative_axes_that_onnxruntime_leaves_out_are_counted_from_the_front(cli, axes):
    options = {"sizes": [12, 40], "mode": "linear", "keep_aspect_ratio_policy": "not_larger"}
    save_resize([1, 1, "h", "w"], axes=axes, **options)
    question = "--runtime onnxruntime --shape 1x1x6x10"
    theirs = run_in_onnxruntime("model.onnx", x=noise([1, 1, 6, 10]))
    (node,), fixed = fix(cli, question)
    (hazard,) = node["hazards"]
    assert hazard["attribute"] == "axes"
    assert f"the shape is {list(theirs.shape)}, not [1, 1, 12, 20]" in hazard["message"]
    assert (node["rewritten"], node["left_alone"]) == ("Resize with axes=[2, 3]", None)
    assert input_shape(fixed) == [1, 1, "h", "w"]
    x = noise([1, 1, 3, 20])
    answer = hp.resize(x, axes=axes, **options)
    assert np.allclose(run_in_onnxruntime("fixed.onnx", x=x), answer, 0, 1e-3)
    audit(cli, f"{question} --against onnxruntime", 0)
    (node,), _ = fix(cli, "--shape 1x1x6x10 --runtime halfpixel --against onnxruntime")
    assert "does not model negative axes" in node["left_alone"]
    with pytest.raises(ValueError, match="does not model negative axes"):
        hp.resize(x, axes=axes, like="onnxruntime", **options)


def test_an_opset_without_sizes_is_named_as_the_obstacle(cli):
    node = helper.make_node("Resize", ["x", "scales"], ["y"], mode="linear")
    ends = [declare("x", np.float32, [1, 1, 10, 10])], [declare("y", np.float32, [None] * 4)]
    save(model_of([node], *ends, 10, {"scales": SEVEN_TENTHS}))
    assert "opset 11" in fix(cli)[0][0]["left_alone"]


@pytest.mark.parametrize("call", ["inner", "outer", 'outer<how = "floor">'])
def test_a_function_s_default_attributes_hold(cli, call):
    save_text(
        f"""g (float[1, 2, 14, 14] x) => (float[?, ?, ?, ?] y) {{ y = local.{call}(x, sizes) }}
        <domain: "local", opset_import: ["local": 1]>
        outer <how> (x, s) => (y) {{ y = local.inner<how: string = @how>(x, s) }}
        <domain: "local", opset_import: ["": 19]>
        inner <how: string = "floor", at: string = "asymmetric"> (x, s) => (y) {{
            y = Resize<
                nearest_mode: string = @how, coordinate_transformation_mode: string = @at
            >(x, "", "", s)
        }}""",
        sizes=TIED["sizes"],
    )
    _, fixed = fix(cli)
    assert operators(fixed) == ["Gather", "Gather"] and not fixed.functions
    x = noise([1, 2, 14, 14])
    assert np.array_equal(run_in_onnxruntime("fixed.onnx", x=x), hp.resize(x, **TIED))


def test_a_function_that_cannot_be_inlined_keeps_those_that_it_calls(cli):
    save_text(
        f"""g (float[1, 2, 14, 14] x) => (float[?, ?, ?, ?] y) {{
            a = local.newer(x, sizes)
            b = Resize<{FLOOR_TEXT}>(x, "", "", sizes)
            c = local.negate(b)
            y = Add(a, c)
        }}
        <domain: "local", opset_import: ["": 19, "local": 1]>
        newer (x, s) => (y) {{ r = Resize(x, "", "", s) y = local.negate(r) }}
        <domain: "local", opset_import: ["": 18]>
        negate (x) => (y) {{ y = Neg(x) }}""",
        18,
        sizes=TIED["sizes"],
    )
    tied, within = audit(cli, "--fix fixed.onnx")["nodes"]
    assert tied["rewritten"] and "other versions of operators" in within["skipped"]
    x = noise([1, 2, 14, 14])
    before, after = (run_in_onnxruntime(f"{name}.onnx", x=x) for name in ("model", "fixed"))
    assert np.array_equal(before, after)


@pytest.mark.parametrize("opset", [20, None])
def test_a_function_may_import_another_opset_with_the_same_operators(cli, opset):
    model = save_text(
        f"""g (float[1, 2, 14, 14] x) => (float[?, ?, ?, ?] y) {{ y = local.f(x, sizes) }}
        <domain: "local", opset_import: ["": 19]>
        f (x, s) => (y) {{ y = Resize<{FLOOR_TEXT}>(x, "", "", s) }}""",
        opset or 19,
        sizes=TIED["sizes"],
    )
    if opset is None:
        del model.opset_import[0]
        save(model)
    assert operators(fix(cli)[1]) == ["Gather", "Gather"]


@pytest.mark.parametrize(
    ("declared", "shape", "pinned"),
    [("1, 2, h, w", "1x2x7x14", [1, 2, 7, 14]), ("n, 2, 14, 14", "3x2x14x14", ["n", 2, 14, 14])],
)
def test_shapes_left_from_before_an_input_was_opened_are_not_believed(cli, declared, shape, pinned):
    save_text(
        f"""g (float[{declared}] x) => (float[?, ?, ?, ?] y)
        <float[1, 2, 14, 14] a, float[1, 2, 9, 9] b> {{
            a = Relu(x)
            b = Resize<{FLOOR_TEXT}>(a, "", scales)
            y = Relu(b)
        }}""",
        scales=SEVEN_TENTHS,
    )
    if "h" in declared:
        cli.fails("audit model.onnx", "--shape x:1x2x?x?")
    (node,) = audit(cli, f"--shape {shape} --fix fixed.onnx")["nodes"]
    x = noise(node["shape"])
    answer = hp.resize(x, scales=SEVEN_TENTHS, **FLOOR)
    assert "x".join(map(str, x.shape)) == shape and node["output_shape"] == list(answer.shape)
    assert input_shape(onnx.load("fixed.onnx")) == pinned
    assert np.array_equal(run_in_onnxruntime("fixed.onnx", x=x), answer)


def test_branches_that_use_the_same_names_are_told_apart(cli):
    save_text(
        f"""g (float[1, 2, 14, 14] x, bool flag) => (float[?, ?, ?, ?] y) {{
            y = If(flag) <
                then_branch = a () => (float[?, ?, ?, ?] r) {{
                    r = Resize<{FLOOR_TEXT}>(x, "", "", sizes)
                }},
                else_branch = b () => (float[?, ?, ?, ?] r) {{
                    r = Resize<mode = "linear">(x, "", scales)
                }}
            >
        }}""",
        sizes=TIED["sizes"],
        scales=SEVEN_TENTHS,
    )
    assert [bool(node["left_alone"]) for node in fix(cli)[0]] == [False, True]


def test_the_copy_is_audited_at_every_size_of_a_range(cli):
    Path("hw.json").write_text('{"format_version": 1, "scale": "from_sizes"}')
    save_resize([1, 1, "h", 32], scales=HALVE, mode="linear", antialias=1)
    for lengths, left in (("32..36/2", None), ("32..36", "it still has scale-ratio")):
        (node,), _ = fix(cli, f"--against pytorch --runtime hw.json --shape 1x1x{lengths}x32")
        assert "exclude_outside" in node["rewritten"] and node["left_alone"] == left


def test_the_copy_offers_no_input_that_it_would_ignore(cli):
    model = save_resize([1, 2, 14, 14], **TIED)
    model.graph.input.append(declare("sizes", np.int64, [4]))
    save(model)
    assert [info.name for info in fix(cli)[1].graph.input] == ["x"]
