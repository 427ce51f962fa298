"""A progress bar for notebooks and terminals."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], label: str = "", total: int | None = None) -> Iterator[T]:
    """Yield the items, with a bar that leaves no trace in a saved notebook or a log file."""
    from tqdm import auto, notebook

    if not issubclass(auto.tqdm, notebook.tqdm):
        yield from auto.tqdm(items, label, total, leave=False, disable=None)
        return
    from IPython.display import display

    bar = notebook.tqdm(items, label, total, leave=False, display=False)
    view = {"version_major": 2, "version_minor": 0, "model_id": bar.container.model_id}
    display({"application/vnd.jupyter.widget-view+json": view}, raw=True)
    bar.displayed = True
    try:
        yield from bar
    finally:
        bar.container.close()
