"""Each limit refuses, and extreme jobs fit, in a process that may map little more than it has."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from audited import noise, save_resize

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs RLIMIT_AS and /proc")

# It caps its memory and evaluates each expression, with no more than its own imports loaded.
PROGRAM = """
import contextlib, io, json, resource, sys
import numpy as np, halfpixel as hp
from halfpixel._cli import execute
{imports}

def flat(*shape, dtype="float32"):
    return np.broadcast_to(np.ones((), dtype), shape)

def command(line):
    with contextlib.redirect_stderr(io.StringIO()) as messages:
        return f"{{execute(line.split())}} {{messages.getvalue()}}"

def outcome(expression):
    try:
        return str(eval(expression))
    except (ValueError, MemoryError) as error:
        return f"{{'MemoryError' if isinstance(error, MemoryError) else 'ValueError'}}: {{error}}"

with open("/proc/self/statm") as file:
    cap = int(file.read().split()[0]) * resource.getpagesize() + ({megabytes} << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
print(json.dumps({{each: outcome(each) for each in sys.argv[1:]}}))
"""

SMOOTH = "mode='cubic', antialias=True"
CONVENTION = "like={'weight_bits': '8'}"
TOO_LARGE = "ValueError: ", "above the limit of 17179869184"
TABLES = "ValueError: ", "the tables of taps would take"
NO_MEMORY = ("MemoryError: ",)


def assert_outcomes(expected, megabytes, imports=""):
    """`expected` has, for each expression, pieces of its value or of its error."""
    environment = {name: value for name, value in os.environ.items() if "HALFPIXEL" not in name}
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(megabytes=megabytes, imports=imports), *expected],
        env=environment | {"HALFPIXEL_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    outcomes = json.loads(result.stdout)
    for expression, pieces in expected.items():
        assert all(piece in outcomes[expression] for piece in pieces), outcomes[expression]


def test_each_limit_refuses_before_it_allocates():
    long = "flat(2**31 - 1, dtype='uint8')"
    expected = {
        "hp.resize(flat(1, 1), sizes=[2**20, 2**20])": TOO_LARGE,
        "hp.resize(flat(1, 1), sizes=[2**27, 2**27], mode='linear', like='pillow')": TOO_LARGE,
        "hp.resize(flat(2**20, 2**20), sizes=[1, 1])": TOO_LARGE,
        "hp.resize(flat(2**20, 2**20, dtype='>f4'), sizes=[1, 1])": TOO_LARGE,
        "hp.resize(flat(2**20, 2**20, dtype='U1'), sizes=[1, 1])": TOO_LARGE,
        "hp.resize(flat(1, 1, dtype='U1'), sizes=[2**20, 2**20])": TOO_LARGE,
        "hp.resize(flat(2**31, dtype='uint8'), sizes=[1])": ("ValueError: ", "2^31 - 1"),
        "hp.resize(flat(2), scales=[1e30])": ("ValueError: ", "2^31 - 1"),
        f"hp.resize({long}, sizes=[1], {SMOOTH})": TABLES,
        f"hp.resize({long}, sizes=[1], {SMOOTH}, {CONVENTION})": TABLES,
        f"hp.resize(flat(7, dtype='uint8'), sizes=[2**31 - 1], {SMOOTH})": TABLES,
        f"hp.explain_resize({long}, flat(1, dtype='uint8'), {SMOOTH})": TABLES,
        f"hp.tap_tables(flat(2), sizes=[2**31 - 1], {SMOOTH})": TABLES,
        "hp.explain_resize(flat(2, 2), flat(2**20, 2**20))": TOO_LARGE,
        f"hp.resize_deviation(flat(2, 2), sizes=[2**27, 2**27], {CONVENTION})": TOO_LARGE,
        "hp.quantize_linear(flat(2**20, 2**20), 1)": TOO_LARGE,
        "hp.dequantize_linear(flat(2**17, 2**16, dtype='uint8'), 1)": TOO_LARGE,
        "hp.dynamic_quantize_linear(flat(2**20, 2**20))": TOO_LARGE,
        "hp.fake_quantize(flat(2**20, 2**20), 0, 1, 0, 1, 256)": TOO_LARGE,
        "hp.fake_quantize(flat(1), 0, 1, 0, 1, 2**32 + 1)": ("ValueError: ", "at most 2^32"),
    }
    assert_outcomes(expected, megabytes=32)


def test_below_the_limits_a_lack_of_memory_is_an_error_that_passes():
    expected = {
        "hp.resize(flat(1, 1), sizes=[2**14, 2**14], mode='linear')": NO_MEMORY,
        f"hp.resize(flat(2**26), sizes=[1], {SMOOTH})": NO_MEMORY,
        f"hp.resize(flat(2**26), sizes=[1], {SMOOTH}, {CONVENTION})": NO_MEMORY,
        "hp.resize(flat(2**14, 2**14, dtype='>f4'), sizes=[1, 1])": NO_MEMORY,
        "hp.explain_resize(flat(2**14, 2**14), flat(1, 1))": NO_MEMORY,
        "hp.quantize_linear(flat(2**15, 2**15), 1)": NO_MEMORY,
        # There is room for the stacks of only a few of these threads.
        f"hp.resize(flat(600, 600), sizes=[900, 900], {SMOOTH}, threads=24).sum()": ("810000.0",),
    }
    assert_outcomes(expected, megabytes=32)


def test_a_command_that_is_refused_or_runs_out_of_memory_writes_nothing(cli):
    save_resize([1, 1], sizes=[2**14, 2**14])
    noise([1, 1], name="x.npy")
    np.save("y.npy", np.float32([7]))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    refused, out_of_memory = ("2 error: ", "above the limit"), ("2 error: ", "out of memory")
    lines = {
        "resize x.npy y.npy --sizes 1000000 1000000": refused,
        "resize x.npy y.npy --sizes 16384 16384": out_of_memory,
        "run model.onnx x.npy -o y.npy": out_of_memory,
        "explain model.onnx --input x.npy --output y.npy": out_of_memory,
        "gold vectors --shape 1 1 --sizes 1000000 1000000": refused,
        "gold vectors --shape 1 1 --sizes 16384 16384": out_of_memory,
        "taps --shape 2 --sizes 2000000000 --mode linear -o taps.csv": refused,
    }
    imports = "import halfpixel._gold.sources, halfpixel._gold.writer, halfpixel._onnx.judging"
    assert_outcomes({f"command({line!r})": it for line, it in lines.items()}, 64, imports)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_extreme_jobs_fit_in_memory_of_their_own_order():
    def gives_ones(shape, options):
        return f"(hp.resize(flat{shape}, {options}) == 1).all()"

    expected = {
        gives_ones((1,), f"sizes=[10**6], {SMOOTH}"): ("True",),
        gives_ones((10**6,), f"sizes=[1], {SMOOTH}"): ("True",),
        gives_ones((10**6, 1), f"sizes=[1, 10**6], {SMOOTH}"): ("True",),
        gives_ones((10**7,), f"scales=[160 / 147], {SMOOTH}"): ("True",),
        gives_ones((3,) * 8, f"sizes=[4] * 8, {SMOOTH}"): ("True",),
        f"hp.resize(flat(10**6, 9), scales=[1e-30, 1e8], {SMOOTH}).shape": ("(0, 900000000)",),
        # No convention fits these, so the search goes as far as it can.
        "hp.explain_resize(flat(1), flat(10**6) * 3, mode='linear')": ("1000000 elements differ",),
        "hp.explain_resize(np.arange(1e4), np.float64([-1]), mode='linear', antialias=True)": (
            "limit on work",
        ),
    }
    assert_outcomes(expected, megabytes=400)
