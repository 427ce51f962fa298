import matplotlib
import psutil
import pytest
from hypothesis import settings
from support import gone

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture
def no_process_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    new = set(psutil.Process().children(recursive=True)) - before
    # Python's resource trackers are shared, and end with the interpreter.
    assert gone([p.pid for p in new if "resource_tracker" not in " ".join(p.cmdline())])
