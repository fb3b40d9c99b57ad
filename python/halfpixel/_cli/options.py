"""What commands share: lists of numbers, common options and the examples in --help."""

import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

_Number = TypeVar("_Number", int, float)

_LIST_METAVAR = "N..."
_NUMBERS = re.compile(r"(?:[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf(?:inity)?)(?![^,\s])|[,\s])+", re.I)

Threads = Annotated[
    int | None,
    typer.Option(min=1, max=2**31 - 1, metavar="N", help="Use at most this many threads."),
]


def examples(*commands: str) -> str:
    """The backspace keeps Typer from rewrapping the lines."""
    return "\n".join(["\b", "Examples:", *(f"halfpixel {command}" for command in commands)])


def number_list(description: str) -> Any:
    """An option that takes any count of numbers, in a NumberListCommand."""
    return typer.Option(metavar=_LIST_METAVAR, help=description)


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
