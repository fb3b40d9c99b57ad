"""Checks where reports will go before a run, and sends them there after it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from halfpixel._check.results import Check
from halfpixel._files.access import check_destination, write_texts, writing
from halfpixel._report import html, json_report, junit, markdown, terminal
from halfpixel._report.baseline import Baseline

_FORMATS: dict[str, Callable[[Check], str]] = {
    ".html": html.render,
    ".xml": junit.render,
    ".json": json_report.render,
    ".md": markdown.render,
}


def _check_destinations(reports: Sequence[Path], read: Path | None, written: Path | None) -> None:
    for path in reports:
        if path.suffix.lower() not in _FORMATS:
            raise ValueError(
                f"cannot write {path}: a report's name ends in .html, .xml (JUnit), .json or .md"
            )
        check_destination(path, [read] if read else [])
    if written:
        check_destination(written, [])
        if written.resolve() in [path.resolve() for path in reports]:
            raise ValueError(f"cannot write {written}: it is both a report and the baseline")


def _to_update(path: Path) -> Baseline:
    if not path.exists() or path.stat().st_size == 0:
        return Baseline()
    try:
        return Baseline.read(path)
    except ValueError as error:
        raise ValueError(f"{error}; it is left as it is, so remove it or name another") from None


class Reporter:
    """Made before the run, so that a bad name or baseline costs no time."""

    def __init__(
        self,
        files: Sequence[Path] = (),
        baseline: Path | None = None,
        write_baseline: Path | None = None,
        as_json: bool = False,
    ) -> None:
        _check_destinations(files, baseline, write_baseline)
        self._files = files
        self._known = (baseline, Baseline.read(baseline)) if baseline else None
        self._updated = (write_baseline, _to_update(write_baseline)) if write_baseline else None
        self._as_json = as_json

    def expect(self, check: Check) -> None:
        """Refuses a check, not yet run, whose entries the baseline to be written cannot take."""
        if self._updated:
            path, older = self._updated
            with writing(path):
                older.check_updatable(check)

    def publish(self, check: Check, written_before: Sequence[Path] = ()) -> bool:
        """Returns whether the check passes."""
        texts = {}
        known = self._known
        if self._updated and not check.is_interrupted:
            path, older = self._updated
            newer = older.updated_by(check)
            texts[path] = newer.text()
            known = known or (path, newer)
        if known:
            path, baseline = known
            check = baseline.applied_to(check, str(path))
        texts |= {path: _FORMATS[path.suffix.lower()](check) for path in self._files}

        # The files come first, since a closed pipe ends the process. A full disk must not lose
        # the verdict either.
        written = list(written_before)
        try:
            write_texts(texts)
            written += texts
        finally:
            if self._as_json:
                print(json_report.render(check), end="")
            else:
                terminal.show(check, written)
        return check.passed
