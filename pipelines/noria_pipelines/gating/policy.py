"""What a scene asks of its new versions."""

from typing import Any

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import GatePolicy
from noria_pipelines.gating.records import Policy
from noria_pipelines.scenes.lookup import get_scene


def policy_of(context: Context, scene_id: int | None) -> Policy:
    row = context.first(context.select(GatePolicy).filter_by(scene_id=scene_id))
    return Policy(**row.policy) if row else Policy()


@needs(Permission.PUBLISH)
def change_policy(context: Context, name: str, changes: dict[str, Any]) -> Policy:
    """What is left out stays as it is. An open rollout follows the change at once."""
    scene = get_scene(context, name)
    with context.lock(f"gate-policy.{scene.id}"):
        policy = Policy.checked(dict(policy_of(context, scene.id)) | changes)
        stored = policy.model_dump(mode="json", exclude_defaults=True)
        if row := context.first(context.select(GatePolicy).filter_by(scene_id=scene.id)):
            context.update(row, policy=stored)
        else:
            context.add(GatePolicy(scene_id=scene.id, policy=stored))
    context.audit("gate.policy-changed", scene.code, changed=sorted(changes), approval=policy.approval)
    return policy
