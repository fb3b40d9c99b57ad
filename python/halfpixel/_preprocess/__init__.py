"""preprocessor(): a model's preprocessing, from its config or from settings."""

import operator
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from halfpixel._native import PreprocessPlan
from halfpixel._observed import Array, as_array
from halfpixel._preprocess import hugging_face, timm
from halfpixel._text import decode, parse_json, printable

_CONFIG, _MODEL_CONFIG = "preprocessor_config.json", "config.json"
_PILLOW_MODES = ("1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK")
# What a config's value for a key implies, and so goes when a setting replaces it.
_DEPENDENT = {"resize": ("longest_edge", "size_rounding"), "rescale": ("factor",)}
_LARGEST_FILE = 1 << 24  # A config may list its model's labels.
_PLAN_HEADING = "halfpixel_preprocessor"


class Placement(NamedTuple):
    top: int
    left: int
    height: int
    width: int


def _is_pillows(picture: Any) -> bool:
    return hasattr(picture, "getbands")


def _pixels_of(picture: Any) -> Array:
    if not _is_pillows(picture):
        return as_array(picture, "a picture", "preprocess")
    if picture.mode not in _PILLOW_MODES:
        raise ValueError(f"preprocess: a picture has the mode {picture.mode}; convert it to RGB")
    has_alpha = "A" in picture.getbands() or picture.info.get("transparency") is not None
    mode = "RGBA" if has_alpha else "L" if picture.mode == "L" else "RGB"
    return np.asarray(picture if picture.mode == mode else picture.convert(mode))


def _as_text(value: Any) -> str:
    if isinstance(value, type | np.dtype):
        return np.dtype(value).name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return ",".join(map(_as_text, value))
    return printable(str(value).lower() if isinstance(value, bool) else str(value))


def _plan_of(settings: Mapping[str, Any]) -> PreprocessPlan:
    return PreprocessPlan.from_settings(
        {printable(key): _as_text(value) for key, value in settings.items() if value is not None}
    )


class Preprocessor:
    """Call it on a picture, or on a list of them, for a batch. Threads may share one."""

    def __init__(self, settings: Mapping[str, Any], threads: int | None) -> None:
        self._plan = self._plan_for_pillow = _plan_of(settings)
        self._threads = threads
        # transformers has Pillow blend a Pillow image, whatever its back end.
        if settings.get("alpha") == "over_white_float32":
            self._plan_for_pillow = _plan_of({**settings, "alpha": "over_white"})

    @property
    def settings(self) -> dict[str, str]:
        return self._plan.settings()

    def __call__(self, pictures: Any, out: Any = None) -> Any:
        """Each picture is a Pillow image, or uint8 with a height, a width and perhaps channels."""
        is_one = _is_pillows(pictures) or getattr(pictures, "ndim", None) in (0, 1, 2, 3)
        if isinstance(pictures, str | os.PathLike) or not (
            is_one or isinstance(pictures, Iterable)
        ):
            raise TypeError(f"preprocess: give pictures, not {type(pictures).__name__}")
        given = [pictures] if is_one else list(pictures)
        pixels = [_pixels_of(each) for each in given]
        blended = {
            _is_pillows(each)
            for each, array in zip(given, pixels, strict=True)
            if array.shape[2:] in ((2,), (4,))
        }
        if len(blended) > 1 and self._plan is not self._plan_for_pillow:
            raise ValueError(
                "preprocess: this config blends the alpha of Pillow images and of arrays in "
                "different ways; give a batch of one kind"
            )
        plan = self._plan_for_pillow if True in blended else self._plan
        return plan.run(pixels, out, self._threads)

    def placement(self, height: int, width: int) -> Placement:
        """Where a picture of this size lies in the output, once it is resized."""
        return Placement(*self._plan.placement(operator.index(height), operator.index(width)))

    def text(self) -> str:
        """The plan, as its file has it."""
        return self._plan.text()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the plan, for C, C++ or preprocessor() to read."""
        from halfpixel._files.access import write_texts  # That package loads the picture codecs.

        write_texts({Path(path): self.text()})

    def __reduce__(self) -> tuple[Any, ...]:
        return Preprocessor, (self.settings, self._threads)

    def __repr__(self) -> str:
        listed = ", ".join(f"{key}={value!r}" for key, value in self.settings.items())
        return f"preprocessor({listed})"


def _settings_of(fields: Any, like: str | None, model: Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(fields, Mapping):
        fields = fields.get("image_processor", fields)  # As in a processor_config.json.
    if isinstance(fields, Mapping) and timm.is_config(fields):
        return timm.settings_of(fields, like)
    if isinstance(fields, Mapping) and hugging_face.is_config(fields):
        return hugging_face.settings_of(fields, like, model)
    raise ValueError("it is no preprocessor_config.json of transformers, nor a config.json of timm")


def _object_in(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    from halfpixel._files.access import reading  # That package loads the picture codecs.

    if not path.is_file():
        return {}
    with reading(path):
        fields = parse_json(path.read_bytes())
    return fields if isinstance(fields, dict) else {}


def _config_in(folder: Path) -> Path:
    """In the order in which transformers looks."""
    if "image_processor" in _object_in(nested := folder / "processor_config.json"):
        return nested
    is_timms = not (folder / _CONFIG).exists() and (folder / _MODEL_CONFIG).exists()
    return folder / (_MODEL_CONFIG if is_timms else _CONFIG)


def _read(path: Path, like: str | None) -> dict[str, Any]:
    from halfpixel._files.access import reading

    path = _config_in(path) if path.is_dir() else path
    is_of_model = path.name in (_CONFIG, "processor_config.json")
    model = _object_in(path.with_name(_MODEL_CONFIG)) if is_of_model else {}
    with reading(path):
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError("it is far too large for a config")
        data = path.read_bytes()
        if not (text := decode(data)).lstrip().startswith(_PLAN_HEADING):
            return _settings_of(parse_json(data), like, model)
        if like is not None:
            raise ValueError("it is a plan, whose back end is fixed; leave like out")
        return dict(PreprocessPlan.from_text(text).settings())


def preprocessor(
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    *,
    like: str | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Preprocessor:
    """A model's preprocessing, with the bits that its own library gives.

    `config` is a preprocessor_config.json of transformers, a config.json of timm, either as a dict,
    their folder, or a plan file. `like` picks the library's back end: "pytorch" or "pillow".
    `settings`, such as dtype="float16", change the plan; with no config they are all of it, and
    `like` is any profile. A processor or a key that is not modelled raises ValueError.
    """
    if not isinstance(like, str | None):
        raise TypeError(f"preprocess: like must be a profile's name, not {type(like).__name__}")
    if config is None:
        own: dict[str, Any] = {"like": like}
    elif isinstance(config, Mapping):
        own = _settings_of(config, like, {})
    else:
        own = _read(Path(config), like)
    for key in settings.keys() & _DEPENDENT:
        if settings[key] != own.get(key):
            own |= dict.fromkeys(_DEPENDENT[key])
    if settings.get("resize") == "none":
        own["size"] = None
    return Preprocessor(own | settings, threads)
