"""How a shard's run ended."""

import os
import signal
from dataclasses import dataclass

from noria_core.jobs.folders import ShardFolder
from noria_core.jobs.regular import read_regular
from noria_core.nodes.records import Outcome

_LONGEST_REASON = 2000


@dataclass
class Exit:
    status: int = 0
    """Negative for a signal."""
    notice: str | None = None
    """The reason, if it was told to stop."""
    signalled: bool = False
    excess: str | None = None
    output: str = ""


def judge(ended: Exit, files: ShardFolder) -> tuple[Outcome, str]:
    if ended.excess:
        return Outcome.FAILED, ended.excess
    if (refusal := read_regular(files.refusal, 4 * _LONGEST_REASON)) is not None:
        return Outcome.REFUSED, printable(refusal.decode(errors="replace")) or "it refused its inputs"
    if os.path.lexists(files.heard) or (ended.notice is not None and (ended.status or ended.signalled)):
        return Outcome.YIELDED, ended.notice or "another shard of its job was told to stop"
    return (Outcome.FAILED, describe(ended.status)) if ended.status else (Outcome.SUCCEEDED, "")


def describe(status: int) -> str:
    if status > 0:
        return f"it exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"it was killed by {names.get(-status, f'signal {-status}')}"


def printable(text: str) -> str:
    """Safe for a database and a terminal."""
    return "".join(c for c in text[:_LONGEST_REASON] if c.isprintable() or c == "\n").strip()
