import pytest


@pytest.fixture(params=["sqlite", "postgresql"])
def each_database(request, monkeypatch):
    """`context`, on each."""
    if request.param == "postgresql":
        monkeypatch.setenv("NORIA_DATABASE_URL", request.getfixturevalue("postgresql")())
    return request.getfixturevalue("context")
