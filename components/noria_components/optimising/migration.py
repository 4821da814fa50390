"""Imports, cuts and optimises as a shard's spec asks, and writes the result with its report."""

import re

from noria_components.importing.records import Imported
from noria_components.optimising import choosing
from noria_components.optimising.bench import Bench
from noria_components.optimising.data import Data, Material
from noria_components.optimising.folders import copy_for
from noria_components.optimising.ledger import Ledger
from noria_components.optimising.outputs import write_candidates, write_result
from noria_components.optimising.records import (
    MIGRATION_FILE,
    SOURCE_FOLDER,
    TRAINED_ITEMS,
    Candidate,
    MigrationReport,
    MigrationSpec,
    Outcome,
)
from noria_components.optimising.reporting import Reporter
from noria_components.optimising.search import Search
from noria_components.optimising.starting import cut_once, imported_once
from noria_components.optimising.steps import UNCHANGED
from noria_components.runtime import InputError, Manifest, load_model
from noria_components.training.code_version import CODE_FILE, running_code
from noria_components.training.records import TrainingSpec
from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard

# Where no scheduler has granted a share of a card.
_ANY_GPU_MB = 2**20


def migrate(shard: Shard, started: float) -> MigrationReport:
    """`started` is when this run began, by `time.monotonic`. It goes on from the shard's checkpoint."""
    spec = MigrationSpec.model_validate(shard.spec())
    ledger = Ledger(shard, spec.budget_s, started)
    with ledger.running():
        try:
            return _Migration(shard, spec, ledger).run()
        except InputError as error:
            # Its number is that of a row in a shuffled batch.
            raise Refusal(
                f"The model cannot answer the data: {re.sub(r'^Row [0-9]+, ', '', str(error))}"
            ) from error


class _Migration:
    def __init__(self, shard: Shard, spec: MigrationSpec, ledger: Ledger) -> None:
        self._spec, self._ledger, self._outputs = spec, ledger, shard.outputs
        listed = shard.inputs / TRAINED_ITEMS
        self._learned = listed.read_text(encoding="utf-8").split() if listed.exists() else []
        data, folder = Data.load(shard.inputs, self._learned), shard.inputs / SOURCE_FOLDER / spec.source
        # Without a server it is a link, and refusals are to name the user's own path.
        folder = folder.readlink() if folder.is_symlink() else folder
        self._imported: Imported | None = None
        if spec.importing:
            source, folder = folder, shard.checkpoint / "imported"
            self._imported = imported_once(source, folder, spec, data, ledger)
        self._uncut = folder
        if spec.cut:
            cut_once(self._uncut, folder := shard.checkpoint / "cut", spec, ledger)
        cards = [one["memory_mb"] for one in shard.slot["gpus"]] if shard.slot else [_ANY_GPU_MB]
        model = load_model(folder, gpu_memory_mb := cards[0] if cards else 0)
        material = Material(data, model.manifest, _training(spec, model.manifest)) if data else None
        self._bench = Bench(folder, model, material, ledger, gpu_memory_mb)

    def run(self) -> MigrationReport:
        code, outputs = running_code(), self._outputs
        candidates, warnings = self._choose() if self._spec.optimising else ([], [])
        if not candidates:
            copy_for(self._bench.folder, self._bench.model.manifest.provider, outputs / "model")
        self._ledger.doing = "report"
        reporter = Reporter(self._bench, self._spec, self._imported, self._uncut)
        report, paper = reporter.report(outputs / "model", candidates, warnings)
        learned = self._all_learned()
        write_atomically(outputs / CODE_FILE, code.model_dump_json(indent=2))
        write_atomically(outputs / TRAINED_ITEMS, "".join(f"{item}\n" for item in learned))
        if candidates:
            write_candidates(outputs, report)
        write_result(outputs, self._bench, paper, report, len(learned))
        write_atomically(outputs / MIGRATION_FILE, report.model_dump_json(indent=2))
        for warning in report.warnings:
            print(f"Warning: {warning}")
        print(f"Finished: {report.name}.", flush=True)
        return report

    def _choose(self) -> tuple[list[Candidate], list[str]]:
        """Writes the chosen model."""
        options, bench = self._spec.optimising, self._bench
        assert options
        tried = Search(bench, options, self._spec.seed).run()
        if not (chosen := choosing.best(tried, options)):
            raise choosing.refusal(tried, options)
        made = next((one for one in self._ledger.entries.made if one.name == chosen.name), UNCHANGED)
        copy_for(self._ledger.folder_of(made, bench.folder), chosen.provider, self._outputs / "model")
        marked = [
            one.model_copy(update={"outcome": Outcome.CHOSEN}) if one is chosen else one for one in tried
        ]
        return marked, [*made.warnings, *choosing.caveats(tried, options)]

    def _all_learned(self) -> list[str]:
        """As in a training, the rows that the choice was made on count too."""
        if not self._spec.optimising or not (material := self._bench.material):
            return self._learned
        items = material.data.items
        return list(dict.fromkeys([*self._learned, *items["item"][items["split"] != "test"]]))


def _training(spec: MigrationSpec, manifest: Manifest) -> TrainingSpec:
    if spec.training:
        return spec.training
    roles = manifest.head.model_dump(include={"time", "series"}) if manifest.head else {}
    target = spec.target or (spec.importing.target if spec.importing else None) or manifest.target
    names = tuple(column.name for column in manifest.inputs)
    return TrainingSpec(
        target=target, kind=manifest.kind, inputs=names, budget_s=spec.budget_s, seed=spec.seed, **roles
    )
