import csv
import json

import pytest

from noria_core.settings import load_settings
from tests.samples import AGE, CLASSES, TARGET, customers, saved


@pytest.fixture(scope="module")
def trained(noria, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    data = saved(customers(), folder / "data.csv")
    options = ["--out", folder / "model", "--budget", 1, "--contract", folder / "contract.json", "--json"]
    result = noria("train", data, "--target", TARGET, *options, env={"NORIA_HOME": folder / "home"})
    assert result.returncode == 0, result.stderr
    return folder, json.loads(result.stdout)


def test_training_beats_the_baseline_and_leaves_only_what_was_asked_for(trained):
    folder, result = trained
    assert result["metrics"]["log_loss"] < result["metrics"]["baseline_log_loss"] / 2
    assert {file.name for file in folder.iterdir()} == {"data.csv", "model", "contract.json"}


def test_each_row_gets_its_answer_in_order_with_its_id_as_typed(noria, trained, tmp_path):
    frame = customers(40)
    data = saved(frame.drop(columns=TARGET).iloc[:, ::-1], tmp_path / "new.csv", sep=";", decimal=",")
    result = noria("predict", trained[0] / "model", data, "--keep", "customer_id")
    header, *lines = csv.reader(result.stdout.splitlines())
    assert header == ["customer_id", "prediction", *(f"probability:{label}" for label in CLASSES)]
    assert [line[0] for line in lines] == list(frame["customer_id"])
    assert sum(line[1] == label for line, label in zip(lines, frame[TARGET], strict=True)) >= 36
    assert not load_settings().paths.root.exists()


def test_a_missing_column_is_named_and_no_line_is_printed(noria, trained, tmp_path):
    result = noria("predict", trained[0] / "model", saved(customers().drop(columns=AGE), tmp_path / "a.csv"))
    assert (result.returncode, result.stdout) == (2, "")
    assert AGE in result.stderr


def test_a_broken_contract_stops_training_and_names_the_rows(noria, trained, tmp_path):
    frame = customers().astype(str)
    frame.loc[4, AGE] = "unknown"
    options = ["--target", TARGET, "--out", tmp_path / "model", "--contract", trained[0] / "contract.json"]
    result = noria("train", saved(frame, tmp_path / "a.csv"), *options)
    assert result.returncode == 2
    assert f'"{AGE}" must hold numbers. Broken in 1 row: row 5 ("unknown")' in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["a.csv"]


def test_a_folder_of_other_files_is_not_replaced(noria, tmp_path):
    data = saved(customers(), tmp_path / "a.csv")
    result = noria("train", data, "--target", TARGET, "--out", tmp_path)
    assert (result.returncode, data.exists()) == (2, True)
    assert "not a model folder" in result.stderr


def test_a_wrong_target_is_refused_before_the_services_are_installed(noria, tmp_path):
    result = noria("run", saved(customers(), tmp_path / "a.csv"), "--target", "outcom")
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert f'Closest: "{TARGET}"' in result.stderr
    assert not load_settings().paths.root.exists()
