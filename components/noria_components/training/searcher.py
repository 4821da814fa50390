"""One shard's part in a search: what shard 0 and its helpers do alike."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from noria_components.kinds.embedded import EmbeddedKind, model_rows
from noria_components.kinds.tables import TableKind
from noria_components.tables.table import Table
from noria_components.training.clock import Clock
from noria_components.training.examples import Examples, divide
from noria_components.training.journal import Journal
from noria_components.training.judge import Judge
from noria_components.training.plan import Plan
from noria_components.training.records import TrainingSpec
from noria_components.training.reporter import Reporter
from noria_components.training.search import TRIAL_SHARE, Search
from noria_components.training.surroundings import Surroundings as Surroundings
from noria_components.training.suspension import Suspended
from noria_components.training.table_plan import plan_table
from noria_components.training.team import Team
from noria_core.extensions import load_extension

_TRAVEL_S = 5.0


class Searcher:
    def __init__(self, table: Table, items: pd.DataFrame, spec: TrainingSpec, around: Surroundings) -> None:
        self._table, self._spec, self._suspension = table, spec, around.suspension
        self._memory_mb = around.memory_mb
        self.kind: TableKind | EmbeddedKind = load_extension("kinds", spec.kind)
        rows = model_rows(table.frame, spec.kind, spec.inputs)
        self.examples = examples = divide(rows, items, spec, self.kind)
        self.judge = Judge(examples.classes, examples.target, len(examples.test), spec.options)
        name = _fingerprint(self.examples, spec)
        self._checkpoint, self.team = around.checkpoint / name, None
        # Embedding takes nearly all of the time for texts, so their trials are not shared out.
        if around.seat and around.seat.count > 1 and not isinstance(self.kind, EmbeddedKind):
            self.team = Team(around.seat, name, TRIAL_SHARE * spec.budget_s + _TRAVEL_S)
        self.clock = Clock(spec.budget_s, around.started, self._checkpoint)
        self.journal = Journal(self._checkpoint, spec.seed, self.team, spec.starts)
        self.reporter = Reporter(
            self.clock, self.journal, self.judge.metric, around.on_progress, around.suspension
        )

    @contextmanager
    def searched(self, tick: Callable[[], None]) -> Iterator[tuple[Plan, Search]]:
        """Run the trials. The block may be suspended like them."""
        try:
            tick()
            plan = self._plan(tick)
            self._suspension.working.set()
            names = plan.names or self.kind.algorithms
            names = sorted(names, key=lambda name: [*self._spec.earlier, name].index(name))
            search = Search(names, plan, self.journal, self.judge)
            self._take_in(tick)
            search.run(lambda: self._take_in(tick))
            self._take_in(tick)
            yield plan, search
        except Suspended:
            self.reporter.report()
            raise

    def _plan(self, tick: Callable[[], None]) -> Plan:
        spec = self._spec
        if not isinstance(self.kind, EmbeddedKind):
            return plan_table(self._table, self.examples, spec, self.clock, self._memory_mb)
        self._suspension.working.set()
        cache = Path(spec.cache) if spec.cache else self._checkpoint / "embeddings"
        # SciPy takes a second to import, which a table's budget should not pay for.
        from noria_components.texts.plan import plan_text

        return plan_text(self.examples, spec, self.clock, cache, self.journal.candidates, tick)

    def _take_in(self, tick: Callable[[], None]) -> None:
        for finished in self.team.arrivals() if self.team else ():
            self.journal.take_in(finished)
            # A late helper has hundreds to read, too many to report one by one.
            if self._suspension.asked.is_set():
                break
        tick()


def _fingerprint(examples: Examples, spec: TrainingSpec) -> str:
    """Names the search, so that another table or spec never resumes from it or takes in its trials."""
    digest = hashlib.sha256(spec.model_dump_json(exclude={"cache"}).encode())
    digest.update(pd.util.hash_pandas_object(examples.train, index=False).to_numpy().tobytes())
    digest.update(examples.fold.tobytes() + repr(examples.classes).encode())
    return f"trials-{digest.hexdigest()[:12]}"
