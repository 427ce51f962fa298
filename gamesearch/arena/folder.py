"""Load a class's agents from a folder of Python files."""

import sys
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from .._whose import Failed
from ..game import Game, State
from .agents import Agent, start
from .process import Child

MAX_BYTES = 1_000_000
IMPORT_SECONDS = 30


class FileAgent:
    """The agent in a student's file. The file is run only where the agent plays."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"is larger than {MAX_BYTES:,} bytes")
        self.path, self.source = path.resolve(), decode_source(path.read_bytes())

    def load(self) -> list[None]:
        module = sys.modules["submission"] = ModuleType("submission")
        module.__file__ = str(self.path)
        sys.path.append(str(self.path.parent))
        exec(compile(self.source, self.path.name, "exec"), vars(module))
        found = vars(module).get("choose_move")
        if not callable(found):
            raise LookupError("the file must define choose_move(game, state)")
        self.agent: Agent = found
        return []

    def start(self, game: Game, seed: int) -> None:
        self.load()
        start(self.agent, game, seed)

    def __call__(self, game: Game, state: State) -> Any:
        return self.agent(game, state)


def load_agents(folder: Path) -> tuple[dict[str, Agent], dict[str, str]]:
    """The agents that load, by file name; and why each other file does not."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    agents: dict[str, Agent] = {}
    problems = {}
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__")):
            continue
        if path.name[0] == "_":
            problems[path.name] = "starts with _, so it is taken for a helper"
            continue
        if path.is_dir() or path.suffix.lower() != ".py":
            if path.is_dir() or {".py", ".ipynb", ".zip"} & {s.lower() for s in path.suffixes}:
                problems[path.name] = "is not a .py file"
            continue
        child = Child()
        try:
            if path.stem in agents:
                raise ValueError("has the same name as another file")
            entry = FileAgent(path)
            list(child.run(entry.load, timeout=IMPORT_SECONDS))
            agents[path.stem] = entry
        except TimeoutError:
            problems[path.name] = f"took over {IMPORT_SECONDS} s to import"
        except (Failed, OSError, ValueError, SyntaxError) as error:
            problems[path.name] = str(error)
        finally:
            child.close()
    return agents, problems
