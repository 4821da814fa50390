"""Resources as people ask for them, in Airflow, the REST API and the CLI alike."""

import math
import re
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, TypeAdapter, ValidationError

from noria_core.jobs.records import MOST_SHARDS, TRAINING_CLUSTER, JobRequest, Needs, Priority, Teamwork
from noria_core.nodes.fit import copies_on
from noria_core.nodes.resources import WHOLE, Machine
from noria_core.records import Input

_BYTES = TypeAdapter(ByteSize)
_SIZE = re.compile(r"\s*(\d{1,12}(?:\.\d{1,9})?)\s*([kmgt]i?)b?\s*", re.IGNORECASE | re.ASCII)
_LEAST_CPUS, _LEAST_MB = 1, 2048
_CPUS_PER_GPU, _MB_PER_GPU = 4, 16_384
_ADVICE = "give a size with its unit, such as 512MiB or 8GiB"


def megabytes(size: str | None) -> int:
    """In units of 2**20 bytes, rounded up."""
    if size is None:
        return 0
    if not (match := _SIZE.fullmatch(size)):
        raise ValueError(_ADVICE)
    try:
        amount = math.ceil(_BYTES.validate_python(f"{match[1]}{match[2]}b") / 2**20)
    except ValidationError as error:
        raise ValueError(_ADVICE) from error
    if not 0 < amount < 2**31:
        raise ValueError("give a size above zero and below 2048TiB")
    return amount


def _is_size(size: str) -> str:
    megabytes(size)
    return size


Size = Annotated[str, BeforeValidator(str), AfterValidator(_is_size), Field(examples=["8GiB"])]


class SlotRequest(Input):
    """What each shard needs, and how the job is to be scheduled."""

    cpus: float | None = Field(None, ge=0.1, le=100_000, description="By default 1, or more with GPUs.")
    memory: Size | None = Field(None, description="By default 2GiB, or more with GPUs.")
    disk: Size | None = None
    gpus: float = Field(0, ge=0, le=64, description="Whole cards, or a fraction of one.")
    gpu_memory: Size | None = Field(None, description="Of each card. Alone, it asks for a share of one.")
    gpu_model: str = Field("", max_length=100, description="Part of the model's name, such as A100.")
    level: int = Field(0, ge=0, le=100, description="The lowest level of node that will do.")
    cluster: str = Field(TRAINING_CLUSTER, max_length=100)
    priority: Priority = Priority.NORMAL
    shards: int = Field(1, ge=1, le=MOST_SHARDS)
    together: bool = Field(False, description="Start all shards at once, or none.")
    fewest_shards: int | None = Field(None, ge=1, description="Start together with this many, and grow.")
    wait: bool = Field(True, description="If not, the job starts at once or is refused.")
    time_limit: float | None = Field(None, gt=0, le=1e9, description="Seconds that each shard may run.")

    def sized_for(self, machines: Iterable[Machine]) -> Self:
        """With the cores and memory that go with its GPUs on any of these machines, where it names none."""
        ask = self.job(key="sizing", command=["sizing"]).needs.ask()
        able = [one for one in machines if copies_on(one, ask, 1)]
        if not (able and self.gpus):
            return self
        cpus = min(_CPUS_PER_GPU, *(one.cpu_milli / WHOLE / len(one.cards) for one in able))
        memory_mb = min(_MB_PER_GPU, *(one.memory_mb / len(one.cards) for one in able))
        return self.model_copy(
            update={
                "cpus": self.cpus or max(_LEAST_CPUS, int(cpus * self.gpus)),
                "memory": self.memory or f"{max(_LEAST_MB, int(memory_mb * self.gpus))}MiB",
            }
        )

    def job(self, **what: object) -> JobRequest:
        """`what` holds the key, the command and whatever else is not a matter of scheduling."""
        sizes = {f"{name}_mb": megabytes(getattr(self, name)) for name in ("memory", "disk", "gpu_memory")}
        least = {"cpus": self.cpus or _LEAST_CPUS, "memory_mb": sizes["memory_mb"] or _LEAST_MB}
        needs = Needs.checked(self.model_dump(include={"gpus", "gpu_model", "level"}) | sizes | least)
        return JobRequest.checked(
            self.model_dump(include={"cluster", "priority", "shards", "fewest_shards", "wait"})
            | {"needs": needs, "time_limit_s": self.time_limit}
            | {"teamwork": Teamwork.TOGETHER if self.together or self.fewest_shards else Teamwork.APART}
            | what
        )
