"""What a check yields, and how its faults become findings."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from noria_components.checkup.findings import cause_of
from noria_pipelines.upkeep.records import Finding, Store

Thing = TypeVar("Thing")


@dataclass(frozen=True)
class Fault:
    subject: str
    problem: str
    remedy: str
    mend: Callable[[], object] | None = None
    """It is called before the check goes on, and so under the locks that the check holds."""


def examine(
    store: Store, workspace: str | None, check: Callable[[], Iterator[Fault]], *, mend: bool
) -> list[Finding]:
    """A fault counts as mended only if a second look finds nothing wrong with its subject."""
    first = list(_findings(store, workspace, check, mend=mend))
    if not (mend and any(one.mendable for one in first)):
        return first
    left = list(_findings(store, workspace, check, mend=False))
    failed = {(one.subject, one.problem): one for one in first if not one.mendable}
    still = {one.subject for one in left}
    mended = [one for one in first if one.mendable and not {one.subject, store} & still]
    return [
        *(one.model_copy(update={"mended": True}) for one in mended),
        *(failed.get((one.subject, one.problem), one) for one in left),
    ]


def lasting(look: Callable[[], set[Thing]], patience_s: float) -> set[Thing]:
    """What every look finds for this long. Stores that follow each other differ for a moment."""
    found, deadline = look(), time.monotonic() + patience_s
    while found and time.monotonic() < deadline:
        time.sleep(0.5)
        found &= look()
    return found


def _findings(
    store: Store, workspace: str | None, check: Callable[[], Iterator[Fault]], *, mend: bool
) -> Iterator[Finding]:
    def finding(fault: Fault) -> Finding:
        words = {"subject": fault.subject, "problem": fault.problem, "remedy": fault.remedy}
        return Finding(store=store, workspace=workspace, mendable=bool(fault.mend), **words)

    try:
        for fault in check():
            yield finding(_tried(fault) if mend else fault)
    except Exception as error:
        problem = f"It could not be compared: {cause_of(error)}."
        yield finding(Fault(store, problem, "See `noria status`, and verify again."))


def _tried(fault: Fault) -> Fault:
    try:
        if fault.mend:
            fault.mend()
    except Exception as error:
        return Fault(fault.subject, fault.problem, f"Mending it failed: {cause_of(error)}.")
    return fault
