import json
import shutil

import lightgbm
import pytest

from noria_components.importing.records import ImportOptions
from noria_components.optimising import measuring, steps
from noria_components.optimising.energy import Meter
from noria_components.optimising.method import Stage
from noria_components.optimising.records import OptimiseOptions
from noria_components.runtime import load_model
from noria_components.training.records import TrainingResult
from noria_core.errors import Refusal
from noria_pipelines.local.migrating import import_locally, optimise_locally
from noria_pipelines.runs.records import RunRequest
from tests.graphs import imported
from tests.migrations import CLASSES, Scripted, in_process, install, network, rows
from tests.samples import saved

EXACT, LOSSY = (0, 20_000), (0.2, 10)


@pytest.fixture(autouse=True)
def _here(monkeypatch):
    in_process(monkeypatch)


@pytest.fixture
def optimise(tmp_path):
    imported(tmp_path / "source", network(), classes=CLASSES, target="y")
    saved(rows(), tmp_path / "rows.csv")

    def run(data=tmp_path / "rows.csv", test=None, budget_s=3000, **options):
        asked = OptimiseOptions(**{"prefer": "size"} | options)
        return optimise_locally(
            tmp_path / "source", tmp_path / "out", asked, data=data, test=test, budget_s=budget_s
        )

    return run


def outcomes(report):
    return {one.name: one.outcome for one in report.candidates}


def test_the_best_that_holds_is_written_as_a_training_would(optimise, monkeypatch, tmp_path):
    install(monkeypatch, trim=(trim := Scripted([EXACT, (0.002, 1000), LOSSY])))
    report = optimise()
    assert outcomes(report) == {"trim 0": "holds", "trim 1": "chosen", "trim 2": "misses"}
    assert (report.name, report.methods, report.metric, report.misses) == (
        "trim 1",
        ("trim",),
        "accuracy",
        (),
    )
    assert report.ratios.parameters == pytest.approx(50, rel=0.01)
    assert report.ratios.latency == report.source.latency_ms / report.result.latency_ms
    assert (report.result.joules_per_row is None) == (not report.machine.meters)

    model, written = load_model(tmp_path / "out"), tmp_path / "out" / "report"
    assert (model.manifest.provider, model.predict([{"x": 0.001}])[0]["label"]) == ("cpu", "007")
    result = TrainingResult.model_validate_json((written / "result.json").read_bytes())
    assert result.test == report.result.scores
    assert result.baseline.values["accuracy"] < 0.6
    assert json.loads((written / "leaderboard.json").read_bytes())["data"][0][:3] == [
        "trim 1",
        "cpu",
        "chosen",
    ]
    (task,) = trim.tasks
    learned = (written / "trained_items.txt").read_text().split()
    assert len(learned) == len(task.train) + len(task.validation) == 1000 - report.rows
    assert not set(task.train.frame["x"]) & set(task.validation.frame["x"])


def test_test_rows_take_no_part_in_the_choice_and_may_then_miss(optimise, monkeypatch, tmp_path):
    install(monkeypatch, trim=Scripted([EXACT, LOSSY]))
    near = rows()["x"].between(0, 0.2)
    report = optimise(saved(rows()[~near], tmp_path / "far.csv"), saved(rows()[near], tmp_path / "near.csv"))
    assert (report.name, report.rows, report.agreement, report.lost) == ("trim 1", 100, 0, 100)
    assert report.misses == ("It loses 100 points, and the limit is 1.",)


def test_only_a_reshaping_that_holds_is_encoded_again(optimise, monkeypatch):
    reshaping, encoding = Scripted([EXACT, LOSSY], Stage.RESHAPE, learns=True), Scripted([(0, 100)])
    install(monkeypatch, prune=reshaping, pack=encoding)
    assert list(outcomes(optimise())) == ["pack", "prune 0", "prune 1", "prune 0 + pack"]
    assert [task.folder.name for task in encoding.tasks] == ["source", "1"]


def test_a_failure_is_listed_with_its_reason_and_ends_nothing(optimise, monkeypatch):
    install(
        monkeypatch,
        half_done=Scripted([EXACT, KeyError("axis")]),
        half_idle=Scripted(why_not="It has no trees."),
        picky=Scripted([Refusal("It is too deep.")]),
        unfit=Scripted(why_not="It needs sounds."),
    )
    report = optimise(methods=["half", "picky", "unfit"])
    assert [(one.name, one.outcome, one.reason) for one in report.candidates] == [
        ("unfit", "skipped", "It needs sounds."),
        ("half", "failed", "KeyError: 'axis'."),
        ("half 0", "chosen", None),
        ("picky", "failed", "It is too deep."),
    ]
    assert "picky gave no model. It is too deep." in report.warnings


def test_an_interrupted_job_does_nothing_twice_but_the_method_that_it_was_in(optimise, monkeypatch):
    first, second = Scripted([EXACT]), Scripted([LOSSY, KeyboardInterrupt()])
    install(monkeypatch, first=first, second=second)
    with pytest.raises(KeyboardInterrupt):
        optimise()
    second.settings = [LOSSY, (0, 100)]
    assert outcomes(optimise()) == {"first": "holds", "second 0": "misses", "second 1": "chosen"}
    assert (len(first.tasks), len(second.tasks)) == (1, 2)


def test_a_spent_budget_gives_one_candidate_and_names_the_others(optimise, monkeypatch):
    install(monkeypatch, slow=Scripted([EXACT], learns=True), fp16=Scripted([EXACT]), int8=Scripted([EXACT]))
    report = optimise(budget_s=0.001)
    assert outcomes(report) == {"int8": "chosen", "fp16": "skipped", "slow": "skipped"}
    assert "The budget left no time for fp16, slow." in report.warnings


