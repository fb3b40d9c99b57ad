"""Reads cases from a gold folder, or from any folder in ONNX's test layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx

from halfpixel import _files as files
from halfpixel._files.picture import notes
from halfpixel._files.protobuf import read_model
from halfpixel._gold.checksums import CHECKSUMS, digest, read_checksums
from halfpixel._gold.layout import DATA_SET, MODEL
from halfpixel._gold.manifest import holds_suite, read_manifest
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.schemas import SPELLINGS, full_name, is_ours
from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import DEQUANTIZER
from halfpixel._schemas import SCHEMAS
from halfpixel._suite import OPERATORS, Case, Skipped, case_of
from halfpixel._text import natural_order, some_of

# What a device is given. It may well write its outputs over the others.
_GIVEN = re.compile(r"\w+/(model\.onnx|params\.txt|x\.bin|x\.hex|test_data_set_0/input_\d+\.pb)")


def _in_order(paths: Iterator[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: natural_order(path.name))


def _model_in(folder: Path) -> Path | None:
    """Model zoos name the file after the model."""
    if (folder / MODEL).exists():
        return folder / MODEL
    models = list(folder.glob("*.onnx"))
    return models[0] if len(models) == 1 and any(folder.glob(f"{DATA_SET}*")) else None


def _models_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The model of each case, and any model that lies in a folder with no case under it."""
    seen.add(folder.resolve())  # Links may form a loop.
    if model := _model_in(folder):
        yield model
    elif any(folder.glob(f"{DATA_SET}*")):
        raise ValueError(f"{folder} has test data, but no {MODEL}")
    else:
        models: list[Path] = []
        for path in _in_order(folder.iterdir()):
            is_hidden = path.name.startswith(".") or path.name == "__MACOSX"
            if path.is_dir() and not is_hidden and path.resolve() not in seen:
                models += _models_under(path, seen)
        yield from models or _in_order(folder.glob("*.onnx"))[:1]


def _is_judged(node: onnx.NodeProto, nodes: Sequence[onnx.NodeProto]) -> bool:
    """An operator that runs as a unit is ours only where something is dequantized."""
    if is_ours(node) or full_name(node) not in SPELLINGS:
        return is_ours(node)
    is_quantized = any(each.op_type == DEQUANTIZER for each in nodes)
    return is_quantized or not SPELLINGS[full_name(node)][0].unit_of


def _why_no_single_layer(model: onnx.ModelProto) -> str:
    try:
        graph = Graph(model)
    except (TypeError, ValueError) as error:
        return str(error)
    steps = graph.wiring.steps_for(graph.output_names, None)
    count = sum(SCHEMAS[step.unit.middle.operator].is_layer for step in steps)
    return f"it has {count} layers, and a case is judged as one" if count > 1 else ""


def _skipped(path: Path, name: str, model: onnx.ModelProto) -> Skipped | None:
    nodes = [node for node in model.graph.node if node.op_type != "Constant"]
    ours = tuple(dict.fromkeys(node.op_type for node in nodes if _is_judged(node, nodes)))
    others = list(dict.fromkeys(node.op_type for node in nodes if node.op_type not in ours))
    if others or not ours:
        reason = f"it has other operators than halfpixel's: {some_of(others) or 'Constant'}"
        return Skipped(name, ours, reason)
    if not all(map(is_ours, nodes)) and (reason := _why_no_single_layer(model)):
        return Skipped(name, ours, reason)
    if path != _model_in(path.parent):
        return Skipped(name, ours, f"{path} has no {DATA_SET}0 beside it")
    return None


def _inputs(data_set: Path, model: onnx.ModelProto) -> dict[str, Array] | list[Array]:
    """By name if the tensors have the model's names, as ONNX Runtime's runner takes them."""
    paths = _in_order(data_set.glob("input_*.pb"))
    arrays = [files.as_array(files.read(path)) for path in paths]
    known = {info.name for info in model.graph.input}
    if len(known) > 1:
        names = [onnx.load_tensor(path, format="protobuf").name for path in paths]
        if len(known.intersection(names)) == len(names):
            return dict(zip(names, arrays, strict=True))
    return arrays


