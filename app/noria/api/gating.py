"""Routes for a scene's gate: its policy, its decisions, and approvals."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number
from noria_core.paging import Page
from noria_pipelines.gating import decisions, policy, rollouts
from noria_pipelines.gating.records import DecisionSearch, DecisionView, GateView, Policy, Remark, RolloutView

router = APIRouter(tags=["gate"])
_GATE = "/scenes/{name}/gate"


@router.get(_GATE)
def get_gate(context: Caller, name: str) -> GateView:
    return rollouts.describe_gate(context, name)


@router.patch(_GATE + "/policy")
def change_gate_policy(context: Caller, name: str, change: Policy) -> Policy:
    """What is left out stays as it is."""
    return policy.change_policy(context, name, change.model_dump(exclude_unset=True))


@router.get(_GATE + "/decisions")
def list_decisions(
    context: Caller, name: str, search: Annotated[DecisionSearch, Query()]
) -> Page[DecisionView]:
    """Those of the gate, of people, of rollouts and of the loop, the newest first."""
    return decisions.list_decisions(context, name, search)


@router.post(_GATE + "/versions/{number}/approve")
def approve_version(context: Caller, name: str, number: Number, remark: Remark) -> RolloutView:
    """It returns at once. The version then goes live, in stages if its run asked for that."""
    return rollouts.approve(context, name, number, remark)


@router.post(_GATE + "/versions/{number}/reject")
def reject_version(context: Caller, name: str, number: Number, remark: Remark) -> RolloutView:
    """Refuse approval, or roll back from any stage."""
    return rollouts.reject(context, name, number, remark)
