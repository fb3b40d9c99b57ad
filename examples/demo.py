"""Shrinks a photograph beside ONNX Runtime, and then checks that runtime on some gold cases."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from skimage import data

import halfpixel as hp

SIZE = (224, 224)
RESULT = Path(__file__).resolve().parent.parent / "build" / "demo.png"
CHECKED_CASES = 200

Resize = Callable[[], NDArray[Any]]


def onnx_runtime(photo: NDArray[Any], channels_last: bool) -> Resize:
    """The same Resize as a prepared session on one thread, in one of its two layouts."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    x = photo[None] if channels_last else photo.transpose(2, 0, 1)[None].copy()
    sizes = np.array((1, *SIZE, 3) if channels_last else (1, 3, *SIZE), np.int64)
    graph = helper.make_graph(
        [helper.make_node("Resize", ["x", "", "", "sizes"], ["y"], mode="linear", antialias=1)],
        "demo",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, x.shape)],
        [helper.make_tensor_value_info("y", TensorProto.UINT8, sizes.tolist())],
        [numpy_helper.from_array(sizes, "sizes")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    order = (0, 1, 2) if channels_last else (1, 2, 0)
    return lambda: session.run(None, {"x": x})[0][0].transpose(order)


def median_milliseconds(calls: list[Resize]) -> list[float]:
    """The calls take turns, so that a busy moment slows all of them."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(51):
        for call, times in zip(calls, samples, strict=True):
            start = time.perf_counter()
            call()
            times.append(1e3 * (time.perf_counter() - start))
    return [statistics.median(times) for times in samples]


def compare_on_a_photograph() -> None:
    photo: NDArray[Any] = data.astronaut()  # type: ignore[no-untyped-call]

    def halfpixel() -> NDArray[Any]:
        return hp.resize(photo, sizes=SIZE, axes=[0, 1], mode="linear", antialias=True, threads=1)

    layouts = [onnx_runtime(photo, channels_last) for channels_last in (True, False)]
    ours, *theirs = median_milliseconds([halfpixel, *layouts])
    answer = halfpixel()
    error = np.abs(layouts[int(np.argmin(theirs))]().astype(int) - answer).max(axis=2)
    RESULT.parent.mkdir(exist_ok=True)
    Image.fromarray(answer).save(RESULT)

    print(
        f"scikit-image's astronaut, {photo.shape[0]}x{photo.shape[1]} to {SIZE[0]}x{SIZE[1]}, "
        "linear with antialias, on one thread\n"
        f"  halfpixel     {ours:7.3f} ms   correctly rounded\n"
        f"  ONNX Runtime  {min(theirs):7.3f} ms   {np.count_nonzero(error)} of {error.size} pixels "
        f"are off ({np.mean(error > 0):.1%}), by up to {error.max()}\n"
        f"Wrote {RESULT}\n"
    )


def check_onnx_runtime() -> None:
    arguments = ["check", "onnxruntime", "--limit", str(CHECKED_CASES)]
    print("$ halfpixel", *arguments, flush=True)
    page = RESULT.with_suffix(".html")
    page.unlink(missing_ok=True)
    arguments += ["--report", str(page), "--scripts", str(RESULT.with_name("demo-findings"))]
    status = subprocess.run([sys.executable, "-m", "halfpixel", *arguments], check=False).returncode
    # Status 1 is for faults in the runtime, which the demo is there to show.
    if status not in (0, 1) or not page.exists():
        sys.exit("The check could not be made.")
    print(f"\nThe verdict is on ONNX Runtime. For pictures of each finding, open {page}")


if __name__ == "__main__":
    compare_on_a_photograph()
    check_onnx_runtime()
