"""Teaches one tree model to answer as an ensemble does. It needs the training rows, and not their labels."""

import time
from collections.abc import Iterator
from itertools import accumulate, takewhile
from pathlib import Path
from statistics import NormalDist

import numpy as np

from noria_components.optimising.method import Task, Variant
from noria_components.optimising.tables.source import Source
from noria_components.optimising.tables.student import Lessons, School, Student, row_seconds, scores_of
from noria_components.optimising.tables.variations import Variations
from noria_components.runtime.ensemble import Ensemble
from noria_components.runtime.manifest import CategoryStep, Interval, Matrix, Member, Output
from noria_components.runtime.routing import Router

# Each student's share of the time that the ensemble's members take for a row.
_SIZES = {"small": 1 / 10, "large": 1 / 3}
_LEAVES: tuple[int, ...] = (64, 256, 12)
_MOST_LESSONS, _MOST_CELLS, _LESSONS_A_ROW = 120_000, 10_000_000, 100
_FEWEST_EXAM_ROWS, _EXAM_ROWS, _ROWS_AT_ONCE = 100, 2000, 500
_LESSONS_SHARE, _USABLE_SHARE = 0.35, 0.9
_FILE = "distilled.txt"


class _Teacher:
    """Rows that repeat a training row are looked up, by the student too, so neither scores those here."""

    def __init__(self, source: Source) -> None:
        manifest = source.manifest.model_copy(update={"recall": None})
        routing, self._calibration = manifest.routing, manifest.calibration
        members = (
            Router(manifest, routing, source.files) if routing else Ensemble(manifest.members, source.files)
        )
        self.scores = members.scores

    def lessons(self, features: Matrix, deadline: float) -> Lessons:
        """For as many of the first rows as time allows."""
        parts: list[Matrix] = []
        for at in range(0, len(features), _ROWS_AT_ONCE):
            if parts and time.monotonic() > deadline:
                break
            parts.append(scores_of(self.scores, features[at : at + _ROWS_AT_ONCE]))
        scores = np.vstack(parts) * self._calibration.scale + (self._calibration.offset or 0.0)
        return Lessons(features[: len(scores)], scores)


def distil(task: Task) -> Iterator[Variant]:
    deadline = time.monotonic() + _USABLE_SHARE * task.left_s
    source = Source(task.folder, task.model.manifest)
    teacher = _Teacher(source)
    school, exam = _school(task, source, teacher)
    teacher_s, choices = row_seconds(teacher.scores, exam.features), _LEAVES
    for size, share in _SIZES.items():
        taught = {choices[0]: school.teach(choices[0], share * teacher_s, deadline)}
        for leaves in takewhile(lambda _: time.monotonic() < deadline, choices[1:]):
            taught[leaves] = school.teach(leaves, share * teacher_s, deadline)
        choices = (min(taught, key=lambda leaves: taught[leaves].departure),)
        yield Variant(_write(source, taught[choices[0]], exam, task.scratch / size), size)
        if time.monotonic() > deadline:
            return


def _school(task: Task, source: Source, teacher: _Teacher) -> tuple[School, Lessons]:
    """Also its exam, which no student learns from."""
    deadline, manifest = time.monotonic() + _LESSONS_SHARE * task.left_s, source.manifest
    starts = zip(manifest.preprocessing, accumulate(source.widths, initial=0), strict=False)
    coded = [start for step, start in starts if isinstance(step, CategoryStep)]
    most = min(_MOST_LESSONS, _MOST_CELLS // sum(source.widths), _LESSONS_A_ROW * len(task.train))
    real = source.features(task.train.rows(most // 2))
    variations = Variations(real, source.widths, coded, task.seed)
    held = task.validation.rows(_EXAM_ROWS)
    exam = teacher.lessons(
        source.features(held) if len(held) >= _FEWEST_EXAM_ROWS else variations.draw(_EXAM_ROWS), deadline
    )
    lessons = teacher.lessons(np.vstack((real, variations.draw(most - len(real)))), deadline)
    # A teacher that never gives a negative number should not have a student that does.
    log_link = all(member.output.link == "exp" for member in manifest.all_members)
    return School(lessons, exam, coded, bool(manifest.classes), log_link), exam


def _write(source: Source, student: Student, exam: Lessons, folder: Path) -> Path:
    """The student learnt calibrated scores, so its output undoes the calibration that the folder keeps."""
    calibration, interval = source.manifest.calibration, source.manifest.interval
    offset = (np.array(student.output.offset) - (calibration.offset or 0.0)) / calibration.scale
    output = Output(
        offset=tuple(offset), scale=student.output.scale / calibration.scale, link=student.output.link
    )
    member = Member(algorithm="lightgbm", weight=1.0, format="trees", file=_FILE, output=output)
    if interval:
        interval = _widened(interval, student.scores(exam.features)[:, 0], exam.scores[:, 0])
    return source.write(folder, {_FILE: student.text}, members=(member,), routing=None, interval=interval)


def _widened(interval: Interval, values: Matrix, teachers: Matrix) -> Interval:
    """The student's error is the teacher's and its own departure, which add up as variances do."""
    bands, count = np.searchsorted(interval.edges, values, side="right"), len(interval.below)
    squares = (values - teachers) ** 2
    # The mean counts as one more row, for a band that has none.
    squares = (np.bincount(bands, squares, count) + squares.mean()) / (
        np.bincount(bands, minlength=count) + 1
    )
    more = NormalDist().inv_cdf((1 + interval.coverage) / 2) * np.sqrt(squares)
    margins = {side: tuple(np.hypot(getattr(interval, side), more).tolist()) for side in ("below", "above")}
    return interval.model_copy(update=margins)
