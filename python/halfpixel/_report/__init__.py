"""Shows what a check found: in the terminal, as files, and against a baseline."""

from halfpixel._report.reporter import Reporter

__all__ = ["Reporter"]
