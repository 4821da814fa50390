"""A server that takes Apprise's messages."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest


@pytest.fixture
def hook(monkeypatch):
    """A server for alerts, which answers with `status` and keeps those that it `took`."""
    monkeypatch.setenv("NO_PROXY", "*")
    hook = SimpleNamespace(status=200, took=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            alert = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            hook.took += [alert | {"path": self.path}] * (hook.status == 200)
            self.send_response(hook.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        hook.url = f"json://127.0.0.1:{server.server_port}"
        yield hook
        server.shutdown()
