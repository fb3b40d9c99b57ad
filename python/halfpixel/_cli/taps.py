"""halfpixel taps"""

from pathlib import Path
from typing import Annotated, Any

import typer

import halfpixel as hp
from halfpixel._cli.options import Json, Like, convention_of, examples
from halfpixel._cli.resize_options import takes_resize_options
from halfpixel._cli.samples import InputType, Shape, Source, read_sample
from halfpixel._cli.signals import ending_at_once
from halfpixel._files.access import check_destination, write_atomically
from halfpixel._studies import TapTable
from halfpixel._text import to_json

EXAMPLES = examples(
    "taps --shape 4 --sizes 7 --mode linear",
    "taps --shape 480 640 --sizes 224 224 --mode cubic --like hw.json -o taps.json",
    "taps photo.jpg --sizes 224 224 --mode linear --antialias --like pillow -o taps.csv",
)


def _as_csv(tables: list[TapTable]) -> str:
    """A row for each tap. An extrapolated output has one row, with no sample."""
    rows = ["axis,output,coordinate,sample,numerator,denominator"]
    for table in tables:
        for index, taps in enumerate(table.outputs):
            pairs = zip(taps.samples, taps.numerators, strict=True)
            ends = [f"{sample},{weight},{taps.denominator}" for sample, weight in pairs] or [",,"]
            rows += (f"{table.axis},{index},{taps.coordinate},{end}" for end in ends)
    return "\n".join(rows)


def _as_fields(table: TapTable) -> dict[str, Any]:
    outputs = [taps._asdict() | {"coordinate": str(taps.coordinate)} for taps in table.outputs]
    return {"axis": table.axis, "input_length": table.input_length, "outputs": outputs}


@takes_resize_options
def taps(
    source: Source = None,
    *,
    shape: Shape = None,
    input_dtype: InputType = None,
    options: dict[str, Any],
    like: Like = None,
    destination: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .csv or .json file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Export the exact tap tables of a Resize, as CSV or JSON."""
    if destination is not None:
        check_destination(destination, [Path(each) for each in (source, like) if each])
        extensions = [".json"] if as_json else [".json", ".csv"]
        if destination.suffix.lower() not in extensions:
            raise ValueError(f"{destination}: use the extension {' or '.join(extensions)}")
        as_json = destination.suffix.lower() == ".json"
    convention = convention_of(like)
    x, options = read_sample(source, shape, input_dtype, options)
    with ending_at_once():
        tables = hp.tap_tables(x, like=convention, **options)
    if as_json:
        text = to_json(
            {
                "convention": convention and convention.name,
                "choices": hp.resize_choices(x, like=convention, **options),
                "tables": [_as_fields(table) for table in tables],
            }
        )
    else:
        text = _as_csv(tables)
    if destination is None:
        typer.echo(text)
    else:
        write_atomically({destination: lambda file: file.writelines([text.encode(), b"\n"])})
