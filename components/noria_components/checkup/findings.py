"""What a check found."""

from enum import StrEnum

from noria_core.records import Record


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ABSENT = "absent"


class Finding(Record):
    subject: str
    """The machine, the installation, or one back end."""
    check: str
    outcome: Outcome
    detail: str
    mend: str = ""
    on_cpu: tuple[str, ...] = ()
    """Operators that a provider lacks, and that the CPU runs in its place."""


class Check(Record):
    subject: str
    name: str

    def passed(self, detail: str) -> Finding:
        return self._found(Outcome.PASSED, detail)

    def absent(self, detail: str) -> Finding:
        return self._found(Outcome.ABSENT, detail)

    def failed(self, detail: str, mend: str) -> Finding:
        return self._found(Outcome.FAILED, detail, mend)

    def _found(self, outcome: Outcome, detail: str, mend: str = "") -> Finding:
        return Finding(subject=self.subject, check=self.name, outcome=outcome, detail=detail, mend=mend)


def cause_of(error: BaseException) -> str:
    """On one line. Native libraries put pages into a message."""
    return " ".join(str(error).split())[:400].rstrip(".") or type(error).__name__
