"""Each report says what the check found, and keeps other people's text as text."""

import base64
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import ml_dtypes
import numpy as np
import pytest
from markdown_it import MarkdownIt

from findings import check, example, outcome, runtime
from halfpixel._check.results import Budget
from halfpixel._report import Reporter, html, json_report, junit, markdown

NEAREST = {"features": ("Resize: mode nearest", "Resize: opset 10")}
MIXED = check(
    runtime(
        outcome("a"),
        outcome("b", "allowed", "truncation"),
        outcome("c", "wrong", "scale-from-sizes", max_error=4.0, **NEAREST),
        outcome("d", "crashed", message="it died of SIGSEGV", **NEAREST),
        outcome("e", "unsupported", message="rank 5", features=("Resize: opset 9",)),
        outcome("f", "unsupported", message="rank 6"),
        settings={"optimization": "all"},
        seconds=1.5,
    )
)
ALL_REFUSED = check(runtime(outcome("a", "unsupported", message="no kernel")))

# It begins and ends with words, which must arrive.
AWKWARD = (
    "head</pre><b id='x'>\"&amp; ]]> | *a* _b_ [c](d) `e` [red]:x:{{ 7*7 }}\x1b[2J\0\ud800tail"
)
SHOWN = AWKWARD.replace("\x1b", r"\x1b").replace("\0", r"\x00").replace("\ud800", r"\ud800")


def with_text(text):
    """A check with this text wherever a model, a runtime or a user supplies some."""
    fields = {"operator": text, "features": (f"{text}: {text}",), "message": text}
    wrong = outcome(text, "wrong", "overflow", failures=(text,), **fields)
    strings = np.array([text], object)
    shown = example(
        wrong, attributes={text: text}, inputs={text: strings}, expected=strings, observed=strings
    )
    result = runtime(
        wrong,
        outcome("b", "unsupported", **fields),
        name=text,
        version=text,
        settings={text: text},
        notes=(text,),
    )
    finding = replace(
        result.findings[0],
        operator=text,
        detail=text,
        example=shown,
        smallest=replace(shown, worked_element=text),
        script=text,
        script_path=f"{text}/a.py",
    )
    result = replace(result, findings=(finding,))
    return check(result, suite_version=None, seed=None, folder=text, command=text)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source.encode().decode())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def structure(self):
        return [(tag, sorted(attributes)) for tag, attributes in self.elements]

    def values(self, *names):
        return [each[name] for _, each in self.elements for name in names if name in each]


@pytest.fixture
def summary(capsys):
    def show(found):
        Reporter().publish(found)
        return capsys.readouterr().out

    return show


def test_the_summary(summary):
    assert summary(MIXED) == (
        "6 cases of suite version 1, seed 0\n\n"
        "npu 1.0 (optimization all)\n"
        "  1 exact, 1 allowed, 1 wrong, 2 unsupported, 1 crashed; 1.5 s\n"
        "  fails  wrong    Resize: scale-from-sizes, 1 case, off by up to 4 (c)\n"
        "                  to do: Give the node sizes in place of scales, so that the two cannot "
        "differ; or have the kernel use the scale that it was given.\n"
        "  fails  crashed  Resize, 1 case (d)\n"
        "                  it died of SIGSEGV\n"
        "  passes allowed  Resize: truncation, 1 case, off by up to 1\n\n"
        "--scripts DIR writes a script that reproduces each finding\n"
        "fails: 2 cases in npu\n"
    )


def test_the_summary_says_why_nothing_was_judged(summary):
    assert summary(ALL_REFUSED).endswith(
        "  refused 1 case: no kernel\n\nfails: no case was judged in npu\n"
    )


@pytest.mark.parametrize(
    ("verdict", "last_line"),
    [
        ("exact", "passes: 1 output judged, 1 case refused"),
        ("crashed", "fails: 1 case in npu, and no case was judged"),
    ],
)
def test_the_last_line_hides_neither_refusals_nor_crashes(summary, verdict, last_line):
    found = check(runtime(outcome("a", verdict), outcome("b", "unsupported")))
    assert summary(found).splitlines()[-1] == last_line


def test_the_summary_says_which_budget_failed(summary):
    over = outcome("a", "allowed", "truncation", failures=("the bias is 0.5",))
    text = summary(check(runtime(over), budget=Budget(fail_on=("tie-rule",), max_bias=0.0)))
    assert "with --fail-on tie-rule --max-bias 0\n" in text
    assert "  the bias is 0.5\n" in text


