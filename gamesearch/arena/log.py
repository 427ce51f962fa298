"""The tournament log: JSON Lines, with the settings on the first line and then a game a line."""

import json
import os
from pathlib import Path
from typing import Any

FORMAT, VERSION = "gamesearch-tournament", 1
MAX_BYTES = 200_000_000
Row = dict[str, Any]
FIELDS: dict[str, Any] = {
    "number": int,
    "first": str,
    "second": str,
    "winner": str | None,
    "forfeit": str | None,
    "moves": list,
    "times": list,
}


def read(path: Path) -> tuple[Row | None, dict[int, Row], int]:
    """A log's settings, its games by number, and how many of its bytes are whole lines."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than a log may be ({MAX_BYTES:,} bytes)")
    lines = path.read_bytes().splitlines(keepends=True)
    if lines and lines[0][:2] in (b"\xff\xfe", b"\xfe\xff"):
        raise ValueError(f"{path} has been saved as UTF-16: save it as UTF-8")
    games: dict[int, Row] = {}
    settings, size = None, 0
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                entry = json.loads(text)
        except (ValueError, RecursionError):
            ours = settings is not None or _header({}).startswith(line[:40].decode("latin-1"))
            if ours and number == len(lines) and not line.endswith(b"\n"):
                break  # The run was killed as it wrote this line.
            raise ValueError(
                f"{path}, line {number}: this is not a tournament log's JSON"
            ) from None
        if text and settings is None:
            settings = _settings(entry, path)
        elif text and _is_game(entry, settings or {}):
            if games.setdefault(entry["number"], entry) != entry:
                raise ValueError(f"{path}, line {number}: game {entry['number']} is there twice")
        elif text:
            raise ValueError(f"{path}, line {number}: this is not a game of this tournament")
        size += len(line)
    return settings, games, size


def _settings(entry: Any, path: Path) -> Row:
    if not isinstance(entry, dict) or entry.get("format") != FORMAT:
        raise ValueError(f"{path} is not a tournament log")
    if entry.get("version") != VERSION:
        raise ValueError(f"{path} has the unknown version {entry.get('version')!r}: try upgrading")
    settings = entry.get("settings")
    if not isinstance(settings, dict) or not isinstance(settings.get("agents"), dict):
        raise ValueError(f"{path}, line 1: the settings are damaged")
    return settings


def _is_game(entry: Any, settings: Row) -> bool:
    return (
        isinstance(entry, dict)
        and all(isinstance(entry.get(name, ...), kind) for name, kind in FIELDS.items())
        and {entry["first"], entry["second"]} <= settings["agents"].keys()
        and entry["winner"] in (entry["first"], entry["second"], None)
        and len(entry["moves"]) == len(entry["times"])
    )


def _header(settings: Row) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, "settings": settings})


def resume(path: Path, settings: Row) -> dict[int, Row]:
    """The games already in the log, which is made ready for more."""
    found, games, size = read(path) if path.exists() else (None, {}, 0)
    if found:
        for name, value in settings.items():
            old: Any = (found or {}).get(name)
            if name == "agents" and old != value:
                names = sorted(n for n in {*old, *value} if old.get(n) != value.get(n))
                raise ValueError(f"{path} has other agents or code for {names}: use a new log")
            if old != value:
                raise ValueError(f"{path} has {name}={old!r}, not {value!r}: use a new log")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        file.truncate(size)
        file.seek(max(0, size - 1))
        ending = b"" if file.read() in (b"", b"\n") else b"\n"
        file.write(ending + (b"" if found else _header(settings).encode() + b"\n"))
    return games


def append(path: Path, row: Row) -> None:
    with path.open("ab") as file:
        file.write(json.dumps(row).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
