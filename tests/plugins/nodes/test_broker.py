"""Redis with TLS. Whoever passes for it learns its password, and can run commands on the nodes."""

import pytest

from noria_plugins.nodes import broker
from tests.authorities import Authority
from tests.servers import RedisServer


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """A Redis's address, and the file of the authority that vouches for it."""
    authority = Authority(folder := tmp_path_factory.mktemp("private"))
    (server := RedisServer(folder, authority)).start()
    yield server.url, authority.file
    server.stop()


def for_reports(url):
    with broker.connect(url) as client:
        return client.ping()


def for_messages(url):
    with broker.application(url, patient=False).connection_for_read() as connection:
        return connection.default_channel.client.ping()


@pytest.mark.parametrize("ping", [for_reports, for_messages])
def test_only_a_trusted_certificate_for_that_host_is_taken(private, ping, monkeypatch):
    url, authority = private
    with pytest.raises(broker.FAILURES, match="CERTIFICATE_VERIFY_FAILED"):
        ping(url)
    assert ping(f"{url}?ssl_ca_certs={authority}")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    assert ping(url)
    with pytest.raises(broker.FAILURES, match="Hostname mismatch"):
        ping(url.replace("127.0.0.1", "localhost"))
