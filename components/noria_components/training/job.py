"""Runs a training as a job: `python -m noria_components.training.job`, in the shard that it is given."""

import os
import sys
import time

from noria_components.embeddings.place import workspace_cache
from noria_components.training.records import Progress, TrainingResult, TrainingSpec, TrialSummary
from noria_core.errors import Refusal
from noria_core.jobs.protocol import Shard


def run(shard: Shard, started: float) -> int:
    """Train, and return the exit code. `started` is when the budget began, by `time.monotonic`."""
    # Imported here, so that the budget pays for it.
    import pandas as pd

    from noria_components.labels.media_table import MEDIA_FOLDER
    from noria_components.tables.table import load_table
    from noria_components.training.training import train

    spec = TrainingSpec.model_validate(shard.spec())
    printed: set[int] = set()

    def report(progress: Progress) -> None:
        best = {} if progress.best is None else {progress.metric: progress.best}
        shard.report(min(progress.elapsed_s, progress.budget_s), progress.budget_s, **best)
        shard.set_details(progress.model_dump(mode="json"))
        for trial in progress.trials:
            if trial.number not in printed:
                printed.add(trial.number)
                print(_trial_line(trial, progress), flush=True)

    try:
        result = train(
            load_table(shard.inputs / "table.parquet"),
            pd.read_parquet(shard.inputs / "items.parquet"),
            spec.model_copy(update={"cache": spec.cache or str(workspace_cache(shard.job))}),
            outputs=shard.outputs,
            checkpoint=shard.checkpoint,
            on_progress=report,
            started=started,
            media=shard.inputs / MEDIA_FOLDER,
        )
    except Refusal as refusal:
        shard.refuse(str(refusal))
        print(refusal, file=sys.stderr, flush=True)
        return 2
    for warning in result.warnings:
        print(f"Warning: {warning}")
    print(_closing_line(result), flush=True)
    return 0


def _trial_line(trial: TrialSummary, progress: Progress) -> str:
    outcome = trial.state if trial.score is None else f"{progress.metric} {trial.score:.5g}"
    best = "" if progress.best is None else f"; best {progress.best:.5g}"
    return f"Trial {trial.number} ({trial.algorithm}): {outcome} in {trial.seconds:.1f} s{best}"


def _closing_line(result: TrainingResult) -> str:
    return (
        f"Trained in {result.seconds:.0f} s: {result.test.metric} {result.test.loss:.5g} on "
        f"{result.test_rows} test rows, against {result.baseline.loss:.5g} for the baseline."
    )


if __name__ == "__main__":
    # The process has done nothing but import, so its CPU time tells how long ago it started.
    code = run(Shard.current(), time.monotonic() - time.process_time())
    # A normal exit would wait for any trial that was left behind, and hold the slot past the budget.
    os._exit(code)
