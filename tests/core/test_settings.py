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
