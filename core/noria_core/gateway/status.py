"""What the gateway says of itself. Its counts start again with it."""

from enum import StrEnum

from pydantic import Field

from noria_core.records import Record


class Tier(StrEnum):
    COLD = "cold"
    WARM = "warm"
    HOT = "hot"


class VersionStatus(Record):
    tier: Tier = Tier.COLD
    lanes: tuple[str, ...] = Field((), description="Those that have it loaded.")
    memory_mb: float | None = Field(None, description="Estimated, once it has been loaded.")
    calls: int = 0
    errors: int = Field(0, description="Calls that ended with a status of 500 or more.")
    mean_ms: float | None = None


class ShadowStatus(Record):
    version: int
    calls: int = Field(0, description="Those that it has answered, or failed on.")
    rows: int = Field(0, description="Those that both versions answered.")
    agreed: int = Field(0, description="The same label, text or boxes, or a value within 1%.")
    errors: int = 0
    skipped: int = Field(0, description="Calls that were not copied, because the shadow was behind.")


class Demand(Record):
    """The lanes of its own that a model should have now, and what each needs."""

    lanes: int
    memory_mb: int
    gpu_memory_mb: int = Field(0, description="0 if it cannot use a GPU, or the budget for them is spent.")


class ModelStatus(Record):
    scene_id: int
    unloaded: bool = Field(False, description="By hand or by its timetable, so calls are refused.")
    versions: dict[int, VersionStatus] = Field(default_factory=dict)
    shadow: ShadowStatus | None = None
    waiting: int = Field(0, description="Calls in hand.")
    unlogged: int = Field(0, description="Sampled calls that the prediction log had no room for.")
    calls_per_s: float = 0
    busy: float = Field(0, description="Seconds of a lane's work that it causes each second.")
    demand: Demand | None = None


class LaneStatus(Record):
    name: str
    node: str
    pid: int
    scene_id: int | None = Field(None, description="Of the model that has it to itself, in a slot.")
    models: int = Field(description="The versions that it has loaded.")
    memory_mb: float = Field(description="Their estimate.")
    note: str = Field("", description="Such as why it does not use its GPU.")


class GatewayStatus(Record):
    """By model name."""

    serving: dict[str, int] = Field({}, description="The version that answers.")
    failed: dict[str, dict[int, str]] = Field({}, description="Why a version did not load.")
    problems: list[str] = Field([], description="All that is wrong, in sentences.")
    unseen: dict[str, dict[str, int]] = Field({}, description="Categories new to the model, by column.")
    models: dict[str, ModelStatus] = Field(default_factory=dict)
    lanes: list[LaneStatus] = Field(default_factory=list)
