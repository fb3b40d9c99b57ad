"""halfpixel resize"""

from pathlib import Path
from typing import Annotated, Any

import typer

import halfpixel as hp
from halfpixel import _files as files
from halfpixel._cli.options import Like, Threads, convention_of, examples
from halfpixel._cli.pictures import resize_to_picture, resize_to_tensor
from halfpixel._cli.resize_options import takes_resize_options
from halfpixel._cli.signals import ending_at_once
from halfpixel._files.picture import Picture

EXAMPLES = examples(
    "resize photo.jpg small.png --sizes 224 224 --mode linear --antialias",
    "resize photo.jpg small.png --sizes 224 224 --mode linear --antialias --like pillow",
    "resize icon.png large.png --scales 4 4 --mode cubic",
    "resize x.npy y.npy --scales 2 2 --axes -2 -1 --dtype float32",
)


@takes_resize_options
def resize(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A picture, .npy, .npz or .pb.")],
    destination: Annotated[
        Path, typer.Argument(metavar="OUT", help="Its extension chooses the format.")
    ],
    options: dict[str, Any],
    like: Like = None,
    threads: Threads = None,
) -> None:
    """Resize a picture or a tensor. The options are ONNX's, with its defaults."""
    options |= {"like": convention_of(like), "threads": threads}
    files.check_destinations([destination], [source])
    with ending_at_once():
        content = files.read(source)
        if files.is_picture(destination):
            content = resize_to_picture(files.as_picture(content), options)
        elif isinstance(content, Picture):
            content = resize_to_tensor(content, options)
        else:
            content = hp.resize(content, **options)
    files.write({destination: content})
