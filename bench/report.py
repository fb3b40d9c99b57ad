"""Results as Markdown tables and a chart."""

import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _time(timing: Record) -> str:
    return f"{timing['milliseconds']:.3g} ±{timing['spread'] / 2:.0%}"


def _share(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.3g}%"


def _relative(record: Record) -> str:
    over = record.get("limit") and record["relative"] > record["limit"]
    return f"{record['relative']:.2f}" + (f" **over {record['limit']}**" if over else "")


def _gain(record: Record) -> float:
    return float(record["release"]["milliseconds"] / record["ours"]["milliseconds"])


def progress(record: Record) -> str:
    line = (
        f"row {record['row']:2}  threads {record['threads']}  ours {_time(record['ours']):>13} ms"
        f"  floor {record['floor']['milliseconds']:8.3g}"
    )
    if peer := record["fastest"]:
        line += f"  {peer:>14} {_time(record['peers'][peer]):>12}  ratio {record['ratio']:.2f}"
    if "release" in record:
        line += f"  over the release {_gain(record):.2f}"
    return line


def summary(records: Sequence[Record]) -> str:
    ranked = sorted((record["ratio"], record["row"]) for record in records if record["ratio"])
    if not ranked:
        return "No peer was run."
    mean = statistics.geometric_mean(ratio for ratio, _ in ranked)
    return (
        f"Geometric mean of {len(ranked)} ratios: **{mean:.2f}**. "
        f"Worst: row {ranked[0][1]}, **{ranked[0][0]:.2f}**. "
        f"Best: row {ranked[-1][1]}, {ranked[-1][0]:.2f}."
    )


def _contest(records: Sequence[Record], on_one_thread: Sequence[Record]) -> str:
    alone = {record["row"]: record["ours"]["milliseconds"] for record in on_one_thread}

    def line(record: Record) -> list[object]:
        peer = record["fastest"]
        rival = [peer, _time(record["peers"][peer]), f"{record['ratio']:.2f}"] if peer else [""] * 3
        floor = f"{record['floor']['milliseconds']:.3g}"
        gain = [f"{alone[record['row']] / record['ours']['milliseconds']:.2f}"] if alone else []
        return [record["row"], record["description"], _time(record["ours"]), *rival, floor, *gain]

    header = ["row", "resize", "halfpixel, ms", "fastest peer", "its ms", "ratio", "floor, ms"]
    header += ["gain from threads"] if alone else []
    return f"{summary(records)}\n\n{_table(header, map(line, records))}"


def _quantization(records: Sequence[Record]) -> str:
    def line(record: Record) -> list[object]:
        ours, floor = record["ours"]["milliseconds"], record["floor"]["milliseconds"]
        peer, ort = record["fastest"], record["peers"].get("ONNX Runtime")
        rival = [peer, _time(record["peers"][peer]), f"{record['ratio']:.2f}"] if peer else [""] * 3
        return [
            *(record["row"], record["description"], _time(record["ours"]), *rival),
            f"{ort['milliseconds'] / ours:.2f}" if ort else "",
            *(f"{floor:.3g}", f"{ours / floor:.2f}"),
        ]

    header = ["row", "operation", "halfpixel, ms", "fastest peer", "its ms", "ratio"]
    header += ["ratio to ONNX Runtime", "floor, ms", "times the floor"]
    return _table(header, map(line, records))


def _peers(records: Sequence[Record], everyone: Iterable[str], labels: Sequence[str]) -> str:
    names = [name for name in everyone if name in records[0]["peers"] | records[0]["excluded"]]

    def cell(record: Record, name: str) -> str:
        if peer := record["peers"].get(name):
            return f"{peer['milliseconds']:.3g} ({_share(peer['inexact'])})"
        reasons = {reason.partition(":")[0] for reason in record["excluded"][name].values()}
        return ", ".join(sorted(reasons))

    rows = ([*(r[key] for key in labels), *(cell(r, name) for name in names)] for r in records)
    return _table([*labels, *names], rows)


