import pytest

from tests.outsiders import acme_installed


@pytest.fixture(scope="module", autouse=True)
def acme(tmp_path_factory):
    with acme_installed(tmp_path_factory.mktemp("acme")):
        yield
