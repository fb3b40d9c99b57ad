"""python -m bench"""

import argparse
import json
import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from bench import environment, report
from bench.quantization.rows import ROWS as QUANTIZATION_ROWS
from bench.rows import OTHER_SIZES, ROWS, random_rows

_ROOT = Path(__file__).resolve().parent.parent
_RANDOM_JOBS, _RANDOM_SEED = 200, 2
_QUANTIZATION_PARTS = ["quantization", "quantization-all-threads"]
_ROWLESS_PARTS = ["other-sizes", "random", "profiles", "pipelines", "explain", "networks"]
_PARTS = ["one-thread", "all-threads", "hard", "types", "scaling"]
_PARTS += [*_ROWLESS_PARTS, *_QUANTIZATION_PARTS]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench", description="Time halfpixel and its peers.")
    parser.add_argument("--rows", help="such as 4,5; all by default")
    parser.add_argument("--parts", help=f"of {','.join(_PARTS)}; with --rows, those on one thread")
    parser.add_argument("--only-ours", action="store_true", help="load no peer")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each race (default 1)")
    parser.add_argument("--avx2", action="store_true", help="hold everyone to AVX2, if they allow")
    parser.add_argument("--release", type=Path, metavar="PYTHON", help="one that has the release")
    parser.add_argument(
        "--publish", action="store_true", help="rewrite docs/results/performance.md"
    )
    parser.add_argument("--output", type=Path, default=_ROOT / "build" / "bench", metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.publish and (arguments.rows or arguments.only_ours):
        parser.error("--publish needs every row and every peer")
    numbers = {"resize": list(ROWS), "quantization": sorted({r.number for r in QUANTIZATION_ROWS})}
    parts = arguments.parts.split(",") if arguments.parts else []
    rows = arguments.rows.split(",") if arguments.rows else []
    for given, known in (
        (parts, _PARTS),
        (rows, [str(n) for each in numbers.values() for n in each]),
    ):
        if unknown := set(given).difference(known):
            parser.error(f"{', '.join(sorted(unknown))} is not among {','.join(known)}")
    arguments.rows = [int(number) for number in rows]

    def has_rows(part: str) -> bool:
        if part in _ROWLESS_PARTS:
            return not rows
        own = numbers["quantization" if part in _QUANTIZATION_PARTS else "resize"]
        return not rows or not set(own).isdisjoint(arguments.rows)

    if idle := [part for part in parts if not has_rows(part)]:
        parser.error(f"none of the rows {arguments.rows} belongs to {', '.join(idle)}")
    usual = ["one-thread", "quantization"] if rows else _PARTS
    arguments.parts = parts or list(filter(has_rows, usual))
    if "random" in arguments.parts and not arguments.release:
        parser.error("the part random needs --release, which `make bench` gives")
    return arguments


def _measure(arguments: argparse.Namespace) -> dict[str, Any]:
    environment.prepare(arguments.avx2)
    import halfpixel as hp
    from bench import contest, explain, peers, profiles
    from bench.quantization import contest as quantization_contest
    from bench.quantization import peers as quantization_peers
    from bench.release import Release
    from bench.studies import STUDIES
    from halfpixel import _native

    chosen = [number for number in arguments.rows if number in ROWS]
    most = _native.default_threads()
    threads = {
        "one-thread": 1,
        "all-threads": most,
        "other-sizes": 1,
        "random": 1,
        "quantization": 1,
        "quantization-all-threads": most,
    }
    with_peers = not arguments.only_ours and not threads.keys().isdisjoint(arguments.parts)
    rivals = peers.load() if with_peers else {}
    quantizers = quantization_peers.load() if with_peers else {}
    contests: dict[str, list[report.Record]] = {}
    quantization: dict[str, list[report.Record]] = {}
    studies: dict[str, list[report.Record]] = {}
    for part in arguments.parts:
        if part in _QUANTIZATION_PARTS:
            quantization[part] = []
            for each in QUANTIZATION_ROWS:
                if each.number in arguments.rows or not arguments.rows:
                    record = quantization_contest.run(
                        each, quantizers, threads[part], arguments.seconds
                    )
                    quantization[part].append(record)
                    print(f"{report.progress(record)}  {each}", flush=True)
        elif part == "explain":
            studies[part] = list(explain.run())
        elif part == "networks":
            from bench.networks import contest as networks

            studies[part] = list(networks.run(arguments.seconds))
        elif part == "pipelines":
            from bench import pipelines

            studies[part] = list(pipelines.run(arguments.seconds))
        elif part == "profiles":
            studies[part] = list(profiles.run(arguments.seconds))
        elif part == "random":
            studies[part] = []
            with closing(Release(arguments.release)) as release:
                for row in random_rows(_RANDOM_JOBS, _RANDOM_SEED):
                    record = contest.run(row, rivals, 1, arguments.seconds, release)
                    studies[part].append(record)
                    print(f"{report.progress(record)}  {row}", flush=True)
        elif part in threads:
            contests[part] = []
            table = OTHER_SIZES if part == "other-sizes" else ROWS
            for number in chosen or table:
                record = contest.run(table[number], rivals, threads[part], arguments.seconds)
                contests[part].append(record)
                print(report.progress(record), flush=True)
            print(report.summary(contests[part]), flush=True)
        else:
            study, usual = STUDIES[part]
            rows = [ROWS[n] for n in chosen or usual]
            plain = [row for row in rows if row.images == 1 and len(row.source) == 2]
            studies[part] = [record for row in plain for record in study(row, arguments.seconds)]
    return {
        "format_version": 1,
        "command": shlex.join(["python", "-m", "bench", *sys.argv[1:]]),
        "machine": {
            "cpu": environment.cpu_name(),
            "threads": threads["all-threads"],
            "version": hp.__version__,
            "target": _native.active_target(),
            "peers": peers.versions() if with_peers else {},
        },
        "contests": contests,
        "quantization": quantization,
        "studies": studies,
    }


def main() -> None:
    arguments = _arguments()
    results = _measure(arguments)
    tables = report.sections(results)
    for name in (*results["studies"], *results["quantization"]):
        print(f"\n{tables[name]}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    stem = arguments.output / ("results-avx2" if arguments.avx2 else "results")
    stem.with_suffix(".json").write_text(json.dumps(results, indent=1))
    markdown = "\n".join(f"## {name}\n\n{table}\n" for name, table in tables.items())
    stem.with_suffix(".md").write_text(markdown, encoding="utf-8")
    charted = {name: rows for name, rows in results["contests"].items() if name != "other-sizes"}
    has_chart = results["machine"]["peers"] and charted
    if has_chart:
        report.draw_chart(charted, stem.with_suffix(".svg"))
    if arguments.publish:
        docs = _ROOT / "docs" / "results"
        report.publish(docs / "performance.md", tables, "avx2:" if arguments.avx2 else "")
        if has_chart and arguments.avx2:
            shutil.copyfile(stem.with_suffix(".svg"), docs / "performance.svg")
    print(f"\nWrote {stem.with_suffix('.md')}")


if __name__ == "__main__":
    main()
