"""Run other people's code in a child process that can be killed.

This contains accidents: endless loops, crashes and exits. It is no security sandbox.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from threading import Thread
from time import perf_counter, sleep
from typing import IO, Any

from .packing import pack

BOOT = "import sys; sys.path[:] = sys.argv[1:]; from gamesearch.arena.process import serve; serve()"
LIBRARIES = (  # Where code is not the user's own.
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)


class Failed(Exception):
    """The code raised, or its process ended. The message says which."""


class Child:
    """A Python process that runs generator functions on request, and streams what they yield."""

    def __init__(self) -> None:
        self.process: Any = subprocess.Popen(
            [sys.executable, "-c", BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is the parent's to handle.
            env=os.environ | {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8:replace"},
        )
        self.inbox: SimpleQueue[bytes | None] = SimpleQueue()
        Thread(target=_listen, args=(self.process.stdout, self.inbox), daemon=True).start()

    def run(self, function: Callable[..., Any], *arguments: Any, timeout: float) -> Iterator[Any]:
        """Yield what `function(*arguments)` yields there. Raise Failed or TimeoutError."""
        try:
            request = pack((function, arguments, timeout))
        except Exception as error:
            raise Failed(f"could not be sent to its own process: {error}") from None
        with suppress(OSError):  # A dead child shows in the inbox.
            _send(self.process.stdin, request)
        stop = perf_counter() + timeout
        while (left := stop - perf_counter()) > 0:
            try:
                message = self.inbox.get(timeout=min(left, 0.5))  # Windows must wake for Ctrl-C.
            except Empty:
                continue
            if message is None:
                raise Failed("exited")
            try:
                kind, item = pickle.loads(message)
            except Exception as error:
                kind, item = "error", f"gave an answer that cannot be read back: {error}"
            if kind == "error":
                raise Failed(item)
            if kind == "end":
                return
            yield item
        self.close()
        raise TimeoutError

    def close(self) -> None:
        """Kill the process, and any that it started."""
        import psutil

        if self.process.stdin.closed:
            return
        family = []
        with suppress(psutil.Error):
            if self.process.poll() is None:
                family = psutil.Process(self.process.pid).children(recursive=True)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.process.pid, 9)  # This reaches orphans too.
        self.process.kill()
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


def _send(pipe: Any, message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes], inbox: "SimpleQueue[bytes | None]", last: bool = False) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
        while True:
            inbox.put(pickle.load(pipe))
    if last:
        os._exit(0)  # The parent has gone.
    inbox.put(None)


@cache
def die_with(parent: int) -> None:
    """End this process as soon as that one has gone, even if it was killed outright."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                sleep(0.5)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def explain(error: BaseException) -> str:
    """One line on what went wrong, and in which line of whose function."""
    if isinstance(error, SystemExit):
        return "exited"
    if isinstance(error, Failed):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(LIBRARIES)]
    where = f" (in {theirs[-1].name}, line {theirs[-1].lineno})" if theirs else ""
    return f"raised {type(error).__name__}: {' '.join(str(error).split())[:300]}{where}"


def serve() -> None:
    """The child's side. Its code's prints and `input()` are kept away from the two pipes."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in 0, 1:
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    inbox: SimpleQueue[bytes | None] = SimpleQueue()
    Thread(target=_listen, args=(requests, inbox, True), daemon=True).start()
    while request := inbox.get():
        reply: tuple[str, str | None] = ("end", None)
        try:
            function, arguments, timeout = pickle.loads(request)
            # If the parent dies while this process is stuck in C code, it still ends.
            faulthandler.dump_traceback_later(timeout + 5, exit=True, file=2)
            for item in function(*arguments):
                _send(replies, pack(("item", item)))
        except BaseException as error:
            reply = ("error", explain(error))
        _send(replies, pickle.dumps(reply))
        faulthandler.cancel_dump_traceback_later()
