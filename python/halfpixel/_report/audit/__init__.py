"""The reports of an audit."""

from collections.abc import Callable

import halfpixel as hp
from halfpixel._audit.results import Audit
from halfpixel._report import html
from halfpixel._report.audit import chart, json_report, network_phrases, phrases
from halfpixel._report.audit.json_report import as_dict
from halfpixel._report.audit.terminal import as_text, show

__all__ = ["FORMATS", "as_dict", "as_text", "show"]


def _page(audit: Audit) -> str:
    template = html.environment().get_template("audit.html")
    return template.render(
        audit=audit, version=hp.__version__, phrases=phrases, words=network_phrases, frame=chart
    )


FORMATS: dict[str, Callable[[Audit], str]] = {".html": _page, ".json": json_report.render}
