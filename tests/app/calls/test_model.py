import subprocess
import sys
import threading
from datetime import date, timedelta
from decimal import Decimal
from email.utils import format_datetime

import httpx
import numpy as np
import pandas as pd
import pytest

import noria
from noria.calls import sending
from noria_components.runtime import load_model
from noria_core.answers import error_in
from noria_core.database.base import now
from noria_pipelines.market.keys import issue_key
from noria_pipelines.market.offers import folder_of
from tests.app.calls.conftest import MOST_ROWS
from tests.app.calls.offered import add_colours, keyed
from tests.furniture import picture
from tests.listings import add_listing
from tests.people import person
from tests.serving.models import AGE, CLASSES, JOINED, PLAN, ROW


@pytest.fixture
def pauses(monkeypatch):
    """What the client would have slept. It sleeps a moment instead."""
    asked, pause = [], sending._pause
    monkeypatch.setattr(sending, "_pause", lambda state: asked.append(pause(state)) or min(asked[-1], 0.2))
    return asked


def consumers_key(portal, context):
    consumer = portal.calling(person(context, "consumer").token)
    return consumer.post(f"/api/v1/workspaces/{context.workspace}/listings/churn/keys", json={}).json()[
        "api_key"
    ]


def test_more_rows_than_a_request_holds_get_the_runtimes_answers_in_order(context):
    listing = add_listing(context)
    rows = [ROW | {AGE: number % 90} for number in range(3 * MOST_ROWS + 1)]
    with noria.Model(*keyed(context)) as model:
        answers = model.predict(iter(rows))
        assert answers == load_model(folder_of(context, listing.versions[0])).predict(rows)
        assert (answers.version, model.predict(rows[5]), model.predict([])) == (1, [answers[5]], [])
        rows[555] = ROW | {AGE: float("inf")}
        with pytest.raises(noria.Refusal, match=r"^Row 556, .* is not a number"):
            model.predict(rows)


def test_a_dataframe_keeps_its_index_and_sends_only_the_inputs(context):
    add_listing(context)
    model = noria.Model(*keyed(context))
    frame = pd.DataFrame(
        {
            JOINED: pd.to_datetime(["2024-03-01", None]),
            "unsendable": [object(), object()],
            AGE: pd.array([70, None], dtype="Int64"),
            PLAN: pd.Categorical(["2", None]),
        },
        index=["b", "b"],
    )
    found, expected = model.predict(frame), model.predict([ROW, dict.fromkeys(ROW)])
    assert (
        list(found)
        == list(model.predict(frame[:0]))
        == ["prediction", *(f"probability:{c}" for c in CLASSES)]
    )
    assert found.to_numpy().tolist() == [[one["label"], *one["probabilities"].values()] for one in expected]
    assert (found.index.tolist(), found.attrs) == (["b", "b"], {"version": 1})
    with pytest.raises(noria.Refusal, match='has no column "joined"'):
        model.predict(frame.drop(columns=JOINED))


def test_values_of_numpy_and_the_standard_library_are_sent_as_what_they_mean(context):
    add_listing(context)
    model = noria.Model(*keyed(context))
    alike = [
        {AGE: np.float32(70), PLAN: np.int64(2), JOINED: np.datetime64("2024-03-01", "ns")},
        {AGE: Decimal(70), PLAN: np.str_("2"), JOINED: date(2024, 3, 1)},
        {AGE: np.float32("nan"), PLAN: pd.NA, JOINED: np.datetime64("NaT", "ns")},
    ]
    assert model.predict(alike) == model.predict([ROW, ROW, dict.fromkeys(ROW)])
    with pytest.raises(noria.Refusal, match=r'Column "joined": .* is not text'):
        model.predict(ROW | {JOINED: {1}})
    with pytest.raises(noria.Refusal, match="Each row must be a dict"):
        model.predict([70])


def test_a_version_is_chosen_by_number_alias_or_address(context, monkeypatch):
    add_listing(context, versions=(1, 2, 3), kind="table-regression", traffic={"aliases": {"stable": 2}})
    endpoint, key = keyed(context)
    monkeypatch.setenv("NORIA_API_KEY", key)
    by_name = noria.Model(f"{context.workspace}.churn")
    by_address = noria.Model(endpoint.replace("/predict", "/versions/1/predict"))
    assert [by_name.predict(ROW, version=one).version for one in (None, 1, "stable")] == [3, 1, 2]
    assert [by_address.predict(ROW, version=one).version for one in (None, "live")] == [1, 3]
    assert noria.Model(endpoint, version="stable").describe()["version"] == 2
    assert key not in repr(by_name)


