"""Judges a folder of outputs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from halfpixel._check.output_files import read_outputs
from halfpixel._check.runner import Outputs, Refused, Runner
from halfpixel._gold.manifest import read_manifest
from halfpixel._suite import SUITE_VERSION, Case


def check_holds_suite(folder: Path, seed: int) -> None:
    """For outputs that lie in a gold folder. Every seed gives its cases the same names."""
    if (manifest := read_manifest(folder)) is None:
        return
    is_suite = "shape" not in manifest and "model" not in manifest
    if not is_suite or (manifest.get("suite_version"), manifest.get("seed")) != (
        SUITE_VERSION,
        seed,
    ):
        raise ValueError(
            f"{folder} is a gold folder of other cases than suite version {SUITE_VERSION}, "
            f"seed {seed}; give it as --cases too"
        )


class FolderRunner(Runner):
    """Outputs that were made elsewhere, under the names of their cases."""

    takes_new_cases = False

    def __init__(self, name: str, folder: Path, form: str | None, cases: Path | None) -> None:
        super().__init__(name)
        if not folder.is_dir():
            raise ValueError(f"--outputs {folder} is not a folder")
        self.settings = {"folder": str(folder)}
        if cases and cases.resolve() == folder.resolve():
            self.notes.append("the outputs are the ones in the cases' own folder")
        self._missing: list[str] = []
        self._folder = folder
        self._form = form

    def run(self, cases: Sequence[Case]) -> Iterator[Outputs]:
        (case,) = cases
        found = read_outputs(self._folder / case.name, case, self._form)
        if not found:
            self._missing.append(case.name)
            raise Refused("the folder has no output for the case")
        return iter(found)

    def release(self) -> None:
        """A simulation that stopped halfway must not go unnoticed."""
        if self._missing:
            first = self._folder / min(self._missing)
            self.notes.append(
                f"{len(self._missing)} of the cases have no output, such as {first}.npy or "
                f"{first}/y.bin; they count as refused, which --strict fails"
            )
            self._missing.clear()
