"""One request for a page: who asks, what their form holds, and the ways to answer."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData

from noria.api.access import csrf_token, identity_of, require_csrf_token, settings_of
from noria.portal.hardening import framed_by
from noria.portal.languages import language_of
from noria.portal.templating import environment_of
from noria_core.accounts.guard import SAFE_METHODS, require_own_origin
from noria_core.accounts.identity import Identity
from noria_core.alerts import standing_alerts
from noria_core.context import Context
from noria_core.errors import Refusal
from noria_core.records import Input
from noria_core.settings import Service, Settings
from noria_pipelines.accounts.workspaces import workspace_names
from noria_pipelines.market.presence import note_visit
from noria_pipelines.registry.links import models_page
from noria_pipelines.runs.airflow import dag_page
from noria_pipelines.shelves.lookup import has_shelf

Filled = TypeVar("Filled", bound=Input)
# A table's form has a field for each column.
MOST_FIELDS = 10_000
EMBEDDED = "/embedded"


@dataclass(frozen=True)
class Visit:
    request: Request
    form: FormData

    @property
    def settings(self) -> Settings:
        return settings_of(self.request)

    @property
    def is_partial(self) -> bool:
        """htmx asks, and keeps only a part of the answer."""
        return "hx-request" in self.request.headers

    @property
    def is_embedded(self) -> bool:
        return str(self.request.scope["path"]).startswith(f"{EMBEDDED}/")

    def field(self, name: str) -> str:
        return str(self.form.get(name, ""))

    def fields(self, name: str) -> list[str]:
        return list(map(str, self.form.getlist(name)))

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.field(name).splitlines() if line.strip()]

    def filled(self, record: type[Filled], **more: object) -> Filled:
        """The record, from the form's fields of the same names. One that was left empty takes its default."""
        return record.parse({name: self.field(name) for name in record.model_fields} | more)

    def changed(self, record: type[Filled], **more: object) -> Filled:
        """As `filled`, but a description that was emptied becomes empty."""
        given = self.filled(record, **more).model_dump()
        return record.checked(given | {"description": self.field("description")})

    def query(self, record: type[Filled], **more: object) -> Filled:
        return record.parse(
            {name: self.request.query_params.get(name) for name in record.model_fields} | more
        )

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        message = None if self.is_partial else self.request.scope.get("session", {}).pop("message", None)
        # `root` begins the links that stay inside Airflow's frame.
        place = {"root": EMBEDDED if self.is_embedded else "", "embedded": self.is_embedded}
        place["portal"] = self.settings.link_to(Service.PORTAL)
        response = self.fragment(template, status, message=message, **self._frame() | place | values)
        if self.is_embedded:
            response.headers.update(framed_by(self.settings.link_to(Service.AIRFLOW)))
        return response

    def fragment(self, template: str, status: int = 200, **values: Any) -> Response:
        source = environment_of(language_of(self.request)).get_template(template)
        return HTMLResponse(
            source.render(request=self.request, csrf=csrf_token(self.request), **values), status
        )

    def go(self, url: str, message: str | None = None) -> Response:
        """On to another page, which shows the message."""
        if message:
            self.request.session["message"] = message
        if self.is_partial:
            return Response(headers={"HX-Redirect": RedirectResponse(url).headers["location"]})
        return RedirectResponse(url, 303)

    def _frame(self) -> dict[str, Any]:
        return {"identity": None}


@dataclass(frozen=True)
class KnownVisit(Visit):
    identity: Identity

    def workspace(self, among: dict[str, str]) -> str | None:
        """The one that they were in last."""
        last = self.request.scope.get("session", {}).get("workspace")
        return str(last) if last in among else next(iter(self.identity.roles or among), None)

    def _frame(self) -> dict[str, Any]:
        workspaces = workspace_names(self.identity)
        frame = {"identity": self.identity, "workspaces": workspaces, "workspace": None, "may": (), "w": ""}
        frame["platform_alerts"] = (
            standing_alerts(self.settings.paths) if self.identity.platform_admin else {}
        )
        if (code := self.workspace(workspaces)) is None:
            return frame
        context = Context(self.settings, self.identity.username, code)
        tools = {
            "airflow": dag_page(context),
            "mlflow": models_page(context),
            "label_studio": f"{self.settings.link_to(Service.LABEL_STUDIO)}/projects/",
        }
        return frame | {
            "workspace": code,
            "may": self.identity.permissions_in(code),
            "w": f"/w/{code}",
            "tools": tools,
        }


@dataclass(frozen=True)
class MemberVisit(KnownVisit):
    context: Context

    def workspace(self, among: dict[str, str]) -> str:
        return self.context.workspace

    def _frame(self) -> dict[str, Any]:
        return super()._frame() | {"has_shelf": partial(has_shelf, self.context)}

    def to(self, path: str, message: str | None = None) -> Response:
        return self.go(f"/w/{self.context.workspace}/{path}", message)


async def _form(request: Request) -> FormData:
    if request.method in SAFE_METHODS:
        return FormData()
    require_own_origin(settings_of(request), request)
    form = await request.form(max_files=0, max_fields=MOST_FIELDS)
    if any("\0" in str(value) for _, value in form.multi_items()):
        raise Refusal("The form holds a character that is not text.")
    return form


def _anyone(request: Request, form: Annotated[FormData, Depends(_form)]) -> Visit:
    return Visit(request, form)


def _known(request: Request, form: Annotated[FormData, Depends(_form)]) -> KnownVisit:
    identity = identity_of(request)
    if request.method not in SAFE_METHODS:
        require_csrf_token(request, str(form.get("csrf", "")))
    return KnownVisit(request, form, identity)


def _admin(visit: Annotated[KnownVisit, Depends(_known)]) -> KnownVisit:
    visit.identity.require_platform_admin()
    return visit


def _member(visit: Annotated[KnownVisit, Depends(_known)], workspace: str) -> MemberVisit:
    context = visit.identity.enter(workspace)
    note_visit(context)
    if visit.request.session.get("workspace") != workspace:
        visit.request.session["workspace"] = workspace
    return MemberVisit(visit.request, visit.form, visit.identity, context)


Anyone = Annotated[Visit, Depends(_anyone)]
Known = Annotated[KnownVisit, Depends(_known)]
Admin = Annotated[KnownVisit, Depends(_admin)]
Member = Annotated[MemberVisit, Depends(_member)]
