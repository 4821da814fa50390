"""The ways in and out: signing in, links that set a password, invitations, and the language."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from fastapi import APIRouter, Response

from noria.api.access import address_of, identity_of
from noria.portal.languages import LANGUAGES
from noria.portal.pages.visits import Anyone, Known, Visit
from noria.portal.words import N_
from noria_core.accounts.identity import Identity
from noria_core.errors import Refusal, Unauthenticated
from noria_core.settings import Service
from noria_pipelines.accounts import invitations, sessions
from noria_pipelines.accounts.records import Registration
from noria_pipelines.accounts.workspaces import workspace_names

router = APIRouter()
# Passwords are checked two at a time. A crowd that waits for that must not hold the threads of other pages.
_SIGNING_IN = ThreadPoolExecutor(4, "sign-in")


def destination(visit: Visit, wanted: str) -> str:
    """Only a page of this installation, so that a link to the sign-in page cannot lead elsewhere."""
    own = tuple(f"{visit.settings.link_to(service)}/" for service in Service)
    return wanted if re.match(r"/(?![/\\\s])", wanted) or wanted.startswith(own) else "/"


def enter(visit: Visit, secret: str, wanted: str = "/") -> Response:
    response = visit.go(destination(visit, wanted))
    life = int(sessions.SESSION_LIFE.total_seconds())
    response.set_cookie(
        visit.settings.session_cookie, secret, life, httponly=True, secure=visit.settings.uses_tls
    )
    return response


def new_password(visit: Visit) -> str:
    if visit.field("password") != visit.field("again"):
        raise Refusal("The two passwords differ.")
    return visit.field("password")


def _signed_in(visit: Visit) -> Identity | None:
    with suppress(Unauthenticated):
        return identity_of(visit.request)
    return None


@router.get("/")
def start(visit: Known) -> Response:
    workspace = visit.workspace(workspace_names(visit.identity))
    return visit.go(f"/w/{workspace}/") if workspace else visit.page("entry/no_workspace.html")


@router.get("/sign-in")
def sign_in_page(visit: Anyone, next: str = "/") -> Response:
    return visit.page("entry/sign_in.html", next=next, oidc=visit.settings.oidc_issuer)


@router.post("/sign-in")
async def sign_in(visit: Anyone) -> Response:
    given = visit.field("username"), visit.field("password"), address_of(visit.request)
    secret = await asyncio.wrap_future(_SIGNING_IN.submit(sessions.sign_in, visit.settings, *given))
    return enter(visit, secret, visit.field("next"))


@router.get("/sign-out")
def sign_out_page(visit: Known) -> Response:
    return visit.page("entry/sign_out.html")


@router.post("/sign-out")
def sign_out(visit: Known) -> Response:
    sessions.sign_out(visit.settings, visit.request.cookies.get(visit.settings.session_cookie, ""))
    response = visit.go("/sign-in", N_("You are signed out of the portal, Airflow, MLflow and Label Studio."))
    response.delete_cookie(visit.settings.session_cookie)
    return response


@router.get("/reset/{secret}")
def reset_page(visit: Anyone, secret: str) -> Response:
    return visit.page("entry/reset.html", username=sessions.account_of_link(visit.settings, secret))


@router.post("/reset/{secret}")
def reset(visit: Anyone, secret: str) -> Response:
    return enter(visit, sessions.redeem_link(visit.settings, secret, new_password(visit)))


@router.get("/join/{secret}")
def join_page(visit: Anyone, secret: str) -> Response:
    invitation = invitations.read_invitation(visit.settings, secret)
    return visit.page("entry/join.html", invitation=invitation, known=_signed_in(visit))


@router.post("/join/{secret}")
def register(visit: Anyone, secret: str) -> Response:
    new = visit.filled(Registration, password=new_password(visit))
    return enter(visit, invitations.register(visit.settings, secret, new))


@router.post("/join/{secret}/accept")
def accept(visit: Known, secret: str) -> Response:
    workspace = invitations.read_invitation(visit.settings, secret).workspace
    invitations.accept(visit.identity, secret)
    return visit.go(f"/w/{workspace}/")


@router.get("/language/{language}")
def choose_language(visit: Anyone, language: str, next: str = "/") -> Response:
    if language in LANGUAGES:
        visit.request.session["language"] = language
    return visit.go(destination(visit, next))
