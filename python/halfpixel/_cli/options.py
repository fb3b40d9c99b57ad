"""What commands share: lists of numbers, common options and the examples in --help."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, TypeVar

import numpy as np
import typer
from typer.core import TyperCommand

import halfpixel as hp

_Number = TypeVar("_Number", int, float)

_Command = Callable[..., None]

_LIST_METAVAR = "N..."
_NUMBERS = re.compile(r"(?:[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf(?:inity)?)(?![^,\s])|[,\s])+", re.I)

Threads = Annotated[
    int | None,
    typer.Option(min=1, max=2**31 - 1, metavar="N", help="Use at most this many threads."),
]
Like = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help="A profile, such as pillow, or a convention file, whose bits to give.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


Against = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|PROFILE", help="Judge against this design's bits; any other bit fails."
    ),
]


def convention_of(like: str | None) -> hp.Convention | None:
    return None if like is None else hp.convention(like)


def name_option(description: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="NAME", help=description)


def element_type(option: str, name: str | None) -> np.dtype[Any] | None:
    if name is None:
        return None
    import ml_dtypes  # noqa: F401 - It gives NumPy the name bfloat16, and is slow to import.

    try:
        return np.dtype(name)
    except (TypeError, SyntaxError):
        raise ValueError(f"{option} is {name!r}; name a type such as uint8 or float32") from None


def examples(*commands: str) -> str:
    """The backspace keeps Typer from rewrapping the lines."""
    return "\n".join(["\b", "Examples:", *(f"halfpixel {command}" for command in commands)])


def number_list(description: str, *flags: str) -> Any:
    """An option that takes any count of numbers, in a NumberListCommand."""
    return typer.Option(*flags, metavar=_LIST_METAVAR, help=description)


def parse_numbers(
    option: str, text: str | None, kind: Callable[[str], _Number]
) -> list[_Number] | None:
    if text is None:
        return None
    wanted = "whole numbers" if kind is int else "numbers"
    try:
        numbers = [kind(word) for word in text.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if not numbers:
        raise ValueError(f"{option} takes {wanted} separated by spaces or commas, not {text!r}")
    return numbers


def parse_shape(option: str, text: str | None) -> tuple[int, ...] | None:
    lengths = parse_numbers(option, text and text.replace("x", ","), int)
    if lengths and min(lengths) < 0:
        raise ValueError(f"{option} has a negative length: {lengths}")
    return None if lengths is None else tuple(lengths)


def by_input(words: Sequence[str]) -> dict[str, str]:
    """The lengths of each --shape NAME:LENGTHS, by the name, which is empty if none is given."""
    shapes: dict[str, str] = {}
    for word in words:
        name, _, lengths = word.rpartition(":")
        if name in shapes:
            raise ValueError(f"--shape is given twice{f' for {name!r}' * bool(name)}")
        shapes[name] = lengths
    return shapes


def takes_options(parameter: str, read: Callable[..., Any]) -> Callable[[_Command], _Command]:
    """Typer sees the parameters of `read` in place of `parameter`, which gets what that returns."""
    shared = inspect.signature(read).parameters

    def decorate(command: _Command) -> _Command:
        parameters = [
            each.replace(kind=each.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for each in (shared.values() if name == parameter else [own])
        ]

        @wraps(command)
        def wrapper(**given: Any) -> None:
            value = read(**{name: given.pop(name) for name in shared})
            command(**given, **{parameter: value})

        vars(wrapper)["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
        return wrapper

    return decorate


class NumberListCommand(TyperCommand):
    """Typer's options take a fixed count of words, so a run of numbers is joined into one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        lists = {
            name
            for option in self.params
            if option.metavar == _LIST_METAVAR
            for name in option.opts
        }
        joined: list[str] = []
        for word in args:
            if joined and joined[-1].partition("=")[0] in lists and _NUMBERS.fullmatch(word):
                joined[-1] += ("," if "=" in joined[-1] else "=") + word
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)
