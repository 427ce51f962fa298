"""Run other people's code in a child process that can be killed.

This contains accidents: endless loops, crashes and exits. It is no security sandbox.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from threading import Thread
from time import perf_counter, sleep
from typing import IO, Any

from .._whose import Failed, explain
from .packing import pack

BOOT = "import sys; sys.path[:] = sys.argv[1:]; from gamesearch.arena.process import serve; serve()"


class Child:
    """A Python process that runs generator functions on request, and streams what they yield."""

    def __init__(self, **environment: str) -> None:
        self.process: Any = subprocess.Popen(
            [sys.executable, "-c", BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is the parent's to handle.
            env=os.environ
            | {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8:replace"}
            | environment,
        )
        self.inbox: SimpleQueue[bytes | None] = SimpleQueue()
        Thread(target=_listen, args=(self.process.stdout, self.inbox), daemon=True).start()

    def run(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        timeout: float,
        watch: Callable[[], None] | None = None,
    ) -> Iterator[Any]:
        """Yield what `function(*arguments)` yields there. Raise Failed or TimeoutError.

        `watch` is called a few times a second while it is silent, and may raise.
        """
        try:
            request = pack((function, arguments, timeout))
        except Exception as error:
            raise Failed(f"could not be sent to its own process: {error}") from None
        with suppress(OSError):  # A dead child shows in the inbox.
            _send(self.process.stdin, request)
        stop = perf_counter() + timeout
        while (left := stop - perf_counter()) > 0:
            try:
                message = self.inbox.get(timeout=min(left, 0.2))  # Windows must wake for Ctrl-C.
            except Empty:
                if watch:
                    watch()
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
