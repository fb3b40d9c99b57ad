"""Gold vectors for the user's own nodes: --shape and --from."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper
from onnx.helper import make_node

import halfpixel as hp
from gold_folders import manifest, tensor
from halfpixel._gold.extraction import extract
from models import declare, model_of

DOUBLE = np.float32([1, 1, 2, 2])


def image(*shape, name="X"):
    return declare(name, np.float32, shape)


def resize(source, target, scales="scales", **attributes):
    return make_node("Resize", [source, "", scales], [target], name=target, **attributes)


def save(nodes, inputs, outputs=("Y",), domains=(), **fields):
    model = model_of(nodes, inputs, outputs, **fields)
    model.opset_import.extend(helper.make_opsetid(domain, 1) for domain in domains)
    onnx.save(model, "m.onnx")
    return model


def found(shapes=None):
    """The operator and the shapes of each node that gets vectors, by the nodes it stands for."""
    result = {}
    for node in extract(Path("m.onnx"), shapes or {}).nodes:
        case = node.case()
        result[case.operator, *node.sources] = (case.data.shape, case.expected["y"].shape)
    return result


def test_a_shape_gives_each_mode_and_the_usual_types(cli):
    cli.succeeds("gold v --shape 1x2x5x4 --sizes 1 2 3 9")
    kinds = set()
    for case in manifest("v")["cases"]:
        x, y = (
            tensor(Path("v", case["name"], case[key][0]["file"])) for key in ("inputs", "outputs")
        )
        mode = case["attributes"]["mode"]
        assert x.shape == (1, 2, 5, 4)
        assert y.tobytes() == hp.resize(x, sizes=[1, 2, 3, 9], mode=mode).tobytes()
        kinds.add((mode, x.dtype.name))
    assert len(kinds) == 6 < len(manifest("v")["cases"])


@pytest.mark.parametrize(
    ("options", "opset", "attributes"),
    [
        ("--sizes 1 7", 13, {}),
        ("--scales 1 0.7 --nearest-mode floor", 13, {"nearest_mode": "floor"}),
        ("--sizes 3 --axes -1 --antialias --mode cubic", 18, {"axes": [1], "antialias": 1}),
        ("--sizes 1 7 --coordinate-transformation-mode half_pixel_symmetric", 19, {}),
        ("--sizes 1 7 --coordinate-transformation-mode tf_half_pixel_for_nn", 11, {}),
    ],
)
def test_a_shape_gets_a_valid_model_of_an_opset_that_has_its_attributes(
    cli, options, opset, attributes
):
    cli.succeeds(f"gold v --shape 1 640 {options} --limit 1")
    (case,) = manifest("v")["cases"]
    assert case["opset"] == opset
    assert attributes.items() <= case["attributes"].items()
    onnx.checker.check_model(Path("v", case["name"], "model.onnx"), full_check=True)


def skip_connection():
    """Its second Resize takes its sizes from the shape of the first one's output."""
    nodes = [
        make_node("Conv", ["X", "weights"], ["a"], strides=[2, 2]),
        resize("a", "small", mode="cubic"),
        make_node("Shape", ["small"], ["shape"]),
        make_node("Mul", ["shape", "factors"], ["sizes"]),
        make_node("Resize", ["a", "", "", "sizes"], ["Y"], name='up/*/"\n é', mode="linear"),
    ]
    constants = {
        "weights": np.ones((2, 300, 1, 1), np.float32),
        "scales": np.float32([1, 1, 1, 0.7]),
        "factors": np.int64([1, 1, 3, 1]),
    }
    return save(nodes, [image("n", 300, "h", "w")], constants=constants)


def test_sizes_that_the_graph_computes_follow_our_lengths(cli):
    skip_connection()
    assert found({"X": (1, 300, 4, 1280)}) == {
        ("Resize", "small"): ((1, 2, 2, 640), (1, 2, 2, 448)),
        ("Resize", 'up/*/"\n é'): ((1, 2, 2, 640), (1, 2, 6, 448)),
    }


def test_the_command_names_cases_after_nodes_and_filters_them(cli):
    skip_connection()
    cli.succeeds("gold v --from m.onnx --shape 1 300 4 20 --mode linear --format c")
    fields = manifest("v")
    assert fields["nodes"] == {"test_000_small": ["small"], "test_001_up": ['up/*/"\n é']}
    assert all(case["name"].startswith("test_001_up_") for case in fields["cases"])
    for case in fields["cases"]:
        onnx.checker.check_model(Path("v", case["name"], "model.onnx"), full_check=True)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("", "give each in place of its ?, with --shape X:1x300x?x?"),
        ("--shape image:1x300x4x4", "no input 'image'; it has ['X']"),
        ("--shape X:1x3x4x4", "the model declares X:?x300x?x?"),
        ("--shape 4 4", "the model declares X:?x300x?x?"),
        ("--shape 1 300 4 4 --type uint8", "no case passes the filters"),
    ],
)
def test_bad_shapes(cli, options, reason):
    skip_connection()
    cli.fails(f"gold v --from m.onnx {options}", reason)


def test_an_open_batch_is_one_and_symbols_are_shared(cli):
    nodes = [resize("X", "Y"), resize("Z", "W")]
    inputs = [image("n", 1, "h", 2), image("batch", 2, 3, "h", name="Z")]
    save(nodes, inputs, ("Y", "W"), constants={"scales": DOUBLE})
    note = "the open first axis of 'Z' was taken as 1; --shape sets it"
    cli.succeeds("gold v --from m.onnx --shape X:2x1x5x2", note)
    shapes = {tuple(case["inputs"][0]["shape"]) for case in manifest("v")["cases"]}
    assert shapes == {(2, 1, 5, 2), (1, 2, 3, 5)}


