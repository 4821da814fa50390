"""The job's work: read as `noria predict` does but a stretch at a time, and write the answers in parts."""

import io
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd

from noria_components.answer_fields import Medium
from noria_components.capabilities.facts import Facts
from noria_components.capabilities.progress import as_batch
from noria_components.intake.samples import is_read
from noria_components.labels.media import is_too_long
from noria_components.labels.media_table import FILE, MD5, MEDIA_FOLDER
from noria_components.tables.masking import redact
from noria_components.tables.reading import opened_sources
from noria_components.tables.schema import Goal, Problem
from noria_components.tables.stretches import Survey
from noria_components.tables.table import load_table
from noria_components.tables.wording import counted
from noria_core.errors import Refusal, TooLarge
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard
from noria_pipelines.batches.long_files import opened_rows
from noria_pipelines.batches.parts import Parts
from noria_pipelines.batches.records import DATA, MODEL, SHELF, STORES, JobSpec, Tally
from noria_pipelines.local.lines import Layout, Predict, files_in, write_lines
from noria_pipelines.local.prediction import open_model
from noria_pipelines.local.reading import LocalData, opened_media

# Parts grow until one takes this long, which is about the most work that a suspension loses.
_PART_S = 2.0
_FIRST_PART_ROWS = 32
_NOTED, _TELL_S = 20, 1.0
# A node that is not the head sends all parts to the store each time.
_SEND_EVERY_S = 120.0
# For a model that reads its rows together. They must fit the usual slot all at once.
_MOST_ROWS_TOGETHER, _MOST_CELLS_TOGETHER = 500_000, 2_000_000

Stretches = Iterator[list[pd.DataFrame]]
"""Of each, the kept columns and the inputs."""


def score(shard: Shard) -> None:
    spec = JobSpec.model_validate(shard.spec())
    try:
        _Scorer(shard, spec).run()
    except Refusal as refusal:
        raise Refusal(redact(str(refusal), spec.sensitive)) from None


