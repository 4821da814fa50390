"""What people may do in Label Studio, whose community edition lets anyone who is signed in do anything.

Each person has projects of their own, so items and answers are kept apart by keeping projects apart.
A route that is not listed is refused: imports, exports, storages, webhooks, and every change to a project.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from data_manager.models import View
from django.http import HttpRequest, HttpResponse
from tasks.models import Annotation, AnnotationDraft, Task

Rule = Callable[[HttpRequest, Any], bool]
_READ = ("GET", "HEAD")
_PROJECT_LISTS = re.compile(r"/api/projects(/counts)?/?")
_SCRIPTS = r"/(static|react-app|dm|label-studio-frontend)/.*|/(sw|sw-fallback)\.js|/favicon\.ico|/api/version"


def permits(request: HttpRequest, found: dict[str, Any]) -> bool:
    path = request.path_info.rstrip("/")
    rule = next(
        (rule for methods, route, rule in _ROUTES if request.method in methods and route.fullmatch(path)),
        None,
    )
    try:
        return bool(rule and _names_nothing_else(request, found.get("pk")) and rule(request, found.get("pk")))
    except (ValueError, TypeError, OverflowError):
        return False  # An id that is no number, or a body that is not a JSON object.


def narrow(request: HttpRequest) -> None:
    if _PROJECT_LISTS.fullmatch(request.path_info):
        theirs = set(map(str, request.noria["projects" if request.GET.get("ids") else "open_projects"]))
        request.GET = request.GET.copy()
        asked = set(request.GET["ids"].split(",")) if request.GET.get("ids") else theirs
        request.GET["ids"] = ",".join(asked & theirs) or "0"


def without_strangers(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    if request.path_info.rstrip("/") == "/api/users" and response.status_code == 200:
        people = json.loads(response.content)
        response.content = json.dumps([one for one in people if one["email"] == request.noria["email"]])
        response["Content-Length"] = len(response.content)
    return response


def _body(request: HttpRequest) -> dict[str, Any]:
    """Only JSON is taken, so that nothing can reach Label Studio in a form that was not checked."""
    if request.body and request.content_type != "application/json":
        raise ValueError(request.content_type)
    return dict(json.loads(request.body or b"{}"))


def _values(request: HttpRequest, name: str) -> list[int]:
    return [int(value) for value in (*request.GET.getlist(name), _body(request).get(name)) if value]


def _project_of(table: Any, pk: object, field: str = "project_id") -> int | None:
    project: int | None = table.objects.filter(pk=pk).values_list(field, flat=True).first()
    return project


def _names_nothing_else(request: HttpRequest, pk: Any) -> bool:
    """Label Studio takes these ids from the query or the body, whichever route it is."""
    named: list[int | None] = [*_values(request, "project")]
    named += [_project_of(View, view) for view in _values(request, "view")]
    named += [_project_of(Task, task) for task in _values(request, "task")]
    return all(project in request.noria["projects"] for project in named)


def _anyone(request: HttpRequest, pk: Any) -> bool:
    return True


def _named_project(request: HttpRequest, pk: Any) -> bool:
    return bool(_values(request, "project") or _values(request, "view"))


def _project(request: HttpRequest, pk: Any) -> bool:
    return pk in request.noria["projects"]


def _view(request: HttpRequest, pk: Any) -> bool:
    return _project_of(View, pk) in request.noria["projects"]


def _views(request: HttpRequest, pk: Any) -> bool:
    return bool(request.GET.get("project") if request.method in _READ else _body(request).get("project"))


def _task(request: HttpRequest, pk: Any) -> bool:
    return _project_of(Task, pk) in request.noria["projects"]


def _next_task(request: HttpRequest, pk: Any) -> bool:
    return request.GET.getlist("id") == ["next_task"] and _named_project(request, pk)


def _as_oneself(request: HttpRequest, task: object) -> bool:
    body = _body(request)
    own = all(body.get(name) in (None, request.user.pk) for name in ("completed_by", "updated_by"))
    unmoved = all(one == task for one in _values(request, "task"))
    return own and unmoved and _project_of(Task, task) in request.noria["open_projects"]


def _annotation(request: HttpRequest, pk: Any) -> bool:
    found = Annotation.objects.filter(pk=pk, project_id__in=request.noria["projects"]).first()
    if found is None or request.method in _READ:
        return found is not None
    return found.completed_by_id == request.user.pk and _as_oneself(request, found.task_id)


def _draft(request: HttpRequest, pk: Any) -> bool:
    found = AnnotationDraft.objects.filter(pk=pk, user=request.user).first()
    return found is not None and _as_oneself(request, found.task_id)


_TABLE: list[tuple[tuple[str, ...], str, Rule]] = [
    (_READ, _SCRIPTS, _anyone),
    (
        _READ,
        r"|/projects|/api/projects(/counts)?|/api/users|/api/current-user/(whoami|hotkeys|product-tour)",
        _anyone,
    ),
    (("PATCH",), r"/api/current-user/(hotkeys|product-tour)", _anyone),
    (
        _READ,
        r"/projects/\d+(/data)?|/api/projects/\d+(/(next|label-stream-history|annotators|model-versions))?",
        _project,
    ),
    (_READ, r"/api/(tasks|ml|label_links)|/api/dm/(columns|project|actions)", _named_project),
    (("POST",), r"/api/dm/actions", _next_task),
    ((*_READ, "POST"), r"/api/dm/views", _views),
    ((*_READ, "PATCH", "DELETE"), r"/api/dm/views/\d+", _view),
    (_READ, r"/api/tasks/\d+(/(annotations|drafts|agreement))?", _task),
    (("POST",), r"/api/tasks/\d+/(annotations|drafts|annotations/\d+/drafts)", _as_oneself),
    ((*_READ, "PATCH", "DELETE"), r"/api/annotations/\d+", _annotation),
    (("POST",), r"/api/annotations/\d+/convert-to-draft", _annotation),
    ((*_READ, "PATCH", "DELETE"), r"/api/drafts/\d+", _draft),
]
_ROUTES = [(methods, re.compile(route), rule) for methods, route, rule in _TABLE]
