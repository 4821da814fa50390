"""Registering, showing, changing and deleting sources."""

import shutil

from sqlalchemy import delete, or_, select
from sqlalchemy.exc import IntegrityError

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Landing, Relay, Source, User
from noria_core.database.tables.sources import SourceKind
from noria_core.errors import Conflict, Forbidden, Refusal
from noria_core.files import write_atomically
from noria_core.names import code_of
from noria_core.paging import Page, Paging, Search
from noria_core.secrets import ADMIN_USER
from noria_pipelines.sources import lookup
from noria_pipelines.sources.addresses import kind_of, require_complete, split_secret
from noria_pipelines.sources.records import LandingView, NewSource, SourceChange, SourceView, Spec

# The position means nothing under another value of these.
_FIXED = ("cursor", "stream")


@needs(Permission.EDIT)
def add_source(context: Context, new: NewSource) -> SourceView:
    kind = kind_of(new.address)
    _require_trusted(context, kind)
    spec, secret = _settled(context, kind, Spec(), new)
    source = Source(workspace=context.workspace, code=code_of(new.name), kind=kind, created_by=context.actor)
    source.spec = spec.model_dump(mode="json")
    try:
        with context.writing() as session:
            session.add(source)
            session.flush()
            # Before the portal can see the source, or its first pull might lack the secret.
            _keep_secret(context, source, secret)
    except IntegrityError:
        raise Conflict(f'There is a source "{code_of(new.name)}" already. Choose another name.') from None
    context.audit("source.created", source.code, kind=kind, address=spec.address, out=spec.out)
    return _view(context, context.get(Source, source.id))


@needs(Permission.EDIT)
def change_source(context: Context, name: str, change: SourceChange) -> SourceView:
    """Files that were left out are read again, and a source that has failed is tried without its rest."""
    source = lookup.get_source(context, name)
    _require_trusted(context, source.kind)
    with lookup.source_lock(context, source):
        before = lookup.spec_of(source := context.get(Source, source.id))
        spec, secret = _settled(context, source.kind, before, change)
        changed = [field for field, value in spec if value != getattr(before, field)]
        if source.landings and (fixed := [one for one in changed if one in _FIXED]):
            raise Conflict(f'Records have landed, so "{fixed[0]}" cannot change. Add a new source.')
        _keep_secret(context, source, secret)
        with context.writing() as session:
            session.execute(
                delete(Landing).filter_by(source_id=source.id).where(Landing.problem.is_not(None))
            )
        source = context.update(source, spec=spec.model_dump(mode="json"), problem=None)
    context.audit("source.changed", source.code, fields=changed + ["secret"] * bool(secret))
    return _view(context, source)


@needs(Permission.DELETE)
def delete_source(context: Context, name: str) -> None:
    """With Noria's copy of its records. Nothing outside is touched."""
    source = lookup.get_source(context, name)
    _require_trusted(context, source.kind)
    using = or_(Relay.source_id == source.id, Relay.sink_id == source.id)
    lookup.require_no_relays(context, source.code, using)
    with lookup.source_lock(context, source):
        try:
            with context.writing() as session:
                session.execute(delete(Source).filter_by(id=source.id))
        except IntegrityError:
            raise Conflict(f'A feed reads "{source.code}". Change or delete that first.') from None
        shutil.rmtree(lookup.parts_folder(context, source), ignore_errors=True)
        lookup.secret_file(context, source).unlink(missing_ok=True)
    context.audit("source.deleted", source.code)


@needs(Permission.READ)
def list_sources(context: Context, search: Search) -> Page[SourceView]:
    query = context.select(Source).where(search.within(Source.code)).order_by(Source.code)
    with context.reading() as session:
        return search.of(session, query, lambda source: _view(context, source))


@needs(Permission.READ)
def describe_source(context: Context, name: str) -> SourceView:
    return _view(context, lookup.get_source(context, name))


@needs(Permission.READ)
def list_landings(context: Context, name: str, paging: Paging) -> Page[LandingView]:
    query = lookup.landings_of(context, lookup.get_source(context, name)).order_by(Landing.number.desc())
    with context.reading() as session:
        return paging.of(session, query, _landing_view)


def _settled(context: Context, kind: SourceKind, before: Spec, change: SourceChange) -> tuple[Spec, str]:
    given = dict(before) | change.model_dump(exclude_unset=True, include=set(Spec.model_fields))
    address, password = split_secret(given["address"])
    if kind_of(address) is not kind:
        raise Refusal("That address is of another kind. Add a new source.")
    require_complete(context, kind, spec := Spec(**given | {"address": address}))
    return spec, change.secret or password


def _keep_secret(context: Context, source: Source, secret: str) -> None:
    if secret:
        write_atomically(lookup.secret_file(context, source), secret)


def _require_trusted(context: Context, kind: SourceKind) -> None:
    if kind is not SourceKind.PUSH and context.actor != ADMIN_USER:
        with context.reading() as session:
            if not session.scalar(select(User.platform_admin).filter_by(username=context.actor)):
                raise Forbidden("Only a platform admin may do this for a source that has an address.")


def _view(context: Context, source: Source) -> SourceView:
    broken = lookup.landings_of(context, source).where(Landing.problem.is_not(None)).order_by(Landing.number)
    return SourceView(
        **{name: getattr(source, name) for name in SourceView.model_fields if name != "broken"},
        broken=tuple(map(_landing_view, context.all(broken.limit(20)))),
    )


def _landing_view(landing: Landing) -> LandingView:
    return LandingView.model_validate(landing, from_attributes=True)
