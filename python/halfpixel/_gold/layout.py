"""A case in ONNX's test layout."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from onnx import numpy_helper

from halfpixel._onnx.tensors import Array
from halfpixel._suite import Case

MODEL = "model.onnx"
DATA_SET = "test_data_set_"

# Each file's path within its case's folder, and its bytes.
Files = Iterator[tuple[str, bytes]]

_MESSAGE_LIMIT = 2**31 - 1


def tensor_path(role: str, index: int) -> str:
    return f"{DATA_SET}0/{role}_{index}.pb"


def tensor_bytes(array: Array, name: str) -> bytes:
    if array.nbytes > _MESSAGE_LIMIT:
        raise ValueError(
            f"{name!r} has {array.nbytes} bytes, but a .pb file holds under 2 GiB; "
            "use a smaller shape"
        )
    return bytes(numpy_helper.from_array(array, name).SerializeToString())


def _tensor_files(role: str, tensors: Mapping[str, Array]) -> Files:
    for index, (name, array) in enumerate(tensors.items()):
        yield tensor_path(role, index), tensor_bytes(array, name)


def input_files(case: Case) -> Files:
    yield MODEL, case.model.SerializeToString()
    yield from _tensor_files("input", case.inputs)


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def write_case(folder: Path, case: Case) -> None:
    write_files(folder, input_files(case))
    write_files(folder, _tensor_files("output", case.expected))
