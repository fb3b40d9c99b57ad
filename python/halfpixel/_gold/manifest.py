"""manifest.json: what each case of a gold folder is, and how to judge an output of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from halfpixel._conventions import convention
from halfpixel._files.access import reading
from halfpixel._gold.flat import FlatCase, type_name
from halfpixel._gold.layout import MODEL, tensor_path
from halfpixel._native import Convention, profiles
from halfpixel._onnx.tensors import Array
from halfpixel._suite import Case
from halfpixel._text import check_format_version, parse_json

MANIFEST = "manifest.json"
FORMAT = "halfpixel-gold"
FORMAT_VERSION = 1

_LISTS = ("features", "rules", "left_open")


def _tensors(role: str, tensors: Mapping[str, Array]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "type": type_name(array.dtype),
            "shape": list(array.shape),
            "file": tensor_path(role, index),
        }
        for index, (name, array) in enumerate(tensors.items())
    ]


def entry_of(case: Case, flat: FlatCase, bounded: bool) -> dict[str, Any]:
    return {
        "name": case.name,
        "operator": case.operator,
        "opset": case.opset,
        "attributes": flat.settings,
        "inputs": _tensors("input", case.inputs),
        "outputs": _tensors("output", case.expected),
        "bounds": {"min": "y_min.pb", "max": "y_max.pb"} if bounded else None,
        "open": bool(case.left_open),
        **{key: list(getattr(case, key)) for key in _LISTS},
    }


def holds_suite(manifest: Mapping[str, Any]) -> bool:
    """Or else cases for the user's own nodes."""
    return "shape" not in manifest and "model" not in manifest


def design_of(folder: Path) -> Convention | None:
    """That whose bits `gold --like` wrote into the folder, or into the one that holds this case."""
    if (folder / MODEL).is_file():
        folder = folder.resolve().parent
    manifest = read_manifest(folder) or {}
    if not (name := manifest.get("like")):
        return None
    with reading(folder / MANIFEST):
        choices = manifest.get("like_choices") or {}
        if not isinstance(name, str) or not isinstance(choices, dict):
            raise ValueError("its like must be a name, and its like_choices an object")
        if not choices and name.partition(":")[0] in {each.name for each in profiles()}:
            return convention(name)
        # Suite version 1 came with version 1 of the convention file, whose defaults differ.
        version = {"format_version": 1} if manifest.get("suite_version") == 1 else {}
        return convention({**choices, **version, "name": name})


def _is_entry(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("name"), str)
        and all(isinstance(entry.get(key), list) for key in _LISTS)
        and all(isinstance(item, str) for key in _LISTS for item in entry[key])
    )


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None if the folder has none, or that of another program."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    with reading(path):
        fields = parse_json(path.read_bytes())
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            return None
        check_format_version(str(fields.get("format_version")), FORMAT_VERSION)
        cases = fields.get("cases")
        if not isinstance(cases, list) or not all(map(_is_entry, cases)):
            raise ValueError(f"each of its cases needs a name, and the lists {', '.join(_LISTS)}")
        return fields
