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
    def submit(self, url, **fields):
        """As the page's own form would, through htmx."""
        csrf = re.search(r'name="csrf" content="(\w+)"', self.get("/sign-in").text)[1]
        return self.post(url, data={"csrf": csrf} | fields, headers={"Origin": ORIGIN, "HX-Request": "true"})


class Portal:
    def __init__(self, settings, app):
        self.settings, self.app = settings, app
        self.owner = self.calling(load_secrets(settings.paths).api_token)

    def calling(self, token):
        return TestClient(self.app, headers={"Authorization": f"Bearer {token}"})

    def browser(self, **options):
        return Browser(self.app, follow_redirects=False, **options)

    def signed_in(self, person, **options):
        return self.browser(cookies={self.settings.session_cookie: person.session}, **options)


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
