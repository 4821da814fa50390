"""The page of a scene's gate."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_pipelines.gating import decisions, policy, rollouts
from noria_pipelines.gating.records import DecisionSearch, Policy, Remark
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter()
_GATE = "/scenes/{name}/gate"


@router.get(_GATE)
def gate_page(visit: Member, name: str) -> Response:
    return visit.page(
        "gating/gate.html",
        scene=describe_scene(visit.context, name),
        gate=rollouts.describe_gate(visit.context, name),
        found=decisions.list_decisions(visit.context, name, visit.query(DecisionSearch)),
    )


@router.post(_GATE)
def save_gate_policy(visit: Member, name: str) -> Response:
    policy.change_policy(visit.context, name, dict(visit.filled(Policy, floors=visit.lines("floors"))))
    return visit.to(f"scenes/{name}/gate", N_("Saved."))


@router.post(_GATE + "/versions/{number}/approve")
def let_version_in(visit: Member, name: str, number: Number) -> Response:
    rollouts.approve(visit.context, name, number, visit.filled(Remark))
    return visit.to(f"scenes/{name}/gate", N_("The version is approved."))


@router.post(_GATE + "/versions/{number}/reject")
def turn_version_away(visit: Member, name: str, number: Number) -> Response:
    rollouts.reject(visit.context, name, number, visit.filled(Remark))
    return visit.to(f"scenes/{name}/gate", N_("The version is rejected."))