def _study(records: Sequence[Record], kind: str, base: str, extra: dict[str, str]) -> str:
    def cell(record: Record, key: str) -> object:
        return record[key] if key.endswith("kibibytes") else _share(record[key])

    rows = (
        [r["row"], r["name"], _time(r), _relative(r), *(cell(r, key) for key in extra)]
        for r in records
    )
    return _table(["row", kind, "ms", f"times {base}", *extra.values()], rows)


def _profiles(records: Sequence[Record]) -> str:
    def line(record: Record) -> list[object]:
        ratios = record["relative"].values()
        cells = (_relative(record | {"relative": ratio}) if ratio else "" for ratio in ratios)
        return [record["description"], _time(record), *cells]

    ratios = [ratio for record in records for ratio in record["relative"].values() if ratio]
    table = _table(["uint8 resize", "Pillow, ms", *records[0]["relative"]], map(line, records))
    return (
        f"Each profile's time over Pillow's. Geometric mean of {len(ratios)}: "
        f"**{statistics.geometric_mean(ratios):.2f}**. Worst: **{max(ratios):.2f}**.\n\n{table}"
    )


def _pipelines(records: Sequence[Record]) -> str:
    def line(record: Record) -> list[object]:
        ratio = record["original"] / record["milliseconds"]
        short = f" (under {record['target']})" * (ratio < record["target"])
        times = _time(record), f"{record['original']:.3g}"
        return [record["description"], record["source"], *times, f"{ratio:.2f}{short}"]

    return _table(["work", "picture", "ours, ms", "original, ms", "ratio"], map(line, records))


def _random(records: Sequence[Record]) -> str:
    def line(record: Record) -> list[object]:
        peer = record["fastest"]
        rival = [peer, f"{record['ratio']:.2f}"] if peer else [""] * 2
        gain = f"{_gain(record):.2f}"
        return [record["row"], record["description"], _time(record["ours"]), *rival, gain]

    behind_peer = [record for record in records if record["fastest"] and record["ratio"] < 1]
    behind_release = [record for record in records if _gain(record) < 1 / 1.1]
    gains = list(map(_gain, records))
    header = ["row", "resize", "halfpixel, ms", "fastest peer", "ratio", "over the release"]
    behind = [record for record in records if record in behind_peer or record in behind_release]
    return (
        f"{summary(records)} Slower than a peer: **{len(behind_peer)}**. "
        f"Jobs that no peer computes: {sum(not record['fastest'] for record in records)}.\n\n"
        f"The release's time over ours has a geometric mean of "
        f"**{statistics.geometric_mean(gains):.2f}**, and is {min(gains):.2f} at worst. "
        f"Over 10% slower than the release: **{len(behind_release)}**.\n\n"
        f"{_table(header, map(line, behind))}"
    )


def _explain(records: Sequence[Record]) -> str:
    def line(record: Record) -> list[object]:
        over = " (over the limit)" if record["seconds"] > record["limit"] else ""
        times = f"{record['seconds']:.2f}{over}", f"{record['slowest']:.2f}"
        return [record["description"], record["verdict"], *times]

    return _table(["output", "verdict", "median, s", "slowest, s"], map(line, records))


def _networks(records: Sequence[Record]) -> str:
    def line(record: Record) -> list[object]:
        times = (f"{record[setting]:.2f}" for setting in ("ours", "precise", "default"))
        ratio = f"{record['precise'] / record['ours']:.2f}"
        return [record["network"], record["threads"], *times, ratio, f"{record['spread']:.0%}"]

    peers = ["ONNX Runtime with `x64quantprecision`, ms", "by default, ms"]
    return _table(["network", "threads", "ours, ms", *peers, "ratio", "spread"], map(line, records))


_STUDIES = {
    "hard": (
        "data",
        "random",
        {"built_share": "ties or zeros", "recomputed": "recomputed", "settled": "settled"},
    ),
    "types": ("type", "float32", {}),
    "scaling": (
        "size",
        "the row",
        {"tensor_kibibytes": "tensors, KiB", "extra_kibibytes": "extra memory, KiB"},
    ),
}


