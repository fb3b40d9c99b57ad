"""halfpixel explain"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from halfpixel import _files as files
from halfpixel._check.results import Budget
from halfpixel._cli.budget import FAILED, takes_budget
from halfpixel._cli.cases import Case, by_name, find_case
from halfpixel._cli.options import (
    Against,
    Json,
    Threads,
    convention_of,
    examples,
    number_list,
    parse_shape,
)
from halfpixel._cli.signals import ending_at_once
from halfpixel._explanation import Explanation
from halfpixel._files.picture import Array
from halfpixel._files.protobuf import read_model
from halfpixel._text import to_json

if TYPE_CHECKING:
    from halfpixel._files.dumps import Dump
    from halfpixel._onnx.graph import Graph

EXAMPLES = examples(
    "explain model.onnx --input x.npy --output y.npy",
    "explain model.onnx --input x.npy --output dump.hex --strict",
    "explain model.onnx --input x.npy --output y.bin --max-error 1 --max-bias 0.05",
    "explain cases/resize_0 y.txt --fail-on truncation --json",
)

_FORMAT_HELP = (
    "decimal, hex, base2, raw, raw-big-endian, raw-packed, raw-unpacked or pb, if the file leaves "
    "it open."
)


def _input_files(case: Case, words: list[str], graph: "Graph") -> dict[str, Path]:
    """Those of the options replace those of the case."""
    optional = [name for name in graph.input_names if name not in graph.required_names]
    order = graph.required_names + optional
    listed = graph.input_names if len(case.inputs) == len(order) else order
    paths = dict(zip(listed, case.inputs, strict=False))
    paths |= by_name(words, graph.input_names if len(words) == len(order) else order, "input")
    for name in graph.required_names:
        if name not in paths:
            raise ValueError(f"the model's input {name!r} has no file; give --input FILE for each")
    return paths


def _read_inputs(
    paths: dict[str, Path], graph: "Graph", shape: tuple[int, ...] | None, form: str | None
) -> dict[str, "Dump"]:
    from halfpixel._files.dumps import Expected, read_dump

    dumps = {}
    for name, path in paths.items():
        dtype, declared = graph.declared(name)
        known = None if declared is None else tuple(declared)
        given = shape if name == graph.input_names[0] else None
        dumps[name] = read_dump(path, Expected("input", dtype, given or known, form, name=name))
    return dumps


def _offer_separating(array: Array, path: Path | None, tensor: str) -> str:
    """Writes it only where the user has asked for it. Returns a note."""
    then = f"run the runtime with it as {tensor!r}, and explain that output"
    if path is None:
        suffix = "npy" if array.dtype.type.__module__ == "numpy" else "pb"
        return f"--separating-input FILE.{suffix} writes the separating input; {then}"
    files.write({path: array})
    return f"wrote {path}; {then}"


def _digit_notes(dumps: dict[Path, "Dump"], effect: str) -> list[str]:
    return [
        f"{path}: its floats have at most {dump.digits} significant digits, too few to be sure "
        f"of their bits, {effect}; .npy or hex avoids this"
        for path, dump in dumps.items()
        if dump.digits
    ]


def _show(
    explanation: Explanation,
    reasons: list[str],
    written: Path | None,
    allow_unjudged: bool,
    as_json: bool,
) -> None:
    unjudged = int(explanation.verdict == "unjudged")
    if as_json:
        fields: dict[str, Any] = {"passed": not reasons, "failures": reasons, "unjudged": unjudged}
        fields |= explanation.as_dict() | {"separating_input": written and str(written)}
        typer.echo(to_json(fields))
    else:
        outcome = [f"fails: {reason}" for reason in reasons] or ["passes"]
        if unjudged and not allow_unjudged:
            outcome[-1] += "; --allow-unjudged accepts that"
        elif unjudged and not reasons:
            outcome[-1] += ", with 1 output unjudged"
        typer.echo("\n".join([str(explanation), *outcome]))


@takes_budget
def explain(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="MODEL.onnx|CASE", help="A model, or a folder in ONNX's test layout."
        ),
    ],
    listed: Annotated[
        list[str] | None, typer.Argument(metavar="OUTPUT", help="The same as --output.")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", "-i", metavar="[NAME=]FILE", help="Once for each input."),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="[NAME=]FILE",
            help="What the runtime gave: .npy, .pb, raw binary, or decimal or hex text.",
        ),
    ] = None,
    *,
    budget: Budget,
    against: Against = None,
    as_json: Json = False,
    separating_input: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write an input that tells causes apart."),
    ] = None,
    input_shape: Annotated[
        str | None, number_list("The first input's shape, if file and model leave it open.")
    ] = None,
    output_shape: Annotated[
        str | None, number_list("The shape of a flat output, if it is not the answer's.")
    ] = None,
    input_format: Annotated[str | None, typer.Option(metavar="NAME", help=_FORMAT_HELP)] = None,
    output_format: Annotated[str | None, typer.Option(metavar="NAME", help=_FORMAT_HELP)] = None,
    threads: Threads = None,
) -> None:
    """Judge a runtime's output, and say why it differs from the answer.

    The exit status is 0 if it passes, 1 if it fails or is unjudged, and 2 on bad input.
    """
    # onnx and ml_dtypes are slow to import.
    from halfpixel._files.dumps import Expected, read_dump
    from halfpixel._gold.manifest import design_of
    from halfpixel._onnx.graph import Graph
    from halfpixel._onnx.judging import Run

    if not (outputs := [*(listed or []), *(outputs or [])]):
        raise ValueError("give the output to judge, with --output FILE")
    case = find_case(source)
    graph = Graph(read_model(case.model))
    input_paths = _input_files(case, inputs or [], graph)
    output_paths = by_name(outputs, graph.output_names, "output")
    if separating_input:
        sources = [case.model, *input_paths.values(), *output_paths.values()]
        files.check_destinations([separating_input], sources)

    given = _read_inputs(
        input_paths, graph, parse_shape("--input-shape", input_shape), input_format
    )
    design = convention_of(against) or (design_of(source) if source.is_dir() else None)
    with ending_at_once():
        run = Run(graph, {name: dump.array for name, dump in given.items()}, threads, design)
    shape = parse_shape("--output-shape", output_shape)
    observed = {}
    for name, path in output_paths.items():
        answer = np.asarray(run.answer(name))
        own_shape = (shape if answer.ndim else None) or answer.shape
        expected = Expected("output", answer.dtype, own_shape, output_format, name=name)
        observed[name] = read_dump(path, expected)
    uncertainty = next(iter(observed.values())).uncertainty
    arrays = {name: dump.array for name, dump in observed.items()}
    with ending_at_once():
        explanation = run.explain(arrays, uncertainty)

    reasons = explanation.failures(**asdict(budget))
    notes = [note for dump in (*given.values(), *observed.values()) for note in dump.notes]
    if explanation.verdict != "exact":
        notes += _digit_notes(
            {input_paths[name]: dump for name, dump in given.items()},
            "so the runtime may have had another input",
        )
        notes += _digit_notes(
            {output_paths[name]: dump for name, dump in observed.items()},
            "so the bound was widened by a unit of the last digit",
        )
    notes += explanation.notes
    written = None
    if (array := explanation.separating_input) is not None:
        notes.append(_offer_separating(array, separating_input, run.judged_input))
        written = separating_input
    _show(replace(explanation, notes=notes), reasons, written, budget.allow_unjudged, as_json)
    if reasons:
        raise typer.Exit(FAILED)
