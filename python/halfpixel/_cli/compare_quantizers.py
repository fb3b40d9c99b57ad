"""halfpixel compare-quantizers"""

from dataclasses import asdict
from typing import Annotated

import numpy as np
import typer

import halfpixel as hp
from halfpixel._cli.options import Json, examples, name_option
from halfpixel._cli.signals import ending_at_once
from halfpixel._text import to_json

EXAMPLES = examples(
    "compare-quantizers openvino --scale 0.039215686 --zero-point 23 --dtype int8",
    "compare-quantizers onnxruntime pytorch --scale 0.1 --json",
)

_ANSWER = "answer"


def compare_quantizers(
    first: Annotated[
        str, typer.Argument(metavar="FIRST", help="A profile, a convention file, or 'answer'.")
    ],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="Likewise.")] = _ANSWER,
    *,
    scale: Annotated[float, typer.Option(metavar="X", help="It is rounded to float32.")],
    zero_point: Annotated[int, typer.Option(metavar="N", help="In the output's type.")] = 0,
    dtype: Annotated[str, name_option("The output's type.")] = "uint8",
    as_json: Json = False,
) -> None:
    """List every float32 input on which two QuantizeLinears differ."""
    pair = [None if name == _ANSWER else hp.convention(name) for name in (first, second)]
    with ending_at_once():
        intervals = hp.compare_quantizers(pair[0], pair[1], scale, zero_point, output_dtype=dtype)
    names = [_ANSWER if each is None else each.name for each in pair]
    total = sum(each.count for each in intervals)
    if as_json:
        rows = [asdict(each) for each in intervals]
        typer.echo(
            to_json({"first": names[0], "second": names[1], "count": total, "intervals": rows})
        )
        return
    if not intervals:
        typer.echo(f"{names[0]} and {names[1]} agree on every float32 input")
        return
    table = [("from", "to", "inputs", *names)]
    for each in intervals:
        ends = str(np.float32(each.low)), str(np.float32(each.high))
        table.append((*ends, str(each.count), f"{each.first:g}", f"{each.second:g}"))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    typer.echo(
        f"{names[0]} and {names[1]} differ on {total} float32 inputs, "
        f"in {len(intervals)} interval{'s' * (len(intervals) > 1)}"
    )
    typer.echo("\n".join("  ".join(map(str.rjust, row, widths)) for row in table))
