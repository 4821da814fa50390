"""The jobs that have not ended, kept in memory. Only people's changes have to be read again."""

from itertools import islice

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.database.tables import Job
from noria_core.jobs.records import LIVE
from noria_plugins.scheduler.lifecycle import LiveJob

_IDS_AT_ONCE = 500


class Books:
    """They belong to one session, and are void once one of its transactions has failed."""

    def __init__(self) -> None:
        self.jobs: dict[int, LiveJob] = {}
        self._revisions: dict[int, int] = {}

    def catch_up(self, session: Session) -> list[LiveJob]:
        """Read the jobs that are new or changed, and return them."""
        is_live = Job.state.in_(LIVE)
        sums = session.execute(select(func.count(), func.coalesce(func.sum(Job.revision), 0)).where(is_live))
        if tuple(sums.one()) == (len(self._revisions), sum(self._revisions.values())):
            return []
        found = session.execute(select(Job.id, Job.revision).where(is_live))
        stale = iter(sorted(job for job, revision in found if self._revisions.get(job) != revision))
        changed = []
        while ids := list(islice(stale, _IDS_AT_ONCE)):
            query = select(Job).where(Job.id.in_(ids)).order_by(Job.id)
            for row in session.scalars(query.execution_options(populate_existing=True)):
                self.jobs[row.id], self._revisions[row.id] = LiveJob(row), row.revision
                changed.append(self.jobs[row.id])
        return changed

    def close(self, job: LiveJob) -> None:
        del self.jobs[job.row.id], self._revisions[job.row.id]
