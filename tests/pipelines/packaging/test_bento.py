import contextlib
import re
import select
import shutil
import socket

import httpx
import psutil
import pytest

from noria_components.runtime import load_model
from noria_core.errors import Refusal
from noria_core.home import Home
from noria_pipelines.packaging.bento import build_bento, zip_bento
from tests.pipelines.packaging.conftest import ROWS, answers_of_noria_predict, fresh_python
from tests.serving.models import AGE, ROW, free_port, write_model
from tests.waiting import eventually

# The longest and oddest kind of name, which BentoML would refuse as it stands.
NAME = "acme._" + "churn" * 14 + "_"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home") / ".local" / "我的 noria")


@pytest.fixture(scope="module")
def built(home):
    return build_bento(home, NAME, 3, write_model(home.root / "trained"))


@pytest.fixture(scope="module")
def exported(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    zip_bento(folder / "bento.zip", NAME, 3, built.model_folder)
    shutil.unpack_archive(folder / "bento.zip", folder / "bento")
    return folder / "bento"


@contextlib.contextmanager
def serving(python, bento, environment):
    port = free_port()
    command = [python.with_name("bentoml"), "serve", ".", "--port", str(port)]
    server = psutil.Popen(command, cwd=bento, env=environment)

    def listening():
        assert server.poll() is None
        return [each.laddr.ip for each in server.net_connections() if each.laddr.port == port]

    try:
        assert eventually(listening) == ["127.0.0.1"]
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=90, trust_env=False) as client:
            yield client
    finally:
        server.terminate()
        server.wait(60)


def test_an_export_serves_from_its_own_requirements_and_calls_nobody(exported, tmp_path):
    python = fresh_python(tmp_path / "venv", "--requirement", exported / "env/python/requirements.txt")
    assert [
        one for name in ("noria", "airflow", "mlflow") for one in tmp_path.glob(f"venv/lib/*/*/{name}*")
    ] == []
    with socket.create_server(("127.0.0.1", 0)) as outside:
        # It stands for the internet: a usage report would come here, as the proxy.
        url = f"http://127.0.0.1:{outside.getsockname()[1]}"
        environment = {"HOME": str(tmp_path), "HTTP_PROXY": url, "HTTPS_PROXY": url}
        with serving(python, exported, environment) as client:
            answer = client.post("/predict", json={"rows": ROWS})
            explained = client.post("/predict", json={"rows": ROWS, "explain": True})
            example = client.post("/predict", content=(exported / "src/example.json").read_bytes())
            refused = client.post("/predict", json={"rows": [ROW | {AGE: url}]})
            form = client.post("/predict", data={"rows": url})
            pickled = client.post("/predict", headers={"Content-Type": "application/vnd.bentoml+pickle"})
            front = client.get("/")
        assert select.select([outside], [], [], 0)[0] == []
    assert answer.json()["predictions"] == answers_of_noria_predict(exported / "src/model", tmp_path)
    assert explained.json()["predictions"] == load_model(exported / "src/model").explain(ROWS)
    assert [one.status_code for one in (example, refused, form, pickled)] == [200, 422, 400, 415]
    assert AGE in refused.text
    assert "POST /predict" in front.json()["routes"]


def test_an_export_holds_all_that_its_dockerfile_copies(exported):
    dockerfile = (exported / "env/docker/Dockerfile").read_text()
    copied = re.findall(r"^COPY --chown=\S+ (\S+)", dockerfile, re.MULTILINE)
    assert len(copied) > 1
    assert [source for source in copied if not (exported / source).exists()] == []
    assert "ENV BENTOML_CONTAINERIZED=true" in dockerfile
    assert "BENTOML_DO_NOT_TRACK=True" in dockerfile
    assert not list(exported.rglob("*.pkl"))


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
