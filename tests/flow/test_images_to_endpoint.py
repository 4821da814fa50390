"""A kind that trains a network on files, on the real services."""

import httpx
import pytest

from noria_components.runtime import load_model
from noria_components.training.records import Scores
from noria_pipelines.gating.records import Policy
from noria_pipelines.runs import gate, ledger
from noria_pipelines.runs.train import training_content
from tests.furniture import zipped
from tests.pictures import squares


def test_a_zip_of_boxes_becomes_a_served_detector_that_the_gate_can_score_again(team, tmp_path):
    files = squares(60)
    run = team.json("run", zipped(tmp_path / "squares.zip", files), "--budget", 8, "--no-publish")
    training = ledger.get(team.context, run["dag_run_id"])
    # Whether so short a training passes the gate depends on the machine's load.
    endpoint = team.client.models.publish("squares", 1)["endpoint"]
    headers = {"Authorization": f"Bearer {team.client.models.new_key('squares')['api_key']}"}
    sent = {"file": files["JPEGImages/0.png"]}
    answer = httpx.post(endpoint, files=sent, headers=headers, trust_env=False).raise_for_status()
    boxes = answer.json()["predictions"][0]["boxes"]
    (direct,) = load_model(ledger.job_shard(team.context, training).outputs / "model").predict([sent])
    assert [box["score"] for box in boxes] == pytest.approx(
        [box["score"] for box in direct["boxes"]], abs=1e-3
    )

    # A second training would double the time, so the version is its own rival.
    content, scores = training_content(team.context, training), Scores(**training.scores)
    compared, evidence = gate._compare(team.context, training, training, content, Policy())
    assert (evidence.test.gain, evidence.test.p_better) == (0, 1)
    assert (training.scene.kind, training.verdict["metric"]) == ("object-detection", "map50")
    assert (compared.ours.rows, compared.theirs.values) == (scores.rows, pytest.approx(scores.values))
