import gc
import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from noria_components.runtime import InputError, load_model
from noria_components.runtime.guest import process, side
from noria_components.runtime.guest.predictor import answers_in
from noria_components.tables.masking import redact
from noria_core.environments.guests import GuestFailed
from tests.guests import acting_model

HIGH = {"label": "high", "probabilities": {"low": 0.2, "high": 0.8}}
ROW = {"x": "7", "act": None}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return acting_model(tmp_path_factory.mktemp("guest") / "model")


@pytest.fixture(scope="module")
def model(folder):
    # The thread that loads it ends, as a lane's may.
    with ThreadPoolExecutor(1) as loader:
        return loader.submit(load_model, folder).result()


def test_rows_are_answered_in_order_from_any_thread(model):
    pid, rows = model.predictor.guest.pid, [{"x": n % 10, "act": ""} for n in range(1100)]
    with ThreadPoolExecutor(4) as threads:
        for answers in threads.map(model.predict, [rows] * 4):
            assert [answer == HIGH for answer in answers] == [row["x"] > 5 for row in rows]
    assert model.predictor.guest.pid == pid


@pytest.mark.parametrize(
    ("row", "refusal"),
    [
        ({"x": 1}, 'Row 3 has no column "act"'),
        ({"x": "many", "act": None}, 'Row 3, column "x": .many. is not a number'),
        ({"x": 1, "act": "int('078-05')"}, "Row 3: the model could not answer: ValueError"),
        ({"x": 1, "act": "open(os.sys.argv[3] + '/inner/limit', 'w')"}, "Read-only"),
    ],
)
def test_a_refusal_names_the_row(model, row, refusal):
    with pytest.raises(InputError, match=refusal) as raised:
        model.predict([ROW, ROW, row, ROW])
    assert "078" not in redact(str(raised.value), ["act"])


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        ("os.abort()", "ended by SIGABRT"),
        ("time.sleep(600)", "took more than"),
        ("os.write(int(os.sys.argv[1]), b'not a message at all')", "longer than 64 MB"),
    ],
)
def test_a_guest_that_fails_is_started_again(model, monkeypatch, act, cause):
    with monkeypatch.context() as patch:
        patch.setattr(process, "ANSWER_S", 0.2 if "sleep" in act else 600)
        with pytest.raises(GuestFailed, match=cause):
            model.predict([{"x": 1, "act": act}])
    assert model.predict([ROW]) == [HIGH]


@pytest.mark.parametrize(
    "reply",
    [
        None,
        {"probabilities": [[0.5, 0.5]] * 2},
        {"probabilities": [[float("nan"), 1]]},
        {"probabilities": [[2, -1]]},
        {"probabilities": [[0.1, 0.1]]},
        {"probabilities": [["a", {}]]},
        {"labels": [2]},
        {"labels": [0.5]},
    ],
)
def test_only_what_the_manifest_promises_gets_through(model, reply):
    with pytest.raises(GuestFailed, match="not valid"):
        answers_in(reply, model.manifest, 1)


def test_the_line_carries_arrays_and_bytes_and_no_objects():
    sent = {"a": np.arange(6, dtype=">i2").reshape(2, 3).T, "b": [b"\0", np.float32(0.5), np.array(["x"])]}
    got = side.unpack(io.BytesIO(side.pack(sent)).read, 1000)
    assert (got["a"].tolist(), got["b"]) == (sent["a"].tolist(), [b"\0", 0.5, ["x"]])
    for pieces in ([[0, 8, ["object", [1]]]], [[0, 8, None], [0, 8, None]]):
        text = json.dumps([{"\0raw": piece} for piece in pieces]).encode()
        with pytest.raises(ValueError, match="broken array"):
            side.unpack(io.BytesIO(side.HEAD.pack(len(text), 8) + text + bytes(8)).read, 1000)


def test_a_forgotten_model_takes_its_guest_and_its_files_along(folder):
    model = load_model(folder)
    pid, files = model.predictor.guest.pid, model.predictor.guest._folder
    del model
    gc.collect()
    assert (psutil.pid_exists(pid), files.exists()) == (False, False)


def test_a_script_that_does_not_load_writes_nothing(tmp_path):
    with pytest.raises(GuestFailed, match=r"""in the environment "noria": .* No module named 'acorn'"""):
        acting_model(tmp_path / "model", script="import acorn")
    assert not (tmp_path / "model").exists()
