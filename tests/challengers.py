"""Versions that have passed the gate and are held back, with rows on which one of them is right."""

import secrets

import numpy as np

from noria_components.runtime import load_model
from noria_components.training.records import Scores
from noria_core.database.tables import Training
from noria_pipelines.gating.policy import change_policy
from noria_pipelines.market.offers import folder_of, offered_version
from noria_pipelines.runs import ledger
from noria_pipelines.runs.publish import publish
from noria_pipelines.runs.records import RunRequest, Verdict
from tests.listings import add_listing
from tests.logged import log_calls
from tests.serving.models import AGE, JOINED, PLAN

SCORES = Scores(metric="rmse", values={"rmse": 1}, rows=50)


def add_price(context, versions=2, **policy):
    """Version 1 is live. Each later one answers 100 more."""
    numbers = tuple(range(1, versions + 1))
    listing = add_listing(context, "price", versions=numbers, kind="table-regression", live_version=1)
    change_policy(context, "price", {"calls": 0, "truths": 0, "watch_s": 0} | policy)
    return listing


def add_version(context, scene_id, number, *, held=None, request=None, **columns):
    """Without `held`, the gate has not seen it."""
    verdict = Verdict(promoted=True, rival=1, metric="rmse", loss=1, rival_loss=2, reason="", held=bool(held))
    columns |= {} if held is None else {"verdict": verdict.model_dump()}
    columns |= {"scene_id": scene_id, "model_version": number, "scores": SCORES.model_dump()}
    return ledger.add(context, secrets.token_hex(), RunRequest(**request or {}), state="trained", **columns)


def challenge(context, listing, number=2, **request):
    training = add_version(context, listing.scene_id, number, held=True, request={"rollout": True} | request)
    assert publish(context, training.id)
    return context.get(Training, training.id)


def rows(count, seed=0):
    ages = np.random.default_rng(seed).uniform(1, 90, count).round(4).tolist()
    return [{AGE: age, PLAN: str(at % 2 + 1), JOINED: "2024-03-01"} for at, age in enumerate(ages)]


def truths(context, listing, version, asked):
    """What that version answers, give or take 1."""
    model = load_model(folder_of(context, offered_version(listing, version)))
    noise = np.random.default_rng(0).normal(size=len(asked))
    return [float(one["value"] + off) for one, off in zip(model.predict(asked), noise, strict=True)]


def log_world(context, listing, version, asked):
    """Calls, with true answers by which that version is right."""
    return log_calls(
        context, listing.scene_id, asked, [0] * len(asked), truths(context, listing, version, asked)
    )
