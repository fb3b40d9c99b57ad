"""Graphs through halfpixel.backend."""

import re
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node

import oracle
from halfpixel import backend
from models import declare, model_of, resize_model

X = np.arange(20, dtype=np.float32).reshape(4, 5) ** 2
DOUBLE = np.array([2, 2], np.float32)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def run(model, inputs=X):
    (y,) = backend.run_model(model, inputs)
    return y


def legacy_model(operator, opset, scales, **attributes):
    if opset < 9:
        return model_of(
            [make_node(operator, ["X"], ["Y"], scales=scales, **attributes)], opset=opset
        )
    node = make_node(operator, ["X", "scales"], ["Y"], **attributes)
    return model_of([node], opset=opset, constants={"scales": np.array(scales, np.float32)})


@pytest.mark.parametrize("opset", [11, 12, 13, 17, 18, 19, onnx.defs.onnx_opset_version()])
@pytest.mark.parametrize(
    "options",
    [
        {"scales": [1.5, 0.6]},
        {"sizes": [7, 3], "nearest_mode": "ceil"},
        {"sizes": [3, 9], "mode": "linear", "coordinate_transformation_mode": "align_corners"},
        {"scales": [0.7, 2.5], "mode": "cubic", "cubic_coeff_a": -0.6, "exclude_outside": 1},
        {
            "sizes": [3, 4],
            "roi": [0.1, -0.2, 0.9, 0.7],
            "mode": "linear",
            "coordinate_transformation_mode": "tf_crop_and_resize",
            "extrapolation_value": 7.5,
        },
    ],
)
def test_resize_from_opset_11(opset, options):
    assert_same(run(resize_model(opset, **options)), oracle.resize(X, **options))


@pytest.mark.parametrize(
    ("opset", "options"),
    [
        (11, {"sizes": [3, 3], "coordinate_transformation_mode": "tf_half_pixel_for_nn"}),
        (18, {"sizes": [2, 3], "axes": [-1, 0], "mode": "cubic", "antialias": 1}),
        (18, {"sizes": [3, 3], "keep_aspect_ratio_policy": "not_smaller"}),
        (19, {"scales": [1.3, 1.3], "coordinate_transformation_mode": "half_pixel_symmetric"}),
    ],
)
def test_what_each_version_adds(opset, options):
    assert_same(run(resize_model(opset, **options)), oracle.resize(X, **options))


@pytest.mark.parametrize(
    ("operator", "opset"), [("Upsample", 7), ("Upsample", 8), ("Upsample", 9), ("Resize", 10)]
)
def test_older_operators_are_asymmetric(operator, opset):
    x = np.array([0, 10, 20], np.float32)
    nearest = run(legacy_model(operator, opset, [2.5]), x)
    assert nearest.tolist() == [0, 0, 0, 10, 10, 20, 20]
    linear = run(legacy_model(operator, opset, [2.5], mode="linear"), x)
    assert linear.tolist() == [0, 4, 8, 12, 16, 20, 20]


def test_resize_10_takes_the_ceiling_only_on_axes_that_shrink():
    y = run(legacy_model("Resize", 10, [1.5, 0.6]))
    assert_same(y, X[np.ix_([0, 0, 1, 2, 2, 3], [0, 2, 4])])


@pytest.mark.parametrize("opset", [11, 13])
def test_inputs_may_be_left_out_by_an_empty_name(opset):
    node = make_node("Resize", ["X", "", "", "sizes"], ["Y"])
    model = model_of([node], opset=opset, constants={"sizes": np.array([2, 2])})
    assert_same(run(model), oracle.resize(X, sizes=[2, 2]))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_roi_of_each_type(dtype):
    node = make_node(
        "Resize",
        ["X", "roi", "", "sizes"],
        ["Y"],
        coordinate_transformation_mode="tf_crop_and_resize",
    )
    y = backend.run_node(node, [X[0], np.array([0.25, 0.75], dtype), np.array([3])])
    assert_same(y[0], X[0, 1:4])


