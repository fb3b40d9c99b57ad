"""A device's tensors, by their stored names: the files under a folder, or a .npz file's arrays."""

from collections import defaultdict
from pathlib import Path

from halfpixel import _files as files
from halfpixel._files import npy
from halfpixel._files.access import reading
from halfpixel._files.dumps import EXTENSIONS, Dump, Expected, read_dump
from halfpixel._observed import Array


class Store:
    def __init__(self, path: Path, file_format: str | None) -> None:
        self.path, self._format = path, Expected("dump", None, None, file_format).format
        self._files: dict[str, list[Path]] = defaultdict(list)
        self.files = [path]
        if path.is_dir():
            # A name's slashes may have become folders.
            inner = sorted(each.relative_to(path) for each in path.rglob("*") if each.is_file())
            for each in inner:
                if not any(part.startswith(".") for part in each.parts):
                    has_extension = each.suffix.lower() in EXTENSIONS or files.is_known(each)
                    name = (each.with_suffix("") if has_extension else each).as_posix()
                    self._files[name].append(path / each)
            self.files = [path / each for each in inner]
            self.names = list(self._files)
        elif path.suffix.lower() == ".npz" or not path.exists():
            self.names = files.names_in_archive(path)
        else:
            raise ValueError(f"--dumps {path} is neither a folder nor a .npz file")

    def with_its_shape(self, name: str) -> Array | None:
        """None for a format that states no type and no shape."""
        if name not in self._files:
            with reading(self.path):
                return npy.read_archive(self.path, name)
        file = next(filter(files.is_known, self._files[name]), None)
        return None if file is None else files.read_array(file, name, None)

    def read_flat(self, name: str, like: Array) -> Dump:
        """As so many elements of that type."""
        expected = Expected("dump", like.dtype, (like.size,), self._format)
        return read_dump(self._files[name][0], expected)
