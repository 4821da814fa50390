"""Whatever the kind, every way to ask gives what `noria predict` prints."""

import json
import re

import jsonschema
import pandas as pd
import pytest

import noria
from noria.calls import sending
from noria_components.kinds.own import own_kind
from noria_components.runtime import load_model
from noria_components.tables.schema import ReadOptions
from noria_core.extensions import extension_names
from noria_pipelines.local.prediction import predict_file
from noria_pipelines.market import calling, cards
from tests.app.calls.conftest import MOST_ROWS
from tests.app.calls.offered import keyed
from tests.app.calls.test_trying import Consumer
from tests.kinds import CELL, HORIZON, HOURS, LOAD, NAMES, TIME, add_kind, model_of, new_rows, traffic
from tests.people import new_workspace

COLUMNS = {
    "regression": ["prediction", "lower", "upper"],
    "forecasts": ["prediction", "lower", "upper"],
    "alarms": ["prediction", "score"],
    "outliers": ["prediction", "score"],
    "clusters": ["prediction", "distance"],
    "lists": ["prediction"],
}


@pytest.fixture(scope="module")
def market(installation):
    """A workspace that has published them all, and each one's address and key."""
    context = new_workspace(installation[1].settings)
    for name in NAMES:
        add_kind(context, name)
    return context, {name: keyed(context, name) for name in NAMES}


@pytest.fixture
def printed(tmp_path):
    def printed(name, frame, intervals=False):
        frame.to_csv(tmp_path / "rows.csv", index=False)
        return list(predict_file(model_of(name), tmp_path / "rows.csv", ReadOptions(), (), intervals))

    return printed


def by_every_dialect(gateway, endpoint, key, frame):
    def post(url, body):
        answer = gateway.client.post(url, json=body, headers={"Authorization": f"Bearer {key}"})
        assert answer.status_code == 200, answer.text
        return answer.json()

    rows = json.loads(frame.to_json(orient="records"))
    records = post(endpoint.replace("/predict", "/invocations"), {"dataframe_records": rows})["predictions"]
    inputs = [
        {"name": name, "shape": [len(rows)], "datatype": "BYTES", "data": [row[name] for row in rows]}
        for name in frame
    ]
    outputs = post(endpoint.replace("/v1/", "/v2/").replace("/predict", "/infer"), {"inputs": inputs})
    return [
        [list(answer.values()) for answer in post(endpoint, {"rows": rows})["predictions"]],
        [list(record.values()) for record in records],
        [list(cells) for cells in zip(*(output["data"] for output in outputs["outputs"]), strict=True)],
        noria.Model(endpoint, key).predict(frame).to_numpy().tolist(),
    ]


def test_every_kind_with_a_training_of_its_own_is_among_these():
    kinds = {load_model(model_of(name)).manifest.kind for name in NAMES}
    assert set(filter(own_kind, extension_names("kinds"))) <= kinds


@pytest.mark.parametrize("name", NAMES)
def test_served_answers_equal_noria_predict(gateway, market, printed, name, monkeypatch):
    monkeypatch.setattr(sending, "_MOST_ROWS", 7)
    header, *lines = printed(name, frame := new_rows(name), intervals=name == "regression")
    assert (header, len(lines)) == (COLUMNS[name], len(frame))
    answers = by_every_dialect(gateway, *market[1][name], frame)
    if name == "lists":
        # Only the native answer is no JSON in a cell.
        lines, *answers[1:] = (
            [[json.loads(cell)["items"]] for (cell,) in one] for one in (lines, *answers[1:])
        )
    assert answers == [lines] * 4
    assert list(noria.Model(*market[1][name]).predict(frame[:0])) == header


@pytest.mark.parametrize("name", NAMES)
def test_the_example_and_its_answer_fit_the_openapi_document(gateway, market, name):
    endpoint, key = market[1][name]
    url = endpoint.replace("/predict", "/openapi.json")
    document = gateway.client.get(url, headers={"Authorization": f"Bearer {key}"}).json()
    verified = calling.verify(market[0], name)
    for schema, body in (("Request", verified.request), ("Answer", verified.answer)):
        jsonschema.validate(body, document | {"$ref": f"#/components/schemas/{schema}"})
    declared = document["components"]["schemas"]["Prediction"]["properties"].keys() - {"explanation"}
    assert verified.answer["predictions"][0].keys() == declared