def _cases_in(folder: Path, name: str, model: onnx.ModelProto, only: Path | None) -> Iterator[Case]:
    data_sets = _in_order(path for path in folder.glob(f"{DATA_SET}*") if path.is_dir())
    if not data_sets:
        raise ValueError(f"{folder} has a model, but no {DATA_SET}0")
    for data_set in [only] if only else data_sets:
        inputs = _inputs(data_set, model)
        label = name if len(data_sets) == 1 else f"{name}/{data_set.name}"
        try:
            case = case_of(model, inputs, label)
        except (TypeError, ValueError) as error:
            raise ValueError(f"cannot run {data_set}: {error}") from error
        yield replace(case, data_set=data_set, is_users=True)


def _as_listed(
    cases: list[Case | Skipped], manifest: dict[str, Any], changed: list[str]
) -> list[Case | Skipped]:
    """In the manifest's order, and with what it says of each. Cases that were added come last."""
    rest = {case.name: case for case in cases}
    # A case that has gained a data set is there under the names of its data sets.
    folders = {name.partition("/")[0] for name in rest}
    listed: list[Case | Skipped] = []
    for entry in manifest["cases"]:
        name = entry["name"]
        if isinstance(case := rest.get(name), Case):
            del rest[name]
            listed.append(
                replace(
                    case,
                    features=tuple(entry["features"]),
                    rules=tuple(entry["rules"]),
                    left_open=tuple(entry["left_open"]),
                    is_users=not holds_suite(manifest) or f"{name}/{MODEL}" in changed,
                )
            )
        elif name not in folders:
            operator = entry.get("operator")
            operators = (operator,) if operator in OPERATORS else OPERATORS
            listed.append(
                Skipped(name, operators, "the manifest lists it, but the folder lacks it")
            )
    return [*listed, *rest.values()]


def _changed_files(folder: Path) -> list[str]:
    if not (folder / CHECKSUMS).is_file():
        return []
    return [
        name
        for name, written in read_checksums(folder).items()
        if _GIVEN.fullmatch(name) and (folder / name).is_file() and digest(folder / name) != written
    ]


def read_folder(folder: Path) -> list[Case | Skipped]:
    """`folder` holds cases at any depth, or is a case, or one of a case's data sets.

    The folder's own outputs are not read: each case expects the answer.
    """
    if not folder.is_dir():
        reason = "it is not a folder" if folder.exists() else "there is no such folder"
        raise ValueError(f"cannot read {folder}: {reason}")
    only = folder if folder.resolve().name.startswith(DATA_SET) else None
    root = folder.resolve().parent if only else folder
    manifest = read_manifest(root)
    cases: list[Case] = []
    skipped: list[Skipped] = []
    for path in _models_under(root, set()):
        name = (
            root.resolve().name if path.parent == root else path.parent.relative_to(root).as_posix()
        )
        model = read_model(path)
        if left_out := _skipped(path, name, model):
            skipped.append(left_out)
        else:
            cases += _cases_in(path.parent, name, model, only)
    if not cases:
        raise ValueError(
            f"{folder} has no case that can be judged; of {skipped[0].name}, {skipped[0].reason}"
            if skipped
            else f"{folder} has no cases; each is a folder with {MODEL} and {DATA_SET}0/input_0.pb"
        )
    if not manifest:
        return [*cases, *skipped]
    # A device that ran x.bin would be blamed for an edit to input_0.pb, and the reverse.
    if changed := _changed_files(root):
        notes.warning(
            "changed since gold wrote them: %s; outputs are judged on the .onnx and .pb files "
            "as they are now",
            some_of(changed),
        )
    return _as_listed([*cases, *skipped], manifest, changed)
