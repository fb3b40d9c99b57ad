"""`halfpixel audit` runs a model for its sizes, and for each node's real input."""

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
    resize_node,
    save,
    save_chain,
    save_resize,
    save_text,
)
from models import declare, model_of

X = declare("x", np.float32, [1, 1, 9, 9])
ON_X = "--input x.npy --runtime onnxruntime"


def runs(report):
    return [
        (node["name"], run["runtime"], run["verdict"], *run["causes"])
        for node in report["nodes"]
        for run in node["runs"]
    ]


def test_sizes_from_shapes_need_no_run(cli, monkeypatch):
    monkeypatch.delattr("halfpixel._audit.subject.Taps")
    nodes = [
        helper.make_node("Shape", ["x"], ["shape"]),
        helper.make_node("Mul", ["shape", "two"], ["sizes"]),
        resize_node(by="sizes"),
    ]
    x = declare("x", np.float32, [1, 1, "h", "w"])
    save(model_of(nodes, [x], ["y"], constants={"two": np.int64([1, 1, 2, 2])}))
    noise([1, 1, 4, 5], name="x.npy")
    assert audit(cli, "--input x.npy", 0)["nodes"][0]["output_shape"] == [1, 1, 8, 10]


def test_a_shape_that_inference_loses_is_found_by_running(cli):
    nodes = [
        helper.make_node("Gelu", ["x"], ["g"], domain="com.microsoft"),
        resize_node("g", mode="linear"),
    ]
    x = declare("x", np.float32, [1, 1, "h", 8])
    model = model_of(nodes, [x], ["y"], constants={"scales": HALVE})
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    save(model)
    text = cli.judges("audit model.onnx --runtime tvm --shape 1x1x8..12x8", 1)
    assert "sizes of x axis 2, in tvm: 9, 11" in text


def test_sizes_that_depend_on_the_data_need_an_input(cli):
    nodes = [
        helper.make_node("Add", ["extra", "base"], ["sizes"]),
        resize_node(by="sizes", mode="linear"),
    ]
    inputs = [X, declare("extra", np.int64, [4])]
    save(model_of(nodes, inputs, ["y"], constants={"base": np.int64([1, 1, 4, 4])}))
    cli.fails("audit model.onnx", "--input")
    np.save("extra.npy", np.int64([0, 0, 3, 1]))
    assert audit(cli, "--input extra=extra.npy", 0)["nodes"][0]["output_shape"] == [1, 1, 7, 5]


def test_each_node_is_judged_on_its_real_input(cli):
    nodes = [
        helper.make_node("Cast", ["x"], ["bytes"], to=onnx.TensorProto.UINT8),
        resize_node("bytes", "first", mode="linear"),
        resize_node("first", "y"),
    ]
    save(model_of(nodes, [X], ["y"], constants={"scales": np.float32([1, 1, 2, 2])}))
    noise([1, 1, 9, 9], name="x.npy")
    report = audit(cli, f"{ON_X} --runtime halfpixel --report a.html")
    assert runs(report) == [
        ("first", "onnxruntime", "allowed", "truncation"),
        ("first", "halfpixel", "exact"),
        ("y", "onnxruntime", "exact"),
        ("y", "halfpixel", "exact"),
    ]
    assert [run["passed"] for run in report["nodes"][0]["runs"]] == [False, True]
    assert "data:image/png" in Path("a.html").read_text()
    assert "truncation" in cli.judges(f"audit model.onnx {ON_X}", 1)


def test_a_difference_that_only_the_data_shows(cli):
    Path("hw.json").write_text('{"format_version": 1, "rounding": "half_away"}')
    node = helper.make_node("QuantizeLinear", ["x", "s"], ["y"])
    save(model_of([node], [declare("x", np.float32, [4])], ["y"], constants={"s": np.float32(1)}))
    np.save("x.npy", np.float32([0.5, 1.5, 2.5, 3]))
    audit(cli, "--runtime hw.json", 0)
    assert runs(audit(cli, "--runtime hw.json --input x.npy")) == [
        ("y", "hw.json", "wrong", "tie-rule")
    ]


def test_against_counts_only_disagreements(cli):
    save_resize([1, 1, 9, 9], np.uint8, scales=[1, 1, 2, 2], mode="linear")
    noise([1, 1, 9, 9], np.uint8, "x.npy")
    audit(cli, f"{ON_X} --against onnxruntime", 0)
    save_resize([1, 1, 32, 32], sizes=[1, 1, 8, 8], mode="cubic", antialias=1)
    noise([1, 1, 32, 32], name="x.npy")
    (run,) = audit(cli, f"{ON_X} --against pytorch")["nodes"][0]["runs"]
    assert run["verdict"] in ("exact", "rounding")
    assert run["failures"][0].startswith("against pytorch, ")
    save_resize([1, 1, 32, 32], scales=[1, 1, 0.7, 1.3], mode="cubic")
    audit(cli, f"{ON_X} --against pytorch", 0)


def test_a_resize_is_also_judged_with_its_quantizers(cli):
    save_chain()
    noise([1, 2, 12, 12], np.uint8, "x.npy")
    (node,) = audit(cli, ON_X)["nodes"]
    assert [(run["name"], run["operator"]) for run in node["runs"]] == [
        ("resized", "QuantizedResize")
    ]


