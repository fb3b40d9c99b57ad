"""Operator schemas: ONNX's own, and those of other domains, which onnx does not know."""

import onnx
from onnx.defs import OpSchema

MICROSOFT = "com.microsoft"
OPENVINO = "org.openvinotoolkit"

_FLOATS = ["float", "float16"]
_INTEGERS = ["int4", "uint4", "int8", "uint8", "int16", "uint16"]


def domain_name(domain: str) -> str:
    """The standard domain has two names."""
    return "" if domain == "ai.onnx" else domain


def full_name(node: onnx.NodeProto) -> str:
    return f"{node.domain}.{node.op_type}" if domain_name(node.domain) else node.op_type


def _microsoft(name: str, side: str, integers: list[str], x: str, y: str) -> OpSchema:
    """It is not registered, since that would change what onnx's checker accepts for everyone."""
    formal = OpSchema.FormalParameter
    optional = OpSchema.FormalParameterOption.Optional
    return OpSchema(
        name,
        MICROSOFT,
        1,
        inputs=[
            formal("x", x),
            formal(f"{side}_scale", "F"),
            formal(f"{side}_zero_point", "Q", param_option=optional),
        ],
        outputs=[formal("y", y)],
        type_constraints=[
            (letter, [f"tensor({each})" for each in types], "")
            for letter, types in (("F", _FLOATS), ("Q", integers))
        ],
        # ONNX Runtime's text says that no axis means per tensor, but its kernels take axis 1.
        attributes=[OpSchema.Attribute("axis", OpSchema.AttrType.INT, required=False)],
    )


def _fake_quantize() -> OpSchema:
    """As OpenVINO's ONNX front end reads it."""
    names = ("X", "input_low", "input_high", "output_low", "output_high")
    return OpSchema(
        "FakeQuantize",
        OPENVINO,
        1,
        inputs=[OpSchema.FormalParameter(name, "F") for name in names],
        outputs=[OpSchema.FormalParameter("Y", "F")],
        type_constraints=[("F", [f"tensor({each})" for each in (*_FLOATS, "bfloat16")], "")],
        attributes=[OpSchema.Attribute("levels", OpSchema.AttrType.INT, required=True)],
    )


_OTHER_SCHEMAS = {
    (schema.domain, schema.name): schema
    for schema in (
        _microsoft("QuantizeLinear", "y", _INTEGERS, "F", "Q"),
        _microsoft("DequantizeLinear", "x", [*_INTEGERS, "int32"], "Q", "F"),
        _fake_quantize(),
    )
}


def find_schema(node: onnx.NodeProto, opset: int) -> OpSchema:
    """`opset` is that of the node's domain."""
    if domain_name(node.domain):
        if opset == 1:
            return _OTHER_SCHEMAS[node.domain, node.op_type]
    elif 0 < opset < 2**31 and onnx.defs.has(node.op_type, opset):
        return onnx.defs.get_schema(node.op_type, opset)
    raise ValueError(f"{full_name(node)} does not exist at opset {opset}")