class _Scorer:
    def __init__(self, shard: Shard, spec: JobSpec) -> None:
        self._shard, self._spec = shard, spec
        self._source = shard.inputs / DATA / spec.source
        interface, predict = open_model(*(shard.inputs / one for one in (MODEL, STORES, SHELF)))
        self._predict: Predict = predict
        if spec.values:
            self._predict = lambda rows: predict([row | spec.values for row in rows])
        interface = interface.in_batches(spec.values)
        self._layout = Layout(interface, spec.keep, spec.intervals)
        self._takes, self._header = interface.takes, self._layout.header
        self._parts, self._left_out = Parts(shard.outputs), shard.outputs / "left-out"
        self._tally = Tally(scored=self._parts.rows, format="jsonl" if self._takes else "csv")
        # One image may take seconds.
        self._part_rows, self._sent = 1 if "boxes" in interface.fields else _FIRST_PART_ROWS, time.monotonic()

    def run(self) -> None:
        if self._parts.rows:
            print(f"Going on after {counted(self._parts.rows, 'row')}.", flush=True)
        write_atomically(self._parts.header, self._text([] if self._takes else [self._header]))
        if self._takes and (facts := self._layout.interface.capability):
            self._long_files(facts)
        elif self._takes:
            self._files(self._takes)
        else:
            with as_batch():
                self._table()
        print(f"Scored {counted(self._parts.rows, 'row')}.", flush=True)

    def _table(self) -> None:
        layout, spec, saved = self._layout, self._spec, self._parts.survey
        options = layout.reading(spec.options)
        with opened_sources(self._source, spec.most_bytes) as (name, sources):
            if not saved.exists():
                found = Survey.of(name, sources, options, lambda rows: self._tell(read=rows))
                write_atomically(saved, found.model_dump_json())
            survey = Survey.model_validate_json(saved.read_bytes())
            layout.kept_and_inputs(survey.sample(), options)
            self._begin(survey.rows, survey.problems)
            stretches: Stretches = (
                [frame.iloc[own] for frame in layout.kept_and_inputs(text, options, spec.in_utc)]
                for text, own in survey.stretches(sources, skip=self._parts.rows)
            )
            if layout.interface.together:
                stretches = self._as_one(survey, stretches)
            for kept, inputs in stretches:
                self._answer(kept, inputs)

    def _as_one(self, survey: Survey, stretches: Stretches) -> Stretches:
        """The file may be in any order, so an answer may depend on any of its rows."""
        most = min(_MOST_ROWS_TOGETHER, _MOST_CELLS_TOGETHER // len(self._layout.interface.inputs))
        if survey.rows > most:
            raise TooLarge(
                f"This model reads its rows together, up to {most:,}, and {survey.name} has {survey.rows:,}. "
                "Divide the file by series, or leave out its oldest rows."
            )
        if whole := [pd.concat(frames, ignore_index=True) for frames in zip(*stretches, strict=True)]:
            self._part_rows = survey.rows
            yield whole

    def _files(self, medium: Medium) -> None:
        with _opened_files(self._source, self._spec) as read:
            names, files, problems = files_in(read, medium)
            self._begin(len(names), problems)
            self._answer(names.iloc[self._parts.rows :], files.iloc[self._parts.rows :])

    def _long_files(self, facts: Facts) -> None:
        """One at a time, since each may take hours."""
        with opened_rows(self._source, self._spec, facts) as rows:
            self._begin(len(rows), ())
            lines, saved_at = list[list[object]](), time.monotonic()
            for done, found in enumerate(rows[self._parts.rows :], self._parts.rows + 1):
                with as_batch(partial(self._tell_share, done - 1), _TELL_S):
                    line = self._layout.about(found, self._predict)
                if isinstance(line, list):
                    lines.append(line)
                else:
                    self._leave_out(line)
                if time.monotonic() - saved_at > _PART_S or done == len(rows):
                    self._keep(done - self._parts.rows, self._text(lines), partly=0)
                    lines, saved_at = [], time.monotonic()
        if not any(file.stat().st_size for file in self._parts.files):
            raise Refusal(self._left_out.read_text(encoding="utf-8").partition("\n")[0])
        if self._left_out.exists():
            faults = list(dict.fromkeys(self._left_out.read_text(encoding="utf-8").splitlines()))
            more = [f"The job's log names all {len(faults):,} that were left out."] * (len(faults) > _NOTED)
            self._tell(notes=(*more, *(f"Left out {fault}" for fault in faults[:_NOTED])))

    def _leave_out(self, fault: str) -> None:
        print(f"Left out {fault}", flush=True)
        with self._left_out.open("a", encoding="utf-8") as file:
            print(fault, file=file)

    def _tell_share(self, scored: int, share: float) -> None:
        self._tell(scored=scored, partly=share)

    def _keep(self, rows: int, text: str, **news: object) -> None:
        self._parts.add(rows, text)
        self._tell(scored=self._parts.rows, **news)
        if time.monotonic() - self._sent > _SEND_EVERY_S:
            self._shard.mark_saved()
            self._sent = time.monotonic()

    def _begin(self, total: int, problems: Sequence[Problem]) -> None:
        self._tell(read=total, total=total, notes=tuple(problem.message for problem in problems))
        print(*self._tally.notes, f"{counted(total, 'row')} in all.", sep="\n", flush=True)

    def _answer(self, kept: pd.DataFrame, inputs: pd.DataFrame) -> None:
        done = 0
        while done < len(inputs):
            began, part = time.monotonic(), slice(done, done + self._part_rows)
            lines = list(self._layout.answered(self._predict, kept.iloc[part], inputs.iloc[part]))
            self._keep(len(lines), self._text(lines))
            done += len(lines)
            if time.monotonic() - began < _PART_S / 2 and len(lines) == self._part_rows:
                self._part_rows *= 2

    def _text(self, lines: Iterable[Sequence[object]]) -> str:
        write_lines(text := io.StringIO(), self._header, lines, as_json=bool(self._takes))
        return text.getvalue()

    def _tell(self, **news: object) -> None:
        self._tally = self._tally.model_copy(update=news)
        self._shard.set_details(self._tally.model_dump(mode="json"))
        self._shard.report(self._tally.scored + self._tally.partly, self._tally.total or None)


@contextmanager
def _opened_files(source: Path, spec: JobSpec) -> Iterator[LocalData]:
    if spec.stored_media:
        table = load_table(source)
        files = {md5: source.parent / MEDIA_FOLDER / md5 for md5 in table.frame[MD5]}
        sounds = table.frame.loc[is_read(table.frame, "audio"), [FILE, MD5]].to_numpy()
        yield LocalData(
            table, Goal(), files, too_long=[name for name, md5 in sounds if is_too_long(files[md5])]
        )
    else:
        with opened_media(source, spec.options) as read:
            yield read
