"""The portal's application, as programs and browsers reach it."""

import re
from contextlib import contextmanager
from threading import Thread

import uvicorn
from fastapi.testclient import TestClient

from noria_core.secrets import load_secrets
from tests.waiting import eventually

ORIGIN = "http://testserver"


class Browser(TestClient):
    _seen = None

    def submit(self, url, **fields):
        """As the page's own form would, through htmx."""
        fields = {"csrf": self._csrf()} | fields
        return self.post(url, data=fields, headers={"Origin": ORIGIN, "HX-Request": "true"})

    def _csrf(self):
        """It is read from a page again when the session has changed."""
        session = [one.value for one in self.cookies.jar if not one.name.endswith("_state")]
        if not self._seen or self._seen[0] != session:
            self._seen = session, re.search(r'name="csrf" content="(\w+)"', self.get("/sign-in").text)[1]
        return self._seen[1]


class Portal:
    def __init__(self, settings, app, loop=None):
        """Without an event loop, each request starts and ends one of its own."""
        self.settings, self.app, self._loop = settings, app, loop
        self.owner = self.calling(load_secrets(settings.paths).api_token)

    def calling(self, token):
        return self._on_loop(TestClient(self.app, headers={"Authorization": f"Bearer {token}"}))

    def browser(self, **options):
        return self._on_loop(Browser(self.app, follow_redirects=False, **options))

    def signed_in(self, person, **options):
        return self.browser(cookies={self.settings.session_cookie: person.session}, **options)

    def _on_loop(self, client):
        client.portal = self._loop
        return client


@contextmanager
def serving(app, port):
    server = uvicorn.Server(uvicorn.Config(app, port=port, lifespan="off", log_level="warning"))
    thread = Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.started or not thread.is_alive(), every=0.02)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join()
