"""halfpixel preprocess"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from PIL import Image

import halfpixel as hp
from halfpixel import _files as files
from halfpixel._cli.options import Threads, examples
from halfpixel._files.access import check_destination
from halfpixel._files.picture import Picture, plain_samples, without_cmyk
from halfpixel._observed import Array
from halfpixel._preprocess import Preprocessor

EXAMPLES = examples(
    "preprocess preprocessor_config.json photo.jpg -o batch.npy",
    "preprocess preprocessor_config.json photo.jpg -o batch.npy --like pillow --set dtype=float16",
    "preprocess preprocessor_config.json --write-plan plan.txt",
)


def _read(path: Path) -> Any:
    """A picture's file counts as the image that Pillow opens, turned upright."""
    content = files.read(path)
    if not isinstance(content, Picture):
        return content
    if content.pixels.itemsize > 1:
        raise ValueError(f"{path} has samples of {content.pixels.dtype}; convert it to 8 bits")
    picture = plain_samples(without_cmyk(replace(content, icc_profile=None)), "a model's input")
    return Image.fromarray(picture.pixels) if picture.has_alpha else picture.pixels


def _run_one(plan: Preprocessor, path: Path) -> Array:
    picture = _read(path)
    try:
        (result,) = plan([picture])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {str(error).replace('picture 0', 'it')}") from None
    return np.asarray(result)


def _batch_of(plan: Preprocessor, paths: Sequence[Path]) -> Array:
    """Only one picture is held at a time. If their results differ in size, each is read twice."""
    from halfpixel._check.progress import progress_bar  # Rich is slow to import.

    with progress_bar() as progress:
        progress.begin("pictures", len(paths))
        first = _run_one(plan, paths[0])
        batch, largest = np.empty((len(paths), *first.shape), first.dtype), first.shape
        is_uneven = False
        for index, path in enumerate(paths):
            result = _run_one(plan, path) if index else first
            if result.shape == first.shape:
                batch[index] = result
            elif plan.settings.get("pad_batch") in ("true", "1"):
                largest, is_uneven = tuple(map(max, largest, result.shape)), True
            else:
                raise ValueError(
                    f"{path} comes out as {list(result.shape)}, and {paths[0]} as "
                    f"{list(first.shape)}; give them one at a time, or --set pad_batch=true"
                )
            progress.advance(False)
        if is_uneven:
            batch = np.empty((len(paths), *largest), first.dtype)
            progress.begin("padding", len(paths))
            for index, path in enumerate(paths):
                plan([_read(path)], batch[index : index + 1])
                progress.advance(False)
    return batch


def _settings_of(words: Sequence[str]) -> dict[str, Any]:
    for word in words:
        if "=" not in word or word.startswith(("like=", "threads=", "config=")):
            raise ValueError(f"--set is {word!r}; give a plan's KEY=VALUE, such as dtype=float16")
    return {key: value or None for key, _, value in (word.partition("=") for word in words)}


def preprocess(
    config: Annotated[
        Path,
        typer.Argument(
            metavar="CONFIG",
            help="A preprocessor_config.json, timm's config.json, their folder, or a plan.",
        ),
    ],
    pictures: Annotated[list[Path] | None, typer.Argument(metavar="PICTURE...")] = None,
    *,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The batch: .npy or .pb.")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="NAME", help="The back end: pytorch or pillow.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the plan.")
    ] = None,
    write_plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the plan, which C reads.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Make a model's input from pictures, with the bits of its own library."""
    if bool(pictures) != bool(output) or not (output or write_plan):
        raise ValueError("give pictures and -o FILE, or --write-plan FILE")
    sources = [config, *(pictures or ())]
    if output:
        if output.suffix.lower() not in (".npy", ".pb"):
            raise ValueError(f"cannot write {output}: give a .npy or a .pb file for the batch")
        files.check_destinations([output], sources)
    if write_plan:
        check_destination(write_plan, sources)
        if output and output.resolve() == write_plan.resolve():
            raise ValueError("two outputs name the same file")
    plan = hp.preprocessor(config, like=like, threads=threads, **_settings_of(settings or ()))
    if output and pictures:
        files.write({output: _batch_of(plan, pictures)})
    if write_plan:
        plan.save(write_plan)
