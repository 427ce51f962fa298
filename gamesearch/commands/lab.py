"""Copy the course into a folder, never overwriting a file, and open it in JupyterLab."""

from argparse import ArgumentParser, Namespace

from .common import DEFAULT, path


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("dir", nargs="?", type=path, default="gamesearch-course", help="where" + DEFAULT)
    add("--solutions", action="store_true", help="copy the worked solutions too")
    add("--ip", help="for JupyterLab; give its other options as --name=value")
    add("--port", type=int, help="for JupyterLab")
    add("--copy-only", action="store_true", help="do not start JupyterLab")


def run(args: Namespace) -> None:
    from ..course.authoring.lessons import copy_course, open_lab

    if copied := copy_course(args.dir, args.solutions):
        print(f"Copied {copied} notebooks to {args.dir}", flush=True)
    if not args.copy_only:
        address = [f"--{name}={value}" for name in ("ip", "port") if (value := getattr(args, name))]
        open_lab(args.dir, address + args.rest)
