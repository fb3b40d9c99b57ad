"""python -m bench.gpu"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch

import halfpixel as hp
from bench import report
from bench.gpu import npp, quantization, resize
from bench.quantization.rows import ROWS as QUANTIZATION_ROWS
from bench.rows import OTHER_SIZES, ROWS
from halfpixel._native import copy_to_cuda

_RESULTS = Path(__file__).resolve().parents[2] / "build" / "bench" / "results-gpu"


def _require_gpu() -> None:
    try:
        copy_to_cuda(np.zeros(1))
    except RuntimeError as error:
        raise SystemExit(str(error)) from error
    if not torch.cuda.is_available():
        raise SystemExit(f"PyTorch {torch.__version__} cannot use the GPU")


def main() -> None:
    # A batch of the smaller matrices would be the same work.
    linear = [r for r in QUANTIZATION_ROWS if r.log2_size == 24 and quantization.is_covered(r)]
    numbers = sorted({*ROWS, *OTHER_SIZES, *(row.number for row in linear)})
    parser = argparse.ArgumentParser(
        "python -m bench.gpu", description="Time the CUDA kernels beside PyTorch's and NPP's."
    )
    parser.add_argument(
        "--rows", type=int, nargs="+", choices=numbers, default=numbers, metavar="ROW"
    )
    parser.add_argument("--seconds", type=float, default=1.0, help="for each race (default 1)")
    arguments = parser.parse_args()
    _require_gpu()

    results: dict[str, list[report.Record]] = {}
    parts: dict[str, tuple[Any, Iterable[Any]]] = {
        "resize": (resize, ROWS.values()),
        "other-sizes": (resize, OTHER_SIZES.values()),
        "quantization": (quantization, linear),
    }
    for name, (part, rows) in parts.items():
        for row in rows:
            if row.number in arguments.rows:
                record = part.run(row, arguments.seconds)
                results.setdefault(name, []).append(record)
                print(report.progress(record), flush=True)

    machine = (
        f"{torch.cuda.get_device_name()}, with halfpixel {hp.__version__}, "
        f"PyTorch {torch.__version__} and NPP {npp.version()}."
    )
    tables = (f"## {name}\n\n{report.gpu(records)}" for name, records in results.items())
    text = "\n\n".join([machine, *tables]) + "\n"
    _RESULTS.parent.mkdir(parents=True, exist_ok=True)
    _RESULTS.with_suffix(".md").write_text(text, encoding="utf-8")
    everything = {"format_version": 1, "machine": machine, **results}
    _RESULTS.with_suffix(".json").write_text(json.dumps(everything, indent=1))
    print(f"\n{text}\nWrote {_RESULTS.with_suffix('.md')}")


if __name__ == "__main__":
    main()
