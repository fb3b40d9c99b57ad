"""The suite as models: what it covers, its filters, and the cases made from a case."""

import hashlib
import pickle
import re
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import halfpixel as hp
from halfpixel import _suite as suite
from halfpixel._onnx.building import model_of
from halfpixel._operation import Operation
from layer_models import ONLY_IN_MODELS
from planted_faults import gold_probes


@pytest.fixture(scope="module")
def cases():
    return gold_probes()


def described(arrays):
    return {
        name: (
            array.dtype,
            array.shape,
            array.tolist() if array.dtype == object else array.tobytes(),
        )
        for name, array in arrays.items()
    }


def first_output(case):
    return next(iter(case.expected.values()))


def case_for(operator, opset, attributes, **operands):
    arrays = {name: np.asarray(value) for name, value in operands.items()}
    operation = Operation(operator, opset, attributes, arrays, "initializer")
    model, inputs = model_of(operation, "case", {"Y": operation.data}, False)
    model.graph.output[0].ClearField("type")
    return suite.case_of(model, inputs, "case")


def test_every_model_is_valid_and_halfpixel_is_exact_on_it(cases):
    for case in cases:
        onnx.checker.check_model(case.model, full_check=True)
        assert hp.explain(case.model, case.inputs, case.expected).verdict == "exact", case.name


def digest_of(cases):
    models = b"".join(case.model.SerializeToString() for case in cases)
    return hashlib.sha256(models).hexdigest()[:16]


def test_the_models_have_the_frozen_bytes(cases):
    """tests/cases freezes the tensors. To change this, raise the suite's version."""
    assert (suite.SUITE_VERSION, digest_of(cases)) == (3, "d60ca21e70dced8d")


def up_to_version(version, cases):
    return [case for case in cases if suite.version_of_case(case.name) <= version]


def test_the_models_of_earlier_versions_are_unchanged(cases):
    assert digest_of(up_to_version(1, cases)) == "f0d93680e15d5151"
    assert digest_of(up_to_version(2, cases)) == "6cf29860eea5a140"


def test_a_case_survives_its_model_and_pickling(cases):
    for case in cases[:400]:
        copy = pickle.loads(pickle.dumps(case))
        read = suite.case_of(copy.model, copy.inputs, copy.name)
        for field in ("operator", "opset", "delivery", "features", "left_open"):
            assert getattr(read, field) == getattr(case, field), case.name
        assert read.attributes == case.attributes or case.schema.is_layer, case.name
        assert read.settings() == case.settings(), case.name
        assert described(read.operands) == described(case.operands)
        assert described(read.expected) == described(case.expected)


def test_every_version_attribute_and_type_of_the_schemas_is_covered(cases):
    for name in ("Resize", "Upsample", "QuantizeLinear", "DequantizeLinear"):
        own = [case for case in cases if case.operator == name]
        schemas = [
            schema
            for schema in onnx.defs.get_all_schemas_with_history()
            if schema.name == name and not schema.deprecated and 7 <= schema.since_version <= 28
        ]
        used = {onnx.defs.get_schema(name, case.opset).since_version for case in own}
        assert used == {schema.since_version for schema in schemas}
        stated = {attribute for case in own for attribute in case.attributes}
        assert stated == {attribute for schema in schemas for attribute in schema.attributes}
        if name == "Upsample":  # It shares its kernels with Resize.
            continue
        newest = max(schemas, key=lambda schema: schema.since_version)
        for formal in newest.inputs:
            dtypes = {
                case.operands[formal.name].dtype for case in own if formal.name in case.operands
            }
            codes = map(helper.np_dtype_to_tensor_dtype, dtypes)
            types = {f"tensor({onnx.TensorProto.DataType.Name(code).lower()})" for code in codes}
            assert types == formal.types, (name, formal.name)


def test_every_rule_is_covered(cases):
    rules = {f"R{number}" for number in range(1, 9)} | {f"Q{number}" for number in range(1, 7)}
    rules |= {"I1", "I2", "I3"}
    assert {rule for case in cases for rule in case.rules} == rules


@pytest.mark.parametrize(
    ("choice", "reason", "applies"),
    [
        ({"output_length": "float32_product"}, "output-length", "Resize: scales"),
        ({"output_length": "stored"}, "output-length", "Resize: scales"),
        ({"integer_length": False}, "resized-length", "Resize: scales"),
        ({"coordinate_precision": "float32"}, "coordinate-ties", "Resize: mode nearest"),
        ({"rounding": "floor"}, "integer-rounding", "Resize: type uint8"),
        ({"nan_to": "highest"}, "nan-to-integer", "QuantizeLinear: non-finite values"),
        (
            {"quantizer_precision": "float16"},
            "product-precision",
            "DequantizeLinear: output float16",
        ),
    ],
    ids=str,
)
def test_a_case_that_an_open_choice_changes_says_so(choice, reason, applies):
    changed = []
    for case in gold_probes():
        if applies in case.features and case.data.dtype != object:
            y = case.run(1, hp.convention(choice))[0]
            if y.tobytes() != first_output(case).tobytes():
                changed.append(case)
    assert changed
    assert [case.name for case in changed if reason not in case.left_open] == []


