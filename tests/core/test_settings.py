import pytest

from noria_core.errors import Refusal
from noria_core.settings import Service, load_settings


def write(text, encoding="utf-8"):
    home = load_settings().paths
    home.create()
    home.settings_file.write_text(text, encoding=encoding, newline="\r\n")


def test_the_environment_wins_over_a_file_saved_by_notepad(monkeypatch):
    write("port = 9000\ncpus = 3\n[[gpus]]\nmemory_mb = 8192\n", "utf-8-sig")
    monkeypatch.setenv("NORIA_PORT", "9100")
    settings = load_settings()
    assert (settings.cpus, settings.gpus[0].memory_mb) == (3, 8192)
    assert [settings.port_of(service) for service in Service] == [9100, 9101, 9102, 9103, 9104]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("cpus = 0", '"cpus"'), ("cpu = 2", '"cpu"'), ("cpus = two", "not valid TOML")],
)
def test_a_wrong_setting_is_named(text, cause):
    write(text)
    with pytest.raises(Refusal, match=cause):
        load_settings()


@pytest.mark.parametrize(
    ("public_url", "airflow", "gateway"),
    [
        ("https://ml.example.com", "https://ml.example.com/airflow", "https://ml.example.com"),
        ("http://box:8600/", "http://box:8600/airflow", "http://box:8604"),
    ],
)
def test_links_follow_the_public_url_and_the_tools_stay_on_loopback(
    monkeypatch, public_url, airflow, gateway
):
    for name, value in {"PORT": "8600", "LISTEN": "0.0.0.0", "PUBLIC_URL": public_url}.items():
        monkeypatch.setenv(f"NORIA_{name}", value)
    settings = load_settings()
    assert (settings.link_to(Service.AIRFLOW), settings.link_to(Service.GATEWAY)) == (airflow, gateway)
    assert [service for service in Service if settings.host_of(service) != "127.0.0.1"] == [
        "portal",
        "gateway",
    ]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("LISTEN", "0.0.0.0", "set public_url too"),
        ("PUBLIC_URL", "https://a.example/noria", "no path"),
        ("OIDC_ISSUER", "https://a.example", "go together"),
    ],
)
def test_an_address_that_could_not_work_is_refused(monkeypatch, name, value, cause):
    monkeypatch.setenv(f"NORIA_{name}", value)
    with pytest.raises(Refusal, match=cause):
        load_settings()
