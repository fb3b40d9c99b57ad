"""Finds the convention of a device: from its outputs, and from further cases that it is given."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from halfpixel import _native
from halfpixel._check.checking import CaseMaker, Progress, each
from halfpixel._check.comparing import first_array
from halfpixel._check.runner import Crashed, Outputs, Refused, Runner, Unjudged, Unreadable
from halfpixel._conventions import convention, fields_of
from halfpixel._observed import CERTAIN, is_text
from halfpixel._suite import Case, Skipped
from halfpixel._text import count_of

_ROUNDS = 3
_MOST_CONFIRMING = 100

# Other cases of the same kinds, for each number from 1 on.
Fresh = Callable[[int], Sequence[Case]]


class Recording(Runner):
    """What a runtime gave, so that it can be judged without being run again."""

    takes_new_cases = False

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner.name)
        self.version, self.settings, self.notes = runner.version, runner.settings, runner.notes
        self._runner = runner
        self._results: dict[str, Outputs | Exception] = {}
        self.cases: list[Case | Skipped] = []

    def record(self, make: CaseMaker) -> Case | Skipped:
        if isinstance(case := make(), Case):
            try:
                (self._results[case.name],) = self._runner.run([case])
            except (Refused, Crashed, Unreadable, Unjudged) as error:
                self._results[case.name] = error
        return case

    def run(self, cases: Sequence[Case]) -> Iterator[Outputs]:
        for case in cases:
            if isinstance(result := self._results[case.name], Exception):
                raise result
            yield result

    def has_other_types(self) -> bool:
        """No convention changes an output's type."""
        return any(
            isinstance(case, Case)
            and isinstance(result := self._results.get(case.name), Outputs)
            and not is_text(case.first_expected.dtype)
            and first_array(result).dtype != case.first_expected.dtype
            for case in self.cases
        )

    def samples(self) -> list[tuple[_native.Operation, Any]]:
        """Those outputs whose bits are known."""
        found = []
        for case in self.cases:
            result = self._results.get(case.name)
            if isinstance(case, Case) and isinstance(result, Outputs):
                y = first_array(result)
                is_certain = all(it == CERTAIN for it in result.uncertainties.values())
                if is_certain and y.dtype == case.first_expected.dtype and not is_text(y.dtype):
                    found.append((case.native(), y))
        return found


@dataclass(frozen=True)
class Fitting:
    recording: Recording
    fields: dict[str, Any]  # Of the file.
    fits: bool  # It gives every output. If not, it is the nearest that was found.


def _misses(design: _native.Convention, samples: Sequence[tuple[_native.Operation, Any]]) -> bool:
    try:
        return any(it.run(1, design)[0].tobytes() != y.tobytes() for it, y in samples)
    except (TypeError, ValueError):
        return True


def fit(
    runner: Runner,
    cases: Sequence[CaseMaker],
    fresh: Fresh,
    name: str,
    pool: ThreadPoolExecutor,
    progress: Progress,
) -> Fitting:
    runner.start()
    recording = Recording(runner)

    def run(title: str, makers: Sequence[CaseMaker]) -> None:
        progress.begin(f"{runner.name}: {title}", len(makers))
        recording.cases += each(pool, recording.record, makers, lambda _: progress.advance(False))

    def renamed(new: Sequence[Case], number: int) -> list[CaseMaker]:
        return [partial(replace, case, name=f"{case.name}-{number}") for case in new]

    def search() -> tuple[dict[str, Any], bool]:
        progress.begin(f"{runner.name}: searching", 1)
        choices, missed = pool.submit(_native.fit_convention, recording.samples()).result()
        return fields_of(choices, name), not missed

    run("cases", cases)
    if not recording.samples():
        raise ValueError(
            f"{runner.name} gave no output whose bits are known, so nothing can be fitted"
        )
    fields, fits = search()
    note, separating = "no further cases could be run, so it is not confirmed on any", 0
    for number in range(1, 2 * _ROUNDS, 2) if runner.takes_new_cases else ():
        if not fits:
            break
        new = fresh(number)
        operations = [case.native() for case in new]
        chosen = _native.separating_operations(recording.samples(), convention(fields), operations)
        known = len(recording.samples())
        run("separating", renamed([new[index] for index in chosen], number))
        separating += len(recording.samples()) - known
        if _misses(convention(fields), recording.samples()):
            fields, fits = search()
        known = len(recording.samples())
        run("confirming", renamed(fresh(number + 1)[:_MOST_CONFIRMING], number + 1))
        unseen = recording.samples()[known:]
        if not unseen:
            note = "it gave no output for any fresh case, so it is not confirmed"
            break
        if fits and not _misses(convention(fields), unseen):
            note = (
                f"{count_of(separating, 'further case')} settled what was open, and it was then "
                f"confirmed on {count_of(len(unseen), 'fresh case')}"
            )
            break
        fields, fits = search()
        note = "it had to change for the last fresh cases, so it is not confirmed; give more cases"
    runner.release()
    fits = fits and not recording.has_other_types()
    keys = ", ".join(f"{key}={value}" for key, value in convention(fields).choices.items())
    recording.notes.append(
        f"its convention is {keys or 'the answer'}; {note}"
        if fits
        else f"no convention was found that gives every output, so none is written; the nearest "
        f"is {keys or 'the answer'}"
    )
    return Fitting(recording, fields, fits)
