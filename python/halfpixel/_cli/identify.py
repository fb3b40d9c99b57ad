"""halfpixel identify"""

from pathlib import Path
from typing import Annotated

import typer

import halfpixel as hp
from halfpixel._cli.budget import FAILED
from halfpixel._cli.options import Json, examples
from halfpixel._cli.signals import ending_at_once
from halfpixel._text import to_json

EXAMPLES = examples("identify photo.jpg small.png", "identify photo.jpg small.png --json")


def identify(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A picture, .npy, .npz or .pb.")],
    result: Annotated[Path, typer.Argument(metavar="OUT", help="What was made from it.")],
    as_json: Json = False,
) -> None:
    """Find the package and the call that made one picture from another.

    The exit status is 0 if one is found, 1 if not, and 2 on bad input.
    """
    with ending_at_once():
        found = hp.identify(source, result)
    typer.echo(to_json(found.as_dict()) if as_json else str(found))
    if not found:
        raise typer.Exit(FAILED)
