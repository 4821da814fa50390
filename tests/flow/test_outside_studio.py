"""An existing Label Studio, with none of Noria's rules in it, and reminders through Apprise."""

import json
import sqlite3
import subprocess
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import httpx
import pytest
from fastapi.testclient import TestClient
from pydantic import HttpUrl

from noria.portal.application import create_app
from noria.services import ports
from noria.services.program import load_programs
from noria_core.secrets import load_secrets
from noria_core.settings import Service
from noria_pipelines.labelling import access, rounds, watching
from tests.flow.desks import voter
from tests.people import calling, person
from tests.samples import phone_photo
from tests.waiting import eventually


@pytest.fixture
def outside(stack, tmp_path):
    """Its own settings, and a copy of the stack's database, which spares it the migrations."""
    program, port = (
        next(one for one in load_programs(stack.paths) if one.name == Service.LABEL_STUDIO),
        ports.find_free(),
    )
    data = stack.paths.service(Service.LABEL_STUDIO) / "data"
    (folder := tmp_path / "outside").mkdir()
    with (
        closing(sqlite3.connect(data / "label_studio.sqlite3")) as ours,
        closing(sqlite3.connect(folder / "label_studio.sqlite3")) as theirs,
    ):
        ours.backup(theirs)
    own = {"DJANGO_SETTINGS_MODULE": "core.settings.label_studio", "LABEL_STUDIO_BASE_DATA_DIR": str(folder)}
    server = subprocess.Popen([*program.command[:-1], str(port)], env=program.environment | own, cwd=folder)

    def is_up():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    try:
        eventually(is_up)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def inbox():
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        Thread(target=server.serve_forever).start()
        yield f"json://127.0.0.1:{server.server_port}", received
        server.shutdown()


def test_a_round_runs_on_it_and_survives_a_deleted_project(team, outside, inbox, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    (hook, received), token = inbox, load_secrets(team.context.settings.paths).label_studio_token
    changes = {
        "label_studio_url": HttpUrl(outside),
        "label_studio_token": token,
        "notify_urls": [f"{hook}/all", hook + "/{email}"],
    }
    context = replace(team.context, settings=team.context.settings.model_copy(update=changes))
    annotator, client = person(context, "annotator", email="one@example.com"), team.client
    client.datasets.create("photos", phone_photo(tmp_path / "a.jpg"))
    client.projects.create("Photos")
    plan = {
        "labels": ["a", "b"],
        "annotators": [annotator.username],
        "remind_at": datetime.now(UTC).isoformat(),
    }
    made = client.assignments.create("Outside", "photos", "photos", start=False, **plan)
    portal = TestClient(create_app(context.settings))

    def project():
        rounds.advance(context, made["id"])
        (desk,) = access.my_work(replace(context, actor=annotator.username))
        assert desk.url.startswith(outside)
        return desk.studio_project

    with calling(f"{outside}/api", headers={"Authorization": f"Token {token}"}) as studio:
        studio.delete(f"/projects/{project()}/").raise_for_status()
        assert watching.look(context, made["id"])[0]
        (task,) = studio.get(f"/tasks?project={project()}").json()["tasks"]
        assert portal.get(task["data"]["image"]).headers["content-type"].startswith("image/")
        studio.post(f"/tasks/{task['id']}/annotations/", json={"result": voter(made)("b")}).raise_for_status()
    assert watching.look(context, made["id"])[0]
    assert rounds.advance(context, made["id"]) is None
    assert len(client.labels.find("photos", "b")) == 1
    assert portal.get(task["data"]["image"]).status_code == 404
    assert [(path.replace("%40", "@"), "reminder" in body["message"]) for path, body in received] == [
        ("/all", True),
        ("/one@example.com", True),
        ("/all", False),
    ]
