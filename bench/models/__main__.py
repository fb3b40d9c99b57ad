"""python -m bench.models"""

import argparse
from pathlib import Path

from bench import environment, report

_PAGE = Path(__file__).resolve().parents[2] / "docs" / "results" / "onnxruntime.md"


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m bench.models", description="Time whole models with and without the plugin."
    )
    parser.add_argument("--seconds", type=float, default=30, help="for each race (default 30)")
    parser.add_argument(
        "--publish", action="store_true", help="rewrite docs/results/onnxruntime.md"
    )
    arguments = parser.parse_args()

    environment.prepare(avx2=False)
    import onnxruntime

    import halfpixel as hp
    from bench.models import contest
    from bench.models.sources import MODELS
    from halfpixel import _native

    counts = sorted({1, _native.default_threads()})
    records = [contest.run(model, count, arguments.seconds) for model in MODELS for count in counts]
    text = (
        f"{report.models(records)}\n\n"
        f"Each race took {arguments.seconds:g} s, on {environment.cpu_name()} with ONNX Runtime "
        f"{onnxruntime.__version__}, and halfpixel {hp.__version__} with target "
        f"`{_native.active_target()}`."
    )
    print(text)
    if arguments.publish:
        report.publish(_PAGE, {"models": text}, "")


if __name__ == "__main__":
    main()
