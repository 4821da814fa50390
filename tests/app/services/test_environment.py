import os

from noria.services.environment import bare_environment, service_environment
from noria_core.privacy import QUIET_ENVIRONMENT
from noria_core.settings import DeclaredGpu, load_settings


def test_the_users_variables_for_the_same_tools_are_left_out(monkeypatch):
    theirs = {
        "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
        "MLFLOW_TRACKING_URI": "databricks",
        "BENTOML_PORT": "3000",
        "DJANGO_SETTINGS_MODULE": "shop.settings",
        "ALL_PROXY": "socks5://127.0.0.1:1080",
    }
    for name, value in theirs.items():
        monkeypatch.setenv(name, value)
    assert not theirs.keys() & service_environment(load_settings()).keys()


def test_a_proxy_is_kept_for_other_hosts_only(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", ".internal")
    environment = service_environment(load_settings())
    assert environment["HTTP_PROXY"] == "http://127.0.0.1:3128"
    assert environment["NO_PROXY"] == environment["no_proxy"] == "127.0.0.1,localhost,.internal"


def test_usage_reports_are_off_whatever_the_shell_says(monkeypatch):
    monkeypatch.setenv("DO_NOT_TRACK", "false")
    for build in (service_environment, bare_environment):
        assert QUIET_ENVIRONMENT.items() <= build(load_settings()).items()


def test_label_studio_sees_no_stray_variable(monkeypatch):
    monkeypatch.setenv("DEBUG", "1")
    assert "DEBUG" not in bare_environment(load_settings())


def test_a_service_reads_back_the_settings_that_it_was_started_with(monkeypatch):
    changes = {"port": 9100, "cpus": 3, "gpus": [DeclaredGpu(model="A100", memory_mb=40960)]}
    settings = load_settings().model_copy(update=changes)
    environment = service_environment(settings)
    for name in filter(lambda name: name.startswith("NORIA_"), environment):
        monkeypatch.setitem(os.environ, name, environment[name])
    assert load_settings() == settings
