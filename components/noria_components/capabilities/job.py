"""Installs a capability as a job: `python -m noria_components.capabilities.job`, in its shard."""

import sys
import time

from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.registry import capability_named
from noria_components.optimising.records import SOURCE_FOLDER, MigrationProgress
from noria_core.environments.records import Environment
from noria_core.errors import Refusal
from noria_core.jobs.protocol import Shard
from noria_core.privacy import switch_off_usage_reports


def run(shard: Shard) -> int:
    """The exit code. The spec has the `capability`, and the `environment` that the head found it to need."""
    spec, own, began = shard.spec(), shard.inputs / SOURCE_FOLDER, time.monotonic()
    environment = Environment(**spec["environment"]) if spec["environment"] else None

    def tell(doing: str, share: float) -> None:
        print(doing, flush=True)
        elapsed_s = time.monotonic() - began
        # At this pace the whole would take so long.
        progress = MigrationProgress(elapsed_s=elapsed_s, budget_s=elapsed_s / share, doing=doing)
        shard.set_details(progress.model_dump(mode="json"))
        shard.report(share, 1)

    try:
        card = capability_named(spec["capability"])
        write_folder(card, shard.outputs / "model", next(own.glob("*"), None), environment, tell)
    except Refusal as refusal:
        shard.refuse(str(refusal))
        print(refusal, file=sys.stderr, flush=True)
        return 2
    tell("registering and publishing", 0.95)
    return 0


if __name__ == "__main__":
    switch_off_usage_reports()
    sys.exit(run(Shard.current()))
