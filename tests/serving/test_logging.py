import asyncio
import base64
import gzip
import sqlite3
from types import SimpleNamespace

import orjson
import pytest

from noria_core.gateway.log.reading import Reader, Wanted
from noria_core.gateway.log.records import REQUEST_HEADER, Form, Logging
from noria_core.gateway.log.store import logs_folder, opened
from noria_core.gateway.snapshot import Route
from noria_core.home import Home
from noria_serving.models import ServedModel
from noria_serving.recorder import Recorder
from tests.serving.conftest import scene_of
from tests.serving.dialect_models import ROWS, png, write_colour_model
from tests.serving.models import AGE, JOINED, PLAN, ROW
from tests.serving.test_swapping import VERSIONS

ON = {"logging": Logging()}


def key(name):
    return {"Authorization": f"Bearer key-{name}"}


def incidents(log):
    return log.db.execute(
        "SELECT what, name, sum(calls) FROM incidents GROUP BY 1, 2 ORDER BY 1, 2"
    ).fetchall()


def test_every_dialect_is_logged_with_the_models_inputs_and_the_id_that_it_was_told(gateway):
    gateway.publish(spoken=(1, {1: "classifier"}, ON))
    tensors = [
        {
            "name": name,
            "shape": [3],
            "datatype": "FP64" if name == AGE else "BYTES",
            "data": [r[name] for r in ROWS],
        }
        for name in ROW
    ]
    native = gateway.predict("spoken", [row | {"passport": "X1"} for row in ROWS])
    zipped = key("spoken") | {"Content-Encoding": "gzip"}
    packed = gzip.compress(orjson.dumps({"dataframe_records": ROWS}))
    others = [
        gateway.client.post("/v2/models/spoken/infer", headers=key("spoken"), json={"inputs": tensors}),
        gateway.client.post(
            "/v2/models/spoken/infer", headers=key("spoken"), json={"inputs": tensors, "id": "7"}
        ),
        gateway.client.post("/v1/models/spoken/invocations", headers=zipped, content=packed),
    ]
    ids = [native.json()["request_id"], *(answer.headers[REQUEST_HEADER] for answer in others)]
    assert [answer.json().get("id") for answer in others] == [ids[1], "7", None]
    assert [(row.request_id, row.row, row.inputs, row.answer) for row in gateway.logged("spoken")] == [
        (one, at, ROWS[at], native.json()["predictions"][at]) for one in ids for at in range(3)
    ]


def test_files_are_kept_as_they_came_in_a_form_or_in_base64(gateway):
    write_colour_model(gateway.home.root / "logged-colours")
    gateway.publish(seen=(1, {1: "logged-colours"}, ON))
    gateway.predict("seen", files=[("file", ("../a.exe", png(colour))) for colour in ("red", "green")])
    gateway.predict("seen", [{"file": base64.b64encode(png("blue")).decode()}])
    found = [(row.inputs["file"], row.answer["label"]) for row in gateway.logged("seen")]
    assert [(file.suffix, file.read_bytes(), label) for file, label in found] == [
        (".png", png(colour), colour) for colour in ("red", "green", "blue")
    ]


def test_shadows_and_norias_own_calls_are_not_traffic_and_refusals_are_counted_by_column(gateway):
    gateway.publish(shaded=(1, VERSIONS, ON | {"traffic": {"shadow": 2}}))
    gateway.client.post("/v1/models/shaded/predict", headers=gateway.operator, json={"rows": [ROW]})
    real = gateway.predict("shaded").json()["request_id"]
    gateway.wait_until(lambda: gateway.status().models["shaded"].shadow.rows == 2)
    for rows in ([ROW | {AGE: "old"}], [{PLAN: "1"}], ["no row"]):
        assert gateway.predict("shaded", rows).status_code == 422
    assert gateway.predict("shaded", []).status_code == 200
    assert [(row.request_id, row.version) for row in gateway.logged("shaded")] == [(real, 1)]
    with opened(gateway.home, scene_of("shaded")) as log:
        assert incidents(log) == [("faulty", JOINED, 1), ("faulty", AGE, 2), ("refused", "", 3)]