def test_the_summary_says_where_the_scripts_are(summary):
    assert "\nwrote 1 script in found\n" in summary(with_text("found"))


def test_the_summary_stays_short(summary):
    crash = outcome("a", "crashed", message="x" * 10_000 + " the reason")
    text = summary(check(runtime(crash, *(outcome(f"{n}", "wrong", f"c{n}") for n in range(99)))))
    assert len(text) < 2000
    assert "the reason\n" in text
    assert "and 88 more findings, 88 failing" in text


def test_the_summary_escapes(summary):
    text = summary(with_text(AWKWARD))
    assert text.replace(SHOWN, "plain") == summary(with_text("plain"))


def test_json():
    fields = json.loads(json_report.render(MIXED))
    assert (fields["format_version"], fields["passed"], fields["seed"]) == (1, False, 0)
    (result,) = fields["runtimes"]
    assert list(result["counts"].values()) == [1, 1, 0, 1, 2, 1, 0]
    assert [case["name"] for case in result["cases"] if not case["passed"]] == ["c", "d"]
    assert result["features"]["Resize: mode nearest"]["wrong"] == 1
    finding = result["findings"][0]
    assert (finding["causes"], finding["cases"]) == (["scale-from-sizes"], ["c"])
    observed = {"dtype": "float32", "shape": [1, 4], "values": [0, 1, 1, 1]}
    assert finding["smallest"]["observed"] == observed


def test_json_keeps_text_whole():
    assert json.loads(json_report.render(with_text(AWKWARD)))["runtimes"][0]["name"] == AWKWARD


