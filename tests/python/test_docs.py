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
from manual import BUILD, EXAMPLES, ROOT, examples, shell, the_example
from manual_files import write_files

PAGES = sorted({example.page.name for example in examples("python")})
QUICKLY = {"gold": ["--limit", "2"], "check": ["--limit", "2", "--no-shrink"]}
TEST_PROGRAM = "build/tests/halfpixel_tests"


def commands_of(program):
    return [example for example in examples("sh") if example.program == program]


def test_no_example_is_of_a_kind_that_nothing_runs():
    here = {"halfpixel", "make", "python", TEST_PROGRAM}
    elsewhere = {
        ("c", "gold.md"),  # test_gold_formats.py
        ("sh", "c.md"),  # test_installed.py, as are the next four
        ("sh", "cpp.md"),
        ("cmake", "cpp.md"),
        ("cpp", "profiles.md"),
        ("verilog", "gold.md"),
        ("json", "explain.md"),  # manual_files.py
        ("json", "reports.md"),
        ("toml", "runtimes.md"),
    }
    installing = the_example("sh", "README.md", "pip install")  # test_distributions.py
    assert "python.md" in PAGES
    assert not [
        str(example)
        for example in EXAMPLES
        if example.language not in ("python", "text")
        and not (example.language == "sh" and example.program in here)
        and (example.language, example.page.name) not in elsewhere
        and example != installing
    ]


def needs_torch(example):
    return re.search(r"^(import|from) torch\b", example.text, re.MULTILINE) is not None


def run(chosen):
    variables = {"__name__": "__main__"}
    for example in chosen:
        padding = "\n" * (example.line - 1)  # So that a traceback gives the line in the page.
        exec(compile(padding + example.text, str(example.page), "exec"), variables)


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, tmp_path, monkeypatch):
    if page == "onnxruntime.md" and _plugin.library() is None:
        pytest.skip("it needs `make plugin`")
    monkeypatch.chdir(tmp_path)
    run(example for example in examples("python", page) if not needs_torch(example))


@pytest.mark.filterwarnings("ignore:torch.quantize_per_tensor.* deprecated")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(needs_torch, examples("python", page)))]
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


@pytest.mark.parametrize("example", commands_of("halfpixel"), ids=str)
def test_commands_run(example, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    write_files(tmp_path)
    left_out = []
    for command in example.commands:
        program, *words = shlex.split(command, comments=True)
        assert program == "halfpixel"
        if words[0] in ("check", "audit") and (reason := lacking(words)):
            left_out.append(reason)
            continue
        # The files hold right outputs, so only a real runtime can fail.
        may_fail = words[0] == "audit" or (words[0] == "check" and not words[1].startswith("-"))
        status = execute([*words, *QUICKLY.get(words[0], [])])
        assert status in ((0, 1) if may_fail else (0,)), (command, capfd.readouterr())
    if left_out:
        pytest.skip(f"{len(left_out)} of {len(example.commands)} lines did not run: {left_out[0]}")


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
    assert capsys.readouterr().out in example.page.read_text(encoding="utf-8")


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
