"""What the traces hold."""

from typing import NamedTuple

GPUS_OF_A_NODE = 8
"""In a replay of jobs."""


class TracedJob(NamedTuple):
    submitted_s: float
    duration_s: float
    gpus: int
