"""One real gateway for all these tests. Each has a workspace of its own in the gateway's home."""

import httpx
import pytest

from noria.portal.application import create_app
from noria.services import ports
from noria_core.database.migration import upgrade
from noria_core.settings import Service, load_settings
from tests.people import new_workspace
from tests.portals import Portal
from tests.serving.conftest import Gateway

MOST_ROWS = 200


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    gateway = Gateway(tmp_path_factory.mktemp("calls"))
    gateway.home.settings_file.write_text(f"gateway_max_rows = {MOST_ROWS}\n")
    own = {"home": gateway.home.root, "port": ports.find_free(), "gateway_max_rows": MOST_ROWS}
    settings = load_settings().model_copy(update=own | {"database_url": None})
    upgrade(settings)
    gateway.port = settings.port_of(Service.GATEWAY)
    gateway.client.base_url = httpx.URL(settings.url_of(Service.GATEWAY))
    try:
        gateway.start()
        yield gateway, Portal(settings, create_app(settings))
    finally:
        gateway.stop()
        gateway.client.close()


@pytest.fixture
def gateway(installation):
    return installation[0]


@pytest.fixture
def portal(installation, monkeypatch):
    settings = installation[1].settings
    monkeypatch.setenv("NORIA_HOME", str(settings.home))
    monkeypatch.setenv("NORIA_PORT", str(settings.port))
    return installation[1]


@pytest.fixture
def context(portal):
    return new_workspace(portal.settings)
