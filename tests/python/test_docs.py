"""Every example in the manual runs. Python examples on one page share their variables."""

import os
import re
import runpy
import shlex
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from gpus import require_gpu
from halfpixel import _plugin
from halfpixel._cli import execute
from halfpixel.runtimes._registry import find, names
from manual import (
    BUILD,
    DOCS,
    EXAMPLES,
    PAGES,
    README_COMMANDS,
    ROOT,
    examples,
    name_of,
    shell,
    the_example,
)
from manual_files import write_faulty_outputs, write_files

PYTHON_PAGES = sorted({name_of(example.page) for example in examples("python")})
QUICKLY = {"gold": ["--limit", "2"], "check": ["--limit", "2", "--no-shrink"]}
TEST_PROGRAM = "build/tests/halfpixel_tests"


def commands_of(program):
    return [example for example in examples("sh") if example.program == program]


def test_no_example_is_of_a_kind_that_nothing_runs():
    here = {"halfpixel", "make", "python", TEST_PROGRAM}
    elsewhere = {
        ("c", "gold-format.md"),  # test_gold_formats.py
        ("sh", "c.md"),  # test_installed.py, as are the next four
        ("sh", "embedding.md"),
        ("cmake", "embedding.md"),
        ("cpp", "profiles.md"),
        ("verilog", "gold.md"),
        ("json", "conventions.md"),  # manual_files.py
        ("json", "reports.md"),
        ("toml", "runtimes.md"),
    }
    installing = the_example("sh", "README.md", "pip install")  # test_distributions.py
    assert {"python.md", "operators/resize.md"} <= set(PYTHON_PAGES)
    assert not [
        str(example)
        for example in EXAMPLES
        if example.language not in ("python", "console", "text")
        and not (example.language == "sh" and example.program in here)
        and (example.language, name_of(example.page)) not in elsewhere
        and example != installing
    ]


def needs_torch(example):
    return re.search(r"^(import|from) torch\b", example.text, re.MULTILINE) is not None


def run(chosen):
    variables = {"__name__": "__main__"}
    for example in chosen:
        padding = "\n" * (example.line - 1)  # So that a traceback gives the line in the page.
        exec(compile(padding + example.text, str(example.page), "exec"), variables)


@pytest.mark.parametrize("page", PYTHON_PAGES)
def test_examples_run(page, tmp_path, monkeypatch):
    if page == "onnxruntime.md" and _plugin.library() is None:
        pytest.skip("it needs `make plugin`")
    monkeypatch.chdir(tmp_path)
    run(example for example in examples("python", page) if not needs_torch(example))


@pytest.mark.filterwarnings("ignore:torch.quantize_per_tensor.* deprecated")
@pytest.mark.parametrize(
    "page", [page for page in PYTHON_PAGES if any(map(needs_torch, examples("python", page)))]
)
def test_examples_with_torch_run(page, tmp_path, monkeypatch):
    if page == "cuda.md":
        require_gpu()
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    run(examples("python", page))


def test_the_data_loader_example_runs(tmp_path):
    pytest.importorskip("torch")
    command = shlex.join([sys.executable, str(ROOT / "examples" / "data_loader.py")])
    assert "the same bits" in shell(command, tmp_path, HALFPIXEL_THREADS=2)


def lacking(words):
    """Why this machine cannot start a runtime that the command names, if it cannot."""
    for before, word in pairwise(words):
        if word.partition(":")[0] in names() and before != "--against":
            try:
                find(word).start()
            except ValueError as error:
                assert re.search("not installed|no provider|make plugin|GPU|CUDA", str(error))
                return str(error)
    return None


def assert_status_is_reported(status, printed):
    """A real runtime may fail, but then the report's last line must say so."""
    last = printed.out.splitlines()[-1]
    assert (status, last.partition(":")[0]) in ((0, "passes"), (1, "fails")), printed


@pytest.mark.parametrize(
    "commands",
    [
        *(pytest.param(each.commands, id=str(each)) for each in commands_of("halfpixel")),
        pytest.param(README_COMMANDS, id="README.md"),
    ],
)
def test_commands_run(commands, tmp_path, monkeypatch, capfd):
    assert commands
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    write_files(tmp_path)
    left_out = []
    for command in commands:
        program, *words = shlex.split(command, comments=True)
        assert program == "halfpixel"
        if words[0] in ("check", "audit") and (reason := lacking(words)):
            left_out.append(reason)
            continue
        status = execute([*words, *QUICKLY.get(words[0], [])])
        printed = capfd.readouterr()
        # The files hold right outputs and a portable model, so only a real runtime can fail.
        if words[0] == "check" and not words[1].startswith("-"):
            assert_status_is_reported(status, printed)
        else:
            assert status == 0, (command, printed)
    if left_out:
        pytest.skip(f"{len(left_out)} of {len(commands)} lines did not run: {left_out[0]}")


@pytest.mark.parametrize("example", examples("console"), ids=str)
def test_commands_print_what_the_manual_shows(example, tmp_path, monkeypatch, capfd):
    def without_times(text):
        return re.sub(r"; [\d.]+ s$", "", text, flags=re.MULTILINE)

    command, _, shown = example.text.partition("\n")
    prompt, program, *words = shlex.split(command)
    assert (prompt, program) == ("$", "halfpixel")
    if reason := lacking(words):
        pytest.skip(reason)
    monkeypatch.chdir(tmp_path)
    write_faulty_outputs(tmp_path)
    status = execute(words)
    assert without_times(capfd.readouterr().out) == without_times(shown)
    assert status == (1 if shown.splitlines()[-1].startswith("fails:") else 0)


@pytest.mark.parametrize("example", commands_of("make"), ids=str)
def test_make_has_the_targets(example):
    for command in example.commands:
        assert command.startswith("make ")
        assert shell(command.replace("make", "make --dry-run", 1), ROOT, MAKEFLAGS="")


@pytest.mark.parametrize("example", commands_of(TEST_PROGRAM), ids=str)
def test_long_runs_choose_some_tests(example):
    if not (BUILD / "tests" / "halfpixel_tests").exists():
        pytest.skip("it needs `make test`")
    for command in example.commands:
        assert "\n  " in shell(f"{command} --gtest_list_tests", ROOT)


def test_the_table_of_planted_faults_is_what_its_command_prints(capsys):
    (example,) = commands_of("python")
    runpy.run_path(ROOT / example.text.split()[1], run_name="__main__")
    page = example.page.read_text(encoding="utf-8")
    assert (
        capsys.readouterr().out == re.search(r"^\| cause \|.*\n(?:\|.*\n)+", page, re.MULTILINE)[0]
    )


def test_the_baseline_is_read(cli, tmp_path):
    (tmp_path / "known.json").write_text(the_example("json", "reports.md").text)
    assert execute(shlex.split("check halfpixel --limit 2 --baseline known.json")) == 0


def test_the_entry_point_finds_the_adapter(tmp_path, monkeypatch):
    project = tomllib.loads(the_example("toml", "runtimes.md").text)["project"]
    ((group, entries),) = project["entry-points"].items()
    (tmp_path / "npu_adapter.py").write_text(the_example("python", "runtimes.md", "Npu").text)
    (info := tmp_path / "npu-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: npu\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\nnpu = {entries['npu']}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert find("npu:rounding=up").start().settings == {"rounding": "up"}


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{name_of(page)}: {path}#{anchor}")
    assert broken == []


def test_the_manual_stays_short():
    pages = [page for page in DOCS.rglob("*.md") if not page.is_relative_to(DOCS / "results")]
    texts = [page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *pages]]
    assert sum(len(text.split()) for text in texts) <= 30_000
