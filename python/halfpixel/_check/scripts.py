"""Writes each finding's script to a file of its own."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from halfpixel._check.command import safe_name
from halfpixel._check.results import RuntimeResult
from halfpixel._files.access import write_texts


def check_folder(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise ValueError(f"cannot write scripts to {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"cannot write scripts to {folder}: {nearest} is read-only")


def write_scripts(runtimes: Sequence[RuntimeResult], folder: Path) -> tuple[RuntimeResult, ...]:
    """Returns the results with the scripts' paths. The folder is made only if it is needed."""
    scripts: dict[Path, str] = {}
    located = []
    for runtime in runtimes:
        findings = []
        for finding in runtime.findings:
            if finding.script:
                stem = f"{safe_name(runtime.name)[:80]}-{finding.name[:150]}"
                # Two names may differ only in what a file's name cannot hold.
                while (path := folder / f"{stem}.py") in scripts:
                    stem += "_"
                scripts[path] = finding.script
                finding = replace(finding, script_path=str(path))
            findings.append(finding)
        located.append(replace(runtime, findings=tuple(findings)))
    if scripts:
        folder.mkdir(parents=True, exist_ok=True)
        write_texts(scripts)
    return tuple(located)
