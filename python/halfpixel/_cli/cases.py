"""Finds the files of a case: in ONNX's test layout, or as the options name them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from halfpixel._files.picture import notes


@dataclass(frozen=True)
class Case:
    model: Path
    inputs: list[Path] = field(default_factory=list)


def find_case(path: Path) -> Case:
    """`path` is a model, a folder with model.onnx, or one of that folder's data sets."""
    if not path.is_dir():
        return Case(path)
    is_set = path.resolve().name.startswith("test_data_set_")
    model = (path.resolve().parent if is_set else path) / "model.onnx"
    if not model.is_file():
        raise ValueError(
            f"{path} is no case folder, which holds model.onnx and test_data_set_0/input_0.pb"
        )
    data = path if is_set else path / "test_data_set_0"
    if not is_set and (path / "test_data_set_1").is_dir():
        notes.warning("%s was used; for another data set, give its folder", data)
    inputs: list[Path] = []
    while (following := data / f"input_{len(inputs)}.pb").exists():
        inputs.append(following)
    return Case(model, inputs)


def by_name(
    words: Sequence[str], names: Sequence[str], role: str, option: str = ""
) -> dict[str, Path]:
    """Each word is NAME=FILE, or a file for the first of `names` that has none yet."""
    files: dict[str, Path] = {}
    unnamed = []
    for word in words:
        name = max((each for each in names if word.startswith(f"{each}=")), key=len, default=None)
        if Path(word).exists() or "=" not in word:
            unnamed.append(Path(word))
        elif name is None:
            raise ValueError(
                f"{option or f'--{role}'} {word} is neither a file nor NAME=FILE with a name in "
                f"{list(names)}"
            )
        elif name in files:
            raise ValueError(f"the {role} {name!r} is given twice")
        else:
            files[name] = Path(word[len(name) + 1 :]).expanduser()
    free = [name for name in names if name not in files]
    if len(unnamed) > len(free):
        raise ValueError(f"the model has the {role}s {list(names)}, but got {len(words)} files")
    return files | dict(zip(free, unnamed, strict=False))
