"""python -m bench.refit PROGRAM: fits the cost model's prices, and lists the planner's bad picks.

PROGRAM is time_methods.cc, which times every method that proposes itself for a job.
"""

import argparse
import json
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from bench.rows import OTHER_SIZES, ROWS, Array, ResizeRow, random_rows

_SOURCES = Path(__file__).resolve().parent.parent / "src/operators/resize/cpu"
_PRICE = re.compile(r"\{(\w+), ([\d.]+), ([\d.]+)\}")
# Planning is not timed, and the steps after those are too rare in these jobs to be fitted.
_PLANNING = ("table_entry", "searched_weight")
_SEED = 1  # The benchmark's random jobs have another.
_MOST_ELEMENTS = 8e6
# Methods further behind than this say little about a choice.
_CONTENDER = 2.0
# Holds a price that the jobs hardly test near where it was.
_INERTIA = 0.1
_BAD_PICK = 1.1


@dataclass(frozen=True)
class Race:
    row: ResizeRow
    methods: list[str]
    cycles: Array
    steps: Array  # A line for each method.
    chosen: int

    def loss(self, pick: int) -> float:
        return float(self.cycles[pick] / self.cycles.min())


def _request(row: ResizeRow) -> str:
    words = (row.type_name, row.layout, row.channels, *row.source, *row.target, row.mode)
    return " ".join(map(str, (*words, int(row.antialias))))


def _races(program: Path, rows: list[ResizeRow]) -> tuple[int, list[Race]]:
    """Also the size of a vector, in bytes."""
    requests = "\n".join(map(_request, rows))
    done = subprocess.run([program], input=requests, stdout=subprocess.PIPE, text=True, check=True)
    header, *lines = done.stdout.splitlines()
    vector_bytes, hertz = header.split()
    races = [
        Race(
            row,
            [each["method"] for each in proposals],
            np.array([each["seconds"] for each in proposals]) * float(hertz),
            np.array([each["steps"] for each in proposals]),
            [each["chosen"] for each in proposals].index(1),
        )
        for row, proposals in zip(rows, map(json.loads, lines), strict=True)
        if proposals
    ]
    return int(vector_bytes), races


def _fit(races: list[Race], prices: Array, fitted: int) -> Array:
    """Of the first `fitted` prices. Errors that all of a job's methods share change no pick."""
    contenders = [(race, race.cycles <= _CONTENDER * race.cycles.min()) for race in races]

    def residuals(logarithms: Array) -> Array:
        trial = np.concatenate([np.exp(logarithms), prices[fitted:]])
        parts = [_INERTIA * (logarithms - np.log(prices[:fitted]))]
        for race, near in contenders:
            errors = np.log(race.steps[near] @ trial / race.cycles[near])
            parts.append(errors - 0.7 * errors.mean())
        return np.concatenate(parts)

    solution = least_squares(residuals, np.log(prices[:fitted]), loss="soft_l1", f_scale=0.1)
    return np.concatenate([np.exp(solution.x), prices[fitted:]])


def _report(title: str, races: list[Race], picks: list[int]) -> None:
    losses = [race.loss(pick) for race, pick in zip(races, picks, strict=True)]
    mean = statistics.geometric_mean(losses)
    print(f"{title} take {mean:.3f} times as long as the best, over {len(races)} jobs.")
    taken = {race.methods[pick] for race, pick in zip(races, picks, strict=True)}
    idle = {method for race in races for method in race.methods}.difference(taken)
    print(f"  Never picked: {'; '.join(sorted(idle)) or 'none'}.")
    for index in np.argsort(losses)[::-1]:
        race = races[index]
        if losses[index] > _BAD_PICK:
            methods = f"{race.methods[picks[index]]} for {race.methods[race.cycles.argmin()]}"
            print(f"  {losses[index]:.2f}  {race.row}: {methods}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.refit", description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--jobs", type=int, default=400, help="random ones (default 400)")
    parser.add_argument("--write", action="store_true", help="rewrite prices.cc")
    arguments = parser.parse_args()
    rows = [*ROWS.values(), *OTHER_SIZES.values()]
    rows += random_rows(arguments.jobs, _SEED, _MOST_ELEMENTS)
    rows = [r for r in rows if r.mode != "nearest" and r.layout != "CDHW" and r.images == 1]
    vector_bytes, races = _races(arguments.program, [r for r in rows if r.type_name != "float16"])
    _report("The planner's picks", races, [race.chosen for race in races])

    path = _SOURCES / "prices.cc"
    text = path.read_text(encoding="utf-8")
    column = 2 if vector_bytes >= 64 else 1
    table = {entry[0]: float(entry[column]) for entry in _PRICE.findall(text)}
    prices = np.array([0 if name in _PLANNING else price for name, price in table.items()])
    fitted = list(table).index(_PLANNING[0])
    prices = _fit(races, prices, fitted)
    _report("Refitted picks", races, [int((race.steps @ prices).argmin()) for race in races])
    new = dict(zip(list(table)[:fitted], prices, strict=False))

    def rewritten(match: re.Match[str]) -> str:
        entry = list(match.groups())
        if entry[0] in new:
            entry[column] = np.format_float_positional(new[entry[0]], 3, False, False, "-")
        return "{" + ", ".join(entry) + "}"

    if arguments.write:
        path.write_text(_PRICE.sub(rewritten, text), encoding="utf-8")


if __name__ == "__main__":
    main()
