"""halfpixel audit"""

import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from halfpixel import _files as files
from halfpixel._cli.budget import FAILED, AllowUnjudged
from halfpixel._cli.cases import by_name
from halfpixel._cli.options import Json, by_input, examples, number_list
from halfpixel._files.access import check_destination, write_atomically
from halfpixel._files.picture import Array

if TYPE_CHECKING:
    from halfpixel._audit.subject import Subject

EXAMPLES = examples(
    "audit model.onnx",
    "audit model.onnx --against pytorch --runtime onnxruntime",
    "audit model.onnx --runtime onnxruntime --input x.npy --report audit.html",
    "audit model.onnx --fix portable.onnx",
)


def _read_feeds(subject: "Subject", words: list[str]) -> tuple[dict[str, Array], list[Path]]:
    from halfpixel._model.inputs import required_inputs
    from halfpixel._onnx.tensors import check_declaration, declared_shape

    inputs = required_inputs(subject.model.graph)
    paths = by_name(words, list(inputs), "input")
    feeds = {}
    for name, path in paths.items():
        x = files.read_array(path, name, declared_shape(inputs[name]))
        check_declaration(inputs[name], x)
        feeds[name] = x.astype(x.dtype.newbyteorder("="), order="C", copy=False)
    return feeds, list(paths.values())


def _check_destinations(
    subject: "Subject", reports: list[Path], fix: Path | None, inputs: list[Path]
) -> None:
    from halfpixel._report.audit import FORMATS

    for path in reports:
        if path.suffix.lower() not in FORMATS:
            raise ValueError(f"cannot write {path}: a report's name ends in .html or .json")
    written = [*reports, *filter(None, [fix])]
    for path in written:
        check_destination(path, [subject.path, *subject.data_files, *inputs])
    if len({path.resolve() for path in written}) < len(written):
        raise ValueError("two outputs name the same file")
    if fix and subject.data_files and fix.parent.resolve() != subject.path.parent.resolve():
        raise ValueError(
            f"cannot write {fix}: it will share the model's external data, so it must be in "
            "the model's folder"
        )


def _write(data: bytes, file: BinaryIO) -> None:
    file.write(data)


def audit(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(metavar="MODEL.onnx", help="Any model.")],
    *,
    shapes: Annotated[
        list[str] | None,
        number_list(
            "An input's shape, as NAME:1x3x64x64. A length may be a range, as 32..128, or with "
            "a step, 32..640/32.",
            "--shape",
        ),
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", "-i", metavar="[NAME=]FILE", help="Real data for an input."),
    ] = None,
    runtimes: Annotated[
        list[str] | None,
        typer.Option(
            "--runtime",
            metavar="NAME",
            help="A runtime as for check, a profile or a convention file. With --input, it is "
            "given each node. May be repeated.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE", help="Compare with this profile, such as pytorch, not the answer."
        ),
    ] = None,
    fix: Annotated[
        Path | None,
        typer.Option(metavar="OUT.onnx", help="Write a copy with fragile nodes in portable forms."),
    ] = None,
    allow_unjudged: AllowUnjudged = False,
    as_json: Json = False,
    reports: Annotated[
        list[Path] | None,
        typer.Option("--report", metavar="FILE", help=".html or .json. May be repeated."),
    ] = None,
) -> None:
    """Find the nodes of a model that will change from one runtime to the next.

    The exit status is 0 if all were judged and none is fragile, 1 if not, and 2 on bad input.
    """
    # onnx, Jinja2 and Rich are slow to import.
    from halfpixel._audit.auditing import Auditor
    from halfpixel._audit.question import Question
    from halfpixel._audit.ranges import parse_ranges
    from halfpixel._audit.subject import Subject
    from halfpixel._check.progress import progress_bar
    from halfpixel._report import audit as report

    question = Question(runtimes or (), against)
    ranges = {name: parse_ranges(text) for name, text in by_input(shapes or ()).items()}
    subject = Subject(model)
    feeds, input_files = _read_feeds(subject, inputs or [])
    _check_destinations(subject, reports or [], fix, [*input_files, *question.files])

    auditor = Auditor(subject, question, ranges, feeds)
    with progress_bar() as progress:
        auditor.find_hazards(progress)
        auditor.try_runtimes(progress)
        contents = {fix: auditor.fixed_model(progress).SerializeToString()} if fix else {}
    found = auditor.audit
    found.command = shlex.join(["halfpixel", *context.obj])
    found.allow_unjudged = allow_unjudged
    found.fixed_model = str(fix or "")
    for path in reports or ():
        text = report.FORMATS[path.suffix.lower()](found)
        contents[path] = text.encode(errors="backslashreplace")
    write_atomically({path: partial(_write, data) for path, data in contents.items()})
    if as_json:
        print(report.FORMATS[".json"](found), end="")
    else:
        report.show(found, list(contents))
    if not found.passed:
        raise typer.Exit(FAILED)
