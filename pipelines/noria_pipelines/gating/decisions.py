"""The record of what was decided about a scene's versions, and on what evidence."""

from collections.abc import Collection, Mapping
from typing import Any

from noria_components.tables.masking import MASK, redact
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Decision
from noria_core.database.tables.gating import DecisionKind
from noria_core.paging import Page
from noria_core.records import Record
from noria_pipelines.gating.records import DecisionSearch, DecisionView
from noria_pipelines.predictions.reading import sensitive_columns
from noria_pipelines.scenes.lookup import get_scene


def decision(
    context: Context,
    scene_id: int,
    kind: str,
    outcome: str,
    reason: str,
    evidence: Record | Mapping[str, Any],
    version: int | None,
) -> Decision:
    """The row alone, to store in one transaction with what it decides."""
    if isinstance(evidence, Record):
        evidence = {name: part for name, part in evidence.model_dump(mode="json").items() if part is not None}
    return Decision(
        workspace=context.workspace,
        scene_id=scene_id,
        created_by=context.actor,
        kind=DecisionKind(kind),
        outcome=outcome,
        version=version,
        reason=reason,
        evidence=dict(evidence),
    )


@needs(Permission.READ)
def list_decisions(context: Context, name: str, search: DecisionSearch) -> Page[DecisionView]:
    """The newest first."""
    scene = get_scene(context, name)
    wanted = search.model_dump(include={"version", "kind"}, exclude_none=True)
    query = context.select(Decision).filter_by(scene_id=scene.id, **wanted).order_by(Decision.id.desc())
    sensitive = sensitive_columns(context, scene.id)
    with context.reading() as session:
        return search.of(session, query, lambda row: _view(row, sensitive))


def _view(row: Decision, sensitive: Collection[str]) -> DecisionView:
    """Masked as it is read, because a column may be marked later."""
    shown = {name: getattr(row, name) for name in DecisionView.model_fields}
    if floors := row.evidence.get("floors"):
        masked = [one | {"value": MASK} if one["column"] in sensitive else one for one in floors]
        shown["evidence"] = row.evidence | {"floors": masked}
    return DecisionView(**shown | {"reason": redact(row.reason, sensitive)})
