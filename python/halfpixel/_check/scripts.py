"""Writes each finding's script to a file of its own."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from halfpixel._check.command import safe_name
from halfpixel._check.results import Finding, RuntimeResult
from halfpixel._files.access import write_texts, writing


def check_folder(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise ValueError(f"cannot write scripts to {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"cannot write scripts to {folder}: {nearest} is read-only")


def _is_free_for(path: Path, script: str) -> bool:
    """A file with any other content may be one that the user has edited."""
    if not os.path.lexists(path):
        return True
    return path.is_file() and path.read_bytes() == script.encode(errors="backslashreplace")


def write_scripts(runtimes: Sequence[RuntimeResult], folder: Path) -> tuple[RuntimeResult, ...]:
    """Returns the results with the scripts' paths. The folder is made only if it is needed."""
    scripts: dict[Path, str] = {}

    def located(runtime: str, finding: Finding) -> Finding:
        if not finding.script:
            return finding
        stem = f"{safe_name(runtime)[:80]}-{finding.name[:150]}"
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        paths = (folder / f"{name}.py" for name in names)
        path = next(it for it in paths if it not in scripts and _is_free_for(it, finding.script))
        scripts[path] = finding.script
        return replace(finding, script_path=str(path))

    with writing(folder):
        results = tuple(
            replace(runtime, findings=tuple(located(runtime.name, it) for it in runtime.findings))
            for runtime in runtimes
        )
        if scripts:
            folder.mkdir(parents=True, exist_ok=True)
    write_texts({path: script for path, script in scripts.items() if not path.exists()})
    return results