def test_one_version_answers_all_the_rows_of_a_call_beside_a_canary(context):
    add_listing(context, versions=(1, 2), kind="table-regression", traffic={"canary": {"1": 50}})
    answers = noria.Model(*keyed(context)).predict([ROW] * 10 * MOST_ROWS)
    assert {answer["value"] // 100 for answer in answers} == {answers.version}


def test_explanations_add_up_however_many_rows_ask_for_one(context):
    add_listing(context, kind="table-regression")
    found = noria.Model(*keyed(context)).predict(pd.DataFrame([ROW] * 101), explain=True)
    assert list(found) == ["prediction", "baseline", *(f"contribution:{name}" for name in ROW)]
    assert found.iloc[:, 1:].sum(axis=1).tolist() == pytest.approx(found["prediction"].tolist())


def test_images_are_given_as_paths_or_bytes(context, tmp_path):
    add_colours(context)
    model, file = noria.Model(*keyed(context, "colours")), tmp_path / "红 1.png"
    file.write_bytes(picture("red"))
    answers = model.predict([file, picture("blue"), str(file)])
    assert [answer["label"] for answer in answers] == ["red", "blue", "red"]
    assert model.predict(str(file)) == answers[:1]
    assert model.predict(pd.DataFrame({"file": [str(file)]}))["prediction"].tolist() == ["red"]
    with pytest.raises(noria.Refusal, match=r"absent\.png cannot be read"):
        model.predict(tmp_path / "absent.png")
    with pytest.raises(noria.Refusal, match=r"^Row 2, .* not a whole"):
        model.predict([file, b"no image"])


def test_a_call_outlasts_a_restart_of_the_gateway(context, gateway, pauses):
    add_listing(context)
    endpoint, key = keyed(context)
    model = noria.Model(endpoint, key)
    before = model.predict(ROW)
    gateway.stop()
    starting = threading.Thread(target=gateway.start)
    try:
        with pytest.raises(noria.NoriaError, match="The gateway does not answer"):
            noria.Model(endpoint, key, patience=0).predict(ROW)
    finally:
        starting.start()
    assert model.predict(ROW) == before
    starting.join()
    assert pauses[1] < pauses[3] <= max(pauses) <= 5


def test_a_rate_limit_is_waited_out_for_as_long_as_the_gateway_asks(portal, context, monkeypatch):
    listing = add_listing(context, limits={"per_minute": 1})
    model = noria.Model(f"{context.workspace}.churn", consumers_key(portal, context))
    pauses = []

    def lift_the_limit(seconds):
        pauses.append(seconds)
        context.update(listing, limits={})
        issue_key(context, "churn")

    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": lift_the_limit}))
    assert model.predict(ROW) == model.predict(ROW)
    assert len(pauses) == 1
    assert 1 < pauses[0] < sending.PATIENCE_S


def test_a_spent_quota_and_a_wrong_key_are_not_waited_for(portal, context, monkeypatch):
    add_listing(context, limits={"quota": 1, "period": "ever"})
    model = noria.Model(f"{context.workspace}.churn", consumers_key(portal, context))
    model.predict(ROW)
    monkeypatch.setattr(
        "tenacity.nap.time", type("Clock", (), {"sleep": lambda _: pytest.fail("It waited.")})
    )
    with pytest.raises(noria.Throttled, match="quota"):
        model.predict(ROW)
    with pytest.raises(noria.Refusal, match="key"):
        noria.Model(f"{context.workspace}.churn", "nk_wrong").predict(ROW)


def test_retry_after_may_be_a_date_or_nonsense():
    def wait_in(header):
        asked = httpx.Request("GET", "http://127.0.0.1")
        return error_in(httpx.Response(503, headers={"Retry-After": header}, request=asked)).retry_after_s

    assert wait_in(format_datetime(now() + timedelta(days=1), usegmt=True)) > 80_000
    assert [wait_in(one) for one in ("7", "Mon, 01 Jan 2001 00:00:00 GMT", "soon", "-1")] == [
        7,
        0,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("model", "key", "cause"),
    [
        ("Churn", "key", "neither a model's name"),
        ("http://127.0.0.1:8600/w/default/services/churn", "key", "neither a model's name"),
        ("http://127.0.0.1:port/v1/models/churn", "key", "is not an address"),
        ("churn", None, "set NORIA_API_KEY"),
        ("churn", "nk_…abcd", "needs the model's key"),
    ],
)
def test_a_wrong_address_or_key_is_refused_before_any_call(model, key, cause):
    with pytest.raises(noria.Refusal, match=cause):
        noria.Model(model, key)


def test_it_imports_nothing_heavy():
    script = "import noria, sys; noria.Model('http://127.0.0.1:1/v1/models/a', 'key'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "pydantic", "sqlalchemy", "noria.client"} & set(loaded.split())
