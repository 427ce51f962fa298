"""The exercise checks: on answers written without sight of them, on mutants, and on the clock."""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median

from gamesearch.course import check

from .timing import race, seconds

sys.path.append(str(Path(__file__).parent.parent / "tests"))
ANSWERS = Path(__file__).with_name("blind_answers.txt")
HEADER = re.compile(r"^### (\w+) (\w+) (right|wrong): *(.*)\n", re.MULTILINE)
MARK = re.compile(r" *# FAULT.*")


def blind(path: Path = ANSWERS) -> Iterator[str]:
    """Each wrong answer has its faulty lines marked. The marks are removed before it is checked."""
    from answers import cell

    _, *fields = HEADER.split(path.read_text("utf-8"))
    verdicts = quoted = confirmed = wrong = 0
    sizes: list[tuple[int, int]] = []
    false_causes, times = [], {"right": [], "wrong": []}
    for name, answer, truth, about, source in zip(*[iter(fields)] * 5, strict=True):
        faulty = {n for n, line in enumerate(source.splitlines(), 1) if MARK.search(line)}
        reports, function = [], cell(MARK.sub("", source), answer)
        times[truth].append(seconds(lambda: reports.append(check(name, function))))  # noqa: B023
        (report,) = reports
        verdicts += report.passed == (truth == "right")
        found = report.findings
        slips = [slip for slip in found.slips if not slip.switches_off] if found else []
        blamed = {quote.line for slip in slips for quote in slip.quotes}
        lines = MARK.sub("", source).splitlines()
        said = re.findall(r"line (\d+)\b.*?:  (.*)", report.message)
        shown = {  # A quoted statement may run over several lines.
            n
            for first, text in said
            for n in range(int(first), min(int(first) + 8, len(lines) + 1))
            if "".join("".join(lines[int(first) - 1 : n]).split()) in "".join(text.split())
            if lines[n - 1].strip()
        }
        sizes += [(len(shown), sum(bool(line.strip()) for line in lines))] if faulty else []
        wrong += truth == "wrong"
        quoted += bool(shown & faulty)
        confirmed += bool(blamed & faulty)
        if blamed and not blamed & faulty:
            false_causes.append(about)
        if (
            report.passed != (truth == "right")
            or (faulty and not shown & faulty)
            or blamed - faulty
        ):
            yield f"--- {name}, {truth}: {about} (lines {sorted(faulty)})\n{report}"
        elif found and found.likeness:
            yield f"--- to read: {about}: {found.likeness}"
    yield f"verdicts right: {verdicts} of {len(fields) // 5}"
    yield f"faulty line quoted: {quoted} of {wrong}; as a confirmed slip: {confirmed}"
    yield "lines quoted, of an answer's: {:.1f} of {:.1f}".format(
        *map(mean, zip(*sizes, strict=True))
    )
    yield f"slips that name no faulty line: {len(false_causes)} {false_causes}"
    (start,) = race(partial(subprocess.run, [sys.executable, "-c", "import gamesearch.course"]))
    for truth, taken in times.items():
        spread = f"median {median(taken):.2f} s, slowest {max(taken):.2f} s"
        yield f"{truth}: {spread}; the median is {median(taken) / start:.1f}x starting the process"


def mutants() -> Iterator[str]:
    from answers import RIGHT
    from mutants import tally

    sys.setrecursionlimit(5000)
    tallies = [tally(name, source) for name, sources in RIGHT.items() for source in sources]
    tried, passed = (sum(row[column] for row in tallies) for column in (0, 1))
    escaped = [line for *_, lines in tallies for line in lines]
    yield f"{tried:,} variants of {len(tallies)} answers: {passed:,} pass, {len(escaped)} wrongly"
    yield from escaped


def busy_checks() -> Iterator[str]:
    """A right answer that copies the game and dawdles at each node, with both cores taken."""
    from answers import MINIMAX, cell, edited

    dawdle = "best, game, state = None, deepcopy(game), deepcopy(state)\n    sum(range(30_000))"
    slow = cell("from copy import deepcopy" + edited(MINIMAX, "best = None", dawdle))
    idle = seconds(lambda: check("minimax", slow))
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        scores: list[float] = []
        busy = [seconds(lambda: scores.append(check("minimax", slow).score)) for _ in range(10)]
    finally:
        for rival in rivals:
            rival.kill()
    yield f"scores {scores}; {median(busy):.1f} s each, {median(busy) / idle:.1f}x the idle time"


BENCHMARKS = [blind, mutants, busy_checks]
