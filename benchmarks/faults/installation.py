"""An installation under the drill, as its operator and its users reach it."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import httpx

from noria import Client
from noria_core.context import Context
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.secrets import ADMIN_USER, load_secrets
from noria_core.settings import Service, Settings


@dataclass(frozen=True)
class Installation:
    name: str
    settings: Settings
    workspace: str = DEFAULT_WORKSPACE
    outages: Mapping[str, Callable[[], AbstractContextManager[None]]] = field(default_factory=dict)
    """By victim. Each lasts as long as its block."""
    variables: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def owner(self) -> Client:
        return self.client(self._owners_token)

    @property
    def context(self) -> Context:
        return Context(self.settings, ADMIN_USER, self.workspace)

    def client(self, token: str) -> Client:
        return Client(self.settings.url_of(Service.PORTAL), token, self.workspace, progress=False)

    def http(self, service: Service, token: str | None = None) -> httpx.Client:
        headers = {"Authorization": f"Bearer {token or self._owners_token}", "Connection": "close"}
        url = self.settings.url_of(service)
        return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)

    def noria(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        own = {"NORIA_HOME": str(self.settings.paths.root), "NORIA_PORT": str(self.settings.port)}
        return subprocess.run(
            [Path(sys.executable).with_name("noria"), *arguments],
            env={**os.environ, **own, **self.variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )

    @property
    def _owners_token(self) -> str:
        return load_secrets(self.settings.paths).api_token
