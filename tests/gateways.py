"""The real gateway, in the home and on the port of a test's own context."""

from contextlib import contextmanager

from noria_core.settings import Service
from tests.serving.conftest import Gateway


@contextmanager
def gateway_of(context):
    gateway = Gateway(context.settings.paths.root)
    gateway.port = context.settings.port_of(Service.GATEWAY)
    gateway.client.base_url = context.settings.url_of(Service.GATEWAY)
    try:
        gateway.start()
        yield gateway
    finally:
        gateway.stop()
        gateway.client.close()
