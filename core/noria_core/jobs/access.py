"""What a grant's token opens in the artefact store."""

from dataclasses import dataclass
from pathlib import Path

from noria_core.jobs.folders import JobFolder


@dataclass(frozen=True)
class Access:
    job: JobFolder
    number: int
    checkpoint: int
    """The number of the checkpoint that the shard resumes from. It may replace only its own."""
    datasets: dict[str, Path]
    """By the id of the copy."""
