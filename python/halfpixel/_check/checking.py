"""Shares the cases out among threads, each of which keeps one child process busy."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from halfpixel._check.findings import finding_of, grouped, pooled
from halfpixel._check.judging import Judge, Trial, with_note
from halfpixel._check.processes import Processes
from halfpixel._check.results import Budget, Finding, RuntimeResult
from halfpixel._check.runner import Runner
from halfpixel._native import Convention
from halfpixel._suite import Case, Skipped
from halfpixel._text import some_of

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Cases are made when they are needed, while other threads wait for their children.
CaseMaker = Callable[[], Case | Skipped]


class Progress(Protocol):
    def begin(self, title: str, total: int) -> None: ...

    def advance(self, fails: bool) -> None: ...


@dataclass(frozen=True)
class Options:
    budget: Budget
    jobs: int
    again: bool
    shrinking_seconds: float | None  # For each finding. None leaves them as they are.
    against: Convention | None = None


@contextmanager
def threads(jobs: int, processes: Processes) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    except BaseException:
        processes.stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def each(
    pool: ThreadPoolExecutor,
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    done: Callable[[_Result], None],
) -> list[_Result]:
    futures = [pool.submit(work, item) for item in items]
    for future in as_completed(futures):
        done(future.result())
    return [future.result() for future in futures]


def settled(trials: list[Trial], alone: dict[str, Trial], notes: list[str]) -> list[Trial]:
    """A stray write may kill a process some cases later, so those that crashed were run `alone`.

    That clears a case only if another is a suspect, lest a runtime that crashes should pass.
    """
    retried = [alone.get(trial.outcome.case, trial) for trial in trials]
    cleared = [name for name, trial in alone.items() if trial.outcome.verdict != "crashed"]
    if not cleared:
        return retried
    note = "it did not crash again in a new process, so the cause is chance or an earlier case"
    if any(trial.outcome.is_suspect for trial in retried):
        notes.append(f"{some_of(cleared)}: {note}; the second run was judged")
        return [
            replace(second, outcome=replace(second.outcome, first_crash=first.outcome.message))
            if first.outcome.case in cleared
            else second
            for first, second in zip(trials, retried, strict=True)
        ]
    notes.append(f"{some_of(cleared)}: {note}")
    return [with_note(trial, note) if trial.after_others else trial for trial in trials]


class _Checker:
    """Of one runtime. It can tell what it has at any time."""

    def __init__(self, runner: Runner, options: Options) -> None:
        self._runner, self._options = runner, options
        self._judge = Judge(runner, options.budget, options.again, options.against)
        self._trials: list[Trial] = []
        self._findings: list[Finding] | None = None
        self._started = self._ended = time.perf_counter()

    def run(self, cases: Sequence[CaseMaker], pool: ThreadPoolExecutor, progress: Progress) -> None:
        runner, judge = self._runner, self._judge

        def keep(trial: Trial) -> None:
            self._trials.append(trial)
            self._ended = time.perf_counter()
            progress.advance(trial.outcome.fails)

        progress.begin(runner.name, len(cases))
        trials = each(pool, lambda make: judge.trial(make()), cases, keep)
        doubted = [trial for trial in trials if trial.after_others]
        progress.begin(f"{runner.name}: crashes", len(doubted))
        alone = each(
            pool,
            lambda trial: judge.isolated().trial(trial.runs[0]),
            doubted,
            lambda trial: progress.advance(trial.outcome.fails),
        )
        trials = settled(trials, {trial.outcome.case: trial for trial in alone}, runner.notes)
        self._trials = pooled(trials)
        groups = grouped(self._trials)
        progress.begin(f"{runner.name}: findings", len(groups))
        self._findings = each(
            pool,
            lambda group: finding_of(group, judge, self._options.shrinking_seconds),
            groups,
            lambda finding: progress.advance(finding.fails),
        )
        runner.release()
        self._ended = time.perf_counter()

    def result(self) -> RuntimeResult:
        runner, findings = self._runner, self._findings
        if findings is None:
            findings = [finding_of(group, None, None) for group in grouped(self._trials)]
        return RuntimeResult(
            runner.name,
            runner.version,
            runner.settings,
            tuple(trial.outcome for trial in self._trials),
            tuple(findings),
            self._ended - self._started,
            tuple(sorted(runner.notes)),
        )


class Checks:
    def __init__(self, options: Options, processes: Processes, progress: Progress) -> None:
        self._options, self._processes, self._progress = options, processes, progress
        self._checkers: list[_Checker] = []

    def run(self, runners: Sequence[Runner], cases: Sequence[CaseMaker]) -> None:
        progress = self._progress
        with threads(self._options.jobs, self._processes) as pool:
            # All start first, so that a mistake in the last one's settings costs no time.
            progress.begin("starting", len(runners))
            each(pool, lambda runner: runner.start(), runners, lambda _: progress.advance(False))
            for runner in runners:
                self._checkers.append(_Checker(runner, self._options))
                self._checkers[-1].run(cases, pool, progress)

    def results(self) -> tuple[RuntimeResult, ...]:
        """After an interruption, those of the cases that had been judged."""
        return tuple(checker.result() for checker in self._checkers)
