"""The backend on ONNX's own node tests."""

import inspect
import re

import numpy as np
import onnx
import pytest
from onnx.backend.test.runner import Runner

from halfpixel import backend
from onnx_cases import (
    CASES,
    INTEGER_CASES,
    INTEGER_MODULES,
    QUANTIZATION_CASES,
    QUANTIZATION_MODULES,
    RESIZE_MODULES,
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


def test_each_integer_operator_has_cases():
    assert len({case.model.graph.node[0].op_type for case in INTEGER_CASES}) == len(INTEGER_MODULES)


@pytest.mark.parametrize("case", QUANTIZATION_CASES + INTEGER_CASES, ids=lambda case: case.name)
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


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node_case(case):
    ((inputs, expected),) = case.data_sets
    assert backend.is_compatible(case.model)
    outputs = backend.prepare(case.model).run(inputs)
    Runner.assert_similar_outputs(expected, outputs, case.rtol, case.atol)

    opset = case.model.opset_import[0].version
    (alone,) = backend.run_node(case.model.graph.node[0], inputs, opset_version=opset)
    np.testing.assert_array_equal(alone, outputs[0], strict=True)
