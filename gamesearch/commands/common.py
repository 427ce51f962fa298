"""What the commands share: paths, output files and the pruning conventions."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .._files import replace_together

DEFAULT = " (default: %(default)s)"


def path(text: str) -> Path:
    return Path(text).expanduser()


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace existing output")


def add_conventions(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--right-to-left", action="store_true", help="search each node's last child first")
    add("--no-cut-on-equality", action="store_true", help="cut only if v > beta or v < alpha")
    add("--letters", action="store_true", help="call unnamed nodes A, B, C and so on")


def claim(args: Namespace, *paths: Path) -> None:
    """Refuse before the work is done, rather than after."""
    for file in paths:
        if file.is_dir() or (file.exists() and not args.force):
            raise ValueError(f"{file} exists: choose another name, or replace a file with --force")


def write(files: dict[Path, bytes]) -> None:
    """Write files that have been claimed."""
    replace_together(files)
    for file in files:
        print(f"Wrote {file}")