def test_a_resize_is_judged_with_each_quantizer_that_reads_it(cli):
    model = save_chain()
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(0.0123), "fine"))
    model.graph.node.append(helper.make_node("QuantizeLinear", ["resized", "fine", "z"], ["v"]))
    model.graph.output.append(declare("v", np.uint8))
    save(model)
    noise([1, 2, 12, 12], np.uint8, "x.npy")
    report = audit(cli, f"{ON_X}:optimization=none")
    assert "integer-interpolation" in hazards(report)
    assert [run["name"] for run in report["nodes"][0]["runs"]] == ["resized", "resized"]


def branch(name, nodes):
    return helper.make_graph(nodes, name, [], [declare(nodes[-1].output[0], np.float32)])


def if_node(source="x", target="y"):
    return helper.make_node(
        "If",
        ["flag"],
        [target],
        then_branch=branch("then", [resize_node(source, "a", mode="linear")]),
        else_branch=branch("else", [resize_node(source, "b", mode="cubic")]),
    )


@pytest.mark.parametrize("flag", [True, False])
def test_both_branches_are_audited_and_one_is_run(cli, flag):
    save(model_of([if_node()], [X, declare("flag", bool, [])], ["y"], constants={"scales": HALVE}))
    assert [node["fragile"] for node in audit(cli)["nodes"]] == [True, True]
    noise([1, 1, 9, 9], name="x.npy")
    np.save("flag.npy", flag)
    nodes = {it["within"]: it for it in audit(cli, f"{ON_X} --input flag.npy")["nodes"]}
    taken, other = ("then_branch", "else_branch")[:: 1 if flag else -1]
    assert nodes[taken]["runs"][0]["total"] == 16
    assert nodes[other]["runs"] == [] and "did not run" in nodes[other]["not_run"]
    assert nodes[other]["unjudged"] and not nodes[taken]["unjudged"]


def test_a_branch_in_a_loop_is_run_on_its_last_turn(cli):
    body = helper.make_graph(
        [helper.make_node("Identity", ["go"], ["on"]), if_node("state", "next")],
        "body",
        [declare("turn", np.int64, []), declare("go", bool, []), declare("state", np.float32)],
        [declare("on", bool, []), declare("next", np.float32)],
    )
    loop = helper.make_node("Loop", ["turns", "", "x"], ["y"], body=body)
    constants = {"scales": HALVE, "turns": np.int64(2), "flag": np.array(True)}
    save(model_of([loop], [X], [declare("y", np.float32)], constants=constants))
    noise([1, 1, 9, 9], name="x.npy")
    report = audit_unjudged(cli, ON_X)
    (node,) = (each for each in report["nodes"] if each["runs"])
    assert (node["within"], node["runs"][0]["total"]) == ("body / then_branch", 4)
    assert "only one turn was audited" in node["unjudged"][0]["reason"]


def test_sizes_that_change_with_a_loop_s_turn_are_unjudged(cli):
    save_text(
        """g (float[1, 1, 9, 9] x) => (float[?] y) {
            y = Loop(turns, "") <body = b (int64 turn, bool go) => (bool on, float sum) {
                on = Identity(go)
                sizes = Gather(table, turn)
                r = Resize(x, "", "", sizes)
                sum = ReduceSum<keepdims = 0>(r)
            }>
        }""",
        turns=np.int64(2),
        table=np.int64([[1, 1, 6, 6], [1, 1, 18, 18]]),
    )
    report = audit_unjudged(cli)
    assert report["nodes"][0]["output_shape"] == [1, 1, 18, 18]
    assert "only one turn was audited" in report["nodes"][0]["unjudged"][0]["reason"]


def test_what_follows_a_custom_operator_is_skipped_by_name(cli):
    nodes = [
        resize_node("x", "before", mode="linear"),
        helper.make_node("Mystery", ["before"], ["m"], domain="com.example"),
        resize_node("m", "after"),
    ]
    model = model_of(nodes, [X], ["after"], constants={"scales": HALVE})
    model.opset_import.append(helper.make_opsetid("com.example", 1))
    save(model)
    noise([1, 1, 9, 9], name="x.npy")
    assert hazards(audit(cli)) == {"scale-ratio": {"tvm"}}
    before, after = audit_unjudged(cli, ON_X)["nodes"]
    assert before["runs"] and "com.example.Mystery" in after["skipped"]
    assert "1 of 2 nodes is unjudged" in cli.judges("audit model.onnx", 1)


def test_a_custom_operator_after_every_node_still_keeps_the_model_from_loading(cli):
    nodes = [resize_node("x", "y"), helper.make_node("Mystery", ["y"], ["m"], domain="com.example")]
    model = model_of(nodes, [X], ["m"], constants={"scales": HALVE})
    model.opset_import.append(helper.make_opsetid("com.example", 1))
    save(model)
    noise([1, 1, 9, 9], name="x.npy")
    (node,) = audit_unjudged(cli, ON_X)["nodes"]
    assert node["runs"] and "Mystery" in node["unjudged"][0]["reason"]
