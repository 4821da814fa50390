import contextlib
import subprocess
import sys
import time

import httpx
import psutil
import pytest

from noria_components.runtime import load_model
from noria_core.errors import Refusal
from noria_core.home import Home
from noria_pipelines.packaging.bento import build_bento
from tests.serving.models import AGE, ROW, free_port, write_model

# The longest and oddest kind of name, which BentoML would refuse as it stands.
NAME = "acme._" + "churn" * 14 + "_"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home") / ".local" / "我的 noria")


@pytest.fixture(scope="module")
def built(home):
    return build_bento(home, NAME, 3, write_model(home.root / "trained"))


@contextlib.contextmanager
def serving(tag, environment):
    port = free_port()
    server = psutil.Popen(
        [sys.executable, "-m", "bentoml", "serve", tag, "--port", str(port)], env=environment
    )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=90, trust_env=False) as client:
            deadline = time.monotonic() + 90
            while not (listening := [each for each in server.net_connections() if each.laddr.port == port]):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            assert listening[0].laddr.ip == "127.0.0.1"
            yield client
    finally:
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.communicate(timeout=60)


def test_bentoml_serves_it_where_noria_is_not_installed(home, built, without_noria):
    with serving(built.tag, without_noria | {"BENTOML_HOME": str(home.service("bentoml"))}) as client:
        answer = client.post("/predict", json={"rows": [ROW]})
        refused = client.post("/predict", json={"rows": [ROW | {AGE: "old"}]})
    assert answer.json()["predictions"] == load_model(built.model_folder).predict([ROW])
    assert refused.status_code == 422
    assert AGE in refused.text


def test_building_again_changes_nothing(home, built):
    before = built.model_folder.stat().st_ino
    assert build_bento(home, NAME, 3, home.root / "trained") == built
    assert built.model_folder.stat().st_ino == before
    assert built.model_folder.is_relative_to(home.service("bentoml"))


def test_building_again_repairs_a_damaged_bento(home, built):
    (built.model_folder / "trees.txt").write_text("cut short")
    assert build_bento(home, NAME, 3, home.root / "trained") == built
    assert load_model(built.model_folder).predict([ROW]) == load_model(home.root / "trained").predict([ROW])


def test_a_folder_that_is_no_model_is_refused_and_leaves_nothing(tmp_path):
    with pytest.raises(Refusal, match="not a model folder"):
        build_bento(Home(tmp_path), "churn", 1, tmp_path)
    assert list(tmp_path.iterdir()) == []
