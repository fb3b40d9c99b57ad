"""halfpixel deviation"""

from dataclasses import asdict
from typing import Annotated, Any

import typer

import halfpixel as hp
from halfpixel._cli.options import Json, Threads, examples
from halfpixel._cli.resize_options import takes_resize_options
from halfpixel._cli.samples import InputType, Shape, Source, read_sample
from halfpixel._cli.signals import ending_at_once
from halfpixel._text import to_json

EXAMPLES = examples(
    "deviation photo.jpg --sizes 224 224 --mode linear --like hw.json",
    "deviation --shape 480 640 --sizes 224 224 --mode linear --like opencv --json",
)


@takes_resize_options
def deviation(
    source: Source = None,
    *,
    like: Annotated[str, typer.Option(metavar="NAME|FILE", help="A profile or convention file.")],
    shape: Shape = None,
    input_dtype: InputType = None,
    options: dict[str, Any],
    as_json: Json = False,
    threads: Threads = None,
) -> None:
    """Measure a convention's worst error and mean bias in a Resize.

    They are measured against the answer, on IN or on seeded noise of the given --shape.
    """
    convention = hp.convention(like)
    x, options = read_sample(source, shape, input_dtype, options)
    with ending_at_once():
        result = hp.resize_deviation(x, like=convention, threads=threads, **options)
    if as_json:
        typer.echo(to_json({"convention": convention.name, **asdict(result)}))
        return
    place = f" at {list(result.worst_index)}" if result.worst_error else ""
    typer.echo(
        f"{convention.name} on {source or f'{x.dtype} noise'}: "
        f"{result.differing} of {result.elements} elements differ from the answer\n"
        f"worst error  {result.worst_error:.6g}{place}\n"
        f"mean error   {result.mean_error:.6g}\n"
        f"mean bias    {result.mean_bias:+.6g}"
    )
    if result.non_finite:
        typer.echo(f"these leave out {result.non_finite} with a NaN or an infinity")
