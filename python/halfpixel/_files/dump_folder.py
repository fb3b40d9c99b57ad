"""A folder with a .npy file for each tensor of a run."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from halfpixel._files.access import writing
from halfpixel._onnx.tensors import Array

_LONGEST_STEM = 200


@contextmanager
def dump_folder(folder: Path) -> Iterator[Callable[[str, Array], None]]:
    """The folder appears whole, or not at all. It must be new or empty.

    In a file's name, each character but letters, digits and `_.-` is `_`. Where two tensors would
    then share a name, in any case, the later gets `~2`, and so on.
    """
    with writing(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise ValueError("it exists, and is no empty folder; name a new one")
        holder = Path(tempfile.mkdtemp(prefix=".halfpixel-", dir=folder.resolve().parent))
    stage = holder / "tensors"  # Unlike its holder, it has the usual permissions.
    counts: dict[str, int] = {}

    def write(name: str, array: Array) -> None:
        stem = re.sub(r"[^\w.-]|^\.", "_", name, flags=re.ASCII)[:_LONGEST_STEM]
        counts[stem.lower()] = count = counts.get(stem.lower(), 0) + 1
        if array.dtype.kind == "V":  # NumPy's files have no types of under 8 bits, or float8.
            array = array.astype(np.int8 if "int" in array.dtype.name else np.float32)
        with writing(folder):
            file = stage / (f"{stem}.npy" if count == 1 else f"{stem}~{count}.npy")
            np.save(file, np.array(array, order="C"))

    try:
        stage.mkdir()
        yield write
        with writing(folder):
            stage.replace(folder.resolve())
    finally:
        shutil.rmtree(holder, ignore_errors=True)
