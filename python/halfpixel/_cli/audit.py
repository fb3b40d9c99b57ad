"""halfpixel audit"""

import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from halfpixel._cli.budget import FAILED, AllowUnjudged
from halfpixel._cli.cases import by_name
from halfpixel._cli.options import Json, by_input, examples, number_list
from halfpixel._files.access import check_destination, write_atomically

if TYPE_CHECKING:
    from halfpixel._audit.samples import Declarations, Samples
    from halfpixel._audit.subject import Subject

EXAMPLES = examples(
    "audit model.onnx",
    "audit model.onnx --against pytorch --runtime onnxruntime",
    "audit model.onnx --runtime onnxruntime --input x.npy --report audit.html",
    "audit model.onnx --runtime onnxruntime:cpu=avx2 --input samples",
    "audit model.onnx --input x.npy --dumps tensors",
    "audit model.onnx --input x.npy --expected y.npy --fix mended.onnx",
)


def _samples(words: list[str], infos: "Declarations", role: str, option: str) -> "Samples":
    from halfpixel._audit.samples import samples_in

    return samples_in(by_name(words, list(infos), role, option), infos, role)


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
        typer.Option(
            "--input",
            "-i",
            metavar="[NAME=]FILE",
            help="Real data for an input, or a folder of samples.",
        ),
    ] = None,
    runtimes: Annotated[
        list[str] | None,
        typer.Option(
            "--runtime",
            metavar="NAME",
            help="A runtime as for check, a profile or a convention file. With --input, it runs "
            "the whole model. May be repeated.",
        ),
    ] = None,
    dumps: Annotated[
        Path | None,
        typer.Option(metavar="DIR|FILE.npz", help="The tensors that a device made of --input."),
    ] = None,
    dump_layout: Annotated[
        Literal["first", "last"] | None,
        typer.Option(help="Where the dumps have their channels, if nothing in them shows it."),
    ] = None,
    dump_format: Annotated[
        str | None, typer.Option(metavar="NAME", help="As --output-format, for explain.")
    ] = None,
    expected: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="What the source framework made of --input."),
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
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on one step at or near ties too.")
    ] = False,
    allow_unjudged: AllowUnjudged = False,
    as_json: Json = False,
    reports: Annotated[
        list[Path] | None,
        typer.Option("--report", metavar="FILE", help=".html or .json. May be repeated."),
    ] = None,
) -> None:
    """Find where a model goes wrong in a runtime or on a device, why, and what to do.

    The exit status is 0 if all were judged and none is fragile, 1 if not, and 2 on bad input.
    """
    # onnx, Jinja2 and Rich are slow to import.
    from halfpixel._audit.auditing import Auditor
    from halfpixel._audit.network.dump_store import Store
    from halfpixel._audit.network.stage import Evidence
    from halfpixel._audit.question import Question
    from halfpixel._audit.ranges import parse_ranges
    from halfpixel._audit.subject import Subject
    from halfpixel._check.progress import progress_bar
    from halfpixel._model.inputs import required_inputs
    from halfpixel._report import audit as report

    question = Question(runtimes or (), against, strict, bool(dumps or expected))
    ranges = {name: parse_ranges(text) for name, text in by_input(shapes or ()).items()}
    subject = Subject(model)
    graph = subject.model.graph
    given = _samples(inputs or [], required_inputs(graph), "input", "--input")
    outputs = _samples(expected or [], {it.name: it for it in graph.output}, "output", "--expected")
    store = Store(dumps, dump_format) if dumps else None
    sources = [*given.files, *outputs.files, *(store.files if store else ()), *question.files]
    _check_destinations(subject, reports or [], fix, sources)

    evidence = Evidence(given.each, store, dump_layout, outputs.each)
    auditor = Auditor(subject, question, ranges, evidence)
    with progress_bar() as progress:
        auditor.run(progress)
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
