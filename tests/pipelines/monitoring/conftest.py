import pytest

from noria_core.nodes.head import enrol_head
from noria_pipelines.monitoring.monitors import start_monitor
from noria_pipelines.monitoring.records import Watch
from tests.hooks import hook  # noqa: F401
from tests.monitored import add_trained


@pytest.fixture
def scene(context, tmp_path):
    enrol_head(context.settings)
    scene = add_trained(context, tmp_path)
    start_monitor(context, "churn", Watch(window=100))
    return scene