def test_it_is_off_at_first_and_truth_is_kept_for_exactly_the_sampled_calls(gateway):
    gateway.publish(sampled=(1, VERSIONS))
    gateway.predict("sampled")
    gateway.client.post("/flush", headers=gateway.operator)
    assert not (logs_folder(gateway.home) / str(scene_of("sampled"))).exists()
    gateway.publish(sampled=(1, VERSIONS, {"logging": Logging(sample=0.25)}))
    ids = [gateway.predict("sampled").json()["request_id"] for _ in range(200)]
    truths = [{"request_id": one, "truth": at} for at, one in enumerate(ids)]
    receipt = gateway.client.post(
        "/v1/models/sampled/truth", headers=key("sampled"), json={"truths": truths}
    ).json()
    # Six standard deviations each way.
    assert 13 < receipt["stored"] < 87
    kept = [(one, at) for at, one in enumerate(ids) if one not in receipt["unknown"]]
    assert [(row.request_id, row.truth) for row in gateway.logged("sampled")] == kept


def test_a_bad_body_of_truths_is_refused(gateway):
    gateway.publish(told=(1, VERSIONS, ON))
    truth = {"request_id": gateway.predict("told").json()["request_id"], "truth": "dear"}
    for body, status, reason in (
        (b"{", 422, "Invalid JSON"),
        (b'{"truths": [{"request_id": "a", "truth": %b}]}' % (b"[" * 900 + b"]" * 900), 422, "Invalid JSON"),
        (b'{"truths": [{"truth": 1}]}', 422, "truths.0.request_id"),
        (b'{"truths": [], "new_classes": true}', 422, "new_classes"),
        (orjson.dumps({"truths": [truth]}), 422, "is not a number"),
        (orjson.dumps({"truths": [truth] * 1001}), 422, "at most 1000"),
        (b" " * (2**20 + 1), 413, "1 MiB"),
    ):
        answer = gateway.client.post("/v1/models/told/truth", headers=key("told"), content=body)
        assert (answer.status_code, reason in answer.json()["detail"]) == (status, True)
    assert gateway.client.post("/flush", headers=key("told")).status_code == 401


def test_a_log_that_cannot_be_written_fails_no_call_and_counts_what_it_lost(gateway):
    gateway.publish(stuck=(1, VERSIONS, ON))
    logs_folder(gateway.home).mkdir(exist_ok=True)
    (obstacle := logs_folder(gateway.home) / str(scene_of("stuck"))).touch()
    assert [gateway.predict("stuck").status_code for _ in range(2)] == [200, 200]
    truth = gateway.client.post("/v1/models/stuck/truth", headers=key("stuck"), json={"truths": []})
    assert (truth.status_code, gateway.status().models["stuck"].unlogged) == (503, 2)
    obstacle.unlink()
    gateway.predict("stuck")
    assert len(gateway.logged("stuck")) == 1
    with opened(gateway.home, scene_of("stuck")) as log:
        assert incidents(log) == [("dropped", "", 2)]


@pytest.mark.parametrize(("limits", "kept"), [({"most_bytes": 2500}, 4), ({"spare_bytes": 2**62}, 0)])
def test_memory_and_the_disk_are_never_filled(tmp_path, limits, kept):
    home, model = Home(tmp_path), ServedModel(Route(name="m", live_version=1, versions={}), tmp_path)
    version = SimpleNamespace(form=Form(version=1, columns=("x",), field="value").model_dump_json())
    call = SimpleNamespace(model=model, version=version, allowance=SimpleNamespace(subscription=1))

    async def twice():
        recorder = Recorder(home, **limits)
        for turn in range(2):
            for number in range(5):
                recorder.keep(
                    call, 200, 1, orjson.dumps([[["x" * 800]], [{}]]), b"%016d%016d" % (turn, number)
                )
            await recorder.write()
        await recorder.close()

    asyncio.run(twice())
    with opened(home, 0) as log:
        assert (len(list(Reader(log).rows(Wanted()))), model.unlogged) == (kept, 10 - kept)
        assert incidents(log) == [("dropped", "", 10 - kept)]


def test_a_write_that_meets_a_full_disk_leaves_the_log_whole(tmp_path):
    form = Form(version=1, columns=("x",), field="value").model_dump_json()
    entries = [(b"%032d" % number, 1.0, 1, 1, form, b"[[[1]],[{}]]", b"") for number in range(5000)]
    with opened(Home(tmp_path), 1) as log:
        log.append(entries[:1])
        log.db.execute("PRAGMA max_page_count = 30")
        with pytest.raises(sqlite3.OperationalError, match="full"):
            log.append(entries[1:])
        log.append(entries[-1:])
        assert [row.cursor for row in Reader(log).rows(Wanted())] == [1, 2]
