"""halfpixel check"""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

import halfpixel as hp
from halfpixel._check.results import Budget, Check, RuntimeResult
from halfpixel._cli.budget import FAILED, takes_budget
from halfpixel._cli.filters import Limit, Seed, takes_filters
from halfpixel._cli.options import Against, Json, convention_of, examples
from halfpixel._files.access import check_destination, write_texts
from halfpixel._files.picture import notes
from halfpixel._text import to_json

if TYPE_CHECKING:
    from halfpixel._check.checking import CaseMaker
    from halfpixel._check.processes import Processes
    from halfpixel._check.runner import Runner
    from halfpixel._suite import Case, Filters, Skipped

EXAMPLES = examples(
    "check onnxruntime",
    "check onnxruntime:optimization=none openvino pytorch --report report.html",
    "check --command './simulate {case} {output}' --type uint8 --max-error 1",
    "check --command './simulate {case} {output}' --type uint8 --against hw.json",
    "check --cases gold --outputs dumps --baseline known.json --report junit.xml",
)

_MOST_DEFAULT_JOBS = 8  # Each holds a runtime in memory, which can take a gigabyte.
_LONGEST_TIMEOUT = 10**6  # poll() counts milliseconds in 32 bits.


def _check_budget(budget: Budget) -> None:
    """Exact cases never reach Explanation.failures(), which is what refuses a bad budget."""
    x = np.zeros(1, np.float32)
    try:
        hp.explain_resize(x, x).failures(**asdict(budget))
    except ValueError as error:
        raise ValueError(str(error).removeprefix("explain: ").replace("max_", "--max-")) from None


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MOST_DEFAULT_JOBS)


def _cases(folder: Path | None, filters: "Filters", seed: int) -> list["CaseMaker"]:
    from halfpixel import _suite as suite
    from halfpixel._gold.folder import read_folder

    if folder is None:
        return [partial(suite.case_at, index, seed) for index in suite.select(filters, seed)]
    if seed != suite.DEFAULT_SEED:
        notes.warning("--seed has no effect with --cases")
    held = read_folder(folder)
    if filters != suite.Filters():
        held = [case for case in held if filters.admits(case)]
    return [partial(held.__getitem__, index) for index in range(len(held))]


def _itself(case: "Case | Skipped") -> "Case | Skipped":
    return case


def _fresh_cases(
    own: Sequence["CaseMaker"] | None, filters: "Filters", seed: int, limit: int | None, number: int
) -> list["Case"]:
    """The suite's under another seed; or a folder's `own`, with other data."""
    from halfpixel import _suite as suite

    if own is not None:
        return [suite.with_other_data(it) for make in own if isinstance(it := make(), suite.Case)]
    other = seed ^ number
    return [suite.case_at(index, other) for index in suite.select(filters, other)[:limit]]


def _design_of(folders: Sequence[Path]) -> hp.Convention | None:
    """That of a folder which `gold --like` wrote, or of a case in one."""
    from halfpixel._gold.manifest import design_of

    return next(filter(None, map(design_of, folders)), None)


def _check_convention_file(path: Path, sources: int, has_other_judge: bool) -> None:
    if sources > 1 or has_other_judge:
        raise ValueError(
            "--write-convention takes one runtime, and neither --against nor a baseline"
        )
    check_destination(path, [])
    if path.exists():
        raise ValueError(f"cannot write {path}: it exists; remove it, or name another file")


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in range(2, sys.maxsize))


def _packages(labels: Sequence[str], processes: "Processes", seconds: float) -> Iterator["Runner"]:
    from halfpixel._check.packages import PackageRunner
    from halfpixel.runtimes._registry import find, names

    for label in dict.fromkeys(labels):
        if label.partition(":")[0] not in names() and os.path.isdir(label):  # noqa: PTH112
            raise ValueError(
                f"{label} is a folder, not a runtime; give cases with --cases, "
                "and outputs with --outputs"
            )
        yield PackageRunner(find(label), processes, seconds)


