"""The methods `onnx` and `distil`, for models whose members read a row of features."""

from collections.abc import Iterator

from noria_components.optimising.method import Stage, Task, Variant
from noria_components.optimising.tables.source import Source
from noria_components.runtime.manifest import EXPLAINED_KINDS

_FEWEST_ROWS = 20


class ToOnnx:
    stage, learns = Stage.RESHAPE, False

    def obstacle(self, task: Task) -> str | None:
        formats = {member.format for member in task.model.manifest.all_members}
        if not formats:
            return "It has no ensemble to convert."
        return "Its members are ONNX already." if "onnx" in formats else None

    def variants(self, task: Task) -> Iterator[Variant]:
        from noria_components.optimising.tables.member_graphs import convert

        yield Variant(convert(Source(task.folder, task.model.manifest), task.scratch / "onnx"))


class Distil:
    stage, learns = Stage.RESHAPE, True

    def obstacle(self, task: Task) -> str | None:
        if not task.model.manifest.members or task.model.manifest.kind not in EXPLAINED_KINDS:
            return "It is not an ensemble for a table."
        if len(task.train) < _FEWEST_ROWS:
            return f"It needs data with at least {_FEWEST_ROWS} training rows."
        return None

    def variants(self, task: Task) -> Iterator[Variant]:
        from noria_components.optimising.tables.distilling import distil

        return distil(task)
