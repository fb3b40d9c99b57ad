"""The options that set a budget, for the commands that judge."""

from typing import Annotated

import typer

from halfpixel._check.results import Budget
from halfpixel._cli.options import takes_options

FAILED = 1

AllowUnjudged = Annotated[
    bool, typer.Option("--allow-unjudged", help="Do not fail on what could not be judged.")
]


def _read(
    strict: Annotated[bool, typer.Option("--strict", help="Pass only the verdict exact.")] = False,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="CAUSE", help="Fail on this cause, though allowed. May be repeated."),
    ] = None,
    max_error: Annotated[
        float | None,
        typer.Option(metavar="X", help="Pass if no element is further off, whatever the verdict."),
    ] = None,
    max_bias: Annotated[
        float | None, typer.Option(metavar="X", help="Fail if the mean bias is larger.")
    ] = None,
    allow_unjudged: AllowUnjudged = False,
) -> Budget:
    causes = tuple(name for word in fail_on or [] for name in word.replace(",", " ").split())
    return Budget(strict, causes, max_error, max_bias, allow_unjudged)


takes_budget = takes_options("budget", _read)