def test_when_none_holds_nothing_is_written(optimise, monkeypatch, tmp_path):
    install(monkeypatch, trim=Scripted([LOSSY]))
    with pytest.raises(
        Refusal, match=r"The nearest:\n  trim on cpu: It loses [\d.]+ points, and the limit is 2"
    ):
        optimise(max_loss=2)
    assert not (tmp_path / "out").exists()


def test_without_labels_every_changed_answer_is_lost(optimise, monkeypatch, tmp_path):
    install(monkeypatch, trim=Scripted([LOSSY]))
    report = optimise(saved(rows()[["x"]], tmp_path / "bare.csv"), methods=["trim"])
    assert (report.metric, report.result.scores) == ("agreement", None)
    assert 3 < report.lost == pytest.approx(100 * (1 - report.agreement))
    assert not (tmp_path / "out" / "report" / "result.json").exists()


def test_without_data_only_what_rounds_nothing_away_holds_a_limit_on_loss(optimise, monkeypatch):
    install(monkeypatch, trim=Scripted([EXACT, (0.002, 10)]))
    report = optimise(None)
    assert (report.made_up, outcomes(report)) == (True, {"trim 0": "chosen", "trim 1": "misses"})
    assert optimise(None, methods=["trim"]).name == "trim 1"


def test_each_provider_is_tried_and_one_that_does_not_start_fails(optimise, monkeypatch):
    install(monkeypatch, trim=Scripted([EXACT]))
    cpu = steps.require_provider("cpu")
    monkeypatch.setattr(steps, "found", lambda: [cpu, cpu.model_copy(update={"name": "acme"})])
    tried = {one.label: one for one in optimise().candidates}
    assert list(tried) == ["trim on cpu", "trim on acme", "unchanged on acme"]
    assert tried["trim on acme"].outcome == "failed"
    assert tried["trim on acme"].reason.startswith('There is no provider "acme" here.')


def test_energy_is_shared_among_the_rows_and_a_still_counter_is_left_out(optimise, monkeypatch):
    install(monkeypatch, trim=Scripted([EXACT]))
    readings = iter(range(1000))
    meters = [Meter("RAPL", readings.__next__, 1, 1000), Meter("NVML", lambda: 7, 1, 1000)]
    monkeypatch.setattr(measuring, "processor_meters", lambda: meters)
    report = optimise()
    assert report.machine.meters == ("RAPL",)
    assert 0 < report.result.joules_per_row <= 1 / 256


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda frame: frame.rename(columns={"x": "X1"}), {}, 'no column "x"'),
        (lambda frame: frame.assign(y=frame["x"].gt(0)), {}, 'The model answers "007", "NA", and "y" holds'),
        (lambda frame: frame.head(1), {}, "None of the 1 rows is a test row|Every row is a test row"),
        (
            lambda frame: frame.assign(x=frame["x"].astype(str) + "?"),
            {},
            'cannot answer the data: column "x"',
        ),
        (lambda frame: frame, {"metric": "rmse"}, '"rmse" is no metric of this model'),
        (lambda frame: frame, {"provider": "acme"}, 'no provider "acme"'),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_any_method(
    optimise, monkeypatch, tmp_path, change, options, words
):
    install(monkeypatch, trim=(trim := Scripted([EXACT])))
    with pytest.raises(Refusal, match=words):
        optimise(saved(change(rows(100)), tmp_path / "odd.csv"), **options)
    assert not trim.tasks


def test_a_second_optimisation_keeps_the_first_s_test_rows(optimise, monkeypatch, tmp_path):
    install(monkeypatch, trim=Scripted([EXACT]))
    optimise(saved(rows()[:900], tmp_path / "low.csv"), saved(rows()[900:], tmp_path / "high.csv"))
    shutil.rmtree(tmp_path / "source")
    (tmp_path / "out").rename(tmp_path / "source")
    assert optimise(methods=["trim"]).rows == 100


def test_an_import_meets_its_own_framework_on_the_test_rows(tmp_path):
    frame, settings = rows(300), {"objective": "binary", "verbose": -1, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(frame[["x"]], frame["x"] > 0.3), 5)
    booster.save_model(tmp_path / "model.txt")
    data, options = saved(frame, tmp_path / "rows.csv"), ImportOptions(classes=CLASSES)
    report = import_locally(
        tmp_path / "model.txt", tmp_path / "out", options, data=data, reading=RunRequest(target="y")
    )
    assert (report.name, report.agreement, report.lost) == ("import", 1, 0)
    assert report.source.runs_on.startswith("LightGBM")
    assert 0.7 < report.source.scores.values["accuracy"] < 1
    assert report.imported.source.answers == ()

    alone = import_locally(tmp_path / "model.txt", tmp_path / "out", options)
    assert (alone.made_up, alone.agreement, alone.rows) == (True, 1, alone.imported.proof.rows)


def test_a_cut_has_figures_and_no_agreement(tmp_path):
    (file := tmp_path / "a.onnx").write_bytes(network())
    report = import_locally(file, tmp_path / "out", ImportOptions(classes=CLASSES), cut=["same"])
    assert (report.name, report.agreement, report.result.parameters) == ("import + cut", None, 50_000)
    assert load_model(tmp_path / "out").predict([{"x": 2}]) == [{"outputs": {"same": [[2]]}}]
