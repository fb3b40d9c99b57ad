"""Copies a folder of headers out of one conda-forge package, with or without micromamba."""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHANNEL = "conda-forge"


def install_with_micromamba(package: str, prefix: Path) -> None:
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", CHANNEL]
    subprocess.run(["micromamba", "create", *options, "--prefix", str(prefix), package], check=True)


async def install_with_rattler(package: str, prefix: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    solution = await rattler.solve([CHANNEL], [package], virtual_packages=machine)
    wanted = [record for record in solution if record.name.normalized == package.split()[0]]
    await rattler.install(wanted, prefix, show_progress=False)


def fetch(package: str, headers: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Beside the folder, so that it appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        prefix = Path(scratch, "prefix").resolve()
        if shutil.which("micromamba"):
            install_with_micromamba(package, prefix)
        else:
            asyncio.run(install_with_rattler(package, prefix))
        (prefix / headers).rename(folder)


def run_command(package: str, headers: str, otherwise: str) -> None:
    """Fetches into the folder that the command line names. `otherwise` is advice for a failure."""
    parser = argparse.ArgumentParser(description=f"Copies {headers} of {package} to a new folder.")
    parser.add_argument("folder", type=Path)
    try:
        fetch(package, headers, parser.parse_args().folder)
    except Exception as error:  # Rattler's exceptions have no common base.
        sys.exit(f"Cannot get {package} from {CHANNEL}: {error}\n{otherwise}")