def test_most_cases_are_small_and_fixed_by_onnx(cases):
    ordinary = up_to_version(1, cases)
    assert sum(max(case.data.size, first_output(case).size) > 2000 for case in ordinary) < 60
    # ONNX leaves nearly every layer's requantization open.
    no_layers = [case for case in cases if not case.schema.is_layer]
    assert sum(not case.left_open for case in no_layers) > len(no_layers) / 2


def shows_a_short_counter(case, bits):
    """Whether an index that wraps round, on an axis that is long in and out, changes the output."""
    y = first_output(case)
    axis = int(np.argmax(y.shape))
    wrapped = np.take(y, np.arange(y.shape[axis]) % 2**bits, axis)
    return case.data.shape[axis] > 2**bits and (wrapped != y).any()


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_each_type_and_mode_has_long_axes(cases, mode):
    resizes = [case for case in cases if f"Resize: mode {mode}" in case.features]
    for dtype in {case.data.dtype for case in resizes}:
        own = [case for case in resizes if case.data.dtype == dtype and first_output(case).size]
        is_common = dtype.name in ("uint8", "int8", "float16", "float32")
        for bits in (8, 12, 16) if is_common else (8,):
            # One for rows and one for columns.
            assert sum(shows_a_short_counter(case, bits) for case in own) >= 2, (dtype, bits)


def test_each_quantized_type_and_granularity_has_a_long_axis(cases):
    def kinds(cases):
        return {
            tuple(name for name in case.features if re.search(": (type|per-|blocked)", name))
            for case in cases
            if case.operator in ("QuantizeLinear", "DequantizeLinear")
        }

    assert kinds(case for case in cases if max(case.data.shape, default=0) > 2**8) == kinds(cases)


def test_another_seed_gives_other_cases_and_a_bad_one_is_refused():
    assert described(suite.case_at(5, 1).operands) != described(suite.case_at(5).operands)
    for seed in (-1, 2**64):
        with pytest.raises(ValueError, match="the seed is"):
            suite.select(seed=seed)


def test_each_name_of_a_filter_admits_some_case(cases):
    sample = {
        (case.features, *(str(a.dtype) for a in case.operands.values())): case for case in cases
    }
    for field, names in [
        ("operators", set(suite.OPERATORS) - set(ONLY_IN_MODELS)),
        ("modes", suite.MODES),
        ("layouts", suite.LAYOUTS),
    ]:
        for name in names:
            assert any(map(suite.Filters(**{field: (name,)}).admits, sample.values())), name
    everything = suite.Filters(suite.OPERATORS, suite.TYPES, suite.MODES, suite.LAYOUTS, 10**30)
    assert len(suite.select(everything)) == len(cases)


def test_filters_describe_a_device(cases):
    def chosen(**filters):
        return [cases[index] for index in suite.select(suite.Filters(**filters))]

    scaler = chosen(types=("int8",), modes=("linear",), layouts=("nhwc",), max_elements=400)
    assert {case.operator for case in scaler} == {"Resize", "QuantizedResize"}
    for case in scaler:
        x, y = case.data, first_output(case)
        assert (x.dtype, y.dtype, case.attributes["mode"]) == (np.int8, np.int8, "linear")
        assert (x.ndim, x.shape[0], x.shape[3]) == (4, y.shape[0], y.shape[3])
        assert max(x.size, y.size) <= 400

    both = chosen(operators=("Resize", "QuantizeLinear"), types=("int8",), modes=("cubic",))
    assert {case.operator for case in both} == {"Resize", "QuantizeLinear"}
    assert {case.data.dtype.name for case in both} == {"int8", "float32"}
    assert {case.attributes.get("mode") for case in both} == {"cubic", None}


def test_a_bad_filter_is_refused_with_the_names():
    with pytest.raises(ValueError, match="no type 'float'; use float32, "):
        suite.Filters(types=("float",))
    with pytest.raises(ValueError, match="at least 1"):
        suite.Filters(max_elements=0)


def test_other_data_keeps_the_model(cases):
    for case in cases[:300]:
        other = suite.with_other_data(case)
        assert other.model is case.model
        changed = described(other.inputs).items() if case.data.dtype != object else None
        if changed and case.data.size:
            first, *rest = described(case.inputs).items()
            assert next(iter(changed)) != first
            assert list(changed)[1:] == rest or "X2" in case.inputs


