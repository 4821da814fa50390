"""A published model with the dataset and the training that its monitor reads, and traffic for it."""

import numpy as np
import pandas as pd

from noria_components.runtime import load_model
from noria_components.training.evaluation import rows_of
from noria_core.database.tables import Training
from noria_core.jobs.queue import lead_shard
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.market.listings import listing_of, live_folder
from noria_pipelines.monitoring import job, steps
from noria_pipelines.runs import ledger
from tests.furniture import add_dataset
from tests.listings import add_listing
from tests.logged import log_calls
from tests.samples import saved
from tests.serving.models import AGE, JOINED, PLAN


def members(count, seed=0, ages=(0, 90), plans=("1", "2", "03"), year=2024):
    random = np.random.default_rng(seed)
    joined = pd.Timestamp(year, 1, 1) + pd.to_timedelta(random.integers(0, 300, count), "D")
    return pd.DataFrame(
        {AGE: random.uniform(*ages, count).round(1), PLAN: random.choice(plans, count), JOINED: joined}
    )


def add_trainings(context, listing, dataset, scores):
    data = get_version(context, dataset)
    for listed in listing.versions:
        training = Training(
            dag_run_id=f"{listing.scene.code}-{listed.version}",
            created_by=context.actor,
            state="trained",
            request={},
            goal=data.dataset.goal | {"kind": listing.scene.kind},
            scene_id=listing.scene_id,
            ingested_id=data.id,
            model_version=listed.version,
            scores=scores,
        )
        (outputs := ledger.job_shard(context, context.add(training)).outputs).mkdir(parents=True)
        (outputs / "trained_items.txt").touch()


def add_trained(context, folder, **options):
    """The scene "churn", whose second version is live. Both have a test accuracy of 90%."""
    listing = add_listing(context, versions=(1, 2))
    frame = members(600).assign(y=np.resize(["NA", "007", "1.0"], 600))
    add_dataset(context, saved(frame, folder / "members.csv"), target="y", **options)
    add_trainings(context, listing, "churn", {"metric": "accuracy", "values": {"accuracy": 0.9}, "rows": 300})
    return listing.scene


def look(context, scene):
    """The DAG's steps and its job, in this process. The head must be enrolled."""
    if request := steps.prepare(context, scene.code):
        job.work(lead_shard(context, request.key))
        steps.collect(context, request.key)


def call(context, scene, frame, version=2):
    """Gives each call's label by its id."""
    rows = rows_of(frame)
    answers = load_model(live_folder(context, listing_of(context, scene.id))).predict(rows)
    ids = log_calls(context, scene.id, rows, answers, version=version)
    return {request_id: answer["label"] for request_id, answer in zip(ids, answers, strict=True)}