def test_a_recommender_follows_feedback_that_is_sent_with_its_key(gateway, market):
    endpoint, key = market[1]["lists"]
    sent = gateway.client.post(
        endpoint.replace("/predict", "/shelf/feedback"),
        json={"entries": [{"user": 900, "item": "toys-00"}, {"user": 900, "item": "toys-01"}]},
        headers={"Authorization": f"Bearer {key}"},
    )
    assert sent.is_success, sent.text
    ids = [
        one["id"] for one in noria.Model(endpoint, key).predict([{"user_id": 900, "count": 5}])[0]["items"]
    ]
    assert ({one[:4] for one in ids}, {"toys-00", "toys-01"} & set(ids)) == ({"toys"}, set())


def test_a_regression_prints_its_interval_only_on_request(printed):
    rows = new_rows("regression")
    assert printed("regression", rows) == [line[:1] for line in printed("regression", rows, intervals=True)]
    assert printed("forecasts", new_rows("forecasts"), True) == printed("forecasts", new_rows("forecasts"))
    with pytest.raises(noria.Refusal, match="clustering gives no intervals"):
        printed("clusters", new_rows("clusters"), intervals=True)


def test_future_times_need_no_target_but_a_table_needs_its_times(gateway, market, printed):
    future = traffic(HOURS, HORIZON).drop(columns=LOAD)
    lines = printed("forecasts", future)[1:]
    assert by_every_dialect(gateway, *market[1]["forecasts"], future) == [lines] * 4
    for ask in (lambda rows: printed("forecasts", rows), noria.Model(*market[1]["forecasts"]).predict):
        with pytest.raises(noria.Refusal, match=f'no column "{TIME}"'):
            ask(future.drop(columns=TIME))


def test_times_with_a_zone_are_not_taken_for_the_models_local_ones(printed):
    local = traffic(HOURS, HORIZON).drop(columns=LOAD)
    in_utc = pd.to_datetime(local[TIME]).dt.tz_localize("Asia/Shanghai").dt.tz_convert("UTC")
    assert printed("forecasts", local.assign(**{TIME: in_utc})) == printed("forecasts", local)


def test_rows_that_are_read_together_are_refused_sooner_than_cut(market):
    with pytest.raises(noria.Refusal, match="reads the rows of a request together"):
        noria.Model(*market[1]["alarms"]).predict(traffic(HOURS, MOST_ROWS // 2 + 1))


def test_each_kind_is_tried_and_drawn(portal, market):
    def tried(name, **fields):
        consumer = Consumer(portal, market[0], name)
        assert consumer.browser.get(consumer.page.removesuffix("/try")).status_code == 200
        inputs = [column.name for column in calling.interface_of(market[0], name).inputs]
        named = {f"input-{inputs.index(key)}" if key in inputs else key: one for key, one in fields.items()}
        return consumer.browser.submit(consumer.page, **named).text

    assert "80% interval" in tried("regression")
    assert len(re.search(r'polyline points="(.*?)"', tried("forecasts", cell="007"))[1].split()) == HORIZON
    assert "Distance from the nearest centre" in tried("clusters", x="8", y="8")
    assert tried("lists", user_id="4", count="3").count('<span title="tools-') == 3
    assert "<b>anomaly</b>" in tried("outliers", x="400", y="8")

    *earlier, last = traffic(HOURS, 60).query(f"{CELL} == 'north'").to_dict("records")
    for sep in ",\t":
        pasted = pd.DataFrame(earlier).to_csv(index=False, sep=sep)
        page = tried("alarms", earlier=pasted, **last | {LOAD: last[LOAD] + 150})
        assert ("<b>anomaly</b>" in page, "Threshold" in page) == (True, True)
    assert "has no column" in tried("alarms", earlier="1,2,3", **last)
    assert "Earlier row 1 has 1 values" in tried("alarms", earlier=pasted.split("\n")[0] + "\n7", **last)


def test_a_card_says_what_holds_for_its_kind(market):
    caveats = {name: " ".join(cards.card_of(market[0], name).caveats) for name in NAMES}
    assert [name for name in NAMES if "earlier rows" in caveats[name]] == ["alarms"]
    assert [name for name in NAMES if "one of its classes" in caveats[name]] == []
