"""Turn each student's files into one agent, or into a reason why they are out."""

import re
import sys
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..._whose import Failed
from ...arena.progress import progress
from ...arena.seats import TimedSeat
from ...arena.submission import FileAgent
from ...game import Game
from .archive import File, files_in, in_zip
from .roster import CODE, Student, Upload, as_upload, roster
from .sources import notebook, script

MAX_BYTES = 20_000_000  # For one student.
IMPORT_SECONDS = 30
DEFINES = re.compile(rb"(def +choose_move\b|\bchoose_move *[=:]|import .*\bchoose_move\b)")


class Entry(NamedTuple):
    """A student who is in has an `agent`. `note` says from which file, or else why not."""

    student: Student
    agent: FileAgent | None
    note: str


def entries(export: Path, game: Game, megabytes: int) -> list[Entry]:
    """Each student, once. Their code is imported in a process of its own, to see that it loads."""
    students, loose = roster(files_in(export), zipped=export.is_file())
    found = []
    for student in progress(students, "students"):
        try:
            agent, note = _agent(student, loose)
            _try_out(agent, game, megabytes, note)
            found.append(Entry(student, agent, note))
        except (OSError, ValueError) as error:
            found.append(Entry(student, None, str(error)))
    return found


def _try_out(agent: FileAgent, game: Game, megabytes: int, note: str) -> None:
    seat = TimedSeat(agent, game, 0, 0, megabytes)
    seat.start_up = IMPORT_SECONDS
    try:
        seat.start()
    except Failed as failure:
        raise ValueError(f"{note} {failure}") from None
    finally:
        seat.finish()


def _agent(student: Student, loose: list[File]) -> tuple[FileAgent, str]:
    uploads = _latest(student.uploads)
    main, rivals = _main(uploads)
    data, name = main.file.read(), main.file.path.name
    others = [u for u in uploads if u is not main and u.path.suffix.lower() != ".ipynb"]
    helpers = {str(upload.path): upload.file.read() for upload in others}
    if main.path.suffix.lower() == ".py":
        source = script(data, name)
    else:
        book = notebook(data, name)
        helpers |= {file: text.encode() for file, text in book.written.items()}
        source = book.defining("choose_move")
        if not DEFINES.search(source.encode()):  # Then it is in a file that a cell writes.
            written = [text for text in book.written.values() if DEFINES.search(text.encode())]
            source = written[-1] if written else source
    if student.alone:
        helpers = _shared(source.encode(), [f for f in loose if f is not main.file]) | helpers
    passed_over = f" (in place of {', '.join(u.file.path.name for u in rivals)})" if rivals else ""
    return FileAgent(str(main.path), source, helpers), name + passed_over


def _latest(uploads: list[Upload]) -> list[Upload]:
    """The last version of each file, with the student's own zips opened."""
    _require_small(uploads)
    last = {upload.path: upload for upload in sorted(uploads, key=lambda upload: upload.order)}
    opened = []
    for upload in last.values():
        if upload.path.suffix.lower() != ".zip":
            opened.append(upload)
            continue
        for file in in_zip(upload.file.read(), upload.file.path.name):
            opened.append(as_upload(file, file.path)._replace(order=upload.order))
    _require_small(opened)
    return list({u.path: u for u in sorted(opened, key=lambda u: u.order)}.values())


def _require_small(uploads: list[Upload]) -> None:
    if sum(upload.file.size for upload in uploads) > MAX_BYTES:
        raise ValueError(f"the files come to more than {MAX_BYTES // 10**6} MB")


def _main(uploads: list[Upload]) -> tuple[Upload, list[Upload]]:
    """The latest file that defines choose_move, and any others that do."""
    code = {u: u.file.read() for u in uploads if u.path.suffix.lower() in CODE}
    if not code:
        names = ", ".join(upload.file.path.name for upload in uploads[:3]) or "nothing"
        raise ValueError(f"there is no .py or .ipynb file, only {names}")
    found = [upload for upload in code if DEFINES.search(code[upload]) or len(code) == 1]
    if not found:
        raise ValueError("no file defines choose_move(game, state)")
    tops = [u for u in found if not any(_imports(code[v], u.path.stem) for v in found if v != u)]

    def lateness(upload: Upload) -> tuple[object, ...]:
        return upload.order, upload.path.suffix.lower() == ".py", upload.file.saved

    *rivals, main = sorted(tops or found, key=lateness)
    if rivals and lateness(rivals[-1]) == lateness(main):
        both = f"{rivals[-1].path} and {main.path} both define choose_move"
        raise ValueError(f"{both}, and nothing shows which is later: remove one")
    return main, rivals


def _imports(source: bytes, module: str) -> bool:
    name = re.escape(module.encode())
    return bool(re.search(rb"\b(from +|import +([\w., ]*, *)?)" + name + rb"\b", source))


def _shared(source: bytes, loose: list[File]) -> dict[str, bytes]:
    """The files beside a bare script that it imports or names, and those that they do."""
    helpers, sources = {}, [source]
    for text in sources:  # The list grows as it is read.
        for file in loose:
            if str(file.path) not in helpers and file.size <= MAX_BYTES and _uses(text, file.path):
                helpers[str(file.path)] = file.read()
                if file.path.suffix == ".py":
                    sources.append(helpers[str(file.path)])
    return helpers


def _uses(source: bytes, path: PurePosixPath) -> bool:
    module = PurePosixPath(path.parts[0]).stem
    if path.suffix.lower() in CODE:
        return module not in sys.stdlib_module_names and _imports(source, module)
    return path.name.encode() in source
