"""A shard's token: it opens its job's part of the artefact store, until its grant ends."""

import hmac

from noria_core.accounts.identity import known_secrets
from noria_core.context import transaction
from noria_core.database.tables import Grant, Job
from noria_core.errors import Unauthenticated
from noria_core.jobs.access import Access
from noria_core.jobs.folders import dataset_folder, job_folder
from noria_core.jobs.queue import request_of
from noria_core.jobs.records import Teamwork
from noria_core.settings import Settings


def grant_token(settings: Settings, grant: int | str) -> str:
    key = known_secrets(settings.paths).grant_key.encode()
    return f"{grant}.{hmac.new(key, str(grant).encode(), 'sha256').hexdigest()}"


def open_grant(settings: Settings, token: str) -> Access:
    number = token.partition(".")[0]
    if not hmac.compare_digest(token.encode(), grant_token(settings, number).encode()):
        raise Unauthenticated("This is not the token of a job.")
    with transaction(settings, writing=False) as session:
        grant = session.get(Grant, int(number))
        if grant is None or grant.ended_at:
            raise Unauthenticated("This shard no longer holds its slot.")
        request = request_of(session.get_one(Job, grant.job_id))
    workspace = settings.paths.workspace(grant.workspace)
    return Access(
        job=job_folder(workspace, request.key),
        number=grant.number,
        checkpoint=0 if request.teamwork is Teamwork.TOGETHER else grant.number,
        datasets={copy: dataset_folder(workspace, copy) for copy in request.datasets.values()},
    )
