"""Where a job's files lie, in the artefact store and on a node alike. Standard library only."""

from dataclasses import dataclass
from pathlib import Path

JOB_ENVIRONMENTS = "job-environments"


@dataclass(frozen=True)
class ShardFolder:
    """A shard's process may write anything here, links too, so read it with care if it is a user's."""

    root: Path

    @property
    def outputs(self) -> Path:
        return self.root / "outputs"

    @property
    def models(self) -> Path:
        """A folder for each MLflow model to register when the job has succeeded, named by its code."""
        return self.outputs / "models"

    @property
    def work(self) -> Path:
        """The working directory of a user's script: a fresh copy of the job's inputs."""
        return self.root / "work"

    @property
    def brief(self) -> Path:
        """JSON, written before each start: `count`, `together`, `datasets` (name to path) and `slot`."""
        return self.root / "brief.json"

    @property
    def notice(self) -> Path:
        """Appears when the shard should save a checkpoint and end. It holds the reason."""
        return self.root / "notice"

    @property
    def listening(self) -> Path:
        """The process makes it when it first looks for a notice. One that never looks gets SIGTERM."""
        return self.root / "listening"

    @property
    def heard(self) -> Path:
        """The process makes it when it sees the notice. However it then exits, it has not finished."""
        return self.root / "heard"

    @property
    def saved(self) -> Path:
        """The process gives it new content after each checkpoint, which is then sent to the store."""
        return self.root / "saved"

    @property
    def progress(self) -> Path:
        """JSON: `step`, `total` and `metrics`."""
        return self.root / "progress.json"

    @property
    def details(self) -> Path:
        """JSON that a built-in job keeps for its own page."""
        return self.root / "details.json"

    @property
    def refusal(self) -> Path:
        return self.root / "refusal.txt"


@dataclass(frozen=True)
class JobFolder:
    root: Path

    @property
    def spec(self) -> Path:
        return self.root / "spec.json"

    @property
    def inputs(self) -> Path:
        """For all shards to read."""
        return self.root / "inputs"

    @property
    def shared(self) -> Path:
        """Flat files that one shard writes once, under a name of its own, and every shard gets to see."""
        return self.root / "shared"

    def shard(self, number: int) -> ShardFolder:
        return ShardFolder(self.root / f"shard-{number}")

    def checkpoint(self, number: int) -> Path:
        """Shards that start together all use number 0's, and only that shard writes it."""
        return self.root / "checkpoints" / str(number)

    def log(self, number: int) -> Path:
        return self.root / "logs" / f"{number}.txt"


def job_folder(workspace: Path, key: str) -> JobFolder:
    return JobFolder(workspace / "jobs" / key)


def dataset_folder(workspace: Path, copy: str) -> Path:
    """A dataset version as jobs read it. It never changes once it is there."""
    return workspace / "job-datasets" / copy