def test_vectors_for_a_quantizer_aim_at_its_own_thresholds():
    scale = np.float32([0.5, 8, 0.125])
    x = np.zeros((3, 200), np.float32)
    case = case_for(
        "QuantizeLinear", 13, {"axis": 0}, x=x, y_scale=scale, y_zero_point=np.int8([3, -90, 0])
    )
    vectors = {each.name: each for each in suite.vectors_for(case)}
    on_ties = vectors["case_ties"].data / scale[:, None] % 1 == 0.5
    assert on_ties.sum(axis=1).min() > 50
    assert {-128, 127} <= set(first_output(vectors["case_extremes"]).flat)
    assert np.isnan(vectors["case_nan"].data[-1, -1])
    assert np.isinf(vectors["case_infinities"].data).any()


def chain_model():
    """QuantizeLinear, DequantizeLinear and Resize, of which only the last is judged."""
    constants = {"s": np.float32(0.5), "z": np.uint8(7), "to": np.int64([9])}
    graph = helper.make_graph(
        [
            helper.make_node("QuantizeLinear", ["in", "s", "z"], ["q"]),
            helper.make_node("DequantizeLinear", ["q", "s", "z"], ["r"]),
            helper.make_node("Resize", ["r", "", "", "to"], ["out"], mode="linear"),
        ],
        "chain",
        [helper.make_tensor_value_info("in", onnx.TensorProto.FLOAT, [4])],
        [helper.make_tensor_value_info("out", onnx.TensorProto.FLOAT, [9])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])


def test_a_model_of_several_nodes_is_a_case_of_its_last():
    case = suite.case_of(chain_model(), [np.float32([0.2, 1.3, 2.6, 9])])
    assert (case.operator, case.data.tolist()) == ("Resize", [0, 1.5, 2.5, 9])
    assert suite.with_other_data(case).inputs["in"].tolist() != case.inputs["in"].tolist()
    assert [node.op_type for node in next(suite.smaller(case)).model.graph.node] == ["Resize"]


def test_constant_data_has_no_other():
    model = chain_model()
    model.graph.ClearField("input")
    model.graph.initializer.append(numpy_helper.from_array(np.float32([0, 1, 2, 3]), "in"))
    case = suite.case_of(model, {})
    assert suite.with_other_data(case) is case
    assert list(suite.vectors_for(case)) == [case]


def test_a_quantized_resize_is_one_unit():
    parameters = {"scale": np.float32(0.3), "zero_point": np.uint8(3)}
    case = case_for(
        "QuantizedResize",
        13,
        {"mode": "linear", "coordinate_transformation_mode": "align_corners"},
        X=np.uint8([10, 11, 12]),
        sizes=np.int64([5]),
        **{f"{side}_{name}": value for side in "xy" for name, value in parameters.items()},
    )
    assert first_output(case).tolist() == [10, 11, 11, 11, 12]
    assert hp.backend.run_model(case.model, case.inputs)[0].tolist() == [10, 10, 11, 11, 12]


def test_a_fake_quantize_node_runs_and_is_judged():
    bounds = dict(
        zip(
            ("input_low", "input_high", "output_low", "output_high"),
            np.float32([0, 1, 0, 8]),
            strict=True,
        )
    )
    case = case_for("FakeQuantize", 1, {"levels": 5}, X=np.float32([-1, 0.125, 0.375, 3]), **bounds)
    assert hp.backend.run_model(case.model, case.inputs)[0].tolist() == [0, 0, 4, 8]
    assert "tie-rule" in hp.explain(case.model, case.inputs, np.float32([0, 2, 4, 8])).causes
    with pytest.raises(ValueError, match="lacks the attribute 'levels'"):
        case_for("FakeQuantize", 1, {}, X=case.data, **bounds)


def shrunk(case, fails):
    while smaller := next(filter(fails, suite.smaller(case)), None):
        case = smaller
    return case


def test_smaller_cases_are_valid_models(cases):
    strings = next(case for case in cases if case.data.dtype == object)
    words = replace(strings, operands={**strings.operands, "X": strings.data + "é"})
    for case in [*cases[:31], strings, words]:
        least = shrunk(case, lambda _: True)
        onnx.checker.check_model(least.model, full_check=True)
        assert (least.name, least.operator, least.data.size) == (case.name, case.operator, 1)


def test_a_missed_tie_shrinks_to_one_short_axis():
    def fails(case):
        y = case.answer({"coordinate_precision": "float32"})["Y"]
        return not np.array_equal(y, case.expected["Y"])

    attributes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    x = np.arange(2 * 5 * 56, dtype=np.float32).reshape(1, 2, 5, 56)
    case = case_for("Resize", 13, attributes, X=x, sizes=np.int64([1, 2, 9, 8]))
    assert fails(case)
    least = shrunk(case, fails)
    assert least.data.shape[:3] == (1, 1, 1)
    assert least.data.size + least.expected["Y"].size <= 14 + 2


def test_smaller_cases_keep_another_domain():
    x = np.float32([1, 2, 3])
    case = case_for("QuantizeLinear", 1, {}, x=x, y_scale=np.float32(3), y_zero_point=np.int16(1))
    least = shrunk(case, lambda _: True)
    assert (least.model.graph.node[0].domain, least.data.size) == ("com.microsoft", 1)
