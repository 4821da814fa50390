"""A model from elsewhere through the real Airflow, scheduler, MLflow and gateway."""

import pytest

from noria import Refusal
from noria_pipelines.registry import client as registry
from tests.migrated import age_network
from tests.samples import AGE, CLASSES, TARGET, customers
from tests.teams import ask


def test_a_model_is_imported_called_and_replaced_by_its_optimised_version(team, tmp_path):
    client, context, file = team.client, team.context, age_network(tmp_path / "ages.onnx")
    client.datasets.create("ages", customers(150), target=TARGET)
    (broken := tmp_path / "broken.onnx").write_bytes(file.read_bytes()[:-30])
    with pytest.raises(Refusal, match=r"broken\.onnx"):
        client.trainings.wait(client.models.import_(broken, format="onnx")["id"])
    assert client.scenes.list() == []

    declared = ("--column", AGE, "--classes", ",".join(CLASSES))
    first = team.json("models", "import", file, "--data", "ages", *declared)
    assert (first["version"], first["promoted"], first["metrics"]["accuracy"]) == (1, True, 1)
    answer = ask(first["endpoint"], first["api_key"], {AGE: 80}).json()
    assert answer["predictions"][0]["label"] == CLASSES[2]

    begun = client.models.optimise("ages", methods=["fuse"], provider="cpu", max_loss=0, cpus=1)
    second = client.trainings.wait(begun["id"])
    assert (second["version"], second["live"], second["source"]["version"]) == (2, True, 1)
    assert second["verdict"]["reason"].startswith("It takes the place of its source, version 1")
    assert client.models.report("ages", 2)["agreement"] == 1
    assert ask(first["endpoint"], first["api_key"], {AGE: 80}).json()["version"] == 2
    with registry.connect(context) as mlflow:
        stored = registry.get_version(mlflow, "ages", 2)
        assert (stored.aliases, stored.tags["made"], stored.tags["source_version"]) == (
            ["champion"],
            "optimised",
            "1",
        )
        assert "migration.json" in [one.path for one in mlflow.list_artifacts(stored.run_id)]

    client.models.delete("ages", 1)
    assert client.models.version("ages", 2)["source"]["training"] is None