def models(records: Sequence[Record]) -> str:
    def plugin(record: Record, claim: str) -> list[object]:
        low, median, high = record["ratio_quartiles"][claim]
        ratio = f"{median:.2f} ±{(high - low) / 2:.2f}"
        return [record["nodes"][claim], _time(record["timings"][claim]), ratio]

    header = ["model", "threads", "without, ms", "nodes", "with, ms", "ratio"]
    rows = (
        [
            record["description"],
            record["threads"],
            _time(record["timings"]["host"]),
            *plugin(record, "default"),
            *plugin(record, "all"),
        ]
        for record in records
    )
    return _table([*header, "nodes, `all`", "with `all`, ms", "ratio"], rows)


def gpu(records: Sequence[Record]) -> str:
    def line(record: Record) -> list[object]:
        peer = record["fastest"]
        share = record["floor"]["milliseconds"] / record["ours"]["milliseconds"]
        rival = [peer, _time(record["peers"][peer]), f"{record['ratio']:.2f}"]
        return [record["row"], record["description"], _time(record["ours"]), *rival, f"{share:.0%}"]

    header = ["row", "work", "halfpixel, ms", "fastest peer", "its ms", "ratio"]
    table = _table([*header, "of a copy's bandwidth"], map(line, records))
    return f"{summary(records)}\n\n{table}\n\n{_peers(records, ['PyTorch', 'NPP'], ['row'])}"


def sections(results: Record) -> dict[str, str]:
    machine = results["machine"]
    versions = ", ".join(f"{name} {version}" for name, version in machine["peers"].items())
    found = {
        "machine": f"`{results['command']}` on {machine['cpu']} ({machine['threads']} threads), "
        f"halfpixel {machine['version']} with target `{machine['target']}`. "
        f"Peers: {versions or 'none'}."
    }
    for name, records in results["contests"].items():
        alone = results["contests"].get("one-thread", []) if name == "all-threads" else []
        found[name] = _contest(records, alone)
        if versions:
            found[f"{name}-peers"] = _peers(records, machine["peers"], ["row"])
    for name, records in results["quantization"].items():
        found[name] = _quantization(records)
        if versions:
            found[f"{name}-peers"] = _peers(records, machine["peers"], ["row", "description"])
    for name, records in results["studies"].items():
        own = {
            "profiles": _profiles,
            "pipelines": _pipelines,
            "explain": _explain,
            "random": _random,
            "networks": _networks,
        }.get(name)
        found[name] = own(records) if own else _study(records, *_STUDIES[name])
    return found


def publish(page: Path, tables: dict[str, str], prefix: str) -> None:
    """Rewrites the text between each pair of marks whose table this run has."""

    def replacement(match: re.Match[str]) -> str:
        table = tables.get(match[2])
        return match[0] if table is None else f"{match[1]}\n{table}\n{match[3]}"

    marks = rf"(<!-- bench:{prefix}([\w-]+) -->).*?(<!-- /bench -->)"
    text = re.sub(marks, replacement, page.read_text(encoding="utf-8"), flags=re.DOTALL)
    page.write_text(text, encoding="utf-8")


def draw_chart(contests: dict[str, list[Record]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = next(iter(contests.values()))
    figure = Figure(figsize=(10, 1.5 + 0.35 * len(rows)), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(contests)
    for index, (name, records) in enumerate(contests.items()):
        places = [place - 0.4 + (index + 0.5) * height for place in range(len(records))]
        ratios = [record["ratio"] for record in records]
        lengths = [ratio - 1 for ratio in ratios]
        bars = axes.barh(places, lengths, height, left=1, label=name.replace("-", " "))
        axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], fontsize=7, padding=2)
    axes.set_yticks(range(len(rows)), [f"{r['row']}. {r['description']}" for r in rows], fontsize=8)
    axes.invert_yaxis()
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("fastest peer's time over halfpixel's (above 1, halfpixel is faster)")
    figure.legend(loc="outside upper right", ncols=2)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "halfpixel"}):
        figure.savefig(path, metadata={"Date": None})
