"""The backend on ONNX's own node tests."""

import inspect
import re

import numpy as np
import onnx
import pytest
from onnx.backend.test.runner import Runner
from packaging.version import Version

import halfpixel as hp
from halfpixel import backend
from onnx_cases import CASES, QUANTIZATION_CASES, QUANTIZATION_MODULES, RESIZE_MODULES

# Up to 1.23, these two demand the fractional resized length that R3 has. onnx 1.24 changed their
# expected values, at the same opset, to those of the whole length. No one answer passes both.
REDEFINED = (
    "test_resize_downsample_scales_linear_align_corners",
    "test_resize_downsample_scales_cubic_align_corners",
)
WHOLE_LENGTH = Version(onnx.__version__).release >= (1, 24)
CONTRADICTS_R3 = pytest.mark.xfail(
    WHOLE_LENGTH, reason="onnx 1.24 expects m for L, against R3", raises=AssertionError
)


@pytest.mark.parametrize(
    ("cases", "modules", "least"),
    [
        (CASES, RESIZE_MODULES, 40),
        (QUANTIZATION_CASES, QUANTIZATION_MODULES, 26),
    ],
    ids=["resize", "quantization"],
)
def test_every_case_was_found(cases, modules, least):
    source = "".join(map(inspect.getsource, modules))
    assert {case.name for case in cases} == set(re.findall(r'name="(test_\w+)"', source))
    assert len(cases) >= least


@pytest.mark.parametrize("case", QUANTIZATION_CASES, ids=lambda case: case.name)
def test_quantization_node_case(case):
    """Bit for bit, which is more than ONNX asks."""

    def described(tensor):
        is_proto = isinstance(tensor, onnx.TensorProto)
        array = onnx.numpy_helper.to_array(tensor) if is_proto else np.asarray(tensor)
        return array.dtype, array.shape, array.tolist(), array.tobytes()

    ((inputs, expected),) = case.data_sets
    assert backend.is_compatible(case.model)
    outputs = backend.prepare(case.model).run(inputs)
    assert list(map(described, outputs)) == list(map(described, expected))


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case.name, marks=CONTRADICTS_R3 if case.name in REDEFINED else ())
        for case in CASES
    ],
)
def test_node_case(case):
    ((inputs, expected),) = case.data_sets
    assert backend.is_compatible(case.model)
    outputs = backend.prepare(case.model).run(inputs)
    Runner.assert_similar_outputs(expected, outputs, case.rtol, case.atol)

    opset = case.model.opset_import[0].version
    (alone,) = backend.run_node(case.model.graph.node[0], inputs, opset_version=opset)
    np.testing.assert_array_equal(alone, outputs[0], strict=True)


@pytest.mark.parametrize("name", REDEFINED)
def test_the_redefined_cases_differ_only_in_the_resized_length(name):
    (case,) = (case for case in CASES if case.name == name)
    (((x, scales), (expected,)),) = case.data_sets
    node = case.model.graph.node[0]
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    lengths = {"sizes": expected.shape} if WHOLE_LENGTH else {"scales": scales}
    np.testing.assert_allclose(hp.resize(x, **lengths, **attributes), expected, rtol=1e-6)
