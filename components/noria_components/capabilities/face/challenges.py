"""Random steps for a person to take, each set good for one try, and whether a recording follows them."""

import random
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence

from noria_components.capabilities.answers import Check, Segment

LIFE_S = 120
BLINK, LEFT, RIGHT = "blink", "turn-left", "turn-right"
_ACTIONS = {"both": (BLINK, LEFT, RIGHT), "blinks": (BLINK,), "turns": (LEFT, RIGHT)}
_MOST_OPEN = 50_000
_WINDOW_S, _PAUSES_S = 1.5, (1.0, 1.5, 2.0, 2.5, 3.0)


class Challenges:
    """They live only in memory, so one that a restart or another replica does not know fails."""

    def __init__(
        self, clock: Callable[[], float] = time.monotonic, chance: random.Random | None = None
    ) -> None:
        self._clock, self._chance = clock, chance or random.SystemRandom()
        self._open: OrderedDict[str, tuple[float, list[Segment]]] = OrderedDict()

    def issue(self, actions: str, count: int) -> tuple[str, list[Segment]]:
        self._forget()
        steps, end = [], 0.0
        for action in self._actions(actions, count):
            start = end + self._chance.choice(_PAUSES_S)
            steps.append(Segment(start=start, end=(end := start + _WINDOW_S), label=action))
        # In hexadecimal, it could be all digits, and a table would make a number of it.
        self._open[name := f"c{secrets.token_hex(16)}"] = (self._clock(), steps)
        return name, steps

    def take(self, name: str) -> list[Segment] | None:
        """Its steps, once. None if it was never issued, was used or has expired."""
        self._forget()
        return self._open.pop(name, (0, None))[1]

    def _actions(self, actions: str, count: int) -> list[str]:
        while True:
            drawn = self._chance.choices(_ACTIONS[actions], k=count)
            if actions != "both" or count == 1 or 0 < drawn.count(BLINK) < count:
                return drawn

    def _forget(self) -> None:
        oldest = self._clock() - LIFE_S
        while self._open and (len(self._open) > _MOST_OPEN or next(iter(self._open.values()))[0] < oldest):
            self._open.popitem(last=False)


def judged(steps: Sequence[Segment], seen: Sequence[Segment]) -> Iterator[Check]:
    """People blink unasked, so some blinks are let pass. Without a limit, blinking all the time would do."""
    spare = list(seen)
    for number, step in enumerate(steps, 1):
        done = next(
            (one for one in spare if one.label == step.label and step.start <= one.start <= step.end), None
        )
        if done:
            spare.remove(done)
        yield check(
            f"step {number}", bool(done), f"No {step.label} began from {step.start:g} to {step.end:g} s."
        )
    blinks, allowed = sum(one.label == BLINK for one in spare), len(steps) + 1
    turns = len(spare) - blinks
    yield check("no other turns", not turns, f"Turns that were not asked for: {turns}.")
    yield check(
        "few other blinks",
        blinks <= allowed,
        f"Blinks that were not asked for: {blinks}, of {allowed} allowed.",
    )


def check(name: str, holds: bool, otherwise: str) -> Check:
    return Check(name=name, result="passed") if holds else Check(name=name, result="failed", detail=otherwise)
