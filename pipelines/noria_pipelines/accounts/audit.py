"""Reading the audit log. Each use case writes its own entry."""

from sqlalchemy import ColumnElement, select

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.tables import AuditEntry
from noria_core.paging import Page, Search
from noria_core.settings import Settings
from noria_pipelines.accounts.records import AuditView


@needs(Permission.AUDIT)
def workspace_log(context: Context, search: Search) -> Page[AuditView]:
    return _log(context.settings, search, AuditEntry.workspace == context.workspace)


def platform_log(identity: Identity, search: Search) -> Page[AuditView]:
    identity.require_platform_admin()
    return _log(identity.settings, search)


def _log(settings: Settings, search: Search, *which: ColumnElement[bool]) -> Page[AuditView]:
    query = select(AuditEntry).where(
        *which, search.within(AuditEntry.actor, AuditEntry.action, AuditEntry.subject)
    )
    with transaction(settings, writing=False) as session:
        return search.of(
            session,
            query.order_by(AuditEntry.id.desc()),
            lambda row: AuditView.model_validate(row, from_attributes=True),
        )
