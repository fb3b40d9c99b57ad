"""The reports of an audit."""

from collections.abc import Callable

import halfpixel as hp
from halfpixel._audit.results import Audit
from halfpixel._report import html
from halfpixel._report.audit import json_report, phrases
from halfpixel._report.audit.terminal import show

__all__ = ["FORMATS", "show"]


def _page(audit: Audit) -> str:
    template = html.environment().get_template("audit.html")
    return template.render(audit=audit, version=hp.__version__, phrases=phrases)


FORMATS: dict[str, Callable[[Audit], str]] = {".html": _page, ".json": json_report.render}
