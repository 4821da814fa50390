"""The whole circle on the real services, as `noria demo --loop` shows it."""

from collections import Counter

from noria_pipelines.registry import client as registry
from noria_pipelines.runs import ledger
from tests.teams import ask


def test_a_stale_model_gets_better_and_a_bad_challenger_is_rolled_back(team):
    traced, client, scene = team.json("demo", "--loop", "--budget", 1), team.client, "parcels-1"
    cycles = client.loops.cycles(scene)[::-1]
    assert [(one["state"], one["version"]) for one in cycles] == [("promoted", 2), ("rolled-back", 3)]
    assert (cycles[0]["trigger"] in ("drift", "accuracy"), cycles[1]["trigger"]) == (True, "data")
    assert "drift" in {alarm["kind"] for alarm in client.monitors.alarms(scene) if alarm["version"] == 1}

    def outcomes(**which):
        return [one["outcome"] for one in client.gate.decisions(scene, **which)[::-1]]

    assert outcomes(kind="loop") == [
        *("asking", "gathering", "labelling", "training", "rolling-out", "promoted"),
        *("gathering", "training", "rolling-out", "rolled-back"),
    ]
    assert outcomes(kind="rollout", version=2) == ["shadow", "canary", "full", "done"]
    assert outcomes(kind="rollout", version=3) == ["shadow", "rolled-back"]

    # Version 1 called the first late, and version 3 would call the second punctual.
    listing, key = client.trainings.get(cycles[0]["training"])["listing"], client.models.new_key(scene)
    answer = ask(listing["endpoint"], key["api_key"], {"km": 350}, {"km": 150}).json()
    assert (answer["version"], [one["label"] for one in answer["predictions"]]) == (2, ["on time", "late"])
    with registry.connect(team.context) as mlflow:
        assert registry.champion_number(mlflow, scene) == 2

    lineage, before = traced["lineage"], client.lineage.version(scene, 1)["trials"]
    spec = ledger.job_shard(team.context, ledger.get(team.context, str(cycles[0]["training"]))).spec()
    best = min((one for one in before if one["state"] == "complete"), key=lambda one: one["score"])
    assert traced["version"] == 2
    assert spec["earlier"]["lightgbm"][0] == lineage["trials"][0]["params"] == best["params"]
    assert [(step["rows"], step["created_by"]) for step in lineage["data"]["steps"]] == [
        (610, "noria:loop"),
        (610, "noria:loop"),
        (300, "admin"),
    ]
    assert Counter(one["origin"] for one in client.labels.find(scene))["votes"] == 10
    (affected, *_) = client.lineage.annotator(f"scripted-annotator-1.{team.code}")
    assert affected["model"].endswith(scene)
    client.monitors.stop(scene)
    assert client.loops.set(scene, mode="off")["url"] is None