@pytest.mark.parametrize(
    "dtype",
    [
        *["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "c8", "c16"],
        ml_dtypes.bfloat16,
    ],
)
def test_every_numeric_type(dtype):
    x = np.array([0, 1, 5]).astype(dtype)
    model = resize_model(inputs=[declare("X", dtype)], outputs=[declare("Y", dtype)], scales=[2])
    assert_same(run(model, x), x.repeat(2))
    assert_same(run(model, [numpy_helper.from_array(x)]), x.repeat(2))


@pytest.mark.parametrize("dtype", [object, str])
def test_strings(dtype):
    x = np.array(["é", "two words"], dtype)
    model = resize_model(
        inputs=[declare("X", object, [2])],
        outputs=[declare("Y", object, [3])],
        sizes=[3],
        roi=[0, 2],
        coordinate_transformation_mode="tf_crop_and_resize",
    )
    assert run(model, x).tolist() == ["é", "two words", ""]
    with pytest.raises(TypeError, match=r"Resize-19.*strings.*nearest"):
        run(resize_model(sizes=[3], mode="linear"), x)


def sparse(values, indices, shape):
    return helper.make_sparse_tensor(
        numpy_helper.from_array(values, "S"), numpy_helper.from_array(np.array(indices)), shape
    )


SPARSE_VALUES = np.array([5, 7], np.int16)
DENSE = np.array([[0, 5], [0, 7]], np.int16)


@pytest.mark.parametrize(
    ("attribute", "value", "expected"),
    [
        ("value", numpy_helper.from_array(X), X),
        ("value", helper.make_tensor("", TensorProto.INT8, [], [-3]), np.array(-3, np.int8)),
        ("value_float", 0.7, np.array(0.7, np.float32)),
        ("value_floats", [0.7, 2.0], np.array([0.7, 2], np.float32)),
        ("value_int", 2**62 + 1, np.array(2**62 + 1, np.int64)),
        ("value_ints", [3, -4], np.array([3, -4], np.int64)),
        ("value_string", "é", np.array("é", object)),
        ("value_strings", ["a", ""], np.array(["a", ""], object)),
        ("sparse_value", sparse(SPARSE_VALUES, [1, 3], [2, 2]), DENSE),
        ("sparse_value", sparse(SPARSE_VALUES, [[0, 1], [1, 1]], [2, 2]), DENSE),
        ("sparse_value", sparse(np.array(["a"], object), [1], [2]), np.array(["", "a"], object)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_form_of_constant(attribute, value, expected):
    model = model_of([make_node("Constant", [], ["Y"], **{attribute: value})], inputs=[])
    assert_same(run(model, []), expected)


def test_constants_feed_a_chain_of_nodes():
    no_roi = make_node("Constant", [], ["roi"])
    no_roi.attribute.add(name="value_floats", type=onnx.AttributeProto.FLOATS)
    nodes = [
        no_roi,
        make_node("Constant", [], ["scales"], value_floats=[2.0, 2.0]),
        make_node("Resize", ["X", "roi", "scales"], ["twice"], mode="linear"),
        make_node("Resize", ["twice", "roi", "scales"], ["/four times:0"]),
    ]
    outputs = backend.run_model(model_of(nodes, outputs=["/four times:0", "twice"]), {"X": X})
    twice = oracle.resize(X, scales=[2, 2], mode="linear")
    assert_same(outputs["twice"], twice)
    assert_same(outputs["/four times:0"], twice.repeat(2, 0).repeat(2, 1))
    assert outputs[1] is outputs["twice"]


def test_an_initializer_that_is_also_an_input_is_a_default():
    node = make_node("Resize", ["X", "", "scales"], ["Y"])
    prepared = backend.prepare(model_of([node], ["X", "scales"], constants={"scales": DOUBLE}))
    assert prepared.run([X, DOUBLE * 2])[0].shape == (16, 20)
    assert prepared.run({"X": X, "scales": DOUBLE / 2})[0].shape == (4, 5)
    assert prepared.run([X])[0].shape == (8, 10)


def test_a_sparse_initializer():
    model = model_of(
        [make_node("Resize", ["S", "", "scales"], ["Y"])],
        inputs=[],
        constants={"scales": DOUBLE},
        sparse_initializer=[sparse(SPARSE_VALUES, [1, 3], [2, 2])],
    )
    assert_same(run(model, []), DENSE.repeat(2, 0).repeat(2, 1))


def test_writing_to_outputs_changes_no_later_run():
    constant = make_node("Constant", [], ["C"], value=numpy_helper.from_array(DOUBLE))
    model = model_of([constant], outputs=["C", "I", "X"], constants={"I": DOUBLE})
    prepared, x = backend.prepare(model), DOUBLE.copy()
    for _ in range(2):
        for output in prepared.run([x]):
            assert_same(output, DOUBLE)
            output[...] = 0


def test_threads_share_a_prepared_model():
    prepared = backend.prepare(resize_model(scales=[2, 2]), threads=2)
    with ThreadPoolExecutor(4) as pool:
        for offset, (y,) in enumerate(pool.map(prepared.run, [X + i for i in range(16)])):
            assert_same(y, (X + offset).repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize(
    ("declared", "length"), [(None, 448), (["n"], 448), ([-1], 448), ([448], 448), ([447], 447)]
)
def test_a_declared_length_wins_if_a_reading_of_the_scale_gives_it(declared, length):
    x = np.arange(640, dtype=np.float32)
    model = resize_model(outputs=[declare("Y", np.float32, declared)], scales=[0.7])
    assert_same(run(model, x), oracle.resize(x, scales=[0.7])[:length])


def test_a_length_declared_inside_the_graph_counts_too():
    nodes = [
        make_node("Resize", ["X", "", "shrink"], ["T"]),
        make_node("Resize", ["T", "", "double"], ["Y"]),
    ]
    constants = {"shrink": np.array([0.7], np.float32), "double": DOUBLE[:1]}
    model = model_of(nodes, constants=constants, value_info=[declare("T", np.uint8, [447])])
    assert run(model, np.zeros(640, np.uint8)).shape == (894,)


def test_run_node_reads_outputs_info_and_defaults_to_the_newest_version():
    node = make_node("Upsample", ["X", "scales"], ["Y"])
    inputs = [np.zeros(10, np.uint8), np.array([1.3], np.float32)]
    assert backend.run_node(node, inputs)[0].shape == (13,)
    assert backend.run_node(node, inputs, outputs_info=[(np.uint8, (12,))])[0].shape == (12,)


def resize_node(*inputs, **attributes):
    return make_node("Resize", list(inputs), ["Y"], **attributes)


def constant_model(**attributes):
    return model_of([make_node("Constant", [], ["Y"], **attributes)])


def refused_models():
    exp, cos = make_node("Exp", ["X"], ["T"]), make_node("Cos", ["T"], ["Y"])
    yield model_of([exp, resize_node("T")]), "unsupported operator Exp;"
    yield model_of([exp, cos]), "unsupported operators Cos, Exp;"
    yield model_of([resize_node("X", domain="com.example")]), "operator com.example.Resize;"
    yield model_of([resize_node("X")], opset=9), "Resize does not exist at opset 9"
    yield legacy_model("Upsample", 6, [2.0]), "Upsample-1 (opset 6) is not supported"
    yield legacy_model("Upsample", 10, [2]), "Upsample-10 (opset 10) is deprecated"
    yield resize_model(13, sizes=[2, 2], antialias=1), "Resize-13 has no attribute 'antialias'"
    yield resize_model(sizes=[2, 2], mode=1), "Resize-19: mode must have type STRING"
    yield resize_model(sizes=[2, 2], mode=b"\xff"), "Resize-19: mode: 'utf-8' codec"
    yield model_of([make_node("Upsample", ["X"], ["Y"])], opset=7), "lacks the attribute 'scales'"
    yield model_of([resize_node("X")], opset=10), "Resize-10 has 1 inputs; it takes 2"
    yield model_of([resize_node("", "X")]), "Resize-19 lacks its input X"
    yield model_of([resize_node("X", "", "s", name="up")]), "Resize-19 'up' reads 's'"
    yield model_of([resize_node("X"), resize_node("X")]), "writes 'Y', which already has a value"
    yield model_of([]), "nothing in the model gives its output 'Y'"
    yield onnx.ModelProto(), "the model has no outputs"
    yield "model.onnx", "model is a str; give what onnx.load() returns"
    for dims, fault in (([3], "does not hold"), ([2**40], "above the limit"), ([-1], "negative")):
        yield constant_model(value=TensorProto(data_type=TensorProto.FLOAT, dims=dims)), fault
    yield constant_model(sparse_value=sparse(SPARSE_VALUES, [1, 3], [2**40])), "above the limit"
    yield constant_model(sparse_value=sparse(SPARSE_VALUES, [1, 9], [4])), "out of range"


def with_ids(cases):
    return [pytest.param(*case, id=case[-1]) for case in cases]


@pytest.mark.parametrize(("model", "message"), with_ids(refused_models()))
def test_models_that_cannot_be_prepared(model, message):
    assert not backend.is_compatible(model)
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        backend.prepare(model)


def refused_runs():
    model = resize_model(inputs=[declare("X", np.float32, [4, "w"])], scales=[2, 2])
    yield model, [X, X], "takes the inputs ['X'], but got 2"
    yield model, {}, "input 'X' is missing"
    yield model, {"x": X}, "has no input 'x'"
    yield model, X.astype(np.float64), "'X' has type double, but the model declares float"
    yield model, X.T, "'X' has shape [5, 4], but the model declares [4, ?]"
    yield resize_model(scales=[2, 0]), X, "Resize-19: scales[1] is 0"
    yield resize_model(scales=[[2, 2]]), X, "scales has shape [1, 2]"
    yield resize_model(scales=[2, 2], sizes=[2, 2]), X, "both scales and sizes"
    yield resize_model(), X, "neither scales nor sizes"
    yield resize_model(sizes=[2, 2], mode="area"), X, "'area'"
    yield resize_model(11, sizes=[2, 2]), X.astype(ml_dtypes.bfloat16), "X has type bfloat16"
    yield legacy_model("Resize", 10, [2, 2], mode="cubic"), X, "Resize-10: mode is 'cubic'"
    declared = [declare("Y", np.float32, [8, 11])]
    yield resize_model(outputs=declared, scales=[2, 2]), X, "no reading of the scales gives 11 (R2)"
    yield constant_model(value_int=1, value_float=1.0), X, "needs exactly one value"


@pytest.mark.parametrize(("model", "inputs", "message"), with_ids(refused_runs()))
def test_runs_that_are_refused(model, inputs, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        backend.run_model(model, inputs)


def test_only_the_cpu_is_supported():
    assert backend.supports_device("CPU")
    assert not backend.supports_device("CUDA")
    with pytest.raises(ValueError, match="'CUDA' is not supported"):
        backend.prepare(resize_model(scales=[2, 2]), "CUDA")


@pytest.mark.parametrize(("shape", "side"), [((480, 640), 82), ((375, 500), 142)])
def test_an_aspect_ratio_keeps_the_length_that_onnx_infers(shape, side):
    node = make_node("Resize", ["x", "", "", "sizes"], ["y"], keep_aspect_ratio_policy="not_larger")
    graph = helper.make_graph(
        [node],
        "graph",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, None])],
        [numpy_helper.from_array(np.int64([side, side]), "sizes")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)])
    model = onnx.shape_inference.infer_shapes(model)
    declared = tuple(each.dim_value for each in model.graph.output[0].type.tensor_type.shape.dim)
    assert backend.run_model(model, [np.zeros(shape, np.float32)])[0].shape == declared


def test_inputs_are_read_as_the_functions_read_them():
    class Producer:
        __dlpack__ = np.float32([1, 2]).__dlpack__
        __dlpack_device__ = np.float32([1, 2]).__dlpack_device__

    node = make_node("Resize", ["x", "", "scales"], ["y"])
    assert backend.run_node(node, [Producer(), np.float32([2])])[0].tolist() == [1, 1, 2, 2]
    with pytest.raises(TypeError, match="mask"):
        backend.run_node(node, [np.ma.masked_equal(np.float32([1, 2]), 1), np.float32([2])])
