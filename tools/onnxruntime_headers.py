"""Copies ONNX Runtime's API headers from conda-forge's onnxruntime-cpp into a new folder."""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHANNEL = "conda-forge"
NAME = "onnxruntime-cpp"
# The first release with a kernel registry. A plugin loads into its headers' release and later ones.
PACKAGE = f"{NAME} ==1.24.2 *_cpu"
HEADERS = "include/onnxruntime/core/session"


def install_with_micromamba(prefix: Path) -> None:
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", CHANNEL]
    subprocess.run(["micromamba", "create", *options, "--prefix", str(prefix), PACKAGE], check=True)


async def install_with_rattler(prefix: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    solution = await rattler.solve([CHANNEL], [PACKAGE], virtual_packages=machine)
    wanted = [record for record in solution if record.name.normalized == NAME]
    await rattler.install(wanted, prefix, show_progress=False)


def fetch(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Beside the folder, so that it appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        prefix = Path(scratch, "prefix").resolve()
        if shutil.which("micromamba"):
            install_with_micromamba(prefix)
        else:
            asyncio.run(install_with_rattler(prefix))
        (prefix / HEADERS).rename(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    try:
        fetch(parser.parse_args().folder)
    except Exception as error:  # Rattler's exceptions have no common base.
        sys.exit(
            f"Cannot get {PACKAGE} from {CHANNEL}: {error}\n"
            "If you have ONNX Runtime's headers, run: make plugin ONNXRUNTIME_INCLUDE_DIR=FOLDER"
        )


if __name__ == "__main__":
    main()
