"""The progress bar, on standard error if that is a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from halfpixel._text import one_line


class Bar:
    def __init__(self, display: Progress) -> None:
        self._display = display
        self._task = display.add_task("", total=None, failing="")
        self._failing = 0

    def begin(self, title: str, total: int) -> None:
        self._failing = 0
        self._display.reset(self._task, total=total, description=one_line(title), failing="")

    def advance(self, fails: bool) -> None:
        self._failing += fails
        failing = f"{self._failing} failing" if self._failing else ""
        self._display.update(self._task, advance=1, failing=failing)


@contextmanager
def progress_bar() -> Iterator[Bar]:
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[failing]}", style="red"),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not console.is_interactive,
    ) as display:
        yield Bar(display)
