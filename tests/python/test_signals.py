"""Ctrl-C and SIGTERM end each command, and leave no process and no half-written file."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from audited import noise, save, save_resize
from check_cases import resize_case, write_cases
from children import eventually, has_ended, recorded_pids, state_of
from networks import parsed, scales

PROGRAM = """
import ctypes, os, signal, time
from pathlib import Path
from unittest.mock import patch
from halfpixel._cli import main

def record():
    Path("record").write_text(str(os.getpid()))
    Path("record").rename("pids-0")

def compute(*arguments, **options):
    # Like a long native call, this never lets Python's handlers run.
    mutex, lock = ctypes.create_string_buffer(64), ctypes.CDLL(None).pthread_mutex_lock
    lock(mutex)
    record()
    lock(mutex)

def wait(*arguments):
    record()
    time.sleep(600)

# A job in the background of a shell inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
{}
main()
"""


def files():
    paths = [path for path in Path().rglob("*") if not path.name.startswith("pids-")]
    return {path: path.is_file() and path.read_bytes() for path in paths}


def interrupted(arguments, number, prelude=""):
    """Signals the command once some process has recorded itself, and returns what it printed."""
    variables = {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(Path("scratch").resolve())}
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM.format(prelude), *arguments],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        try:
            eventually(lambda: recorded_pids() or process.poll() is not None)
            eventually(lambda: state_of(process.pid) in "SZ")
            process.send_signal(number)
            printed = process.communicate(timeout=120)[0].decode().strip()
        finally:
            process.kill()
    assert process.returncode in (128 + number, -number)  # A shell shows both as the first.
    eventually(lambda: all(map(has_ended, recorded_pids())))
    return printed


def interrupt(arguments, number, prelude=""):
    Path("scratch").mkdir()
    before = files()
    assert interrupted(arguments, number, prelude) == ""
    assert files() == before


@pytest.mark.parametrize(
    ("number", "command", "call"),
    [
        (signal.SIGINT, "resize x.npy y.npy --scales 1 1 2 2", "resize"),
        (signal.SIGTERM, "resize x.npy y.npy --scales 1 1 2 2", "resize"),
        (signal.SIGINT, "run model.onnx x.npy -o y.npy", "_onnx.graph.Graph.run"),
        (signal.SIGTERM, "run model.onnx x.npy -o y.npy", "_onnx.graph.Graph.run"),
        (
            signal.SIGINT,
            "explain model.onnx -i x.npy --output y.npy",
            "_onnx.judging.Run.explain",
        ),
        (signal.SIGINT, "deviation --shape 4 --sizes 7 --like pillow", "resize_deviation"),
        (signal.SIGTERM, "taps --shape 4 --sizes 7 -o taps.csv", "tap_tables"),
        (signal.SIGINT, "compare-quantizers openvino --scale 0.1", "compare_quantizers"),
    ],
)
def test_a_computation_ends_at_once(cli, number, command, call):
    save_resize([1, 1, 2, 2], scales=[1, 1, 2, 2])
    noise([1, 1, 2, 2], name="x.npy")
    noise([1, 1, 4, 4], name="y.npy")
    interrupt(command.split(), number, f"patch('halfpixel.{call}', compute).start()")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_gold_keeps_the_older_folder_though_the_signal_comes_twice(cli, number):
    cli.succeeds("gold vectors --limit 2")
    prelude = f"""
import shutil
patch("halfpixel._gold.staging.write_checksums", wait).start()
remove = shutil.rmtree
def remove_after_signal(*arguments, **options):
    signal.raise_signal({int(number)})
    remove(*arguments, **options)
shutil.rmtree = remove_after_signal
"""
    interrupt(["gold", "vectors", "--limit", "3", "--seed", "1"], number, prelude)


@pytest.mark.parametrize(
    ("number", "runtime"),
    [
        (signal.SIGINT, ["stand-in"]),
        (
            signal.SIGTERM,
            ["--command", "sleep 600 & echo $$ $! >r; mv r pids-1; wait; {case} {output}"],
        ),
    ],
)
def test_check_ends_its_children(cli, stand_in, number, runtime):
    write_cases(resize_case("hang"), resize_case("well"))
    Path("old.html").write_text("old")
    interrupt(["check", *runtime, "--cases", "cases", "--report", "old.html", "-j", "1"], number)


def test_an_interrupted_check_reports_what_it_has(cli, stand_in):
    write_cases(resize_case("first"), resize_case("hang"), resize_case("well"))
    Path("scratch").mkdir()
    options = "--cases cases --report found.json --write-baseline known.json -j 1"
    printed = interrupted(["check", "stand-in", *options.split()], signal.SIGINT)
    assert "1 exact" in printed
    assert "interrupted" in printed.splitlines()[-1]
    found = json.loads(Path("found.json").read_text())
    assert (found["passed"], found["interrupted"]) == (False, True)
    assert not Path("known.json").exists()


AUDIT = "audit model.onnx --input x.npy --report audit.html --fix fixed.onnx --runtime"


def test_audit_ends_its_children(cli, stand_in):
    save_resize([1, 1, 2, 2], scales=[1, 1, 2, 2])
    noise([1, 1, 2, 2], name="x.npy")
    interrupt([*AUDIT.split(), "stand-in:start=slowly"], signal.SIGTERM)


def test_audit_stops_a_model_that_never_ends(cli):
    text = """endless (float[1, 1, 2, 2] x) => (float[1, 1, 4, 4] y) {
        turned = Loop(turns, "", x) <body = turn (int64 i, bool go, float[1, 1, 2, 2] a)
                                         => (bool on, float[1, 1, 2, 2] b) {
            on = Identity(go)
            b = Neg(a)
        }>
        y = Resize(turned, "", scales)
    }"""
    save(parsed(text, turns=np.int64(2**62), scales=scales(2)))
    noise([1, 1, 2, 2], name="x.npy")
    prelude = """
from halfpixel.runtimes._onnxruntime import import_onnxruntime
session = import_onnxruntime().InferenceSession
session.run = lambda *arguments, run=session.run: record() or run(*arguments)
"""
    interrupt([*AUDIT.split(), "onnxruntime:cpu=avx2"], signal.SIGINT, prelude)
