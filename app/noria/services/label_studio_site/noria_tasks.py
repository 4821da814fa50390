"""Answers Noria's own lists of tasks from two queries. Label Studio builds a serializer for every task.

The request and the answer are Label Studio's, so a server without this gives Noria the same, slowly.
"""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from noria_accounts import is_noria
from projects.models import Project
from tasks.models import Annotation, Task

Handler = Callable[[HttpRequest], HttpResponse]
_TASK = ("id", "data", "updated_at", "is_labeled")
_ANNOTATION = ("id", "result", "was_cancelled", "lead_time", "updated_at")


def list_plainly(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        is_list = (request.method, request.path_info.rstrip("/")) == ("GET", "/api/tasks")
        if not (is_list and "noria_since" in request.GET and is_noria(request)):
            return get_response(request)
        if not Project.objects.filter(pk=request.GET["project"]).exists():
            return get_response(request)
        body = json.dumps({"tasks": _page(request.GET)}, default=datetime.isoformat)
        return HttpResponse(body, content_type="application/json")

    return respond


def _page(query: QueryDict) -> list[dict[str, Any]]:
    found = Task.objects.filter(project_id=query["project"], updated_at__gt=query["noria_since"])
    end = int(query["page"]) * (size := int(query["page_size"]))
    tasks = {one["id"]: one for one in found.order_by("id").values(*_TASK)[end - size : end]}
    if query["fields"] == "all":
        for task in tasks.values():
            task["annotations"] = []
        for one in (
            Annotation.objects.filter(task_id__in=list(tasks)).order_by("id").values("task_id", *_ANNOTATION)
        ):
            tasks[one.pop("task_id")]["annotations"].append(one)
    return list(tasks.values())
