"""Live progress, on stderr: a panel that redraws on a terminal, and plain lines anywhere else."""

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from noria_components.optimising.records import MigrationProgress
from noria_components.tables.schema import Problem
from noria_components.tables.wording import counted
from noria_components.training.measure import signed
from noria_components.training.records import Progress, TrialState
from noria_pipelines.runs.status import TrainingStatus

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_ENDINGS = {"success": ("✓", "green"), "failed": ("✗", "red"), "skipped": ("-", "dim")}
_NOT_BEGUN = (None, "upstream_failed")


class Display:
    def __init__(self) -> None:
        # Names and messages hold the user's text, so nothing in them is markup.
        self.console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._live = Live(console=self.console, transient=True, refresh_per_second=4)
        self._spinner = Spinner("dots", style="cyan")
        self._said: set[str] = set()

    def __enter__(self) -> "Display":
        if self.console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._live.stop()

    def once(self, line: Text | str) -> None:
        if str(line) not in self._said:
            self._said.add(str(line))
            self.console.print(line)

    def note(self, problem: Problem) -> None:
        self.once(Text.assemble((f"  {problem.severity}: ", _COLOURS[problem.severity]), problem.message))

    def busy(self, words: str) -> None:
        self._spinner.text = Text(words)
        self._live.update(self._spinner)

    def search(self, progress: Progress) -> None:
        self._trials(progress)
        self._live.update(self._bar(progress))

    def run(self, status: TrainingStatus) -> None:
        for step, state in status.shown_steps().items():
            if step == "train":
                for problem in status.notes:
                    self.note(problem)
                if status.progress:
                    self._trials(status.progress)
            if step == "convert" and status.migration:
                self._candidates(status.migration)
            if state in _ENDINGS:
                mark, colour = _ENDINGS[state]
                self.once(Text.assemble((f"{mark} {step:<9}", colour), _outcome(status, step, state)))
            elif state not in _NOT_BEGUN:
                self._active(status, step, state)

    def _active(self, status: TrainingStatus, step: str, state: str | None) -> None:
        doing = _doing(status, step, state)
        if doing and not self.console.is_terminal:
            self.once(f"  {step}: {doing}")
        self._spinner.text = Text(f"{step:<9}{doing}")
        searching = step == "train" and status.progress
        self._live.update(Group(self._spinner, self._bar(searching)) if searching else self._spinner)

    def _trials(self, progress: Progress) -> None:
        """A trial gets a line of its own when it is the best so far; the bar shows the others."""
        best = float("inf")
        for trial in progress.trials:
            if trial.state is TrialState.COMPLETE and trial.score is not None and trial.score < best:
                best = trial.score
                score = f"{progress.metric} {signed(progress.metric, best):.4f}"
                self.once(Text(f"  trial {trial.number:<3} {trial.algorithm:<14} {score}", "dim"))

    def _candidates(self, progress: MigrationProgress) -> None:
        for one in progress.candidates:
            self.once(Text(f"  {one.name} on {one.provider or 'cpu'}: {one.reason or one.outcome}", "dim"))

    def _bar(self, progress: Progress) -> RenderableType:
        line = Table.grid(padding=(0, 1))
        words = f"{progress.elapsed_s:.0f} of {progress.budget_s:g} s"
        if progress.trials:
            last = progress.trials[-1]
            outcome = last.state if last.score is None else f"{signed(progress.metric, last.score):.4f}"
            words += f", trial {last.number} ({last.algorithm}): {outcome}"
        line.add_row(" ", ProgressBar(progress.budget_s, progress.elapsed_s, width=24), Text(words))
        return line


def _doing(status: TrainingStatus, step: str, state: str | None) -> str:
    if state == "up_for_retry":
        return "failed, and will be tried again"
    if step == "label" and status.assignment:
        return f"{status.assignment.answers:,} votes so far on {status.assignment.items:,} rows"
    if step in ("train", "convert") and status.job and status.job.state == "waiting" and status.job.reason:
        return f"waiting for a slot: {status.job.waiting_line}"
    return status.migration.doing if step == "convert" and status.migration else ""


def _outcome(status: TrainingStatus, step: str, state: str) -> str:
    if state != "success":
        return state
    data, settled, result = status.data, status.assignment, status.result
    outcomes = {
        "ingest": data and f"{data.dataset}: {data.rows:,} rows",
        "validate": "the data keeps its contract",
        "label": f"{settled.items_done:,} of {settled.items:,} rows settled"
        if settled
        else "no round needed",
        "train": result and f"{counted(len(result.trials), 'trial')} in {result.seconds:.0f} s",
        "prepare": status.source and (status.source.format or f"version {status.source.version}"),
        "convert": status.report and status.report.name,
        "register": f"{status.model}, version {status.version}",
        "gate": status.verdict and status.verdict.reason,
        "publish": status.listing and status.listing.endpoint,
    }
    return outcomes[step] or ""
