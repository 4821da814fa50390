"""What a training looks like in MLflow. Every version logs the same names, so any two line up."""

import json
import time
from collections.abc import Mapping
from pathlib import Path

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param

from noria_components.optimising.records import MigrationReport
from noria_components.training.measure import signed
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_core.database.tables import DatasetVersion, Training
from noria_core.states import Made


def params_of(result: TrainingResult, spec: TrainingSpec, version: DatasetVersion) -> list[Param]:
    best = max(result.members, key=lambda member: member.weight)
    settings = next((trial.params for trial in result.trials if trial.number == best.trial), {})
    values = {
        "dataset": version.dataset.code,
        "dataset_version": version.number,
        "kind": result.kind,
        **spec.model_dump(include={"target", "time", "group", "series"}, exclude_none=True),
        "metric": result.test.metric,
        **spec.options.model_dump(mode="json", exclude_defaults=True, exclude={"metric"}),
        "inputs": ", ".join(spec.inputs),
        "budget_s": f"{spec.budget_s:g}",
        "members": ", ".join(f"{member.algorithm} {member.weight:.2f}" for member in result.members),
        "lead_algorithm": best.algorithm,
        **{f"lead.{name}": f"{v:.4g}" if isinstance(v, float) else v for name, v in settings.items()},
    }
    return _params(values)


def params_of_source(training: Training, report: MigrationReport | None) -> list[Param]:
    """Of a version that no search made."""
    values: dict[str, object] = {name: (training.goal or {}).get(name) for name in ("kind", "target")}
    if data := training.ingested:
        values |= {"dataset": data.dataset.code, "dataset_version": data.number}
    if report:
        values |= {"kind": report.kind, "method": report.name, "runs_on": report.result.runs_on}
        values |= report.options.model_dump(mode="json", exclude_defaults=True) if report.options else {}
    return _params({name: value for name, value in values.items() if value is not None})


def tags_of(training: Training) -> dict[str, str]:
    """Those of its model version."""
    data, source = training.labelled or training.ingested, training.source or {}
    tags = {f"source_{name}": value for name, value in source.items()}
    tags |= {"made": training.made, "dataset": data and f"{data.dataset.code}/v{data.number}"}
    return {name: str(value) for name, value in tags.items() if value}


def _params(values: Mapping[str, object]) -> list[Param]:
    # MLflow refuses a value of more than 6,000 characters.
    return [Param(name, str(value)[:6000]) for name, value in values.items()]


def metrics_of(result: TrainingResult) -> list[Metric]:
    moment = int(time.time() * 1000)
    values = {
        **_scores(result),
        f"validation_{result.test.metric}": signed(result.test.metric, result.validation_loss),
        "trials": len(result.trials),
        "train_rows": result.train_rows,
        "test_rows": result.test_rows,
        "unlabelled_rows": result.unlabelled_rows,
        "training_s": result.seconds,
    }
    metrics = [Metric(name, value, moment, 0) for name, value in values.items()]
    best = float("inf")
    for step, trial in enumerate(result.trials):
        if trial.score is not None:
            best = min(best, trial.score)
            metrics += [Metric("trial_loss", trial.score, moment, step)]
            metrics += [Metric("best_trial_loss", best, moment, step)]
    return metrics


def metrics_of_source(result: TrainingResult | None, report: MigrationReport | None) -> list[Metric]:
    values: dict[str, object] = dict(_scores(result)) if result else {}
    if report:
        values |= {"agreement": report.agreement, "points_lost": report.lost} | dict(report.result)
        values |= {f"source_{name}": value for name, value in report.source}
    moment = int(time.time() * 1000)
    return [
        Metric(name, value, moment, 0) for name, value in values.items() if isinstance(value, float | int)
    ]


def _scores(result: TrainingResult) -> dict[str, float]:
    tested = {f"test_{name}": value for name, value in result.test.values.items()}
    return tested | {f"baseline_{name}": value for name, value in result.baseline.values.items()}


def dataset_input(version: DatasetVersion, made: Made) -> DatasetInput:
    tag = f"{version.dataset.code}/v{version.number}"
    dataset = Dataset(
        name=tag,
        digest=version.digest[:12],
        source_type="dvc",
        source=json.dumps({"tag": tag, "commit": version.revision}),
        profile=json.dumps({"num_rows": version.rows}),
    )
    use = "evaluation" if made is Made.IMPORTED else "training"
    return DatasetInput(dataset, [InputTag("mlflow.data.context", use)])


def write_trials(result: TrainingResult, file: Path) -> None:
    """In the layout that MLflow's pages show as a table."""
    columns = ["trial", "algorithm", "state", "validation_loss", "seconds", "settings"]
    data = [
        [trial.number, trial.algorithm, trial.state, trial.score, trial.seconds, json.dumps(trial.params)]
        for trial in result.trials
    ]
    file.write_text(json.dumps({"columns": columns, "data": data}), encoding="utf-8")
