"""Runs a Hypothesis state machine whose every history starts from the database as it is now."""

import sqlite3
from contextlib import closing

from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test


def play(context, machine, histories, steps):
    with (
        closing(sqlite3.connect(context.settings.paths.database_file)) as live,
        closing(sqlite3.connect(":memory:")) as start,
    ):
        live.backup(start)

        def begin():
            start.backup(live)
            return machine()

        # Shrinking would replay a failure for minutes. Its steps are printed as they were.
        limits = settings(max_examples=histories, stateful_step_count=steps, phases=[Phase.generate])
        run_state_machine_as_test(begin, settings=limits)
