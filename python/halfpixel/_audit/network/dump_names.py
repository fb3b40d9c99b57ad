"""Finds a tensor among files or arrays whose names some tool has mangled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

# What tools put before a name: a running number, a folder for each run, a word for what it is.
_BEFORE = re.compile(r"(layer|node|op|tensor|output|out|dump|result|step|blob)?\d*")
# And after it: TensorFlow's :0, a shape, a type, a layout.
_AFTER = re.compile(
    r"0|\d+(x\d+)+|u?int\d+|[uisf](8|16|32)|(float|fp)\d+|n?c?d?h?wc?|nc|out(put)?|native|dump"
)


def words_of(name: str) -> tuple[str, ...]:
    """Tools differ in which of the other characters they keep."""
    return tuple(re.findall(r"[^\W_]+", name.lower()))


def _without_decoration(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The fewest words are dropped first."""
    starts, ends = [0], [len(words)]
    while starts[-1] < len(words) - 1 and _BEFORE.fullmatch(words[starts[-1]]):
        starts.append(starts[-1] + 1)
    while ends[-1] > 1 and _AFTER.fullmatch(words[ends[-1] - 1]):
        ends.append(ends[-1] - 1)
    cuts = sorted(((a, b) for a in starts for b in ends if a < b), key=lambda it: it[0] - it[1])
    return (words[start:end] for start, end in cuts)


class Directory:
    """Gives each stored name to the name of the model that it is nearest to."""

    def __init__(self, stored: Iterable[str], names: Iterable[str]) -> None:
        known = set(names)
        spellings: list[dict[object, set[str]]] = [defaultdict(set) for _ in range(3)]
        for name in known:
            for table, key in zip(spellings, self._keys(name), strict=True):
                table[key].add(name)
        self._claims: dict[str, list[tuple[int, str, set[str]]]] = defaultdict(list)
        self.strangers: list[str] = []  # Those that are near to none.
        for each in stored:
            ranked = [{each} & known]
            ranked += [
                it.get(key, set()) for it, key in zip(spellings, self._keys(each), strict=True)
            ]
            ranked += [spellings[1].get(it, set()) for it in _without_decoration(words_of(each))]
            rank, owners = next(((i, it) for i, it in enumerate(ranked) if it), (0, set[str]()))
            for name in owners:
                self._claims[name].append((rank, each, owners))
            self.strangers += [] if owners else [each]

    @staticmethod
    def _keys(name: str) -> tuple[object, ...]:
        """From the strictest to the loosest."""
        return re.sub(r"\W", "_", name, flags=re.ASCII), words_of(name), "".join(words_of(name))

    def find(self, names: Sequence[str]) -> tuple[str, str] | None:
        """The first of a tensor's names that is stored, and as what.

        Raises ValueError if that could be another tensor too, or if several could be it.
        """
        for name in names:
            if not (claims := sorted(self._claims.get(name, []), key=lambda it: it[:2])):
                continue
            rank, stored, owners = claims[0]
            if claims[1:] and claims[1][0] == rank:
                raise ValueError(f"both {stored} and {claims[1][1]} could hold {name!r}")
            if others := owners.difference(names):
                raise ValueError(f"{stored} could hold {name!r} or {min(others)!r}")
            return name, stored
        return None
