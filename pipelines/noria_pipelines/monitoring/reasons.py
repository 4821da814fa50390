"""Which alarms a version's latest windows call for, and in what words. No reason quotes a cell."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from noria_components.drift.records import Accuracy, Aspect, Findings, Shift
from noria_components.tables.wording import listed
from noria_core.context import Context
from noria_core.database.tables import Window
from noria_core.database.tables.monitoring import AlarmKind

# An episode ends after so many quiet windows in a row.
_QUIET = 3


def reasons_of(context: Context, scene_id: int, version: int, fresh: int) -> dict[AlarmKind, str]:
    """Each of the `fresh` newest windows counts, however many quiet ones follow it."""
    newest = context.select(Window).filter_by(scene_id=scene_id).order_by(Window.id.desc())
    with_truth = newest.where(Window.accuracy.is_not(None))
    latest, known = (
        list(takewhile(lambda one: one.version == version, context.all(query.limit(max(fresh, _QUIET)))))
        for query in (newest, with_truth)
    )
    return dict((*_of_findings(latest), *_of_accuracy(known)))


def _of_findings(windows: Sequence[Window]) -> Iterator[tuple[AlarmKind, str]]:
    for window in reversed(windows):
        found = Findings(**window.findings)
        if found.drifted:
            yield AlarmKind.DRIFT, _drift(window.number, found.drifted)
        if broken := [name for one in found.violations if one.critical for name in one.columns]:
            names = listed(list(dict.fromkeys(broken)))
            yield AlarmKind.CONTRACT, f"Window {window.number} breaks critical rules on {names}."


def _of_accuracy(windows: Sequence[Window]) -> Iterator[tuple[AlarmKind, str]]:
    for window in reversed(windows):
        if (one := Accuracy(**window.accuracy or {})).dropped:
            score, tested = f"{one.metric} {one.value:.4g}", f"{one.tested:.4g}"
            yield (
                AlarmKind.ACCURACY,
                f"Window {window.number} has {score}, against {tested} on the test rows.",
            )


def _drift(number: int, shifts: Sequence[Shift]) -> str:
    inputs = listed(list(dict.fromkeys(one.name for one in shifts if one.aspect is not Aspect.OUTPUT)))
    most = f"{shifts[0].distance:.0%}"
    if not inputs:
        return f"In window {number}, the answers have drifted by up to {most}."
    if any(one.aspect is Aspect.OUTPUT for one in shifts):
        return f"In window {number}, the answers and the inputs {inputs} have drifted by up to {most}."
    return f"In window {number}, the inputs {inputs} have drifted by up to {most}."
