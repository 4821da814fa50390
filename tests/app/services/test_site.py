"""A remote site: the real command and gateway, following a real portal on loopback."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from noria.services import ports, stack
from noria.services.site import keys, running
from noria.services.site.state import find_site
from noria.services.site.store import models_folder
from noria_components.runtime import load_model
from noria_core.accounts.permissions import Role
from noria_core.errors import NoriaError, Refusal
from noria_core.home import Home
from noria_core.settings import load_settings
from tests.listings import add_listing
from tests.people import person
from tests.portals import serving
from tests.serving.models import ROW, free_port
from tests.waiting import eventually


class Site:
    def __init__(self, root, centre, token):
        self.home, self.centre, self.port = Home(root), centre, ports.find_free()
        self.env = {"NORIA_HOME": str(root), "NORIA_PORT": str(self.port), "NORIA_TOKEN": token}
        self.http = httpx.Client(timeout=60, trust_env=False)

    @contextmanager
    def following(self, *names):
        command = [Path(sys.executable).with_name("noria"), "gateway", "follow", self.centre, *names]
        self.process = subprocess.Popen([*command, "--every", "0.1"], env=os.environ | self.env)
        try:
            self.until(self._is_ready)
            yield
        finally:
            self.process.terminate()
            self.process.wait(60)
        assert self.process.returncode == 0

    def until(self, condition):
        eventually(lambda: self.process.poll() is not None or condition(), every=0.05, limit_s=120)
        assert self.process.poll() is None

    def ask(self, key):
        headers = {"Authorization": f"Bearer {key['api_key']}"}
        return self.http.post(key["endpoint"], json={"rows": [ROW]}, headers=headers)

    def problem(self):
        return find_site(self.home).listings["prices"].problem or ""

    def held(self):
        return sorted(int(folder.name.split("-")[0]) for folder in models_folder(self.home).glob("prices/*"))

    def _is_ready(self):
        with suppress(httpx.TransportError):
            return self.http.get(f"http://127.0.0.1:{self.port + 4}/readyz").is_success


def change_manifest(folder, **fields):
    file = folder / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | fields))


def test_a_site_follows_its_centre_and_outlasts_it(portal, context, noria, tmp_path):
    def make_live(number, *earlier):
        context.update(listing, live_version=number, earlier=list(earlier), state="published")

    def calls_until(number):
        answers = [site.ask(key)]
        site.until(lambda: answers.append(site.ask(key)) or answers[-1].json().get("version") == number)
        return answers

    listing = add_listing(context, "prices", versions=(1, 2, 3, 4), kind="table-regression", live_version=1)
    folders = {one.version: context.settings.paths.root / one.folder for one in listing.versions}
    expected = {number: load_model(folder).predict([ROW]) for number, folder in folders.items()}
    change_manifest(folders[4], format_version=999)
    port = portal.settings.port
    site = Site(tmp_path / "site", f"http://127.0.0.1:{port}", person(context, Role.DEVELOPER).token)

    with serving(portal.app, port), site.following("prices"):
        key = json.loads(noria("gateway", "new-key", "prices", "--json", env=site.env).stdout)
        calls_until(1)

        # A new version, the next, and a rollback: no call fails.
        with ThreadPoolExecutor() as callers:
            for history in ((2, 1), (3, 1, 2), (2, 1)):
                under_way = [callers.submit(calls_until, history[0]) for _ in range(2)]
                make_live(*history)
                for answer in (answer for caller in under_way for answer in caller.result()):
                    assert answer.json()["predictions"] == expected[answer.json()["version"]]
                site.until(lambda history=history: site.held() == sorted({history[0], history[-1]}))

        context.update(listing, traffic={"canary": {3: 100}})
        calls_until(3)

        context.update(listing, state="unpublished", traffic={})
        site.until(lambda: site.ask(key).status_code == 404 and site.held() == [])
        site.until(lambda: "closed" in site.problem())

        # The version to roll back to has rotted at the centre. It does not hold up the live one.
        change_manifest(folders[1], files={"trees.txt": "0" * 64})
        make_live(3, 1)
        calls_until(3)
        site.until(lambda: "Version 1" in site.problem() and "checksum" in site.problem())

        make_live(4)
        site.until(lambda: "Upgrade Noria" in site.problem())
        assert site.ask(key).json()["version"] == 3

    with site.following("prices"):
        site.until(lambda: "does not answer" in site.problem())
        assert site.ask(key).json()["predictions"] == expected[3]
        status = noria("gateway", "status", "--json", env=site.env)
        assert (status.returncode, json.loads(status.stdout)["listings"][0]["version"]) == (1, 3)
        other = keys.issue_key(site.home, keys.NewKey(model="prices", name="the till"))
        keys.revoke_key(site.home, key["id"])
        site.until(lambda: site.ask(key).status_code == 401)
        assert site.ask(other).is_success
        with pytest.raises(Refusal, match="already runs"):
            running.follow(settings_in(site.home), site.centre, site.env["NORIA_TOKEN"], ["prices"], 1, print)

    stored = b"".join(file.read_bytes() for file in site.home.root.rglob("*.json"))
    assert [
        secret for secret in (other["api_key"], site.env["NORIA_TOKEN"]) if secret.encode() in stored
    ] == []
    assert not running.site_status(site.home)["running"]
    with pytest.raises(Refusal, match="remote site"):
        stack.up(settings_in(site.home), print)


def settings_in(home):
    return load_settings().model_copy(update={"home": home.root})


def test_a_command_that_cannot_work_is_refused_and_leaves_nothing(portal_url, context, tmp_path):
    add_listing(context)
    consumer, builder = person(context, Role.CONSUMER).token, person(context, Role.DEVELOPER).token
    home = Home(tmp_path / "site")
    for url, token, name, cause in (
        (portal_url, builder, "../churn", "neither a code"),
        (portal_url, builder, "chrun", "No model called"),
        (portal_url, consumer, "churn", "not to be downloaded"),
        (portal_url, "nt_wrong", "churn", "token is not known"),
        (portal_url, None, "churn", "needs a token"),
        (f"{portal_url}/w/default", builder, "churn", "host and port alone"),
        ("centre", builder, "churn", "not the address of a portal"),
        (f"http://127.0.0.1:{free_port()}", builder, "churn", "does not answer"),
    ):
        with pytest.raises(NoriaError, match=cause):
            running.follow(settings_in(home), url, token, [name], 1, print)
    with pytest.raises(Refusal, match="No gateway follows"):
        keys.issue_key(home, keys.NewKey(model="churn"))
    assert not home.root.exists()
    with pytest.raises(Refusal, match="installation of its own"):
        running.follow(context.settings, portal_url, builder, ["churn"], 1, print)
