"""Runs clang-tidy on the project's own files in a build's compile_commands.json."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# From 22 on it passes over system headers, where earlier releases spend most of their time.
CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
OWN_FOLDERS = ("src", "python", "plugins", "tests", "examples", "bench")

# A kernel has one command for each instruction set. The widest and the plain one cover its code.
SKIPPED_TARGET = re.compile(r"-DHWY_BASELINE_TARGETS=HWY_(AVX2|AVX3)\b")

# Clang cannot read the headers that GCC has precompiled.
PRECOMPILED = re.compile(r' -Winvalid-pch -include (\S*|"[^"]*)cmake_pch\.hxx"?')

# The analyzer spends its whole budget inside each test macro, and tests run on every change anyway.
TEST_CHECKS = "--checks=-clang-analyzer-*"


def own_commands(build: Path) -> list[dict[str, str]]:
    commands: list[dict[str, str]] = json.loads((build / "compile_commands.json").read_text())
    return [
        command
        for command in commands
        if any(is_under(command, folder) for folder in OWN_FOLDERS)
        and not SKIPPED_TARGET.search(command["command"])
    ]


def is_under(command: dict[str, str], folder: str) -> bool:
    return Path(command["file"]).resolve().is_relative_to(ROOT / folder)


def passes(command: dict[str, str]) -> bool:
    start = time.monotonic()
    # A database of one entry, since clang-tidy runs every command that it finds for a file.
    with tempfile.TemporaryDirectory() as folder:
        plain = command | {"command": PRECOMPILED.sub("", command["command"])}
        (Path(folder) / "compile_commands.json").write_text(json.dumps([plain]))
        checks = [TEST_CHECKS] if is_under(command, "tests") else []
        result = subprocess.run(
            [CLANG_TIDY, "--quiet", "-p", folder, *checks, command["file"]],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    name = Path(command["file"]).resolve().relative_to(ROOT)
    findings = f"\n{result.stdout}" if result.returncode else ""
    print(f"clang-tidy {name} ({time.monotonic() - start:.0f} s){findings}", flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only", default="", help="only files whose path contains this")
    arguments = parser.parse_args()

    commands = [each for each in own_commands(arguments.build) if arguments.only in each["file"]]
    if not commands:
        sys.exit("clang-tidy: the build has no such files")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    if failures:
        sys.exit(f"clang-tidy: {failures} of {len(commands)} files have findings")


if __name__ == "__main__":
    main()
