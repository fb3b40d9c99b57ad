"""The options that narrow the suite, for any command."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from halfpixel._cli.options import takes_options

if TYPE_CHECKING:
    from halfpixel._suite import Filters

Seed = Annotated[
    int, typer.Option(min=0, max=2**63 - 1, metavar="N", help="Another seed gives other cases.")
]
Limit = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Only the first N cases, which are diverse.")
]


def names_option(flag: str, description: str) -> Any:
    return typer.Option(flag, metavar="NAMES", help=description)


def parse_names(words: list[str] | None, known: tuple[str, ...]) -> tuple[str, ...]:
    """From an option that is repeated, or has commas. An unknown name is kept, to be refused."""

    def key(name: str) -> str:
        return name.lower().replace("_", "").replace("-", "")

    spellings = {key(name): name for name in known}
    names = (name.strip() for word in words or () for name in word.split(","))
    return tuple(dict.fromkeys(spellings.get(key(name), name) for name in names))


def _read(
    operators: Annotated[
        list[str] | None,
        names_option("--operator", "Only these operators, such as Resize,QuantizeLinear."),
    ] = None,
    types: Annotated[
        list[str] | None, names_option("--type", "Only these element types, such as uint8,float16.")
    ] = None,
    modes: Annotated[
        list[str] | None,
        names_option("--mode", "Only nearest, linear, cubic, per-tensor, per-axis or blocked."),
    ] = None,
    layouts: Annotated[
        list[str] | None, names_option("--layout", "Only these layouts, such as nchw or nhwc.")
    ] = None,
    max_elements: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The most elements in an input or an output."),
    ] = None,
) -> "Filters":
    from halfpixel import _suite as suite  # onnx is slow to import.

    return suite.Filters(
        parse_names(operators, suite.OPERATORS),
        parse_names(types, suite.TYPES),
        parse_names(modes, suite.MODES),
        parse_names(layouts, suite.LAYOUTS),
        max_elements,
    )


# The command's parameter `filters`, annotated as "Filters", stands for the options above.
takes_filters = takes_options("filters", _read)