@pytest.mark.parametrize(
    ("array", "values"),
    [
        (np.float16([np.nan, -np.inf]), ["NaN", "-Infinity"]),
        (np.array([-8, 7], ml_dtypes.int4), [-8, 7]),
        (np.array([0.5, np.nan], ml_dtypes.float8_e4m3fn), [0.5, "NaN"]),
        (np.array(1.5, ml_dtypes.bfloat16), [1.5]),
        (np.uint64([2**64 - 1]), [2**64 - 1]),
        (np.complex64([1 + 2j]), [[1, 2]]),
        (np.array([True, False]), [True, False]),
        (np.array([b"a\xff", "é"], object), ["a\\xff", "é"]),
        (np.zeros((0, 3), np.float32), []),
        (np.zeros(5000, np.uint8), None),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_every_type_is_shown(array, values):
    result = runtime(outcome("a", "wrong", "x"))
    for observed in (np.float32([1, 2]), np.array(["a", "b"]), np.flip(array).copy(), array):
        shown = example(result.outcomes[0], expected=array, observed=np.asarray(observed))
        finding = replace(result.findings[0], example=shown, smallest=shown)
        found = check(replace(result, findings=(finding,)))
        assert f"<b>answer</b> {array.dtype.name.replace('object', 'string')}" in html.render(found)
    smallest = json.loads(json_report.render(found))["runtimes"][0]["findings"][0]["smallest"]
    assert smallest["expected"]["values"] == values


def test_junit():
    known = outcome("g", "wrong", "overflow", known=True)
    root = ElementTree.fromstring(junit.render(check(runtime(*MIXED.runtimes[0].outcomes, known))))
    assert {test.get("name"): [child.tag for child in test] for test in root.iter("testcase")} == {
        "a": [],
        "b": ["system-out"],
        "c": ["failure"],
        "d": ["error"],
        "e": ["skipped"],
        "f": ["skipped"],
        "g": ["skipped"],
    }
    counts = [root[0].get(name) for name in ("tests", "failures", "errors", "skipped")]
    assert counts == ["7", "1", "1", "3"]
    assert root.find(".//failure").get("message") == "wrong: scale-from-sizes"


def test_junit_fails_if_nothing_was_judged():
    assert ElementTree.fromstring(junit.render(ALL_REFUSED)).get("failures") == "1"


def test_junit_escapes():
    root = ElementTree.fromstring(junit.render(with_text(AWKWARD)).encode())
    assert root.find(".//testcase").get("name") == SHOWN
    assert root.find(".//failure").text.splitlines()[0] == SHOWN


def test_markdown():
    text = markdown.render(MIXED)
    assert "| npu | 1.0 | optimization all | 1 | 1 | 0 | 1 | 2 | 1 | 0 | 2 |\n" in text
    assert (
        "| Resize | 6 | **crashed 1/4, wrong 1/4** |\n"
        "| Resize: mode linear | 3 | allowed 1/2 |\n"
        "| Resize: mode nearest | 2 | **crashed 1/2, wrong 1/2** |\n"
        "| Resize: opset 9 | 1 | – |\n"
        "| Resize: opset 10 | 2 |"
    ) in text


def test_markdown_counts_a_fault_once_and_ends_with_the_verdict():
    alone = [outcome(name, "wrong", "overflow") for name in "ab"]
    text = markdown.render(check(runtime(*alone, outcome("c", "wrong", "overflow", "truncation"))))
    assert "| Resize | 3 | **wrong 3/3** (1 fault) |\n" in text
    assert "| npu | 1.0 |  | 0 | 0 | 0 | 3 | 0 | 0 | 0 | 1 |\n" in text
    assert text.endswith("\n**fails**: 3 cases in npu\n")


def test_markdown_escapes():
    parser = MarkdownIt().enable("table")
    awkward, plain = (
        Page(parser.render(markdown.render(with_text(t)))) for t in (AWKWARD, "plain")
    )
    assert awkward.structure == plain.structure
    assert awkward.text.replace(SHOWN, "plain") == plain.text


def test_the_page_has_the_matrix_and_the_findings():
    source = html.render(MIXED)
    page = Page(source)
    text = " ".join(page.text.split())
    assert "mode linear3 allowed 1/2 mode nearest2 crashed 1/2 wrong 1/2 opset 91 refused" in text
    assert "[0,1] reads column 1/2" in text
    assert "2 cases, for 1 reason" in text
    assert "<td>0.0</td><td><mark>1.0</mark></td><td>1.0</td>" in source
    assert len(page.values("src")) == 6


def test_the_page_is_self_contained():
    source = html.render(MIXED)
    page = Page(source)
    targets = {f"#{name}" for name in page.values("id")}
    assert all(link in targets or link.startswith("data:") for link in page.values("href", "src"))
    assert not re.search(r"<script|<link|url\(|@import", source)


def test_the_page_gives_the_script_unchanged():
    script = "if 1 < 2:\n\tprint('é\u200d')\n"
    links = Page(html.render(with_text(script))).values("href")
    (saved,) = (link for link in links if link.startswith("data:"))
    assert base64.b64decode(saved.partition(",")[2]).decode() == script


def test_the_page_escapes():
    awkward, plain = (Page(html.render(with_text(text))) for text in (AWKWARD, "plain"))
    assert awkward.structure == plain.structure
    assert SHOWN in awkward.text
    assert not re.search("[\0\x1b]", awkward.text)


def test_the_extension_picks_the_format(cli, capfd):
    files = [Path(name) for name in ("r.HTML", "r.xml", "r.json", "r.md")]
    assert not Reporter(files, as_json=True).publish(MIXED)
    renderers = (html, junit, json_report, markdown)
    assert [path.read_text("utf-8") for path in files] == [it.render(MIXED) for it in renderers]
    assert capfd.readouterr().out == json_report.render(MIXED)


@pytest.mark.parametrize(
    ("report", "options", "reason"),
    [
        ("r.txt", {}, "a report's name ends in .html"),
        ("missing/r.html", {}, "the folder missing does not exist"),
        ("old.json", {"baseline": Path("old.json")}, "it is also an input"),
        ("new.json", {"write_baseline": Path("./new.json")}, "both a report and the baseline"),
    ],
)
def test_a_bad_destination_is_refused_before_the_run(cli, report, options, reason):
    Path("old.json").write_text("{}")
    with pytest.raises(ValueError, match=reason):
        Reporter([Path(report)], **options)


def test_a_failed_write_keeps_the_summary_and_older_files(cli, capfd):
    Path("gone").mkdir()
    Path("r.md").write_text("older")
    reporter = Reporter([Path("r.md"), Path("gone/r.html")])
    Path("gone").rmdir()
    with pytest.raises(ValueError, match="cannot write gone"):
        reporter.publish(MIXED)
    assert capfd.readouterr().out.endswith("\nfails: 2 cases in npu\n")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("r.md", "older")]
