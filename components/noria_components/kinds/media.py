"""The parts of a kind that learns from images or sound. Importing such a record must stay cheap."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from noria_components.labels.answers import Shape
from noria_components.neural.samples import Sample
from noria_components.signatures import CUSTOM
from noria_components.tables.schema import Problem
from noria_components.training.options import Options
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_core.extensions import load_extension

if TYPE_CHECKING:
    from noria_components.gating.sheets import Sheet
    from noria_components.runtime import Model
    from noria_components.training.surroundings import Surroundings


@dataclass(frozen=True)
class MediaKind:
    """The parts get only labelled files of the right type, with marks of the right shapes."""

    name: str
    reads: Literal["image", "audio"]
    shapes: tuple[Shape, ...]
    options: tuple[str, ...]  # The fields of `Options` that it takes.
    metrics: tuple[str, ...]  # What --metric may name. The first is the default.
    algorithms: tuple[str, ...]  # What --algorithm may name.
    # What is particular to the kind. It opens no file and imports no torch, and raises nothing.
    check: Callable[[Sequence[Sample], Options], Sequence[Problem]]
    # Every shard calls it. Shard 0 writes under the path and gives the result, and a helper gives None.
    train: "Callable[[Sequence[Sample], TrainingSpec, Path, Surroundings], TrainingResult | None]"
    # On all these samples, through the runtime. A model that cannot be scored is a `Refusal`.
    evaluate: "Callable[[Model, Sequence[Sample], TrainingSpec], Sheet]"
    takes_timm_names: bool = False  # Whether --algorithm may also name any network of timm.
    # Writes a model folder that needs no labels, for the first pre-labels. True asks for whole pages.
    starter: Callable[[Path, bool], None] | None = None


@functools.cache
def media_kind(name: str | None) -> MediaKind | None:
    kind = load_extension("kinds", name) if name and name != CUSTOM else None
    return kind if isinstance(kind, MediaKind) else None
