"""Seeded scalers and quantizers, and how often `check --write-convention` finds their bits.

Run this file for the figure in docs/results/suite.md.
"""

import contextlib
import io
import json
import random
import sys
import tempfile
import time
from pathlib import Path

import halfpixel as hp
from halfpixel import _suite as suite
from halfpixel._cli import execute

SCALER = suite.Filters(("Resize",), ("uint8",), ("nearest", "linear"), max_elements=4000)
QUANTIZER = suite.Filters(("QuantizeLinear",), ("int8",), max_elements=4000)
FRESH_SEED = 977


def scaler(draw):
    keys = {"rounding": draw.choice(["half_up", "half_even", "floor", "half_away"])}
    if draw.random() < 0.8:
        keys["weight_bits"] = draw.randint(5, 12)
        keys["weight_sum"] = draw.choice(["uncorrected", "first", "largest"])
    if draw.random() < 0.5:
        keys["step_bits"] = draw.choice([10, 12, 14, 16, 20])
        keys["step_rounding"] = draw.choice(["half_up", "floor"])
    elif draw.random() < 0.5:
        keys["phase_bits"] = draw.randint(4, 8)
    if draw.random() < 0.5:
        keys["between_bits"] = draw.choice([0, 0, 2, 4, 8])
        keys["between_rounding"] = draw.choice(["half_up", "floor"])
        keys["pass_order"] = draw.choice(["last_axis_first", "first_axis_first"])
    return keys


def quantizer(draw):
    return {
        "rounding": draw.choice(["half_up", "half_away", "floor"]),
        "range": draw.choice(["full", "narrow"]),
        "reciprocal_scale": draw.random() < 0.5,
        "zero_point": draw.choice(["after_rounding", "before_rounding"]),
    }


def design(seed):
    """Its keys, and the cases that it takes."""
    draw = random.Random(seed)
    return (quantizer(draw), QUANTIZER) if seed % 5 == 4 else (scaler(draw), SCALER)


def arguments_of(filters):
    lists = {"operator": filters.operators, "type": filters.types, "mode": filters.modes}
    words = [f"--{name}={value}" for name, values in lists.items() for value in values]
    return [*words, f"--max-elements={filters.max_elements}"]


def misses(written, keys, filters):
    """The fresh cases on which the two differ."""
    first, second = hp.convention(written), hp.convention(keys)
    return [
        case.name
        for case in suite.generate(filters, FRESH_SEED)
        if case.run(1, first)[0].tobytes() != case.run(1, second)[0].tobytes()
    ]


def is_found(seed, folder):
    keys, filters = design(seed)
    secret, written = folder / f"secret-{seed}.json", folder / f"written-{seed}.json"
    secret.write_text(json.dumps({"format_version": 2} | keys))
    options = [f"--write-convention={written}", "--no-shrink", *arguments_of(filters)]
    with contextlib.redirect_stdout(io.StringIO()):
        execute(["check", f"halfpixel:like={secret}", *options])
    return written.exists() and not misses(written, keys, filters)


if __name__ == "__main__":
    seeds = [int(word) for word in sys.argv[1:]] or range(20)
    found = 0
    with tempfile.TemporaryDirectory() as name:
        for seed in seeds:
            started = time.perf_counter()
            found += (result := is_found(seed, Path(name)))
            print(seed, design(seed)[0], result, f"{time.perf_counter() - started:.1f} s")
    print(f"{found} of {len(seeds)} give the design's bits on every fresh case")
