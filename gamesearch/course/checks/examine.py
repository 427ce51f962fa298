"""The check's own process: mark each part, and gather the evidence about a failure."""

import linecache
import re
import sys
import threading
from collections.abc import Callable, Iterator
from inspect import unwrap
from time import process_time
from typing import Any

from .answer import Parcel, codes_in, functions_of, place_of, variables_of
from .editing.slips import SlipFinder
from .editing.variants import Variants
from .exercise import Case, Cases, Exercise, InTurn, Part, WholePart
from .findings import Findings, Mark, Patience, Quote, Step, quote
from .meter import LONGEST, SHORT, Arc, Failure, Meter, Recorder, Rules
from .origins import Origins, whole_quote
from .stock.exercises import EXERCISES, STOCK_CODE

VERDICTS = "unwritten", "borrowed"  # The kinds of failure that are not marked as "wrong".


class Examination:
    current: "Examination"  # A process examines one answer.

    def __init__(self, exercise: Exercise, parcel: Parcel, name: str, own_work: bool) -> None:
        self.exercise, self.parcel, self.name = exercise, parcel, name
        theirs = functions_of(list(exercise.parts.values()))
        for function in theirs:
            for shadowed in exercise.builtins.intersection(function.__globals__):
                if not shadowed.startswith("__"):
                    del function.__globals__[shadowed]
        allowed = {id(getattr(unwrap(thing), "__code__", None)) for thing in exercise.allow}
        banned = {code: name for code, name in STOCK_CODE.items() if code not in allowed}
        places = {place_of(code) for f in theirs for code in codes_in(f.__code__)}
        self.rules = Rules(places, banned if own_work else {})
        self.failures: dict[str, Failure] = {}
        self.covered: set[Arc] = set()  # What whole parts have run.
        self.short = float("inf")  # A budget for the many runs that gather evidence.

    def mark(self, title: str) -> Mark:
        answer = self.parcel.open()
        if self.rules.banned and not functions_of(answer):
            return Mark("borrowed", "It is the course's own code, with none of yours.")
        if failure := self.run_part(self.exercise.parts[title], answer):
            self.failures[title] = failure
            return Mark(failure.kind if failure.kind in VERDICTS else "wrong", failure.problem)
        return Mark("passed")

    def run_part(self, part: Part, answer: Any) -> Failure | None:
        meter = Meter(self.rules)
        case = part.all[0] if isinstance(part, Cases) else WholePart(part, self.exercise.steps)
        failure = meter.run(part, answer, case)
        self.covered |= meter.arcs
        return failure

    def run(self, case: Case, answer: Any = None, most: float | None = None) -> Failure | None:
        """Try one case, on a fresh copy of the answer unless another is given."""
        answer = self.parcel.open() if answer is None else answer
        return Meter(self.rules, most or self.short).run(case.test, answer, case)

    def attempt(self, work: Callable[[Any], Any], case: Case) -> Any:
        """What `work(answer)` returns, within the case's budget. None if it fails."""
        results: list[Any] = []
        Meter(self.rules).run(lambda answer: results.append(work(answer)), self.parcel.open(), case)
        return results[0] if results else None

    def passes_all(self, make: Callable[[], Any]) -> Failure | None:
        """The first failure of a variant, trying first the parts that the answer itself failed."""
        self.covered.clear()
        titles = sorted(self.exercise.parts, key=lambda title: title not in self.failures)
        failures = (self.run_part(self.exercise.parts[title], make()) for title in titles)
        return next(filter(None, failures), None)

    def diagnose(self, title: str, patience: Patience) -> Iterator[Findings]:
        """Ever fuller findings, so that the last is still of use if the process has to be ended."""
        failure, remark, kept = self.reproduced(title)
        found = Findings(f"{failure.problem} {remark}".strip(), failure.case.code(self.name))
        yield found
        recorder = Recorder(self.rules, 2000 if failure.kind == "endless" else self.short)
        recorder.run(failure.case.test, self.parcel.open(), failure.case)
        found.case = found.case or _last_call(recorder)
        found.step = _step_of(recorder, failure)
        if found.step and kept:
            found.step.origins = _made_at(kept, self.parcel.open())
        yield found
        if failure.kind in VERDICTS:
            return
        if failure.kind not in ("error", "endless") and not failure.quote:
            step = failure.case.first_wrong_step(self.parcel.open(), failure.kind)
            found.step = _led_to(step, recorder, failure.kind) if step else found.step
            found.likeness = failure.case.likeness(failure.kind, self.attempt)
            yield found
        self.short = max(failure.case.steps // 40, 4 * recorder.peak)
        variants = Variants(
            self.parcel, self.rules, {} if failure.kind == "error" else recorder.types
        )
        stop = max(process_time() + patience.least, patience.whole)
        finder = SlipFinder(
            variants, failure.case, self.try_variant, self.passes_all, self.covered, stop
        )
        suspects = [found.step.quote, *found.step.origins] if found.step else []
        lines = {suspect.line for suspect in suspects if suspect}
        ran = {(file, line) for file, _, line in recorder.arcs}
        found.slips = finder.find(ran, lines, exits=failure.kind != "action")
        yield found

    def try_variant(self, case: Case, answer: Any) -> Failure | None:
        return self.run(case, answer, max(self.short, case.steps // 40))

    def reproduced(self, title: str) -> tuple[Failure, str, list[str]]:
        """The smallest case that fails as the part did, and any variables that it leans on."""
        failure, part = self.failures[title], self.exercise.parts[title]
        if failure.kind == "endless" or not isinstance(part, Cases):
            return self.shrunk(failure), "", []
        if alone := self.run(failure.case):
            return self.shrunk(alone), "", []
        for earlier in reversed(part.all[: part.all.index(failure.case)]):
            if after := self.run(InTurn(earlier, failure.case)):
                kept = self.kept_by(earlier)
                what = (
                    f"What {' and '.join(f'`{name}`' for name in kept)} holds"
                    if kept
                    else "Something"
                )
                return after, f"Alone, the last call is right. {what} outlives one call.", kept
        return failure, "It passed this case alone, but failed it after the others.", []

    def shrunk(self, failure: Failure) -> Failure:
        most = failure.case.steps // 20 if failure.kind == "endless" else None
        smallest = failure
        while True:
            tries = (self.run(case, most=most) for case in smallest.case.smaller())
            like = (f for f in tries if f and (f.kind == "endless" if most else failure.is_like(f)))
            if (smaller := next(like, None)) is None:
                break
            smallest = smaller
        return (
            (self.run(smallest.case) or failure) if most and smallest is not failure else smallest
        )

    def kept_by(self, case: Case) -> list[str]:
        """The variables outside the answer's calls that one case leaves changed."""

        def state() -> dict[str, str]:
            held = [pair for f in functions_of(answer) for pair in variables_of(f).items()]
            return {k: repr(v.cache_info() if hasattr(v, "cache_info") else v) for k, v in held}

        answer = self.parcel.open()
        before = state()
        self.run(case, answer)
        return [name for name, text in state().items() if before.get(name) != text]


def _made_at(names: list[str], answer: Any) -> list[Quote]:
    """The lines that make these lasting variables: a default, a decorator, or a global."""
    found: dict[Quote, None] = {}
    for code in (function.__code__ for function in functions_of(answer)):
        for number, text in enumerate(linecache.getlines(code.co_filename), 1):
            makes = any(re.match(rf"(\s*def .*\b)?{name}\b *(:[^=]*)?=", text) for name in names)
            if makes or (code.co_name in names and number == code.co_firstlineno):
                found[Quote("", number, text.strip())] = None
    return list(found)


def _last_call(meter: Meter) -> str:
    """How an instructor's part last called the answer."""
    if meter.entry is None:
        return ""
    code, given = meter.entry
    names = code.co_varnames[: code.co_argcount]
    if names[:1] == ("self",):
        arguments = ", ".join(repr(given.get(name)) for name in names[1:])
        return f"{SHORT.repr(given['self'])}.{code.co_name}({arguments})"[:600]
    return f"{code.co_name}({', '.join(repr(given.get(name)) for name in names)})"[:600]


def _step_of(recorder: Recorder, failure: Failure) -> Step | None:
    """The line at which a run was seen to go wrong, or else the last one that ran."""
    moments = list(recorder.moments)
    if not moments:
        return Step("It was at this line", failure.quote) if failure.quote else None
    index = len(moments) - 1
    if failure.quote:
        text = {"endless": "It was stopped at this line"}.get(failure.kind, "That happened here")
        places = [i for i, moment in enumerate(moments) if moment.line == failure.quote.line]
        index, line = (places or [index])[-1], failure.quote
    else:
        text = "The result came back from this line"
        if recorder.wrong:
            text = "It first went wrong at this line"
            index = next(i for i, moment in enumerate(moments) if moment is recorder.wrong)
        line = quote(moments[index].code, moments[index].line)
    step = Step(text, line, index, moments=moments, picture=failure.case.picture())
    places = [at for at, ran in enumerate(recorder.history) if ran.line == line.line]
    if places and len(recorder.history) < LONGEST:
        place = moments[index].place if recorder.wrong and not failure.quote else places[-1]
        step.quote = whole_quote(recorder.history[place].code, line.line)
        step.origins = Origins(recorder.history, recorder.calls).of(place, with_caller=False)
    return step


def _led_to(step: Step, recorder: Recorder, kind: str) -> Step:
    """Find a traced step in the recorded run, by its line and its node, and add what led to it."""
    history, calls = recorder.history, recorder.calls
    places = [at for at, ran in enumerate(history) if step.quote and ran.line == step.quote.line]
    given = {
        at: [a for a in calls[history[at].call].arguments if type(a) is type(step.state)]
        for at in places
    }
    if places := [at for at in places if step.state in given[at]] or places:
        step.quote = whole_quote(history[places[-1]].code, history[places[-1]].line)
        origins = Origins(history, calls, exits=kind != "action")
        handed = origins.of_arguments(places[-1]) if step.misinformed else []
        step.origins = handed or origins.of(places[-1], with_caller=True)
    return step


def begin(exercise: Parcel | str, parcel: Parcel, name: str, own_work: bool) -> Iterator[None]:
    sys.setrecursionlimit(5000)  # So that the meter stops an endless recursion first.
    threading.stack_size(2**23)
    opened = EXERCISES[exercise] if isinstance(exercise, str) else exercise.open()
    parcel.open()  # Its imports are not the answer's to pay for.
    Examination.current = Examination(opened, parcel, name, own_work)
    yield


def mark(title: str) -> Iterator[Mark]:
    yield Examination.current.mark(title)


def diagnose(title: str, patience: Patience) -> Iterator[Findings]:
    examination = Examination.current
    if title not in examination.failures:  # This process took over from one that was ended.
        examination.mark(title)
    if title in examination.failures:
        yield from examination.diagnose(title, patience)
