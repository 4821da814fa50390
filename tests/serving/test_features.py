"""Models that look their features up, in the real gateway."""

import pytest

from noria_components.features.records import Features, Lookup
from noria_components.features.store import Store, write_store
from noria_components.runtime import load_model
from noria_components.tables.schema import Column
from noria_core.gateway.lanes import LaneSpec, lane_token
from noria_core.secrets import load_secrets
from noria_serving.lane.dialling import Line
from noria_serving.lane.mirror import Mirror
from tests.serving.conftest import scene_of
from tests.serving.models import AGE, JOINED, PLAN, write_model

PEOPLE = Lookup(name="people", key=Column(name="who", type="category"), columns=("unused", AGE))
FEATURES = Features(time=Column(name="at", type="datetime"), timezone="UTC", sets=(PEOPLE,))
OWN = {PLAN: "2", JOINED: "2024-03-01"}


def store(gateway, age, name="people"):
    write_store(gateway.home.features("default") / f"{name}.sqlite", [("007", 0, ["x", age])])


@pytest.fixture(scope="module")
def model(running_gateway):
    folder = write_model(running_gateway.home.root / "looking", classes=())
    model = load_model(folder)
    (folder / "manifest.json").write_text(model.manifest.looking_up(FEATURES).model_dump_json(), "utf-8")
    return model


@pytest.fixture
def answer_at(gateway, model):
    store(gateway, 10)
    gateway.publish(**dict.fromkeys(("price", "acme.price"), (1, {1: "looking"})))
    return lambda age: model.predict([OWN | {AGE: age}])[0]


def test_a_caller_sends_the_key_and_gets_each_new_version_of_the_features(gateway, answer_at):
    rows = [OWN | {"who": "007"}, OWN | {"who": "007", AGE: 40}, OWN | {"who": "stranger"}]
    assert len({answer_at(age)["value"] for age in (10, 40, 70)}) == 3
    assert gateway.predict("price", rows).json()["predictions"] == [*map(answer_at, (10, 40, None))]
    store(gateway, 70)
    assert gateway.predict("price", rows[:1]).json()["predictions"] == [answer_at(70)]
    refused = gateway.predict("price", [OWN])
    assert (refused.status_code, "looked up by that key" in refused.text) == (422, True)


def test_the_other_dialects_look_up_too(gateway, answer_at):
    row, key = OWN | {"who": "007"}, {"Authorization": "Bearer key-price"}
    body = {"dataframe_split": {"columns": list(row), "data": [list(row.values())]}}
    answer = gateway.client.post("/v1/models/price/invocations", json=body, headers=key)
    assert answer.json()["predictions"] == [{"prediction": answer_at(10)["value"]}]
    inputs = [{"name": name, "shape": [1], "datatype": "BYTES", "data": [row[name]]} for name in row]
    answer = gateway.client.post("/v2/models/price/infer", json={"inputs": inputs}, headers=key)
    assert answer.json()["outputs"][0]["data"] == [answer_at(10)["value"]]


def test_where_the_set_is_not_kept_the_caller_brings_the_features(gateway, answer_at):
    refused = gateway.predict("acme.price", [OWN | {"who": "007"}])
    assert (refused.status_code, "is not kept here" in refused.text) == (422, True)
    assert gateway.predict("acme.price", [OWN | {AGE: 70}]).json()["predictions"] == [answer_at(70)]


@pytest.mark.usefixtures("answer_at")
def test_an_own_lane_copies_its_sets_when_they_change_and_no_others(gateway, tmp_path):
    token = lane_token(load_secrets(gateway.home).gateway_token, scene_of("price"))
    spec = LaneSpec(
        gateway=str(gateway.client.base_url), name="price", scene_id=scene_of("price"), token=token
    )
    mirror = Mirror(Line(spec, tmp_path), tmp_path / "features")
    store(gateway, 1, "salaries")
    wanted = FEATURES.model_copy(update={"sets": (PEOPLE, PEOPLE.model_copy(update={"name": "salaries"}))})
    (file,) = mirror.folder_for(None, wanted).iterdir()
    copy, inode = Store(file), file.stat().st_ino
    assert copy.as_of([("007", 0)], 0) == [["x", 10]]
    mirror.refresh()
    assert file.stat().st_ino == inode
    store(gateway, 70)
    mirror.refresh()
    assert copy.as_of([("007", 0)], 0) == [["x", 70]]
    assert gateway.client.get(f"/lanes/{spec.scene_id}/features/people").status_code == 401
