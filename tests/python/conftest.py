import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import halfpixel as hp

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Some tests import ONNX Runtime themselves.

pytest.register_assert_rewrite("command_line")
from command_line import CommandLine  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--distributions", action="store_true", help="install dist/ and the source")


@pytest.fixture
def set_max_bytes():
    """hp.set_max_bytes, undone after the test."""
    before = hp.max_bytes()
    yield hp.set_max_bytes
    hp.set_max_bytes(before)


@pytest.fixture
def run_python():
    """Runs a script in a new interpreter, with extra environment variables; returns its output."""

    def run(script, **variables):
        result = subprocess.run(
            [sys.executable, "-c", "import numpy as np, halfpixel as hp\n" + script],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    return run


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """The command line, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return CommandLine(capfd)


@pytest.fixture
def stand_in(tmp_path_factory, monkeypatch):
    """Installs the runtime `stand-in`, as far as entry points can tell."""
    site = tmp_path_factory.mktemp("site")
    (info := site / "stand_in-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: stand-in\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[halfpixel.runtimes]\nstand-in = stand_in_runtime:StandIn\n"
    )
    monkeypatch.syspath_prepend(site)
