"""Signs Noria's accounts in. The portal is asked on every request, so a change there counts at once."""

import json
import os
from collections.abc import Callable
from hmac import compare_digest
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from django.contrib.auth import get_user_model
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from noria_rules import narrow, permits, without_strangers
from organizations.models import Organization
from ranged_fileresponse import RangedFileResponse

_PORTAL = urlsplit(os.environ["NORIA_PORTAL_URL"]).netloc
_PORTAL_LINK, _OWN_LINK = os.environ["NORIA_PORTAL_LINK"], os.environ["NORIA_OWN_LINK"]
_SERVICE = f"Token {os.environ['LABEL_STUDIO_USER_TOKEN']}".encode()
# An item that was handed out while `public_url` was set keeps its prefix, in a restored copy too.
_MEDIA = ("/noria/media/", "/label-studio/noria/media/")
_COOKIE = os.environ["NORIA_SESSION_COOKIE"]


class NoriaAccounts:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Label Studio adds a missing slash by running the whole chain again on the same request.
        if not hasattr(request, "noria") and (refusal := _sign_in(request)):
            return refusal
        if not request.noria:
            return self._get_response(request)
        request.user = request.noria_user
        if request.path_info.rstrip("/") == "/logout":
            return HttpResponseRedirect(f"{_PORTAL_LINK}/sign-out")
        if request.path_info.startswith(_MEDIA):
            return _media(request)
        # That view fetches from GitHub, and has no switch.
        if request.path_info.startswith("/heidi-tips"):
            return JsonResponse({})
        return without_strangers(request, self._get_response(request))

    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: Any) -> HttpResponse | None:
        if not request.noria:
            return None
        if not permits(request, kwargs):
            return _refusal(403, "Your role does not allow this in Label Studio.")
        narrow(request)
        return None


def is_noria(request: HttpRequest) -> bool:
    return compare_digest(request.headers.get("Authorization", "").encode(), _SERVICE)


def _sign_in(request: HttpRequest) -> HttpResponse | None:
    request.noria = None
    if is_noria(request) or request.path_info.rstrip("/") == "/health":
        return None
    # Label Studio's SDK sends a token under the scheme "Token".
    token = request.META.pop("HTTP_AUTHORIZATION", "").partition(" ")[2]
    if not token and not _is_own_origin(request):
        return _refusal(403, "This request came from another site.")
    request.noria_token = token or request.COOKIES.get(_COOKIE, "")
    status, answer = _ask_portal(request.noria_token)
    if status == 401 and "text/html" in request.headers.get("Accept", ""):
        here = _OWN_LINK + request.get_full_path_info()
        return HttpResponseRedirect(f"{_PORTAL_LINK}/sign-in?{urlencode({'next': here})}")
    if status != 200:
        return _refusal(status, answer["detail"])
    request.noria, request.noria_user = answer, _user(answer["email"], answer["name"])
    return None


def _is_own_origin(request: HttpRequest) -> bool:
    origin = request.headers.get("Origin")
    if origin is None:
        return request.method in ("GET", "HEAD") or _COOKIE not in request.COOKIES
    return origin in (f"http://{request.get_host()}", "{0.scheme}://{0.netloc}".format(urlsplit(_OWN_LINK)))


def _media(request: HttpRequest) -> HttpResponse:
    """The portal says whether this item is theirs, and where its file is. A canvas needs it from here."""
    ticket = request.path_info.partition(_MEDIA[0])[2]
    status, answer = _ask_portal(request.noria_token, f"/media/{quote(ticket)}")
    if status != 200:
        return _refusal(status, answer["detail"])
    response = RangedFileResponse(request, Path(answer["path"]).open("rb"), content_type=answer["type"])  # noqa: SIM115
    response["Cache-Control"] = "private, max-age=3600"
    del response["Content-Disposition"]
    return response


def _ask_portal(token: str, about: str = "") -> tuple[int, Any]:
    if not (token and token.isascii() and token.isprintable()):
        return 401, {"detail": "Sign in, or send one of Noria's tokens."}
    portal = HTTPConnection(_PORTAL, timeout=60)
    try:
        portal.request("GET", f"/internal/label-studio{about}", headers={"Authorization": f"Bearer {token}"})
        answer = portal.getresponse()
        return answer.status, json.load(answer)
    except OSError:
        return 503, {"detail": "Noria's portal does not answer, so nobody can be signed in."}
    finally:
        portal.close()


def _user(email: str, name: str) -> Any:
    users = get_user_model().objects
    if (user := users.filter(email=email).first()) is None:
        with transaction.atomic():
            organization = Organization.objects.first()
            fields = {"username": email, "active_organization": organization, "allow_newsletters": False}
            user, _ = users.get_or_create(email=email, defaults=fields)
            organization.add_user(user)
    if user.first_name != name:
        user.first_name = name
        user.save(update_fields=["first_name"])
    return user


def _refusal(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
