"""Write a file whole or not at all, and never over someone's work."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

FileName = str | os.PathLike[str]


@contextmanager
def create(name: FileName, overwrite: bool) -> Iterator[BinaryIO]:
    """A file to write to, which takes its name only if the writing succeeds."""
    path = Path(name).expanduser()
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists: choose another name, or pass overwrite=True")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
