"""halfpixel gold"""

import inspect
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from halfpixel._cli.filters import Limit, Seed, names_option, parse_names, takes_filters
from halfpixel._cli.options import (
    Like,
    by_input,
    convention_of,
    examples,
    number_list,
    parse_shape,
    takes_options,
)
from halfpixel._cli.resize_options import read_resize_options
from halfpixel._files.picture import notes
from halfpixel._text import count_of, printable, some_of

if TYPE_CHECKING:
    from halfpixel._gold.sources import Source
    from halfpixel._suite import Filters

EXAMPLES = examples(
    "gold vectors",
    "gold vectors --operator Resize --type uint8,int8 --layout nhwc --format hex",
    "gold vectors --shape 1 3 48 64 --sizes 1 3 20 30 --mode linear --like hw.json",
    "gold vectors --from model.onnx --shape x:1x3x64x64 --format raw,c",
)

_FORMATS = ("onnx", "raw", "hex", "c")
# The filters --mode and --type stand for the two that are left out.
_NODE_OPTIONS = {
    name: parameter
    for name, parameter in inspect.signature(read_resize_options).parameters.items()
    if name not in ("mode", "dtype")
}


def _stated_options(**given: Any) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value != _NODE_OPTIONS[name].default}


vars(_stated_options)["__signature__"] = inspect.Signature(list(_NODE_OPTIONS.values()))


def _source(
    model: Path | None, words: list[str], options: dict[str, Any], filters: "Filters", seed: int
) -> "Source":
    from halfpixel._gold import sources  # onnx is slow to import.

    shapes = {name: parse_shape("--shape", text) or () for name, text in by_input(words).items()}
    if options and (model or not shapes):
        flag = "--" + next(iter(options)).replace("_", "-")
        reason = "a model's nodes have their own" if model else "give --shape too"
        raise ValueError(f"{flag} describes the Resize that --shape makes; {reason}")
    if model:
        return sources.from_model(model, shapes, filters, seed)
    if not shapes:
        return sources.from_suite(filters, seed)
    if list(shapes) != [""]:
        raise ValueError("--shape names an input, which needs --from MODEL.onnx")
    mode = next((each for each in filters.modes or ["linear"] if each != "nearest"), "nearest")
    read = read_resize_options(**options, mode=mode)
    return sources.from_shape(shapes[""], {name: read[name] for name in options}, filters, seed)


@takes_options("options", _stated_options)
@takes_filters
def gold(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="New or empty, or one that gold has written.")
    ],
    *,
    formats: Annotated[
        list[str] | None, names_option("--format", "Also raw, hex or c, beside ONNX's layout.")
    ] = None,
    like: Like = None,
    seed: Seed = 0,
    filters: "Filters",
    limit: Limit = None,
    model: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL.onnx", help="Make vectors for this model's nodes."),
    ] = None,
    shapes: Annotated[
        list[str] | None,
        number_list(
            "Make vectors for a Resize of this input, with the options below. With --from, the "
            "shape of an input, as NAME:1x3x64x64.",
            "--shape",
        ),
    ] = None,
    options: dict[str, Any],
) -> None:
    """Write gold vectors: the suite, or cases for your own nodes."""
    from rich.console import Console
    from rich.progress import track

    from halfpixel._gold.writer import write_folder

    chosen = parse_names(formats, _FORMATS)
    if unknown := [name for name in chosen if name not in _FORMATS]:
        raise ValueError(f"there is no format {unknown[0]!r}; use {', '.join(_FORMATS)}")
    convention = convention_of(like)
    source = _source(model, shapes or [], options, filters, seed)
    console = Console(stderr=True)
    cases = track(
        islice(source.cases, limit),
        "Writing",
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    extras = [name for name in _FORMATS[1:] if name in chosen]
    written = write_folder(folder, cases, source.origin | {"limit": limit}, extras, convention)
    if left := list(written.unmodelled):
        reason = written.unmodelled[left[0]]
        notes.warning("left out %s, which --like does not model; %s", some_of(left), reason)
    total = written.operators.total()
    counts = ", ".join(f"{count:,} {name}" for name, count in written.operators.most_common())
    typer.echo(printable(f"{count_of(total, 'case')} in {folder}: {counts}"))
