"""Runs the methods that apply, and chains of them, within the budget. Each step is kept as it ends."""

import shutil
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from noria_components.optimising.attempts import Fatal
from noria_components.optimising.bench import Bench
from noria_components.optimising.choosing import NO_TIME, nearest
from noria_components.optimising.folders import has_networks, manifest_in, open_on
from noria_components.optimising.ledger import Made
from noria_components.optimising.method import Stage, Task, Variant
from noria_components.optimising.records import Candidate, OptimiseOptions, Outcome
from noria_components.optimising.steps import UNCHANGED, Step, first_steps, providers_for
from noria_components.optimising.trials import Trials
from noria_components.runtime.providers import CPU, cause_of
from noria_components.tables.masking import redact
from noria_core.errors import NoriaError

_ENCODED_AGAIN = 2
# Of the time that is left, for the methods that learn. The rest is for trying and encoding what they give.
_LEARNING = 0.7
# However little of the budget is left, what has begun gets this long before it is ended.
_PATIENCE_S = 15.0


class Search:
    def __init__(self, bench: Bench, options: OptimiseOptions, seed: int) -> None:
        self._bench, self._ledger, self._options, self._seed = bench, bench.ledger, options, seed
        self._trials, self._steps = Trials(bench, options), first_steps(options)
        self._providers = providers_for(options, bench.gpu_memory_mb)
        self._parts, self._trial_s = bench.parts, self._trials.each_s

    def run(self) -> list[Candidate]:
        """What is quick goes first, so that a short budget still gives a result."""
        if (steps := list(filter(self._applies, self._steps))) or has_networks(self._bench.model.manifest):
            self._trials.check_source()
        for step in steps:
            if not step.method.learns:
                self._take(step)
        self._try_other_providers()
        learners = [step for step in steps if step.method.learns]
        for done, step in enumerate(learners):
            self._take(step, _LEARNING / (len(learners) - done))
        for step in filter(self._applies, self._chained_steps()):
            self._take(step)
        return _without_needless_skips(self._candidates)

    @property
    def _candidates(self) -> tuple[Candidate, ...]:
        return self._ledger.entries.candidates

    @property
    def _left_s(self) -> float:
        return self._ledger.left_s - self._bench.report_s

    @property
    def _is_late(self) -> bool:
        """Until one candidate has been measured, going on is better than a refusal."""
        return self._left_s < self._trial_s and any(one.latency_ms for one in self._candidates)

    def _applies(self, step: Step) -> bool:
        def ask() -> None:
            with self._task(step, 1) as task:
                obstacles.append(step.method.obstacle(task))

        if step.key in self._ledger.entries.steps:
            return False
        obstacles: list[str | None] = []
        self._guard(step.key, step.chain, None, ask)
        if obstacles == [None]:
            return True
        if obstacles and not step.base.methods:
            self._pass_over(step.chain, None, Outcome.SKIPPED, obstacles[0])
        self._ledger.finish_step(step.key)
        return False

    def _take(self, step: Step, share: float = 1) -> None:
        if (making := f"making {step.key}") not in self._ledger.entries.steps:
            if self._is_late:
                self._pass_over(step.chain, None, Outcome.SKIPPED, NO_TIME)
            else:
                self._guard(making, step.chain, None, partial(self._make, step, share))
            self._ledger.finish_step(making)
        for made in self._ledger.entries.made:
            if made.methods == step.chain.methods:
                self._try(made)
        self._ledger.finish_step(step.key)

    def _make(self, step: Step, share: float) -> None:
        began = time.monotonic()
        with self._task(step, share) as task:
            for variant in step.method.variants(task):
                self._keep(step, variant, time.monotonic() - began)
                began = time.monotonic()

    def _keep(self, step: Step, variant: Variant, seconds: float) -> None:
        """A method that was interrupted gives its first variants again."""
        name, made = f"{step.chain.name} {variant.setting}".strip(), self._ledger.entries.made
        if any(one.name == name for one in made):
            return
        shutil.rmtree(folder := self._ledger.models / str(len(made)), ignore_errors=True)
        folder.parent.mkdir(exist_ok=True)
        shutil.move(variant.folder, folder)
        kept = Made(
            name=name,
            methods=step.chain.methods,
            folder=folder.name,
            providers=variant.providers or step.base.providers,
            warnings=(*step.base.warnings, *variant.warnings),
            seconds=seconds,
        )
        self._ledger.note(made=(*made, kept))

    def _try_other_providers(self) -> None:
        if not self._options.methods and has_networks(self._bench.model.manifest):
            others = tuple(one for one in self._providers if one != self._bench.model.provider)
            self._try(UNCHANGED.model_copy(update={"providers": others}))

    def _try(self, made: Made) -> None:
        is_network = has_networks(manifest_in(self._ledger.folder_of(made, self._bench.folder)))
        wanted = [one for one in self._providers if made.providers is None or one in made.providers]
        for provider in wanted if is_network else [None]:
            if any((one.name, one.provider) == (made.name, provider) for one in self._candidates):
                continue
            if not is_network and CPU not in self._providers:
                self._pass_over(
                    made, None, Outcome.SKIPPED, f"It has no network to run on {self._providers[0]}."
                )
            elif self._is_late and self._has_measured(made):
                self._pass_over(made, provider, Outcome.SKIPPED, NO_TIME)
            else:
                self._guard(
                    f"{made.name} on {provider}", made, provider, partial(self._trials.run, made, provider)
                )

    def _has_measured(self, made: Made) -> bool:
        """What took long to make is measured once, even if that is late."""
        return made.seconds < self._trial_s or any(one.name == made.name for one in self._candidates)

    def _chained_steps(self) -> list[Step]:
        """Encoding makes a model no more accurate. The encodings that did best on the source go first."""
        ranked, allowed = nearest(self._candidates, self._options), self._options.allowed_loss
        reshaping = {step.chain.methods for step in self._steps if step.method.stage is Stage.RESHAPE}
        fit = (one for one in ranked if allowed is None or (one.lost or 0) <= allowed)
        names = list(dict.fromkeys(one.name for one in fit if one.methods in reshaping))[:_ENCODED_AGAIN]
        bases = [made for name in names for made in self._ledger.entries.made if made.name == name]
        order = [one.methods for one in ranked]
        encoders = [step for step in self._steps if step.method.stage is Stage.ENCODE]
        encoders.sort(key=lambda step: [*order, step.chain.methods].index(step.chain.methods))
        return [replace(step, base=base) for step in encoders for base in bases]

    @contextmanager
    def _task(self, step: Step, share: float) -> Iterator[Task]:
        bench, folder = self._bench, self._ledger.folder_of(step.base, self._bench.folder)
        is_loaded = folder == bench.folder and bench.model.provider in (None, CPU)
        start = (folder, bench.model if is_loaded else open_on(folder, None), *self._parts)
        deadline = time.monotonic() + max(1.0, share * (self._left_s - self._trial_s))
        with tempfile.TemporaryDirectory() as scratch:
            yield Task(*start, self._options, Path(scratch), deadline, self._seed, self._providers)

    def _guard(self, attempt: str, made: Made, provider: str | None, work: Callable[[], None]) -> None:
        self._ledger.doing = made.name
        try:
            with self._ledger.attempts.making(attempt, max(self._left_s, _PATIENCE_S)):
                work()
        except (NoriaError, Fatal) as error:
            self._pass_over(made, provider, Outcome.FAILED, str(error))
        except Exception as error:
            traceback.print_exc()
            self._pass_over(made, provider, Outcome.FAILED, f"{type(error).__name__}: {cause_of(error)}.")

    def _pass_over(self, made: Made, provider: str | None, outcome: Outcome, reason: str | None) -> None:
        if reason and (material := self._bench.material):
            reason = redact(reason, material.spec.sensitive)
        self._ledger.add(
            Candidate(name=made.name, methods=made.methods, provider=provider, outcome=outcome, reason=reason)
        )


def _without_needless_skips(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Where methods share a name, one that does not apply is of no interest beside one that does."""
    idle = [
        one
        for one in candidates
        if one.outcome is Outcome.SKIPPED and not one.provider and one.reason != NO_TIME
    ]
    applied = {one.methods for one in candidates if one not in idle}
    return [one for one in candidates if one not in idle or one.methods not in applied]
