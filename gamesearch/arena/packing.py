"""Turn agents and answers into bytes for another process, even if a notebook defined them."""

import marshal
from functools import lru_cache
from io import BytesIO
from types import CodeType
from typing import Any

import cloudpickle


class Packer(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """Keep what cloudpickle would lose.

        It drops the name of a function's file, by which its lines are found. And it sends an
        `@cache` function by name, which only its own process may know.
        """
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, CACHED) and not thing.__module__.startswith("gamesearch."):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


CACHED: Any = type(lru_cache(len))


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def pack(thing: Any) -> bytes:
    """Bytes that `pickle.loads` turns into a copy."""
    Packer(file := BytesIO()).dump(thing)
    return file.getvalue()
