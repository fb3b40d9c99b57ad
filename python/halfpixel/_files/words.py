"""Finds the numbers in what a simulator or `print` wrote, as words that are not yet parsed."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

_FLOAT = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\d*\.\d*(?:e[-+]?\d+)?f|nan|inf(?:inity)?"
_PREFIXED = r"0x[\da-f_]*\.?[\da-f_]+\.?(?:p[-+]?\d+)?|\d*'s?[hdb][\da-f_]+"
_NUMBER = re.compile(
    rf"[-+]?(?:{_FLOAT}|{_PREFIXED})|[\da-f][\da-f_]*|@[\da-f][\da-f_]*|true|false", re.ASCII
)
_UNKNOWN_BITS = re.compile(r"(?:\d*'s?[hdb]|0x)?[\da-f_]*[xz][\da-fxz_]*")

# Neither a C runtime's 1.#INF nor a spreadsheet's #DIV/0! or #N/A starts a comment.
_COMMENT = re.compile(r"/\*.*?\*/|(?://|(?<!\S)#(?!n/a\b|[\w/]+[!?]))[^\n]*", re.DOTALL)
# A spreadsheet's (161) is negative, so it keeps its parentheses and is refused.
_PARENTHESES = re.compile(r"(\([\d.]+\))|(?<=nan)\(\w*\)|[()]")
_WRAPPER = re.compile(r"\b(?:(?:np|numpy|torch|tf)\.)?(?:array|tensor)\(|\b(?:np|numpy)\.\w+\(")
_KEYWORD = re.compile(
    r"\b(?:dtype|shape|size|device|grad_fn|requires_grad)=(?:\([^()]*\)|[^,()\s]+)"
)
_LABEL = re.compile(r"^[ \t]*[a-z_][\w .]*?(?:\[ *(\d+)\])?[ \t]*[:=](?=(\s*\{)?)", re.MULTILINE)
_INDEX = re.compile(r"^[ \t]*(\d+):(?=\s)", re.MULTILINE)
_SHAPE_LINE = re.compile(r"\A\s*(?:torch\.size)?\(\[?[\d, ]+\]?\)\s+(?=\[|tensor\(|array\()")
_TRANSCRIPT_MARK = re.compile(r"^# ", re.MULTILINE)
# An address, or the comment with which Icarus or Questa starts what $writememh wrote.
_VERILOG = re.compile(r"(?:^|\s)@[\da-f]|\A\s*// (?:0x[\da-f]+$|memory data file)", re.MULTILINE)
_BRACKETS = re.compile(r"([\[\]])")
_SEPARATORS = str.maketrans({**dict.fromkeys(',;{}"', " "), "−": "-"})
_NO_BRACKETS = str.maketrans("[]", "  ")


@dataclass(frozen=True)
class Words:
    """Each word is a number in some notation, in lower case and in the tensor's order."""

    items: list[str]
    lines: list[str]  # With all that is not a number blanked, for messages.
    shape: tuple[int, ...] | None = None  # What the brackets say.
    listed: bool = False  # It has brackets or commas, which no memory dump has.
    verilog: bool = False  # It is a memory dump, so bare digits are not decimal.
    skipped: str | None = None  # Why lines before or after the numbers were left out.
    skipped_numbers: bool = False  # One of those lines was mostly numbers.
    labels: str | None = None  # Which part of a table was left out.
    table: str = ""  # The lines with their separators, unless brackets or addresses order them.

    def place(self, word: str) -> str:
        number = next(n for n, line in enumerate(self.lines, 1) if word in line.split())
        return f"line {number} has {word[:40]!r}"


def _blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")


def _unlabel(match: re.Match[str]) -> str:
    """`y =` says nothing, nor does C's `y[12] = {`. Otherwise `y[12] =` gives an address."""
    return f"@{int(match[1]):x} " if match[1] and not match[2] else " "


def _without_comments(text: str) -> str:
    """ModelSim and Questa start each line of a transcript with '# ', and leave no number bare."""
    bare = _COMMENT.sub(_blank, text)
    if any(_NUMBER.fullmatch(word[0]) for word in re.finditer(r"[^\s\[\](),;{}\"]+", bare)):
        return bare
    return _COMMENT.sub(_blank, _TRANSCRIPT_MARK.sub("", text))


