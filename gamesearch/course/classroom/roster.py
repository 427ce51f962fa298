"""Whose files are whose, going by the names that Moodle and Canvas give them."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from .archive import File

CODE = ".py", ".ipynb"
OURS = "report.txt", "lost-game.html"  # Reports, if they were written into the export.
PATTERNS = [  # For what is at the top of the export. `rest` is the student's own name for a file.
    r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<rest>.*)",  # Moodle
    r"(?P<name>.+?)(?:_(?i:late))?_(?P<id>\d{3,})_(?P<upload>\d{4,})_(?P<rest>.+)",  # Canvas
    r"(?P<name>.+?)(?:_(?i:late))?_(?P<id>\d{4,})_(?P<rest>.+)",
    r"(?P<name>.+?)(?:_(?i:late))?_(?P<id>\d{4,})(?P<ending>(?:-\d\d?| ?\(\d+\))?(?:\.\w+)?)",
]
AGAIN = re.compile(r"(.+?)(?:-(\d\d?)| ?\((\d+)\))")  # agent-1, or agent (1)


class Upload(NamedTuple):
    """A file under the name that its owner gave it. Of two, the greater `order` is the later."""

    path: PurePosixPath
    order: tuple[int, int]
    file: File


@dataclass
class Student:
    """`label` is what the standings call them. One who is `alone` is a bare file in the export."""

    name: str
    id: str
    label: str
    alone: bool = False
    uploads: list[Upload] = field(default_factory=list)


def roster(files: list[File], zipped: bool = True) -> tuple[list[Student], list[File]]:
    """The students, in order of name; and the files that carry no ID, which may be shared."""
    files = _unwrapped(files, zipped)
    students: dict[str, Student] = {}
    loose = []
    for file in files:
        top, *below = file.path.parts
        found = _match(top)
        if found:
            parts = found.groupdict()
            joined = "{name}_{id}" if "ending" in parts and not below else "{name} ({id})"
            key, new = parts["id"], Student(parts["name"], parts["id"], joined.format(**parts))
            own = below or [parts.get("rest") or f"agent{parts.get('ending', '')}"]
            again = _again(PurePosixPath("x" + parts.get("ending", "")))[1] if below else 0
            upload = as_upload(file, PurePosixPath(*own), int(parts.get("upload", again)))
        else:
            loose.append(file)
            if top[0] == "_" or file.path.name in OURS or not (below or _may_be_work(file.path)):
                continue
            name = top if below else file.path.stem
            key, new = name, Student(name, "", name, alone=not below)
            upload = (
                as_upload(file, PurePosixPath(*below)) if below else Upload(file.path, (0, 0), file)
            )
        students.setdefault(key, new).uploads.append(upload)
    return sorted(students.values(), key=lambda student: student.label), loose


def as_upload(file: File, path: PurePosixPath, number: int = 0) -> Upload:
    """A resubmitted helper-1.py is helper.py again, so that it can be imported."""
    plain, again = _again(path)
    return Upload(plain, (number, again), file)


def _again(path: PurePosixPath) -> tuple[PurePosixPath, int]:
    if found := AGAIN.fullmatch(path.stem):
        return path.with_stem(found[1]), int(found[2] or found[3])
    return path, 0


def _match(name: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, name) for pattern in PATTERNS)), None)


def _may_be_work(path: PurePosixPath) -> bool:
    return any(suffix.lower() in (*CODE, ".zip") for suffix in path.suffixes)


def _unwrapped(files: list[File], zipped: bool) -> list[File]:
    """A folder that holds everything is the export's own, unless it may be one student's."""
    while len({file.path.parts[0] for file in files}) == 1:
        inner = [file.path.parts[1:] for file in files]
        is_a_class = any(parts and _match(parts[0]) for parts in inner)
        may_be_one = not zipped or _match(files[0].path.parts[0])
        if not all(inner) or (may_be_one and not is_a_class):
            break
        files = [
            f._replace(path=PurePosixPath(*parts)) for f, parts in zip(files, inner, strict=True)
        ]
    return files
