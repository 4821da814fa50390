import json
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from noria.cli.data import check
from noria.cli.table_options import read_options
from noria_core.errors import Refusal


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(check)

    def run(content, *arguments):
        (tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(app, [str(tmp_path / "data.csv"), *arguments])

    return run


def test_json_describes_the_table_under_the_given_options(run):
    rows = "".join(
        f"{at},500\t03/04/202{at % 2}\t{'?' if at == 0 else at % 3}\t{'是否'[at % 4 // 2]}\n"
        for at in range(1, 13)
    )
    result = run(
        (rows + "1,500\t03/04/2020\t?\t\n").encode("gb18030"),
        *("--header", 'x,"day, local",a=b,流失', "--sep", "tab", "--encoding", "gb18030", "--na", "?"),
        *(
            "--decimal",
            "comma",
            "--date-order",
            "dmy",
            "--type",
            "a=b=category",
            "--target",
            "流失",
            "--json",
        ),
    )
    assert result.exit_code == 0
    report = json.loads(result.stdout)
    assert (report["rows"], report["classes"]) == (13, {"是": 6, "否": 6})
    assert report["columns"] == [
        {"name": "x", "type": "number", "missing": 0},
        {"name": "day, local", "type": "datetime", "missing": 0},
        {"name": "a=b", "type": "category", "missing": 1},
        {"name": "流失", "type": "category", "missing": 1},
    ]


def test_users_text_is_neither_markup_nor_terminal_control(run):
    rows = "".join(f"{at % 3},1,{['[red]:smile:', chr(27) + '[2Jb'][at % 2]}\n" for at in range(12))
    result = run("[/bold]x,[link=z]k,y\n" + rows, "--target", "y")
    assert result.exit_code == 0
    for text in ("[/bold]x", '"[link=z]k" has the same value', "[red]:smile:", "\\x1b[2Jb"):
        assert text in result.stdout


def test_an_error_exits_2_with_one_message_and_still_prints_the_json(tmp_path):
    (tmp_path / "one.csv").write_text("x,y\n1,a\n2,a\n")
    command = [sys.executable, "-c", "from noria.cli.main import main; main()", "data", "check"]
    result = subprocess.run(
        [*command, tmp_path / "one.csv", "--target", "y", "--json"], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert "only one class" in result.stderr
    assert json.loads(result.stdout)["problems"][0]["message"] == result.stderr.strip()


def test_the_command_imports_nothing_heavy_until_it_runs():
    script = "import sys, noria.cli.data; print({'pandas', 'pydantic', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("typed", ["tab", "TAB", "\\t", "\t"])
def test_a_tab_can_be_typed_in_any_way(typed):
    assert read_options(sep=typed).sep == "\t"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"types": ["age"]}, "--type takes COL=TYPE"),
        ({"types": ["age=int"]}, "number, category, text, datetime, id"),
        ({"decimal": ";"}, "--decimal takes"),
        ({"date_order": "ymd"}, "--date-order takes"),
    ],
)
def test_an_option_that_makes_no_sense_is_refused(given, message):
    with pytest.raises(Refusal, match=message):
        read_options(**given)
