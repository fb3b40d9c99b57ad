"""Runs a package through its adapter, in child processes that are replaced when they die."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from multiprocessing import Pipe
from typing import Any

from halfpixel._check.processes import Processes, ending_of, overdue, with_last_words
from halfpixel._check.runner import Crashed, Outputs, Refused, Runner, Unreadable
from halfpixel._observed import Array
from halfpixel._suite import Case
from halfpixel.runtimes._registry import Choice

# Importing a large package from a cold disk takes far longer than any case.
_STARTING_SECONDS = 300.0
_DYING_SECONDS = 5.0


class _Child:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self.cases_run = 0
        self.models: dict[int, bytes] = {}  # What outputs_of() left loaded, by slot.
        self._log = processes.new_log()
        self._connection, theirs = Pipe()
        # It finds the modules that this process finds, whatever the working folder holds.
        paths = {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(processes.scratch)}
        with theirs:
            self._process = processes.start(
                [sys.executable, "-P", "-u", "-m", f"{__package__}.child", str(theirs.fileno())],
                self._log,
                pass_fds=[theirs.fileno()],
                # The children already share out the cores.
                env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ, **paths},
            )

    @property
    def alive(self) -> bool:
        return not self._connection.closed

    def ask(self, seconds: float, request: str, *arguments: Any, **options: Any) -> Any:
        self._log.truncate(0)
        try:
            self._connection.send((seconds, request, arguments, options))
            if not self._connection.poll(seconds):
                raise self._crash(seconds, patience=0)
            kind, value = self._connection.recv()
        except (EOFError, OSError):
            raise self._crash(seconds, _DYING_SECONDS) from None
        if kind == "refused":
            raise Refused(value)
        if kind == "failed":
            raise Crashed("failed", with_last_words(f"it raised {value}", self._log))
        return value

    def _crash(self, seconds: float, patience: float) -> Crashed:
        try:
            status = self._process.wait(patience)
        except subprocess.TimeoutExpired:
            crash = Crashed("hung", with_last_words(overdue(seconds), self._log))
        else:
            crash = Crashed("died", with_last_words(ending_of(status), self._log))
        crash.after_others = self.cases_run > 1
        self.end()
        return crash

    def end(self) -> None:
        self._processes.end(self._process)
        self._connection.close()
        self._log.close()


class PackageRunner(Runner):
    def __init__(
        self, choice: Choice, processes: Processes, seconds: float, reuse: bool = True
    ) -> None:
        super().__init__(choice.label)
        self._reuse = reuse
        self._choice = choice
        self._processes = processes
        self._seconds = seconds
        self._idle: list[_Child] = []

    def _new_child(self) -> _Child:
        child = _Child(self._processes)
        try:
            seconds = max(self._seconds, _STARTING_SECONDS)
            self.version, self.settings = child.ask(seconds, "start", self._choice)
        except (Refused, Crashed):
            child.end()
            raise
        return child

    @contextmanager
    def _child(self) -> Iterator[_Child]:
        try:
            child = self._idle.pop()
        except IndexError:
            try:
                child = self._new_child()
            except (Refused, Crashed) as error:
                # It has started before, so a crash may have taken its device down.
                raise Crashed("failed", f"another process did not start: {error}") from None
        try:
            yield child
        finally:
            if child.alive and self._reuse:
                self._idle.append(child)
            else:
                child.end()

    def start(self) -> None:
        try:
            self._idle.append(self._new_child())
        except Refused as error:
            raise ValueError(str(error)) from None
        except Crashed as error:
            raise ValueError(f"{self.name} did not start: {error}") from None

    def run(self, cases: Sequence[Case]) -> Iterator[Outputs]:
        model: bytes | None = cases[0].model.SerializeToString()
        with self._child() as child:
            child.cases_run += 1
            child.models.clear()
            for case in cases:
                arrays = child.ask(self._seconds, "run", model, dict(case.inputs))
                model = None
                if len(arrays) != len(case.expected):
                    names = list(case.expected)
                    raise Unreadable(f"it gave {len(arrays)} outputs, but the model has {names}")
                yield Outputs(dict(zip(case.expected, arrays, strict=True)))

    def outputs_of(self, model: bytes, inputs: Mapping[str, Array], slot: int = 0) -> list[Array]:
        """Of any model. It is loaded only if it is not the last one of that slot."""
        with self._child() as child:
            is_loaded = child.models.pop(slot, None) == model
            arguments = None if is_loaded else model, dict(inputs), slot
            arrays: list[Array] = child.ask(self._seconds, "run", *arguments)
            child.models[slot] = model
            return arrays

    def script(self, cases: Sequence[Case], comment: str) -> str:
        *earlier, case = cases
        arguments = case.model.SerializeToString(), dict(case.inputs), list(case.expected.values())
        earlier_inputs = dict(earlier[-1].inputs) if earlier else None
        try:
            with self._child() as child:
                options = {"comment": comment, "earlier_inputs": earlier_inputs}
                return str(child.ask(self._seconds, "script", *arguments, **options))
        except (Refused, Crashed) as error:
            self.notes.append(f"no script was written for {case.name}: {error}")
            return ""

    def isolated(self) -> Runner:
        return PackageRunner(self._choice, self._processes, self._seconds, reuse=False)

    def release(self) -> None:
        while self._idle:
            self._idle.pop().end()
