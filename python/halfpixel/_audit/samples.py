"""Real data for a model's inputs or outputs: one sample, or a folder of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import onnx

from halfpixel import _files as files
from halfpixel._files.picture import notes
from halfpixel._onnx.tensors import Array, check_declaration, declared_shape
from halfpixel._text import natural_order, some_of

# Each is read when it is needed, so that memory holds one at a time.
Sample = Callable[[], Mapping[str, Array]]
Declarations = Mapping[str, onnx.ValueInfoProto]


@dataclass(frozen=True)
class Samples:
    each: Sequence[Sample] = ()
    files: Sequence[Path] = field(default_factory=list)


def checked_input(info: onnx.ValueInfoProto, x: Array) -> Array:
    check_declaration(info, x)
    return x.astype(x.dtype.newbyteorder("="), order="C", copy=False)


def _entries(folder: Path) -> list[Path]:
    shown = [each for each in folder.iterdir() if not each.name.startswith(".")]
    return sorted(shown, key=lambda each: natural_order(each.name))


def _in_sample_folder(folder: Path, name: str, place: str) -> Path | None:
    """Under the tensor's name, or by its place as in ONNX's test layout."""
    known = filter(files.is_known, _entries(folder))
    return next((each for each in known if each.stem in (name, place)), None)


def _files_of(path: Path, name: str, place: str) -> list[Path]:
    """One for each sample."""
    if not path.is_dir():
        return [path]
    if own := _in_sample_folder(path, name, place):
        others = [it for it in _entries(path) if it.stem.startswith(place.rstrip("0123456789"))]
        if own.stem == name or own.suffix == ".pb" or len(others) == 1:
            return [own]
    entries = _entries(path)
    inner = [_in_sample_folder(each, name, place) for each in entries if each.is_dir()]
    if any(inner):
        if not all(inner):
            raise ValueError(f"not every folder in {path} has a file for {name!r}")
        return list(filter(None, inner))
    found = [each for each in entries if each.is_file() and files.is_known(each)]
    if not found:
        raise ValueError(f"{path} holds no .npy, .npz or .pb file, and no picture")
    if others := [each for each in entries if each not in found]:
        notes.warning("in %s, these are no samples: %s", path, some_of([it.name for it in others]))
    return found


def _read(paths: Mapping[str, Path], infos: Declarations, role: str) -> dict[str, Array]:
    arrays = {}
    for name, path in paths.items():
        arrays[name] = files.read_array(path, name, declared_shape(infos[name]))
        try:
            if role == "input":
                arrays[name] = checked_input(infos[name], arrays[name])
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}: {error}") from None
    return arrays


def samples_in(paths: Mapping[str, Path], infos: Declarations, role: str) -> Samples:
    """`role` is "input" or "output". One .npz file, or one folder, may serve every tensor."""
    places = {name: f"{role}_{index}" for index, name in enumerate(infos)}
    listed = {name: _files_of(path, name, places[name]) for name, path in paths.items()}
    if len(paths) == 1:
        ((given, path),) = paths.items()
        for name in infos.keys() - paths.keys():
            first = listed[given][0]
            if first.suffix.lower() == ".npz":
                listed |= {name: listed[given]} if name in files.names_in_archive(first) else {}
            elif path.is_dir() and _in_sample_folder(first.parent, name, places[name]):
                listed[name] = _files_of(path, name, places[name])
    counts = {name: len(each) for name, each in listed.items()}
    count = max(counts.values(), default=0)
    if set(counts.values()) - {1, count}:
        raise ValueError(f"the {role}s have different numbers of samples: {counts}")
    rows = [{name: it[index % len(it)] for name, it in listed.items()} for index in range(count)]
    return Samples(
        [partial(_read, row, infos, role) for row in rows],
        [path for each in listed.values() for path in each],
    )
