import csv
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from noria.cli.settling import settle
from noria_components.labels.election.records import Rule
from noria_components.tables.schema import ReadOptions
from noria_core.errors import Refusal
from noria_pipelines.local.settling import settle_file

VOTES = "item,worker,label\n007,a,NA\n007,b,NA\n007,c,1.0\nNA,a,007\nNA,b,007\n7,a,猫\n"


def labels(folder: Path, votes: str, *options: str, encoding: str = "utf-8") -> list[tuple[str, str]]:
    file = folder / "votes.csv"
    file.write_bytes(votes.encode(encoding))
    app = typer.Typer()
    app.command()(settle)
    result = CliRunner().invoke(app, [str(file), *options], catch_exceptions=False)
    header, *lines = csv.reader(result.stdout.splitlines())
    assert header == ["item", "label", "confidence"]
    assert all(0 <= float(confidence) < 1 for *_, confidence in lines)
    return [(item, label) for item, label, _ in lines]


@pytest.mark.parametrize(
    ("votes", "options", "encoding"),
    [
        (VOTES, [], "utf-8"),
        (VOTES, ["--rule", "majority"], "utf-8"),
        (VOTES, ["--encoding", "gb18030"], "gb18030"),
        (VOTES.replace(",", ";").replace("\n", "\r\n"), [], "utf-8-sig"),
        (VOTES.replace(",", ":"), ["--sep", ":"], "utf-8"),
        (VOTES.replace("item,worker,label", "Item, Worker, LABEL"), [], "utf-8"),
        (VOTES.partition("\n")[2], ["--header", "item,worker,label"], "utf-8"),
    ],
)
def test_ids_and_labels_come_out_as_typed(
    tmp_path: Path, votes: str, options: list[str], encoding: str
) -> None:
    assert labels(tmp_path, votes, *options, encoding=encoding) == [("007", "NA"), ("NA", "007"), ("7", "猫")]


def test_spellings_of_one_class_vote_together_under_the_commonest(tmp_path: Path) -> None:
    votes = "item,worker,label\n1,a,yes\n1,b,Y ES\n1,c,No\n2,a,Yes\n2,b,Yes \n"
    assert labels(tmp_path, votes) == [("1", "Yes"), ("2", "Yes")]


def test_a_skip_is_no_vote_and_a_tie_has_no_label(tmp_path: Path) -> None:
    votes = "item,worker,label\n1,a,x\n1,b,\n1,c, \n2,a,\n3,a,x\n3,b,y\n"
    assert labels(tmp_path, votes) == [("1", "x"), ("2", ""), ("3", "")]


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        ("item,workers,label\n1,a,x\n", 'no column "worker". Closest: "workers"'),
        ("item,worker,label\n1,a,x\n1,,x\n", "line 3 has a label but no worker"),
        ("item,worker,label\n", "holds no votes"),
    ],
)
def test_a_file_that_is_not_votes_is_refused(tmp_path: Path, votes: str, message: str) -> None:
    with pytest.raises(Refusal, match=message):
        labels(tmp_path, votes)


def test_workers_that_look_alike_stay_apart_with_a_note(tmp_path: Path) -> None:
    file = tmp_path / "votes.csv"
    file.write_text("item,worker,label\n1,ann,x\n1,Ann,y\n")
    notes: list[str] = []
    _, (_, label, _) = settle_file(file, Rule.MAJORITY, ReadOptions(), notes.append)
    assert label == ""
    assert notes == ['"ann" and "Ann" count as two workers. If they are one, spell them alike.']
