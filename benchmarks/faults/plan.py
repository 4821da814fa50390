"""Which fault comes in which step."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice


class Step(StrEnum):
    """Of one flow, in order. Those that are a task of the run have its id."""

    INGEST = "ingest"
    VALIDATE = "validate"
    OPEN_ROUND = "open-round"
    VOTE = "vote"
    SETTLE_ROUND = "settle-round"
    TRAINING_JOB = "training_job"
    TRAIN = "train"
    REGISTER = "register"
    GATE = "gate"
    PUBLISH = "publish"
    PUBLISH_BY_HAND = "publish-by-hand"


ALL, DISK, DATABASE = "all", "disk", "database"
WORKER, WORK, EVERY_TRY = "airflow-worker", "work", "every-try"
AIRFLOW = ("airflow-api", "airflow-scheduler", "airflow-dag-processor", "airflow-triggerer")
_OTHERS = ("portal", "gateway", "mlflow", "label-studio", ALL)
MAIN_VICTIMS = (*_OTHERS, "airflow", DISK, DATABASE)
_MAIN_EACH = len(MAIN_VICTIMS) // 2

Plan = dict[Step, list[str]]
"""For each step its victims, in the order in which they are tried."""


@dataclass(frozen=True)
class Fault:
    victim: str
    step: Step

    @property
    def main_victim(self) -> str:
        return "airflow" if self.victim in AIRFLOW else self.victim


def plans(seed: int, length: int) -> dict[str, Plan]:
    """For the installation whose disk fills and the one whose database is cut, `length` victims a step.

    The first four of the two together are each service, all at once, the disk and the database.
    After those, each installation has one step that is killed until its run fails.
    """
    found: dict[str, Plan] = {DISK: {}, DATABASE: {}}
    for step in Step:
        hands = list(islice(_deals(random.Random(f"{seed} {step}")), length))
        for side, outage in enumerate(found):
            found[outage][step] = [victim for hand in hands for victim in hand[side]][:length]
    found[DISK][Step.REGISTER].insert(_MAIN_EACH, EVERY_TRY)
    found[DATABASE][Step.PUBLISH].insert(_MAIN_EACH, EVERY_TRY)
    return found


def owed(victims: list[str]) -> list[str]:
    """Those of a step's victims that a whole drill must not go without."""
    return [one for place, one in enumerate(victims) if place < _MAIN_EACH or one == EVERY_TRY]


def _deals(chance: random.Random) -> Iterator[tuple[list[str], list[str]]]:
    def shuffled(*victims: str) -> list[str]:
        return chance.sample(victims, len(victims))

    while True:
        one, *more = shuffled(*AIRFLOW)
        main, rest = shuffled(one, *_OTHERS), shuffled(*more, WORKER, WORK)
        yield shuffled(*main[:3], DISK) + rest[:3], shuffled(*main[3:], DATABASE) + rest[3:]