def _bracketed_shape(text: str) -> tuple[int, ...] | None:
    """None unless the text is one nest of lists, all of a length at each depth."""
    lengths: dict[int, int] = {}
    counts = [0]
    number_depths = set()
    for part in _BRACKETS.split(text):
        if part == "[":
            counts[-1] += 1
            counts.append(0)
        elif part == "]":
            if len(counts) == 1:
                return None
            length = counts.pop()
            if lengths.setdefault(len(counts), length) != length:
                return None
        elif words := part.split():
            counts[-1] += len(words)
            number_depths.add(len(counts) - 1)
    if counts != [1] or number_depths != {len(lengths)}:
        return None
    return tuple(lengths[depth] for depth in sorted(lengths))


def _in_address_order(items: list[str]) -> list[str]:
    """The first address may be any, but the runs must then neither overlap nor leave a gap."""
    marks = [index for index, word in enumerate(items) if word[0] == "@"]
    runs = [(0, items[: marks[0]])]
    for start, end in pairwise([*marks, len(items)]):
        runs.append((int(items[start][1:].replace("_", ""), 16), items[start + 1 : end]))
    runs = sorted((run for run in runs if run[1]), key=lambda run: run[0])
    for (address, words), (following, _) in pairwise(runs):
        if following < address + len(words):
            raise ValueError(f"it gives address @{following:x} (element {following}) twice")
        if following > address + len(words):
            missing = address + len(words)
            raise ValueError(f"it gives nothing for address @{missing:x} (element {missing})")
    return [word for _, words in runs for word in words]


def _why_not_a_number(word: str) -> str:
    if _UNKNOWN_BITS.fullmatch(word):
        return (
            "which has a simulator's unknown (x) or undriven (z) bits and so no value; "
            "the design never wrote that element, or the dump came too early"
        )
    return "which is not a number"


def _without_prose(words: Words, strangers: set[str]) -> Words:
    """Drops a title or a simulator's banner. The reader must then check the count."""
    lines = words.lines
    filled = [index for index, line in enumerate(lines) if line.strip()]
    numeric = [index for index in filled if strangers.isdisjoint(lines[index].split())]
    first, last = (numeric[0], numeric[-1]) if numeric else (0, len(lines))

    def complaint(index: int) -> str:
        word = next(word for word in lines[index].split() if word in strangers)
        return f"line {index + 1} has {word[:40]!r}, {_why_not_a_number(word)}"

    def is_mostly_numbers(line: list[str]) -> bool:
        return 2 * sum(word in strangers for word in line) <= len(line)

    prose = sorted(set(filled).difference(numeric))
    for index in prose:
        unknown = all(
            _UNKNOWN_BITS.fullmatch(word) for word in strangers.intersection(lines[index].split())
        )
        if unknown or first <= index <= last:
            raise ValueError(complaint(index))
    kept = [line if first <= index <= last else "" for index, line in enumerate(lines)]
    numbered = [index for index in prose if is_mostly_numbers(lines[index].split())]
    skipped = complaint((numbered or prose)[0])
    return Words(" ".join(kept).split(), kept, skipped=skipped, skipped_numbers=bool(numbered))


def find_words(text: str) -> Words:
    text = "\n".join(text.lower().splitlines())
    verilog = _VERILOG.search(text if "@" in text else text[:200]) is not None
    if "/" in text or "#" in text:  # Each such test spares most large files a slow search.
        text = _without_comments(text)
    if "[" in text and ("..." in text or "…" in text):
        raise ValueError(
            "it has '...' where print left elements out; print them all with "
            "np.set_printoptions(threshold=sys.maxsize) or "
            "torch.set_printoptions(profile='full'), or use np.save"
        )
    if "(" in text:
        text = _KEYWORD.sub(_blank, _WRAPPER.sub(" ", _SHAPE_LINE.sub(_blank, text)))
        text = _PARENTHESES.sub(r" \1 ", text)
    if "=" in text or ":" in text:
        text = _LABEL.sub(_unlabel, text)
        text = _INDEX.sub(lambda match: f"@{int(match[1]):x} ", text)
    punctuated = text
    text = text.translate(_SEPARATORS)
    bare = text.translate(_NO_BRACKETS)
    words = Words(bare.split(), bare.split("\n"))
    if strangers := {word for word in set(words.items) if not _NUMBER.fullmatch(word)}:
        words = _without_prose(words, strangers)
        kept = zip(punctuated.split("\n"), words.lines, strict=True)
        punctuated = "\n".join(line if numbers else "" for line, numbers in kept)
        text = punctuated.translate(_SEPARATORS)
    words = replace(words, verilog=verilog, listed=any(mark in punctuated for mark in "[{,;"))
    if "@" in text:
        return replace(words, items=_in_address_order(words.items))
    if "[" in text:
        return replace(words, shape=_bracketed_shape(text))
    return replace(words, table=punctuated)
