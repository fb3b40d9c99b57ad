"""Which of a text's numbers are the tensor's elements: all, or those inside a table's labels."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, product
from typing import NamedTuple

from halfpixel._files.expected import Expected
from halfpixel._files.words import Words

_DELIMITER = re.compile(r"[,;\t]")
_EMPTY_CORNER = re.compile(r' *(?:"")?[,;\t]')
_DECIMAL_COMMA = "commas separate numbers, so write 1.5 for 1,5"
_EMPTY_CELL = "a cell is empty; write its value, such as nan"
# Each may make the count of words differ from that of the numbers that were meant.
_MISCOUNTS = {
    re.compile(
        r'"-?\d{1,3}(?:,\d{3})+(?:\.\d*)?"'
    ): "commas separate numbers, so write 1000 for 1,000",
    re.compile(r'(?:^|[;\t "])-?\d+,\d+(?:e[-+]?\d+)?[;\t "]'): _DECIMAL_COMMA,
    re.compile(r'\w"?[,;](?: *|"")[,;]+ *"?[-+\w]'): _EMPTY_CELL,
}


class _Row(NamedTuple):
    line: int
    text: str  # With its separators.
    cells: list[str]  # Those that are not empty.


def _rows(words: Words) -> list[_Row]:
    if not _DELIMITER.search(words.table):
        return []
    lines = enumerate(zip(words.table.split("\n"), words.lines, strict=True), 1)
    return [_Row(number, text, cells) for number, (text, bare) in lines if (cells := bare.split())]


def _are_labels(cells: list[str]) -> bool:
    """0 1 2 as from pandas, 1 2 3 as from R, or names that pass for hex digits."""
    numbers = [str(number) for number in range(len(cells) + 1)]
    return cells in (numbers[:-1], numbers[1:], list("abcdef")[: len(cells)])


def _candidates(words: Words, rows: list[_Row]) -> Iterator[Words]:
    """All of the words, and what is left of them without what may be labels."""

    def keeping(kept: Iterable[list[str]], labels: str) -> Words:
        return replace(words, items=list(chain.from_iterable(kept)), labels=labels)

    cells = [row.cells for row in rows]
    if len({len(each) for each in cells[1:]}) != 1 or len(cells[1]) < 2:
        yield words
        return
    header, *body = cells
    width = len(body[0])
    is_cornered = len(header) == width - 1 and _EMPTY_CORNER.match(rows[0].text)
    if is_cornered and (_are_labels(header) or _are_labels([each[0] for each in body])):
        yield keeping((each[1:] for each in body), "first row and column")
        return
    yield words
    if len(header) != width:
        return
    if _are_labels(header):
        yield keeping(body, "first row")
    may_be_decimals = width == 2 and "," in words.table and "." not in words.table
    if _are_labels([each[0] for each in cells]) and not may_be_decimals:
        yield keeping((each[1:] for each in cells), "first column")


def _miscount(rows: list[_Row]) -> str | None:
    """Why the words may be more or fewer than the numbers that were meant."""
    for row, (pattern, advice) in product(rows, _MISCOUNTS.items()):
        if pattern.search(row.text):
            return f"in line {row.line}, {advice}"
    if len({len(_DELIMITER.findall(row.text)) for row in rows}) == 1:
        width = max(len(row.cells) for row in rows)
        for row in rows:
            if len(row.cells) < width:
                return f"in line {row.line}, {_EMPTY_CELL}"
    return None


def fitted(words: Words, expected: Expected) -> Words:
    """The elements, with their shape. Labels are left out only where the count then is right."""
    # A flat list is just the elements, but a nest as deep as the tensor has a shape of its own.
    if words.shape and 1 < len(words.shape) == len(expected.shape or words.shape):
        return words
    rows = _rows(words)
    fitting, errors = [], []
    for each in _candidates(words, rows):
        try:
            fitting.append(replace(each, shape=expected.shape_for(len(each.items))))
        except ValueError as error:
            errors.append(str(error))
    if len(fitting) > 1:
        remedy = "leave the labels out" if expected.count else f"give {expected.shape_option}"
        raise ValueError(f"its {fitting[-1].labels} could be labels or elements; {remedy}")
    if not fitting:
        if words.skipped:
            raise ValueError(f"{words.skipped}; without such lines {errors[0]}")
        # One number on each line may have a decimal comma, as may two columns of integers.
        halved = words.table.count(",") * 2 == len(words.items) == (expected.count or 0) * 2
        cause = _miscount(rows) or (_DECIMAL_COMMA if halved else None)
        raise ValueError(f"{errors[0]}; {cause}" if cause else errors[0])
    if expected.count is None:  # Then the count is no check of the reading.
        body = rows[1:] if fitting[0].labels else rows
        if cause := words.skipped if words.skipped_numbers else _miscount(body):
            raise ValueError(f"{cause}; if it is right as it is, give {expected.shape_option}")
    return fitting[0]
