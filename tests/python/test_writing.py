"""A write that fails, at any point, gives status 2 and leaves every file as it was."""

import errno
import os
import resource
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.helper import make_node

from halfpixel._files.access import write_atomically
from models import declare, model_of

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8)
COPY = "--scales 1 --axes 0"
THREE_OUTPUTS = "run dynamic.onnx floats.npy -o a.npy -o new.npy -o c.pb"


@pytest.fixture(autouse=True)
def input_files(cli):
    np.save("x.npy", PIXELS)
    np.save("floats.npy", PIXELS.astype(np.float32))
    node = make_node("DynamicQuantizeLinear", ["X"], ["Y", "scale", "zero_point"])
    onnx.save(model_of([node], outputs=node.output), "dynamic.onnx")
    node = make_node("Resize", ["X", "", "s"], ["Y"], mode="linear")
    inputs, scales = [declare("X", np.float32, [1, 1, 4, 4])], np.float32([1, 1, 2, 2])
    onnx.save(model_of([node], inputs, constants={"s": scales}), "resize.onnx")
    for name in ("a.npy", "c.pb"):
        Path(name).write_text(f"an earlier {name}")


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def break_calls(monkeypatch, name, numbers, error=None):
    """Makes the calls of os.NAME that have these numbers, from 0, raise."""
    real, calls = getattr(os, name), count()

    def broken(*arguments, **options):
        if next(calls) in numbers:
            raise error or OSError(errno.EIO, "Input/output error")
        return real(*arguments, **options)

    monkeypatch.setattr(os, name, broken)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        *(
            (f"resize x.npy {{}} {COPY}", f"y.{each}")
            for each in ("npy", "pb", "png", "jpg", "tif")
        ),
        ("run dynamic.onnx floats.npy -o {} -o a.npy -o c.pb", "y.npy"),
        ("taps --shape 40 --sizes 70 --mode linear -o {}", "taps.csv"),
        ("audit resize.onnx --report {}", "report.html"),
        ("audit resize.onnx --report {}", "report.json"),
    ],
)
def test_a_disk_that_fills_at_any_byte(cli, command, output):
    cli.succeeds(command.format(output))
    size = Path(output).stat().st_size
    Path(output).write_text("an earlier result")
    for room in (200, size // 2, size - 100, size - 1):
        with room_for(room):
            cli.fails(command.format(output), f"cannot write {output}: File too large")


def test_an_encoder_cannot_hide_a_failed_write():
    def encode(file):
        with room_for(100), suppress(OSError):
            file.write(bytes(100_000))

    before = everything()
    with pytest.raises(ValueError, match=r"cannot write a\.npy: File too large"):
        write_atomically({Path("a.npy"): encode})
    assert everything() == before


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("number", range(3))
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_failure_at_any_of_several_files(cli, monkeypatch, call, number, has_links):
    if not has_links:
        break_calls(monkeypatch, "link", range(3))
    break_calls(monkeypatch, call, [number])
    cli.fails(THREE_OUTPUTS, "Input/output error")
    before = set(everything())
    cli.succeeds(THREE_OUTPUTS)
    assert set(everything()) == before | {Path("new.npy")}


def test_an_interruption_between_renames_is_undone(monkeypatch):
    before = everything()
    break_calls(monkeypatch, "replace", [1], KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write_atomically({Path(name): lambda file: file.write(b"1") for name in ("a.npy", "c.pb")})
    assert everything() == before


def test_an_old_file_that_cannot_be_put_back_is_kept_and_named(monkeypatch):
    break_calls(monkeypatch, "replace", [1, 2])
    Path("c.pb").unlink()
    with pytest.raises(OSError, match="Input/output error"):
        write_atomically({Path(name): lambda file: file.write(b"1") for name in ("a.npy", "c.pb")})
    assert [path.read_text() for path in Path().glob(".halfpixel*")] == ["an earlier a.npy"]


def test_only_a_regular_file_is_replaced():
    os.mkfifo("pipe")
    with pytest.raises(ValueError, match="not a regular file"):
        write_atomically({Path("pipe"): lambda file: file.write(b"1")})
    assert Path("pipe").is_fifo()


def test_a_replaced_output_keeps_its_access_and_its_links(cli):
    old = Path("a.npy")
    old.chmod(0o640)
    os.utime(old, (0, 0))
    with suppress(PermissionError):
        os.chown(old, 12345, 12346)
    before = old.stat()
    Path("link.npy").symlink_to(old)
    cli.succeeds(f"resize x.npy link.npy {COPY}")
    np.testing.assert_array_equal(np.load(old), PIXELS)
    after = old.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100640, before.st_uid, before.st_gid)
    assert after.st_mtime > 0
    assert Path("link.npy").is_symlink()


def test_a_models_external_data_is_an_input_too(cli):
    node = make_node("Resize", ["X", "", "s"], ["Y"])
    model = model_of([node], constants={"s": np.float32([1, 2, 1])})
    onnx.save(model, "m.onnx", save_as_external_data=True, size_threshold=0, location="data.pb")
    cli.fails("run m.onnx x.npy -o data.pb", "it is also an input")


@pytest.mark.parametrize("formats", ["raw", "c"])
def test_gold_on_a_disk_that_fills(cli, formats):
    command = f"gold v --shape 30 30 --sizes 40 40 --limit 1 --format {formats}"
    cli.succeeds(command)
    before = everything()
    with room_for(
        max(path.stat().st_size for path in Path("v").rglob("*.*") if path.is_file()) - 1
    ):
        cli.fails(command, "cannot write v: File too large")
    assert everything() == before


def test_gold_leaves_no_folder_on_the_way_to_its_own(cli, monkeypatch):
    break_calls(monkeypatch, "rename", [0])
    cli.fails("gold deep/down/v --limit 1", "Input/output error")
    cli.succeeds("gold deep/down/v --limit 1")
    assert Path("deep/down/v/manifest.json").is_file()


def test_gold_keeps_old_vectors_that_it_cannot_move_back(cli, monkeypatch):
    cli.succeeds("gold v --limit 1")
    before = set(everything().values())
    break_calls(monkeypatch, "rename", range(2, 100))
    cli.fails("gold v --limit 1 --seed 3", "Input/output error")
    assert set(everything().values()) == before


def status_and_message(command, output, **options):
    result = subprocess.run(
        [sys.executable, "-m", "halfpixel", *shlex.split(command)],
        stdout=output,
        stderr=subprocess.PIPE,
        text=True,
        timeout=300,
        check=False,
        **options,
    )
    return result.returncode, result.stderr


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_on_a_disk_that_fills(unbuffered):
    with Path("out").open("wb") as file, room_for(100):
        result = status_and_message(
            "taps --shape 40 --sizes 70", file, env=os.environ | {"PYTHONUNBUFFERED": unbuffered}
        )
    assert result == (2, "error: cannot write standard output: File too large\n")


@pytest.mark.parametrize("command", ["info", "info --json", "--help"])
def test_standard_output_on_a_closed_pipe(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        result = status_and_message(command, pipe)
    assert result == (2, "error: cannot write standard output: Broken pipe\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_write_leaves_nothing(tmp_path, run_python, number):
    before = everything()
    status = run_python(
        f"""
import os, signal, sys
from halfpixel._cli import main
os.chdir({str(tmp_path)!r})
signal.signal(signal.SIGINT, signal.default_int_handler)
os.fsync = lambda _: signal.raise_signal({int(number)})
sys.argv[1:] = "resize x.npy y.npy {COPY}".split()
try:
    main()
except SystemExit as stop:
    print(stop.code)
"""
    )
    assert int(status) == 128 + number
    assert everything() == before
