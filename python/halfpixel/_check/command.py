"""Runs any program on a case's folder, through the shell."""

import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from halfpixel._check.command_script import script_of
from halfpixel._check.comparing import answer_of
from halfpixel._check.output_files import OutputReader, has_outputs
from halfpixel._check.processes import Processes, ending_of, last_words, overdue, with_last_words
from halfpixel._check.runner import Crashed, Outputs, Refused, Runner, Unjudged
from halfpixel._files.access import writing
from halfpixel._gold.flat import flatten
from halfpixel._gold.formats import flat_files
from halfpixel._gold.layout import input_files, write_files
from halfpixel._suite import Case

REFUSAL_STATUS = 77  # "Skipped", to Automake, Meson and many other test drivers.
_CANNOT_RUN_STATUSES = (126, 127)
_SIGNAL_BASE = 128  # The shell adds it to the signal that killed its program.


def safe_name(name: str) -> str:
    """Plain text to a shell, in quotes or out of them, and never a hidden file or an option."""
    return re.sub(r"[^\w.-]+|^[.-]", "_", name, flags=re.ASCII)[:150] or "_"


def _write(folder: Path, case: Case) -> None:
    """Without the answer, so that no program can pass by handing it back."""
    with writing(folder):
        write_files(folder, input_files(case))
        write_files(folder, flat_files(case, flatten(case), {}, ["raw", "hex"]))


def _reworded(outputs: Outputs, reword: Callable[[str], str]) -> Outputs:
    return replace(
        outputs,
        notes=list(map(reword, outputs.notes)),
        gaps=list(map(reword, outputs.gaps)),
        others=[_reworded(other, reword) for other in outputs.others],
    )


class CommandRunner(Runner):
    def __init__(
        self, name: str, command: str, form: str | None, processes: Processes, seconds: float
    ) -> None:
        super().__init__(name)
        for word, meaning in [("{case}", "the case's folder"), ("{output}", "where to write")]:
            if word not in command:
                raise ValueError(
                    f"--command has no {word}, which stands for {meaning}; "
                    "write 'PROGRAM {case} {output}' or 'PROGRAM {case} > {output}'"
                )
        self.settings = {"command": command}
        self._command = command
        self._reader = OutputReader(form)
        self._processes = processes
        self._seconds = seconds

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        scratch = self._processes.scratch
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def start(self) -> None:
        with self._processes.new_log() as log:
            process = self._processes.start(["/bin/sh", "-n", "-c", self._command], log)
            status = process.wait()
            self._processes.end(process)
            if status:
                raise ValueError(f"the shell cannot read --command: {last_words(log)}")

    def run(self, cases: Sequence[Case]) -> Iterator[Outputs]:
        for case in cases:
            with self._scratch() as folder:
                outputs = self._run_in(folder, case)
            yield outputs

    def _run_in(self, folder: Path, case: Case) -> Outputs:
        places = {"case": folder / "case" / safe_name(case.name), "output": folder / "output"}
        _write(places["case"], case)
        if "{output}/" in self._command:
            places["output"].mkdir()
        line = re.sub(
            r"{(case|output)}", lambda word: shlex.quote(str(places[word[1]])), self._command
        )

        def steady(text: str) -> str:
            """Without the scratch folder's name, which differs from run to run."""
            return text.replace(str(places["output"]), "{output}").replace(
                str(places["case"]), "{case}"
            )

        with self._processes.new_log() as log:
            process = self._processes.start(line, log, shell=True)
            try:
                status = process.wait(self._seconds)
            except subprocess.TimeoutExpired:
                status = None
            self._processes.end(process)
            if status is None:
                raise Crashed("hung", steady(with_last_words(overdue(self._seconds), log)))
            if status == REFUSAL_STATUS:
                raise Refused(steady(last_words(log)) or ending_of(status))
            if status in _CANNOT_RUN_STATUSES:
                raise ValueError(f"cannot run --command: {last_words(log) or ending_of(status)}")
            if status - _SIGNAL_BASE in signal.valid_signals():
                status = _SIGNAL_BASE - status
            if status:
                message = steady(with_last_words(ending_of(status), log))
                raise Crashed("died" if status < 0 else "failed", message)
            if not has_outputs(places["output"]):
                message = "it exited with status 0, but wrote no output"
                raise Crashed("failed", steady(with_last_words(message, log)))
        try:
            return _reworded(self._reader.read(places["output"], case), steady)
        except Unjudged as error:
            raise Unjudged(steady(str(error))) from None

    def script(self, cases: Sequence[Case], comment: str) -> str:
        name = safe_name(cases[-1].name)
        with self._scratch() as folder:
            for index, case in enumerate(cases):
                _write(folder / str(index) / name, case)
            answers = list(answer_of(cases[-1]).arrays.values())
            return script_of(self._command, folder, name, answers, comment)
