"""The examples in the README and the docs."""

import os
import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def name_of(page):
    """Its path within docs/, as in "results/suite.md", or within the repository."""
    return page.relative_to(DOCS if page.is_relative_to(DOCS) else ROOT).as_posix()


@dataclass(frozen=True)
class Example:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{name_of(self.page)}:{self.line}"

    @property
    def commands(self):
        return self.text.replace("\\\n", "").splitlines()

    @property
    def program(self):
        """The one that a shell example starts with, after any variables."""
        return re.match(r"""(?:\w+=(?:"[^"]*"|\S*) )*(\S+)""", self.text)[1]


def _examples_in(page):
    text = page.read_text(encoding="utf-8")
    for match in _BLOCK.finditer(text):
        line = text.count("\n", 0, match.start(2)) + 1
        yield Example(page, line, match[1], textwrap.dedent(match[2]))


EXAMPLES = [example for page in PAGES for example in _examples_in(page)]

# Those in the table of problems.
README_COMMANDS = re.findall(
    r"\| `(halfpixel [^`]*)` \|", (ROOT / "README.md").read_text(encoding="utf-8")
)


def examples(language, page=None, holding=""):
    return [
        example
        for example in EXAMPLES
        if example.language == language
        and page in (None, name_of(example.page))
        and holding in example.text
    ]


def the_example(language, page, holding=""):
    (example,) = examples(language, page, holding)
    return example


def shell(script, folder, **variables):
    """Returns what it printed. Any line that fails is a failure."""
    result = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
