"""ONNX's own node tests for the operators that the backend runs."""

from onnx.backend.test.case import node as node_cases
from onnx.backend.test.case.node import (
    convinteger,
    dequantizelinear,
    dynamicquantizelinear,
    matmulinteger,
    qlinearconv,
    qlinearmatmul,
    quantizelinear,
    resize,
    upsample,
)

RESIZE_MODULES = (resize, upsample)
QUANTIZATION_MODULES = (quantizelinear, dequantizelinear, dynamicquantizelinear)
INTEGER_MODULES = (qlinearconv, qlinearmatmul, convinteger, matmulinteger)

# Importing an operator's module registers its cases. collect_testcases() would import every
# operator's, which is slow.
CASES = [
    case
    for case in node_cases._NodeTestCases
    if case.model.graph.node[0].op_type in ("Resize", "Upsample")
]
# An _expanded case has the operator's function body instead, made of operators that we do not run.
QUANTIZATION_CASES = [
    case
    for case in node_cases._NodeTestCases
    if case.model.graph.node[0].op_type
    in ("QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear")
]
INTEGER_CASES = [
    case
    for case in node_cases._NodeTestCases
    if case.model.graph.node[0].op_type
    in ("QLinearConv", "QLinearMatMul", "ConvInteger", "MatMulInteger")
]
