"""halfpixel info"""

import json
import platform
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

import halfpixel as hp
from halfpixel import _native
from halfpixel._cli.options import examples

EXAMPLES = examples("info", "info --json")


def info(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show the version, instruction set, threads and byte limit."""
    facts = {
        "version": hp.__version__,
        "target": _native.active_target(),
        "available_targets": list(_native.available_targets()),
        "threads": _native.default_threads(),
        "max_bytes": hp.max_bytes(),
        "python": platform.python_version(),
        "platform": platform.platform(),
    }
    if as_json:
        typer.echo(json.dumps({"format_version": 1, **facts}, indent=2))
        return
    table = Table.grid(padding=(0, 2))
    for name, value in facts.items():
        text = ", ".join(value) if isinstance(value, list) else str(value)
        table.add_row(name.replace("_", " "), text)
    Console(markup=False).print(table)
