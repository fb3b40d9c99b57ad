"""JUnit XML: a suite for each runtime, and a test for each case.

XML 1.0 cannot hold most control characters even as entities, so all text is made printable first.
"""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import halfpixel as hp
from halfpixel._check.results import Check, Outcome, RuntimeResult
from halfpixel._report import wording
from halfpixel._text import one_line, printable


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    element = ElementTree.SubElement(
        parent, tag, {key: printable(value) for key, value in attributes.items()}
    )
    element.text = wording.printable_lines(text) or None
    return element


def _add_case(suite: Element, runtime: str, outcome: Outcome, script_path: str) -> None:
    # Some CI servers show the class's name and not the suite's, so the runtime is in both.
    test = _add(
        suite,
        "testcase",
        classname=f"{runtime}.{outcome.operator}",
        name=outcome.case,
        time=f"{outcome.seconds:.3f}",
    )
    headline = ": ".join(filter(None, [outcome.verdict, " + ".join(outcome.causes)]))
    if outcome.fails:
        lines = [outcome.message, *(f"fails: {reason}" for reason in outcome.failures)]
        lines += [f"script: {script_path}"] if script_path else []
        tag = "error" if outcome.verdict == "crashed" else "failure"
        _add(test, tag, "\n".join(lines), type=outcome.verdict, message=headline)
    elif outcome.known:
        _add(test, "skipped", outcome.message, message=f"known to the baseline: {headline}")
    elif outcome.verdict in ("unsupported", "unjudged"):
        _add(test, "skipped", message=f"{outcome.verdict}: {one_line(outcome.message)}")
    elif outcome.verdict != "exact":
        _add(test, "system-out", outcome.message)


def _set_counts(element: Element, **tags: str) -> None:
    for attribute, tag in tags.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))


def _add_runtime(root: Element, runtime: RuntimeResult, check: Check) -> None:
    suite = _add(root, "testsuite", name=runtime.name, time=f"{runtime.seconds:.3f}")
    properties = _add(suite, "properties")
    facts = {
        **runtime.settings,
        "version": runtime.version,
        "halfpixel": hp.__version__,
        "cases": wording.source_phrase(check),
        "command": check.command,
    }
    for name, value in facts.items():
        _add(properties, "property", name=name, value=value)
    scripts = {
        outcome.case: finding.script_path
        for finding in runtime.findings
        for outcome in finding.outcomes
    }
    for outcome in runtime.outcomes:
        _add_case(suite, runtime.name, outcome, scripts.get(outcome.case, ""))
    if not runtime.judged:  # Skipped tests alone would read as a pass.
        test = _add(suite, "testcase", classname=runtime.name, name="judges_a_case", time="0")
        counts = wording.counts_phrase(runtime.counts)
        _add(test, "failure", counts, type="unsupported", message=wording.NOTHING_JUDGED)
    if runtime.notes:
        _add(suite, "system-out", "\n".join(f"note: {note}" for note in runtime.notes))
    _set_counts(suite, tests="testcase", failures="failure", errors="error", skipped="skipped")


def render(check: Check) -> str:
    root = Element("testsuites", name="halfpixel check")
    for runtime in check.runtimes:
        _add_runtime(root, runtime, check)
    _set_counts(root, tests="testcase", failures="failure", errors="error")
    ElementTree.indent(root)
    encoded: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return encoded.decode() + "\n"