def test_a_declared_length_is_kept(cli):
    constants = {"scales": np.float32([0.7])}
    save([resize("X", "Y")], [image(640)], [image(447, name="Y")], constants=constants)
    assert found() == {("Resize", "Y"): ((640,), (447,))}


@pytest.mark.parametrize("domain", ["", "com.microsoft"])
def test_like_nodes_share_cases_and_a_quantized_resize_is_also_one_unit(cli, domain):
    def linear(kind, source, target):
        return make_node(kind, [source, "s", "z"], [target], name=target, domain=domain)

    nodes = [
        linear("QuantizeLinear", "X", "q1"),
        linear("QuantizeLinear", "X", "q2"),
        linear("DequantizeLinear", "q1", "d"),
        resize("d", "r", mode="linear"),
        linear("QuantizeLinear", "r", "Y"),
    ]
    constants = {"s": np.array(0.1, np.float32), "z": np.array(3, np.int8), "scales": DOUBLE}
    save(nodes, [image(1, 1, 2, 3)], constants=constants, domains=["com.microsoft"])
    small, large = (1, 1, 2, 3), (1, 1, 4, 6)
    assert found() == {
        ("QuantizeLinear", "q1", "q2"): (small, small),
        ("DequantizeLinear", "d"): (small, small),
        ("Resize", "r"): (small, large),
        ("QuantizeLinear", "Y"): (large, large),
        ("QuantizedResize", "r"): (small, large),
    }
    cli.succeeds("gold v --from m.onnx --operator QuantizedResize --format raw")
    text = next(Path("v").glob("*/params.txt")).read_text()
    assert "y_scale 1 0.10000000149011612\n" in text
    assert "x_zero_point 1 3\n" in text


def test_subgraphs_and_functions(cli):
    def graph(nodes, inputs, outputs):
        infos = ([onnx.ValueInfoProto(name=name) for name in names] for names in (inputs, outputs))
        return helper.make_graph(nodes, "inner", *infos)

    branches = {
        f"{name}_branch": graph([resize("X", name)], [], [name]) for name in ("then", "else")
    }
    turn = graph(
        [resize("carried", "grown", mode="linear")], ["i", "go", "carried"], ["go", "grown"]
    )
    row = graph([make_node("DynamicQuantizeLinear", ["row"], ["q", "s", "z"])], ["row"], ["q"])
    nodes = [
        make_node("If", ["flag"], ["chosen"], **branches),
        make_node("Loop", ["", "flag", "chosen"], ["looped"], body=turn),
        make_node("Scan", ["X"], ["rows"], body=row, num_scan_inputs=1, scan_input_axes=[2]),
        make_node("Grow", ["chosen", "scales"], ["Y"], domain="own"),
    ]
    inputs = [image(1, 1, 2, 3), declare("flag", bool, [])]
    model = save(nodes, inputs, constants={"scales": DOUBLE}, domains=["own"])
    body = [resize("a", "b", "c", mode="cubic")]
    model.functions.append(
        helper.make_function("own", "Grow", ["a", "c"], ["b"], body, model.opset_import[:1])
    )
    onnx.save(model, "m.onnx")
    result = found()
    assert result.pop(("Resize", "else", "then")) == ((1, 1, 2, 3), (1, 1, 4, 6))
    assert result.pop(("DynamicQuantizeLinear", "q")) == ((1, 1, 3), (1, 1, 3))
    assert list(result.values()) == [((1, 1, 4, 6), (1, 1, 8, 12))] * 2


def test_nodes_that_cannot_stand_alone_are_named(cli):
    nodes = [
        make_node("Mystery", ["X"], ["known", "unknown"], domain="own"),
        resize("known", "Y"),
        resize("unknown", "shapeless"),
        resize("X", "late", "given"),
        resize("X", "broken", mode="area"),
    ]
    inputs = [image(1, 1, 2, 3), image(4, name="given")]
    fields = {"constants": {"scales": DOUBLE}, "domains": ["own"]}
    save(nodes, inputs, value_info=[image(1, 5, 2, 2, name="known")], **fields)
    _, notes = cli.attempt("gold v --from m.onnx")
    assert "left out shapeless: its input's shape is not known" in notes
    assert "left out late: its scales is not known until the model runs" in notes
    assert "left out broken: " in notes
    assert {case["outputs"][0]["shape"][1] for case in manifest("v")["cases"]} == {5}

    save(nodes, inputs, **fields)
    cli.fails("gold w --from m.onnx", "no node of the model can be used; Y, shapeless: ")
    save(nodes[:1], inputs, **fields)
    cli.fails("gold w --from m.onnx", "has no Resize, Upsample or quantization node")


def test_only_the_external_data_that_a_node_needs_is_read(cli):
    model = skip_connection()
    onnx.save(
        model, "m.onnx", save_as_external_data=True, all_tensors_to_one_file=False, size_threshold=0
    )
    Path("weights").unlink()
    assert len(found({"X": (1, 300, 4, 20)})) == 2
    Path("scales").unlink()
    cli.fails("gold v --from m.onnx --shape 1 300 4 20", "small: its scales cannot be had")