@takes_filters
@takes_budget
def check(
    context: typer.Context,
    runtimes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="RUNTIME",
            help="onnxruntime, onnx-reference, openvino, tvm, pytorch, tensorflow, tflite, "
            "halfpixel, pytorch-cuda, halfpixel-cuda or a plugin's name. Settings follow a colon: "
            "NAME:KEY=VALUE,KEY=VALUE.",
        ),
    ] = None,
    *,
    commands: Annotated[
        list[str] | None,
        typer.Option(
            "--command",
            metavar="'PROGRAM {case} {output}'",
            help="A shell command that runs a case's folder. It exits 77 to refuse one.",
        ),
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Outputs made elsewhere, named after their cases."),
    ] = None,
    output_format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="How to read those outputs, such as decimal, hex or raw."
        ),
    ] = None,
    cases: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Cases in ONNX's test layout, in place of the suite."),
    ] = None,
    filters: "Filters",
    seed: Seed = 0,
    limit: Limit = None,
    budget: Budget,
    against: Against = None,
    write_convention: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Find the convention that gives every output, and write it."
        ),
    ] = None,
    as_json: Json = False,
    reports: Annotated[
        list[Path] | None,
        typer.Option(
            "--report", metavar="FILE", help=".html, .xml (JUnit), .json or .md. May be repeated."
        ),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail only on what this does not list.")
    ] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record the failures as known.")
    ] = None,
    scripts: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a script there that reproduces each finding."),
    ] = None,
    no_scripts: Annotated[
        bool, typer.Option("--no-scripts", help="Write none, as by default.")
    ] = False,
    no_shrink: Annotated[
        bool, typer.Option("--no-shrink", help="Leave each finding's case as it is.")
    ] = False,
    once: Annotated[
        bool, typer.Option("--once", help="Do not run each case again after other data.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time limit of one run of a case.")
    ] = 60,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", min=1, max=256, metavar="N", help="Cases at a time; one for each core."
        ),
    ] = None,
) -> None:
    """Run the gold suite through runtimes, and explain each difference.

    The exit status is 0 if all pass, 1 if a case fails or is unjudged, and 2 on bad input.
    """
    # onnx, Jinja2 and Rich are slow to import.
    from halfpixel._check.checking import Checks, Options, threads
    from halfpixel._check.command import CommandRunner
    from halfpixel._check.fitting import fit
    from halfpixel._check.folder import FolderRunner, check_holds_suite
    from halfpixel._check.processes import Processes
    from halfpixel._check.progress import progress_bar
    from halfpixel._check.scripts import check_folder, write_scripts
    from halfpixel._files.dumps import Expected
    from halfpixel._report import Reporter
    from halfpixel._suite import SUITE_VERSION
    from halfpixel.runtimes._registry import names

    if not (runtimes or commands or outputs):
        raise ValueError(f"name a runtime ({', '.join(names())}), or give --command or --outputs")
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise ValueError(f"--timeout is {timeout:g}; give seconds, above 0 and up to a million")
    if scripts and no_scripts:
        raise ValueError("give either --scripts or --no-scripts")
    if scripts:
        check_folder(scripts)
    Expected("output", None, None, output_format)  # It refuses an unknown format.
    _check_budget(budget)
    if write_convention:
        sources = len([*(runtimes or ()), *(commands or ()), *(outputs or ())])
        _check_convention_file(
            write_convention, sources, bool(against or baseline or write_baseline)
        )
    design = convention_of(against) or _design_of([cases] if cases else outputs or ())
    reporter = Reporter(reports or (), baseline, write_baseline, as_json)
    options = Options(budget, jobs or _default_jobs(), not once, None if no_shrink else timeout)
    found = Check((), budget, command=shlex.join(["halfpixel", *context.obj]))
    if cases:
        found = replace(found, folder=str(cases))
    else:
        found = replace(found, suite_version=SUITE_VERSION, seed=seed)

    with Processes() as processes:
        runners = list(_packages(runtimes or (), processes, timeout))
        for name, command in zip(_numbered("command"), commands or (), strict=False):
            runners.append(CommandRunner(name, command, output_format, processes, timeout))
        for name, folder in zip(_numbered("outputs"), outputs or (), strict=False):
            runners.append(FolderRunner(name, folder, output_format))
            if cases is None:
                check_holds_suite(folder, seed)
        reporter.expect(replace(found, runtimes=tuple(RuntimeResult(it.name) for it in runners)))
        if not (makers := _cases(cases, filters, seed)[:limit]):
            raise ValueError("no case passes the filters")
        with progress_bar() as progress:
            if write_convention:
                fresh = partial(_fresh_cases, makers if cases else None, filters, seed, limit)
                with threads(options.jobs, processes) as pool:
                    fitting = fit(runners[0], makers, fresh, write_convention.stem, pool, progress)
                if fitting.fits:
                    write_texts({write_convention: to_json(fitting.fields) + "\n"})
                design, runners = hp.convention(fitting.fields), [fitting.recording]
                makers = [partial(_itself, case) for case in fitting.recording.cases]
            found = replace(found, against=design.name if design else "")
            checks = Checks(replace(options, against=design), processes, progress)
            interruption = None
            try:
                checks.run(runners, makers)
            except (KeyboardInterrupt, SystemExit) as error:
                interruption = error
        results = checks.results()
        if interruption:
            if any(each.outcomes for each in results):
                reporter.publish(replace(found, runtimes=results, is_interrupted=True))
            raise interruption

    try:
        if scripts:
            results = write_scripts(results, scripts)
    finally:  # A full disk is no reason to lose the verdict.
        written = [write_convention] if write_convention and fitting.fits else []
        passed = reporter.publish(replace(found, runtimes=results), written)
    if not passed:
        raise typer.Exit(FAILED)
