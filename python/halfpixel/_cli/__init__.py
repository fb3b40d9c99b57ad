"""The command line: a file for each command, and one place where errors become exit statuses."""

import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

import halfpixel as hp
from halfpixel._cli import (
    audit,
    check,
    compare_quantizers,
    deviation,
    explain,
    gold,
    identify,
    info,
    preprocess,
    resize,
    run,
    taps,
)
from halfpixel._cli.options import NumberListCommand, examples
from halfpixel._cli.signals import unwind_on_signals
from halfpixel._cli.streams import WatchedStream
from halfpixel._cli.terminal import NoteHandler, report

_BAD_INPUT = 2

# Rich's help would cut the long option names short on a terminal of 80 columns.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("resize", cls=NumberListCommand, epilog=resize.EXAMPLES)(resize.resize)
app.command("preprocess", epilog=preprocess.EXAMPLES)(preprocess.preprocess)
app.command("run", epilog=run.EXAMPLES)(run.run)
app.command("explain", cls=NumberListCommand, epilog=explain.EXAMPLES)(explain.explain)
app.command("identify", epilog=identify.EXAMPLES)(identify.identify)
app.command("gold", cls=NumberListCommand, epilog=gold.EXAMPLES)(gold.gold)
app.command("check", epilog=check.EXAMPLES)(check.check)
app.command("audit", cls=NumberListCommand, epilog=audit.EXAMPLES)(audit.audit)
app.command("deviation", cls=NumberListCommand, epilog=deviation.EXAMPLES)(deviation.deviation)
app.command("taps", cls=NumberListCommand, epilog=taps.EXAMPLES)(taps.taps)
app.command("compare-quantizers", epilog=compare_quantizers.EXAMPLES)(
    compare_quantizers.compare_quantizers
)
app.command("info", epilog=info.EXAMPLES)(info.info)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"halfpixel {hp.__version__}")
        raise typer.Exit


@app.callback(
    epilog=examples(
        "resize photo.jpg small.png --sizes 224 224 --mode linear --antialias",
        "run model.onnx x.npy -o y.npy",
        "explain model.onnx --input x.npy --output y.npy",
        "gold vectors --type uint8 --limit 20",
        "check onnxruntime --operator DequantizeLinear --limit 20",
        "audit model.onnx",
        "info",
    )
)
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """The one correctly rounded answer for ONNX Resize and quantization."""


def execute(arguments: Sequence[str]) -> int:
    """Runs a command and returns its exit status."""
    # Only our own notes are shown: codecs warn about flaws that they then read past.
    handler = NoteHandler()
    logging.root.addHandler(handler)
    try:
        with warnings.catch_warnings(action="ignore"):
            words = list(arguments) or ["--help"]
            status = app(words, "halfpixel", standalone_mode=False, obj=tuple(words))
    except typer.TyperException as error:
        report("error", error.format_message())
    except (ValueError, TypeError, OSError) as error:
        report("error", str(error))
    except MemoryError as error:
        report("error", f"out of memory: {error}")
    else:
        handler.show()
        return int(status or 0)
    finally:
        logging.root.removeHandler(handler)
    return _BAD_INPUT


def main() -> NoReturn:
    unwind_on_signals()
    output = WatchedStream("stdout")
    WatchedStream("stderr")  # A lost message must not change the status.
    status = execute(sys.argv[1:])
    if (failure := output.failure()) and status != _BAD_INPUT:
        report("error", f"cannot write standard output: {failure.strerror}")
        status = _BAD_INPUT
    sys.exit(status)
