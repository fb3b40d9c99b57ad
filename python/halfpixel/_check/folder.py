"""Judges a folder of outputs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from halfpixel._check.output_files import OutputReader
from halfpixel._check.runner import Outputs, Runner
from halfpixel._gold.manifest import holds_suite, read_manifest
from halfpixel._suite import SUITE_VERSION, Case


def check_holds_suite(folder: Path, seed: int) -> None:
    """For outputs that lie in a gold folder. Every seed gives its cases the same names."""
    if (manifest := read_manifest(folder)) is None:
        return
    origin = manifest.get("suite_version"), manifest.get("seed")
    if not holds_suite(manifest) or origin != (SUITE_VERSION, seed):
        raise ValueError(
            f"{folder} is a gold folder of other cases than suite version {SUITE_VERSION}, "
            f"seed {seed}; give it as --cases too"
        )


class FolderRunner(Runner):
    """Outputs that were made elsewhere, under the names of their cases."""

    takes_new_cases = False

    def __init__(self, name: str, folder: Path, form: str | None) -> None:
        super().__init__(name)
        if not folder.is_dir():
            raise ValueError(f"--outputs {folder} is not a folder")
        self.settings = {"folder": str(folder)}
        self._folder = folder
        self._reader = OutputReader(form)

    def run(self, cases: Sequence[Case]) -> Iterator[Outputs]:
        for case in cases:
            yield self._reader.read(self._folder / case.name, case)
