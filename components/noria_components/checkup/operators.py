"""Compares one back end's values with its judge's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from noria_components.checkup.backends import Backend, HandedBack
from noria_components.checkup.cases import FAMILIES, Array, Case
from noria_components.checkup.examiner import Examiner, Fault, Hang
from noria_components.checkup.findings import Check, Finding, cause_of

# Of the largest value. float32 in another order stays below 1e-5, and half precision does not reach this.
TOLERANCE = 1e-4


def examine_backend(examiner: Examiner, backend: Backend) -> Iterator[Finding]:
    for family in FAMILIES:
        check = Check(subject=backend.name, name=family)
        try:
            yield examiner.ask(partial(compare, backend, check))
        except Hang as hang:
            yield check.failed(f"{hang}, so its other operators were not tried", backend.mend)
            return
        except Fault as fault:
            yield check.failed(str(fault), backend.mend)


def compare(backend: Backend, check: Check) -> Finding:
    right, wrong, on_cpu = {}, [], []
    for case in FAMILIES[check.name]:
        try:
            if (values := backend.compute(case)) is not None:
                right[case.name] = _error(case, values, backend.judge)
        except HandedBack:
            on_cpu.append(case.name)
        except Exception as error:
            wrong.append(f"{case.name}: {cause_of(error)}")
    if wrong:
        finding = check.failed("; ".join(wrong), backend.mend)
    elif right:
        worst = max(right.values())
        closeness = f"within {worst:.0e} of" if worst else "equal to"
        finding = check.passed(f"{', '.join(right)}: {closeness} {backend.judge.name}")
    else:
        finding = check.absent("it runs none of these itself")
    return finding.model_copy(update={"on_cpu": tuple(on_cpu)})


def _error(case: Case, values: Array, judge: Backend) -> float:
    expected = np.asarray(judge.compute(case))
    if values.shape != expected.shape:
        raise ValueError(f"its shape is {values.shape}, and {judge.name} gives {expected.shape}")
    values, expected = case.summary(values), case.summary(expected)
    error = float(np.abs(values - expected).max() / np.abs(expected).max())
    # Written so that NaN fails.
    if not error <= TOLERANCE:
        raise ValueError(f"it is off by {error:.1e} from {judge.name}, where {TOLERANCE:.0e} is allowed")
    return error
