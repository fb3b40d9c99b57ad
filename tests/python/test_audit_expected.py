"""`audit --expected`, and the folding of a Resize of constants."""

import numpy as np
import onnx
import pytest

import halfpixel as hp
from audited import audit, run_in_onnxruntime, save_text, unjudged
from networks import noise

EXPECTING = "--input x.npy --expected y.npy"
CORNERS = 'mode = "linear", coordinate_transformation_mode = "align_corners"'
HALF = 'mode = "linear"'
FLOOR = 'coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"'


def save_net(first, second, opset=19):
    by = "by" if opset < 11 else '"", by'
    save_text(
        f"""g (float[1, 4, 9, 7] x) => (float[1, 4, ?, ?] y) {{
            a = Conv(x, w) one = Resize<{first}>(a, {by}) b = Tanh(one)
            c = Conv(b, w) two = Resize<{second}>(c, {by}) y = Sigmoid(two)
        }}""",
        opset,
        w=noise(4, 4, 1, 1),
        by=np.float32([1, 1, 3, 3]),
    )


def expect():
    np.save("x.npy", x := noise(1, 4, 9, 7))
    np.save("y.npy", y := run_in_onnxruntime("model.onnx", x=x))
    return x, y


@pytest.mark.parametrize(
    ("source", "export", "nodes"),
    [
        ((CORNERS, CORNERS), (HALF, HALF), ["one", "two"]),
        ((HALF, CORNERS), (HALF, HALF), ["two"]),
        ((HALF, HALF), (HALF, HALF, 10), ["one", "two"]),
        ((FLOOR, HALF), ('coordinate_transformation_mode = "asymmetric"', HALF), ["one"]),
        ((FLOOR, CORNERS), ('coordinate_transformation_mode = "asymmetric"', HALF), ["one", "two"]),
        (('mode = "cubic"', HALF), (HALF, HALF), ["one"]),
    ],
)
def test_lost_attributes_are_found_and_written(cli, source, export, nodes):
    save_net(*source)
    x, y = expect()
    audit(cli, EXPECTING, 0)
    save_net(*export)
    report = audit(cli, f"{EXPECTING} --fix fixed.onnx")
    assert [it["name"] for it in report["nodes"] if it["causes"] == ["other-attribute"]] == nodes
    np.testing.assert_allclose(run_in_onnxruntime("fixed.onnx", x=x), y, atol=1e-5)
    audit(cli, EXPECTING, 0, "fixed.onnx")


def test_an_operator_with_no_rules(cli):
    def save_sampler(corners):
        body = f"y = GridSample<align_corners = {corners}>(x, grid)"
        save_text(
            f"g (float[1, 4, 9, 7] x) => (float[1, 4, 3, 3] y) {{ {body} }}",
            grid=noise(1, 3, 3, 2) / 3,
        )

    save_sampler(1)
    x, y = expect()
    save_sampler(0)
    assert audit(cli, f"{EXPECTING} --fix fixed.onnx")["nodes"][0]["causes"] == ["other-attribute"]
    assert np.array_equal(run_in_onnxruntime("fixed.onnx", x=x), y)


def test_a_change_that_is_only_nearer_is_no_cause(cli):
    save_net(CORNERS, CORNERS)
    _, y = expect()
    np.save("y.npy", y + noise(*y.shape) / 200)
    save_net(HALF, HALF)
    report = audit(cli, f"{EXPECTING} --fix fixed.onnx")
    (finding,) = report["networks"][0]["findings"]
    assert finding["causes"] == [] and "only a candidate" in finding["tried"][0]["change"]
    assert not any(node["rewritten"] for node in report["nodes"])


def test_outputs_of_another_shape_or_number(cli):
    save_net(HALF, HALF)
    _, y = expect()
    np.save("y.npy", y[0].astype(np.float64))
    audit(cli, EXPECTING, 0)
    np.save("y.npy", y[..., 1:])
    assert "has shape" in cli.judges(f"audit model.onnx {EXPECTING}", 1)
    cli.fails("audit model.onnx --expected y.npy", "need the --input")


def test_a_fragile_resize_of_constants_is_folded(cli):
    save_text(
        """g (float[batch, 4, 5, 5] x) => (float[batch, 4, 5, 5] y) {
            t = Transpose<perm = [0, 3, 1, 2]>(table)
            r = Resize<mode = "cubic", antialias = 1>(t, "", "", sizes)
            y = Add(x, r)
        }""",
        table=noise(1, 12, 12, 4),
        sizes=np.int64([1, 4, 5, 5]),
    )
    np.save("x.npy", x := noise(2, 4, 5, 5))
    (node,) = audit(cli, "--runtime openvino --shape 2x4x5x5 --fix fixed.onnx")["nodes"]
    assert node["rewritten"].startswith("a constant")
    fixed = onnx.load("fixed.onnx")
    assert [each.op_type for each in fixed.graph.node] == ["Identity", "Add"]
    assert fixed.graph.input[0].type.tensor_type.shape.dim[0].dim_param == "batch"
    before, after = (run_in_onnxruntime(name, x=x) for name in ("model.onnx", "fixed.onnx"))
    np.testing.assert_allclose(after, before, atol=1e-5)


def test_what_feeds_only_a_missing_output_is_unjudged(cli):
    body = "a = Relu(x) y = GridSample(x, grid)"
    text = f"g (float[1, 4, 9, 7] x) => (float[1, 4, 9, 7] a, float[1, 4, 5, 5] y) {{ {body} }}"
    save_text(text, grid=noise(1, 5, 5, 2))
    np.save("x.npy", x := noise(1, 4, 9, 7))
    np.savez("a.npz", a=np.maximum(x, 0))
    assert list(unjudged(audit(cli, "--input x.npy --expected a.npz"))) == ["y"]
    assert not hp.audit("model.onnx", x, expected={})


def test_one_change_outranks_two(cli):
    def save_sum(second):
        body = f'a = Resize<{HALF}>(x, "", by) b = Resize<{second}>(x, "", by) y = Add(a, b)'
        text = f"g (float[1, 4, 9, 7] x) => (float[1, 4, 18, 14] y) {{ {body} }}"
        save_text(text, by=np.float32([1, 1, 2, 2]))

    save_sum(CORNERS)
    expect()
    save_sum(FLOOR)
    assert [it["name"] for it in audit(cli, EXPECTING)["nodes"] if it["causes"]] == ["b"]
