"""ONNX's tensors as arrays, and arrays checked against what a model declares."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from halfpixel._limits import check_claimed_shape

Array = NDArray[Any]


def element_type(array: Array) -> int:
    if array.dtype.kind in "OSUT":
        return onnx.TensorProto.STRING
    try:
        return onnx.helper.np_dtype_to_tensor_dtype(array.dtype.newbyteorder("="))
    except (KeyError, ValueError):
        raise TypeError(f"ONNX has no element type for {array.dtype}") from None


def type_name(code: int) -> str:
    """As operator schemas spell it."""
    return str(onnx.TensorProto.DataType.Name(code)).lower()


def to_array(tensor: onnx.TensorProto) -> Array:
    if tensor.data_type not in onnx.helper.get_all_tensor_dtypes():
        raise ValueError(f"tensor {tensor.name!r} has no known element type")
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        raise ValueError(f"tensor {tensor.name!r} has external data that has not been loaded")
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
    check_claimed_shape(tensor.dims, dtype.itemsize)
    try:
        return onnx.numpy_helper.to_array(tensor)
    except ValueError as error:
        raise ValueError(
            f"tensor {tensor.name!r} does not hold the {dtype} data of its shape "
            f"{list(tensor.dims)}: {error}"
        ) from error


def sparse_to_array(tensor: onnx.SparseTensorProto) -> Array:
    try:
        onnx.checker.check_sparse_tensor(tensor)
    except onnx.checker.ValidationError as error:
        raise ValueError(f"sparse tensor {tensor.values.name!r}: {error}") from error
    values = to_array(tensor.values)
    check_claimed_shape(tensor.dims, values.itemsize)
    dense = np.full(tuple(tensor.dims), "" if values.dtype == object else 0, values.dtype)
    if values.size:
        indices = to_array(tensor.indices)
        if indices.ndim == 1:
            dense.flat[indices] = values
        else:
            dense[tuple(indices.T)] = values
    return dense


def declared_shape(info: onnx.ValueInfoProto) -> list[int] | None:
    """One length per axis, -1 where it is symbolic or unknown; None if even the rank is."""
    if not info.type.tensor_type.HasField("shape"):
        return None
    return [
        max(axis.dim_value, -1) if axis.HasField("dim_value") else -1
        for axis in info.type.tensor_type.shape.dim
    ]


def check_declaration(info: onnx.ValueInfoProto, array: Array) -> None:
    if info.type.WhichOneof("value") not in (None, "tensor_type"):
        raise TypeError(f"{info.name!r} is declared as a {info.type.WhichOneof('value')}")
    declared, actual = info.type.tensor_type.elem_type, element_type(array)
    if declared not in (onnx.TensorProto.UNDEFINED, actual):
        raise TypeError(
            f"{info.name!r} has type {type_name(actual)}, "
            f"but the model declares {type_name(declared)}"
        )
    shape = declared_shape(info)
    if shape is not None and (
        len(shape) != array.ndim
        or any(want not in (-1, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        lengths = ", ".join("?" if length < 0 else str(length) for length in shape)
        raise ValueError(
            f"{info.name!r} has shape {list(array.shape)}, but the model declares [{lengths}]"
        )
