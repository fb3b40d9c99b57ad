"""The schemas that nodes are checked by: ONNX's own, and ours for the other domains."""

from functools import cache

import onnx
from onnx.defs import OpSchema

from halfpixel._onnx.tensors import type_name
from halfpixel._schemas import SCHEMAS, Schema, Spelling

MICROSOFT = "com.microsoft"


def domain_name(domain: str) -> str:
    """The standard domain has two names."""
    return "" if domain == "ai.onnx" else domain


def full_name(node: onnx.NodeProto | Spelling) -> str:
    return f"{node.domain}.{node.op_type}" if domain_name(node.domain) else node.op_type


_ALL = [(schema, each) for schema in SCHEMAS.values() for each in schema.spellings]
# By their full names, with ONNX's own first.
SPELLINGS: dict[str, tuple[Schema, Spelling]] = {
    full_name(pair[1]): pair for pair in sorted(_ALL, key=lambda pair: bool(pair[1].domain))
}


def is_ours(node: onnx.NodeProto) -> bool:
    """Whether it resizes or quantizes. The layers of a network do not count."""
    return full_name(node) in SPELLINGS and not SPELLINGS[full_name(node)][0].is_layer


@cache
def _other_schema(name: str) -> OpSchema:
    """It is not registered, since that would change what onnx's checker accepts for everyone."""
    schema, spelling = SPELLINGS[name]
    formal, option = OpSchema.FormalParameter, OpSchema.FormalParameterOption
    names = spelling.inputs or [each.name for each in schema.inputs]
    # A layer checks its own types.
    codes = spelling.input_types or [[onnx.TensorProto.UINT8]] * len(names)
    types = {f"T{i}": [f"tensor({type_name(code)})" for code in it] for i, it in enumerate(codes)}
    needed = {each.name for each in schema.inputs if not each.is_optional}
    options = [option.Single if name in needed else option.Optional for name in names]
    if spelling.repeated:
        options[-1] = option.Variadic
    return OpSchema(
        spelling.op_type,
        spelling.domain,
        spelling.versions[0],
        inputs=[
            formal(name, letter, param_option=each)
            for name, letter, each in zip(names, types, options, strict=True)
        ],
        outputs=[formal(output, "T0") for output in schema.outputs],  # Their types are not read.
        type_constraints=[(letter, names, "") for letter, names in types.items()],
        attributes=[
            OpSchema.Attribute(
                key,
                getattr(OpSchema.AttrType, kind),
                required=key in spelling.required_attributes,
            )
            for key, kind in spelling.attributes.items()
        ],
    )


def find_schema(node: onnx.NodeProto | Spelling, opset: int) -> OpSchema:
    """`opset` is that of the node's domain."""
    if domain_name(node.domain):
        if opset in SPELLINGS[full_name(node)][1].versions:
            return _other_schema(full_name(node))
    elif 0 < opset < 2**31 and onnx.defs.has(node.op_type, opset):
        return onnx.defs.get_schema(node.op_type, opset)
    raise ValueError(f"{full_name(node)} does not exist at opset {opset}")
