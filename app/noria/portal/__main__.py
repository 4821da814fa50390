"""`python -m noria.portal`, which the supervisor runs."""

import logging

import uvicorn

from noria.portal.application import create_app
from noria_core.settings import Service, load_settings

logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
settings = load_settings()
uvicorn.run(
    create_app(settings),
    host=settings.host_of(Service.PORTAL),
    port=settings.port_of(Service.PORTAL),
    access_log=False,
    server_header=False,
    timeout_graceful_shutdown=5,
)
