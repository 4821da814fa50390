"""What the sandbox and a container have in common: the job's own folders, and clearing up in them."""

import shutil
import subprocess
from pathlib import Path

from noria_core.jobs.regular import DEEPEST, regular_files
from noria_core.removal import keep_regular, open_up, remove
from noria_core.sandbox import inherited
from noria_core.sandbox.hosts import HOME
from noria_plugins.engines import Run
from noria_plugins.engines.results import keep_results

_INFINIBAND = Path("/dev/infiniband")


def readable(run: Run) -> list[Path]:
    paths = [run.job.spec, run.job.inputs, *run.datasets.values()]
    return [path for path in paths if path.exists()] + [run.checkpoint] * (not run.owns_checkpoint)


def writable(run: Run) -> list[Path]:
    return [run.files.root, run.job.shared] + [run.checkpoint] * run.owns_checkpoint


def variables(run: Run) -> dict[str, str]:
    return {"HOME": HOME, **inherited.for_users(), **run.variables, **run.gpus.confined}


def network_devices(run: Run) -> list[str]:
    """Without them NCCL falls back to TCP."""
    return [str(_INFINIBAND)] if run.launch.slot.gpus and _INFINIBAND.exists() else []


def copy_inputs(run: Run, folder: Path) -> None:
    remove(folder)
    folder.mkdir()
    for name, source in regular_files(run.job.inputs):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as target:
            shutil.copyfileobj(source, target)
        shutil.copymode(run.job.inputs / name, folder / name)


def make_working_directory(run: Run) -> None:
    copy_inputs(run, run.files.work)
    _copied(run).touch()


def tidy(run: Run) -> None:
    """Leave only regular files and folders, which Noria can read, where the script could write."""
    if not _copied(run).exists():
        remove(run.files.work)
    own = [folder for folder in writable(run) if folder != run.job.shared and folder.is_dir()]
    for folder in own:
        open_up(folder)
    # Other shards may still write in `shared`. Unlike chmod, find is safe against that.
    if run.job.shared.is_dir():
        run.job.shared.chmod(0o755)
        own.append(run.job.shared)
    if own:
        subprocess.run(["find", *own, "-mindepth", str(DEEPEST), "-delete"], capture_output=True, check=False)
        keep_regular(*own)
    if _copied(run).exists():
        keep_results(run.files, run.job.inputs)
        _copied(run).unlink()
        remove(run.files.work)


def _copied(run: Run) -> Path:
    """Without it, a copy of the inputs that was cut short would pass for the script's results."""
    return run.scratch / "copied"
