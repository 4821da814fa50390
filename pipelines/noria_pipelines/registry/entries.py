"""What a training looks like in MLflow. Every version logs the same names, so any two line up."""

import json
import time
from pathlib import Path

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param

from noria_components.training.measure import signed
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_core.database.tables import DatasetVersion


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
    # MLflow refuses a value of more than 6,000 characters.
    return [Param(name, str(value)[:6000]) for name, value in values.items()]


def metrics_of(result: TrainingResult) -> list[Metric]:
    moment = int(time.time() * 1000)
    values = {
        **{f"test_{name}": value for name, value in result.test.values.items()},
        **{f"baseline_{name}": value for name, value in result.baseline.values.items()},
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


def dataset_input(version: DatasetVersion) -> DatasetInput:
    tag = f"{version.dataset.code}/v{version.number}"
    dataset = Dataset(
        name=tag,
        digest=version.digest[:12],
        source_type="dvc",
        source=json.dumps({"tag": tag, "commit": version.revision}),
        profile=json.dumps({"num_rows": version.rows}),
    )
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


def write_trials(result: TrainingResult, file: Path) -> None:
    """In the layout that MLflow's pages show as a table."""
    columns = ["trial", "algorithm", "state", "validation_loss", "seconds", "settings"]
    data = [
        [trial.number, trial.algorithm, trial.state, trial.score, trial.seconds, json.dumps(trial.params)]
        for trial in result.trials
    ]
    file.write_text(json.dumps({"columns": columns, "data": data}), encoding="utf-8")
