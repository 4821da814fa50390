"""This gateway among the installation's others."""

import asyncio
import os

import httpx

from noria_core.settings import GATEWAY_NUMBER, Settings

_FLUSH_S = 2


def own_port(settings: Settings) -> int:
    return settings.gateway_ports[int(os.environ.get(GATEWAY_NUMBER, 1)) - 1]


class Siblings:
    def __init__(self, settings: Settings, token: str) -> None:
        own = f":{own_port(settings)}"
        self._urls = [url for url in settings.gateway_urls if not url.endswith(own)]
        self._headers = {"Authorization": f"Bearer {token}"}

    async def flush(self) -> None:
        """Returns once the calls that they have answered are in the log. One that is down holds none."""
        if not self._urls:
            return
        # Plain HTTP has no use for certificates, which are slow to load.
        async with httpx.AsyncClient(trust_env=False, verify=False, timeout=_FLUSH_S) as client:
            calls = (client.post(f"{url}/flush", headers=self._headers) for url in self._urls)
            await asyncio.gather(*calls, return_exceptions=True)
