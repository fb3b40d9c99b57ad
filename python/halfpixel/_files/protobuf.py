"""ONNX's files: .pb tensors and .onnx models. onnx is slow to import, so only they import it."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from halfpixel._files.access import reading
from halfpixel._files.picture import Array

if TYPE_CHECKING:
    from onnx import ModelProto

_MESSAGE_LIMIT = 2**31 - 1


def read(path: Path) -> Array:
    import onnx
    from google.protobuf.message import DecodeError

    from halfpixel._onnx.tensors import to_array

    try:
        tensor = onnx.load_tensor(path, format="protobuf")
    except DecodeError as error:
        raise ValueError("it is truncated, or is not an ONNX tensor") from error
    if onnx.external_data_helper.uses_external_data(tensor):
        onnx.external_data_helper.load_external_data_for_tensor(tensor, str(path.parent))
        tensor.data_location = onnx.TensorProto.DEFAULT
    return to_array(tensor)


def write(array: Array, file: BinaryIO) -> None:
    import onnx

    if array.nbytes > _MESSAGE_LIMIT:
        raise ValueError(f"a .pb file holds under 2 GiB, not {array.nbytes} bytes; write .npy")
    if array.dtype.kind in "SU":
        array = array.astype(object)
    file.write(onnx.numpy_helper.from_array(array).SerializeToString())


def read_model(path: Path, external_data: bool = True) -> "ModelProto":
    """onnx looks for external data beside the model."""
    import onnx
    from google.protobuf.message import DecodeError

    with reading(path):
        try:
            model = onnx.load_model(path, format="protobuf", load_external_data=external_data)
        except DecodeError as error:
            raise ValueError("it is truncated, or is not an ONNX model") from error
        if not model.HasField("graph"):
            raise ValueError("it is not an ONNX model: it has no graph")
        return model
