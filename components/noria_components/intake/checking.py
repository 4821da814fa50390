"""What stands between a set of images or sounds and a model, whatever its kind. No file is opened."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from noria_components.intake.layouts import why_no_kind
from noria_components.intake.samples import answers_in, is_read, samples_of
from noria_components.kinds.media import MediaKind, media_kind
from noria_components.kinds.traits import require_options, traits_of
from noria_components.labels.answers import Answer, Shape
from noria_components.labels.media_table import COPY_OF, FILE, LABEL, MD5, TOO_LONG
from noria_components.neural.samples import Sample
from noria_components.tables.checking import (
    LEAST_GROUPS,
    MAX_CLASSES,
    MIN_LABELLED_ROWS,
    RARE_CLASS_ROWS,
    class_options,
)
from noria_components.tables.schema import Goal, Problem, Severity, TableCheck
from noria_components.tables.table import Table
from noria_components.tables.wording import error, listed, note, quoted, warning
from noria_components.training.options import Options

# The commonest class against the rarest.
_UNEVEN = 10


def check_media(table: Table, items: pd.DataFrame, goal: Goal, options: Options) -> TableCheck:
    """What more labels could mend is a problem of the column `label`."""
    kind, answers = media_kind(goal.kind), answers_in(table, items)
    if kind is None:
        classes = Counter(mark.label for answer in answers for mark in answer or () if mark.label)
        found = [error(why_no_kind(table, items))]
    else:
        require_options(traits_of(kind.name), options)
        samples = samples_of(table, items, kind, Path)
        marks = (mark for one in samples for mark in one.marks if Shape.TEXT not in kind.shapes)
        classes = Counter(str(mark.label) for mark in marks)
        found = [*_errors(table, items, kind, samples)]
        found = found or [*_class_problems(kind, classes, samples), *class_options(goal, classes, options)]
        found += [*_split_problems(table, samples, goal)] if samples else []
        if not any(problem.severity is Severity.ERROR for problem in found):
            found += [one.model_copy(update={"column": LABEL}) for one in kind.check(samples, options)]
        found += [*_left_out(table, items, kind, samples, answers), *_copies(table, items, samples)]
    return TableCheck(
        rows=len(items),
        columns=table.columns,
        classes=dict(sorted(classes.items())),
        problems=tuple(sorted((*table.problems, *found), key=lambda one: list(Severity).index(one.severity))),
        kind=goal.kind,
        inputs=(FILE,),
        unlabelled=answers.count(None),
    )


def _errors(table: Table, items: pd.DataFrame, kind: MediaKind, samples: list[Sample]) -> Iterator[Problem]:
    if not is_read(table.frame, kind.reads).any():
        yield error(
            f"{table.name} holds no images, which {kind.name} needs."
            if kind.reads == "image"
            else f"{table.name} holds no sounds, which {kind.name} needs."
        )
    elif not any(one.marks for one in samples):
        yield error(f"No file is labelled for {kind.name}.\n{why_no_kind(table, items)}", LABEL)
    elif len(samples) < MIN_LABELLED_ROWS:
        yield error(
            f"{table.name} has too few labelled files to train on: {len(samples)}. "
            f"At least {MIN_LABELLED_ROWS} are needed.",
            LABEL,
        )


def _class_problems(kind: MediaKind, classes: Counter[str], samples: list[Sample]) -> Iterator[Problem]:
    if not classes:
        return
    (commonest, most), (rarest, least) = classes.most_common()[0], classes.most_common()[-1]
    if Shape.CLASS in kind.shapes and len(classes) == 1:
        yield error(f"All files have one class, {quoted(commonest)}. A model needs at least two.", LABEL)
    elif len(classes) > MAX_CLASSES or (Shape.CLASS in kind.shapes and len(classes) > 0.9 * len(samples)):
        yield error(
            f"Found {len(classes):,} classes in {len(samples):,} files, too many to learn (the limit is "
            f"{MAX_CLASSES:,}, and they must repeat). If they are transcripts, call their column text.",
            LABEL,
        )
    elif rare := sorted(name for name, count in classes.items() if count < RARE_CLASS_ROWS):
        message = f"Classes with fewer than {RARE_CLASS_ROWS} examples each: {listed(rare)}."
        yield warning(f"{message}\nThey are kept, but a model will seldom predict them.", LABEL)
    elif most > _UNEVEN * least:
        message = f"The classes are uneven: {quoted(commonest)} has {most:,} examples and {quoted(rarest)}"
        yield note(f"{message} {least:,}.", LABEL)
    learnt = {mark.label for one in samples if not one.is_test for mark in one.marks}
    if len(classes) <= MAX_CLASSES and (unlearnt := sorted(classes.keys() - learnt)):
        yield warning(
            f"Classes that only test files have, so no model learns them: {listed(unlearnt)}.", LABEL
        )


def _split_problems(table: Table, samples: list[Sample], goal: Goal) -> Iterator[Problem]:
    groups = len({one.group for one in samples})
    tested = sum(one.is_test for one in samples)
    if goal.group and groups < LEAST_GROUPS and not goal.own_test:
        yield error(
            f"{quoted(goal.group)} has too few groups to test and validate on: {groups}.\n"
            f"At least {LEAST_GROUPS} are needed.",
            LABEL,
        )
    elif not any(one.marks for one in samples if one.is_test):
        yield error("No test file has a label, so no model can be scored. Label more files.", LABEL)
    elif not any(one.marks for one in samples if not one.is_test):
        yield error(
            "Only test files have labels, so there is nothing to learn from. Label more files.", LABEL
        )
    elif goal.own_test:
        yield note(f"The test files are your own: {tested:,}.")
    if goal.group:
        yield note(
            f"{quoted(goal.group)} has {groups:,} groups. Each stays on one side of the test split.", LABEL
        )
        if loose := set(table.frame[FILE][table.frame[goal.group].isna()]) & {one.name for one in samples}:
            yield warning(f"Files without a group, each of which counts as one: {listed(sorted(loose))}.")


def _left_out(
    table: Table, items: pd.DataFrame, kind: MediaKind, samples: list[Sample], answers: list[Answer | None]
) -> Iterator[Problem]:
    names, read = table.frame[FILE], is_read(table.frame, kind.reads)
    long = read & items.get(TOO_LONG, False)
    labelled = pd.Series([answer is not None for answer in answers], items.index)
    unused = read & ~long & ~items["item"].isin([one.item for one in samples])
    if others := names[~read].tolist():
        yield warning(
            f"Training leaves out files of a type that {kind.name} does not read: {listed(others)}."
        )
    if sounds := names[long].tolist():
        yield warning(f"Training leaves out sounds of over five minutes: {listed(sounds)}.")
    if samples and (blank := int((unused & ~labelled).sum())):
        yield warning(
            f"Training leaves out the files without a label: {blank:,}. To have them labelled, use --label.",
            LABEL,
        )
    if samples and (unfit := names[unused & labelled].tolist()):
        yield warning(
            f"Training leaves out files that have no class or several: {listed(unfit)}."
            if Shape.CLASS in kind.shapes
            else f"Training leaves out files whose labels are for another kind: {listed(unfit)}."
        )


def _copies(table: Table, items: pd.DataFrame, samples: Sequence[Sample]) -> Iterator[Problem]:
    md5s, originals = table.frame[MD5], items.get(COPY_OF, table.frame[MD5])
    names, kept = table.frame[FILE], "Copies are kept, on the same side of the test split."
    if same := names[md5s.duplicated()].tolist():
        yield note(f"Files that are duplicates of others: {listed(same)}.\n{kept}")
    if alike := names[originals.duplicated() & ~md5s.duplicated()].tolist():
        yield note(f"Images that are others saved again or resized: {listed(alike)}.\n{kept}")
    original, copies = dict(zip(items["item"], originals, strict=True)), defaultdict(list)
    for one in samples:
        copies[original[one.item]].append(one)
    if torn := [one.name for some in copies.values() if len(set(map(_gist, some))) > 1 for one in some]:
        yield warning(f"Copies of one file have different labels: {listed(torn, 10)}. Correct them.")


def _gist(sample: Sample) -> tuple[tuple[str, str], ...]:
    """Without the places, which nobody draws twice alike."""
    return tuple(sorted((mark.label or "", mark.text or "") for mark in sample.marks))
