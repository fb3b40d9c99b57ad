"""Every Python example in the manual runs. Those on one page share their variables."""

import re
import textwrap
from pathlib import Path

import pytest

from halfpixel import _plugin

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^ *```python\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each is padded with blank lines, so that a traceback gives its line in the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, match.start(1)) + textwrap.dedent(match[1])
        for match in BLOCK.finditer(text)
    ]


PAGES = [page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]) if examples(page)]


def test_examples_were_found():
    assert ROOT / "docs" / "python.md" in PAGES


def needs_torch(example):
    return re.search(r"^(import|from) torch\b", example, re.MULTILINE) is not None


def run(page, chosen):
    variables = {"__name__": "__main__"}
    for example in chosen:
        exec(compile(example, str(page), "exec"), variables)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    if page.name == "onnxruntime.md" and _plugin.library() is None:
        pytest.skip("it needs `make plugin`")
    monkeypatch.chdir(tmp_path)
    run(page, (example for example in examples(page) if not needs_torch(example)))


@pytest.mark.filterwarnings("ignore:torch.quantize_per_tensor.* deprecated")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(map(needs_torch, examples(page)))],
    ids=lambda page: page.name,
)
def test_examples_with_torch_run(page, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    run(page, examples(page))
