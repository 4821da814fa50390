import pytest


@pytest.fixture(autouse=True)
def one_home_for_environments(request, monkeypatch, tmp_path_factory):
    """In a home of its own, each test would build MediaPipe's environment again."""
    if request.node.get_closest_marker("frameworks"):
        monkeypatch.setenv("NORIA_HOME", str(tmp_path_factory.getbasetemp() / "capabilities-home"))
