"""How long a backup makes writes wait, and what it and a restore cost, with 100,000 files of 10 KB."""

import os
import resource
import tempfile
import time
from pathlib import Path

from benchmarks.figures import Figure, report
from noria_core.database.migration import upgrade
from noria_core.secrets import load_secrets
from noria_core.settings import Settings
from noria_pipelines.backups.making import back_up
from noria_pipelines.backups.mirror import Mirror
from noria_pipelines.backups.restoring import restore

FILES, SIZE = 100_000, 10_000


def fill(cache: Path) -> None:
    """As DVC keeps images, which do not compress."""
    for _ in range(FILES):
        name = os.urandom(16).hex()
        (cache / name[:2]).mkdir(parents=True, exist_ok=True)
        (cache / name[:2] / name[2:]).write_bytes(os.urandom(SIZE))


def second_look_s(root: Path, target: Path) -> float:
    """The work that is done while writes wait."""
    (mirror := Mirror(root, target, but=[])).update()
    began = time.process_time()
    mirror.update()
    return time.process_time() - began


def measure(scratch: Path) -> list[Figure]:
    upgrade(settings := Settings(home=scratch).model_copy(update={"home": scratch / "home"}))
    load_secrets(settings.paths)
    fill(settings.paths.workspace("default") / "datasets/.dvc/cache/files/md5")
    began = time.process_time()
    made = back_up(settings)
    backed_up = time.process_time()
    restore(settings.model_copy(update={"home": scratch / "copy"}), made.file)
    return [
        Figure("writes wait, s", made.paused_s),
        Figure("backup, CPU s", backed_up - began),
        Figure("restore, CPU s", time.process_time() - backed_up),
        Figure("peak memory, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024),
        Figure("work while writes wait, CPU s", second_look_s(settings.paths.root, scratch / "mirror")),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report("backups", measure(Path(folder)))
