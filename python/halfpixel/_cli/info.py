"""halfpixel info"""

import platform

import typer
from rich.console import Console
from rich.table import Table

import halfpixel as hp
from halfpixel import _native, _plugin
from halfpixel._cli.options import Json, examples
from halfpixel._text import to_json

EXAMPLES = examples("info", "info --json")


def info(as_json: Json = False) -> None:
    """Show the version, instruction set, threads, byte limit, plugin and profiles."""
    profiles = {profile.name: profile.checked_against for profile in _native.profiles()}
    facts = {
        "version": hp.__version__,
        "target": _native.active_target(),
        "available_targets": list(_native.available_targets()),
        "threads": _native.default_threads(),
        "max_bytes": hp.max_bytes(),
        "onnxruntime_plugin": _plugin.library(),
        "python": platform.python_version(),
        "platform": platform.platform(),
    }
    if as_json:
        choices = {
            key: {"allows": allows, "answer": answer}
            for key, allows, answer in _native.choice_keys()
        }
        typer.echo(
            to_json(
                {**facts, "profiles": profiles, "causes": _native.cause_names(), "choices": choices}
            )
        )
        return
    table = Table.grid(padding=(0, 2))
    plugin = facts["onnxruntime_plugin"] or f"not built; {_plugin.HOW_TO_GET}"
    for name, value in (facts | {"onnxruntime_plugin": plugin}).items():
        text = ", ".join(value) if isinstance(value, list) else str(value)
        table.add_row(name.replace("_", " "), text)
    for name, releases in profiles.items():
        table.add_row(f"profile {name}", f"checked against {', '.join(releases) or 'no package'}")
    Console(markup=False).print(table)
