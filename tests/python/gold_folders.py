"""Reads what `halfpixel gold` wrote, with none of its own code."""

import json
from pathlib import Path

import onnx


def manifest(folder):
    return json.loads(Path(folder, "manifest.json").read_text())


def tensor(path):
    return onnx.numpy_helper.to_array(onnx.load_tensor(path))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
