"""Optuna's storage in a checkpoint, which a killed writer may have left at any moment."""

from pathlib import Path

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage


def open_storage(file: Path) -> JournalStorage:
    """A killed writer can leave its lock, which Optuna waits 30 s for, and half a line, which it rejects."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.with_name(f"{file.name}.lock").unlink(missing_ok=True)
    with file.open("a+b") as journal:
        journal.seek(0)
        journal.truncate(journal.read().rfind(b"\n") + 1)
    return JournalStorage(JournalFileBackend(str(file)))
