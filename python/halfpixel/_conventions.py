"""What like= takes: a profile's name, a convention file, or a dict of choices."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from halfpixel._native import Convention, choice_keys, make_convention, profile, profiles
from halfpixel._text import check_format_version, parse_json, printable

Like: TypeAlias = str | bytes | os.PathLike[str] | Mapping[str, Any] | Convention

FORMAT_VERSION = 2
_LARGEST_FILE = 1 << 20
_NOT_CHOICES = ("format_version", "name", "description")

# Plans are cached by the Convention object, so equal choices must give the same one.
_make = lru_cache(maxsize=1024)(make_convention)
_profile = cache(profile)


def convention(like: Like) -> Convention:
    """The convention that like= stands for. Passing it on saves reading a file at every call.

    `like` is a profile's name, such as "pillow" or "onnxruntime:cpu=vnni";
    the path of a convention file; or a dict with
    that file's keys, such as {"weight_bits": 8}. Raises ValueError, naming the key, on a bad one.
    """
    if isinstance(like, Convention):
        return like
    if isinstance(like, Mapping):
        return _from_fields(like, "custom")
    if not isinstance(like, str | bytes | os.PathLike):
        raise TypeError(
            "a convention must be a profile's name, a file's path, a dict of choices or a "
            f"Convention, not {type(like).__name__}"
        )
    text = os.fsdecode(like)
    path = Path(text)
    if not isinstance(like, os.PathLike):
        known = {each.name: each for each in profiles()}
        if text in known:
            return known[text]
        if text.partition(":")[0] in known and "=" in text and not path.is_file():
            return _profile(printable(text))
        if path.name == text and not path.suffix and not path.is_file():
            raise ValueError(
                f"{text!r} is neither a file nor a profile; the profiles are {', '.join(known)}"
            )
    return _from_file(path)


def fields_of(choices: Mapping[str, str], name: str) -> dict[str, Any]:
    """Of a convention file, with numbers and flags as JSON has them."""

    def plain(text: str) -> Any:
        with suppress(ValueError):
            return json.loads(text)
        return text

    return {"format_version": FORMAT_VERSION, "name": name} | {
        key: plain(text) for key, text in choices.items()
    }


@cache
def _keys() -> set[str]:
    return {key for key, _, _ in choice_keys()}


def _as_text(key: str, value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"{key} is {value!r}, but must be one name, number, true or false")
    return str(value)


def _from_fields(fields: Mapping[str, Any], default_name: str) -> Convention:
    version = _as_text("format_version", fields.get("format_version", FORMAT_VERSION))
    check_format_version(version, FORMAT_VERSION)
    if int(version) == 1 and fields.get("integer_length") is None:
        # Version 1 has the other default for this key, and a stored design keeps its bits.
        fields = {**fields, "integer_length": False}
    name = fields.get("name") or default_name
    if not isinstance(name, str):
        raise ValueError(f"name is {name!r}, but must be text")
    # JSON and file names may hold lone surrogates, which C++'s UTF-8 cannot.
    choices = [
        (printable(str(key)), printable(_as_text(key, value)))
        for key, value in fields.items()
        if key not in _NOT_CHOICES
        and not (value is None and str(key).rpartition(".")[2] in _keys())
    ]
    return _make(tuple(sorted(choices)), printable(name))


def _from_file(path: Path) -> Convention:
    from halfpixel._files.access import reading  # That package loads the picture codecs.

    with reading(path):
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError("it is far too large for a convention file")
        fields = parse_json(path.read_bytes())
        if not isinstance(fields, dict) or "format_version" not in fields:
            raise ValueError(
                f'a convention file is a JSON object with "format_version": {FORMAT_VERSION}'
            )
        return _from_fields(fields, path.stem)
