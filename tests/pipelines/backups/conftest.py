import pytest

from noria_core.secrets import load_secrets


@pytest.fixture
def settings(context):
    """An installation whose services have never run."""
    load_secrets(context.settings.paths)
    return context.settings


@pytest.fixture
def elsewhere(settings, tmp_path):
    return settings.model_copy(update={"home": tmp_path / "新 100% home?"})
