import pytest

from noria.services import logs
from noria_core.errors import NotFound
from noria_core.settings import load_settings


@pytest.fixture
def home():
    home = load_settings().paths
    home.logs.mkdir(parents=True)
    for name in ("airflow-api", "airflow-scheduler", "mlflow"):
        logs.log_file(home, name).write_text(f"first of {name}\nlast of {name}\n")
    return home


def test_a_service_shows_the_logs_of_all_its_programs(home, noria):
    assert noria("logs", "airflow", "--lines", "1").stdout.splitlines() == [
        "airflow-api       | last of airflow-api",
        "airflow-scheduler | last of airflow-scheduler",
    ]


def test_an_unknown_name_is_refused_with_the_choices(home):
    with pytest.raises(NotFound, match=r'"air".*airflow-scheduler.*mlflow'):
        logs.find_logs(home, "air")


def test_no_line_is_lost_when_a_log_rotates(home):
    file = logs.log_file(home, "mlflow")
    following = logs.follow([file])
    with file.open("a") as stream:
        stream.write("before\n")
    file.rename(f"{file}.1")
    file.write_bytes("之后\n".encode() + b"\xff\n")
    assert [next(following).text for _ in range(3)] == ["before", "之后", "\ufffd"]
    assert [line.text for line in logs.last_lines(file, 3)] == ["before", "之后", "\ufffd"]
