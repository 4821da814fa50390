"""A route of Noria's own that overwrites columns in all tasks of a project, which the API does one by one."""

import json
import re
from collections.abc import Callable

from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from noria_accounts import is_noria
from tasks.models import Task

Handler = Callable[[HttpRequest], HttpResponse]


def overwrite_cells(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        route = re.fullmatch(r"/noria/projects/(\d+)/cells", request.path_info)
        if not (route and request.method == "POST" and is_noria(request)):
            return get_response(request)
        masks = json.loads(request.body)
        with transaction.atomic():
            tasks = list(Task.objects.filter(project_id=route[1]))
            for task in tasks:
                rows = {
                    name: _over(row, masks["cells"])
                    for name, row in task.data.items()
                    if isinstance(row, dict)
                }
                task.data = _over(task.data, masks["fields"]) | rows
            Task.objects.bulk_update(tasks, ["data"], batch_size=500)
        return JsonResponse({"tasks": len(tasks)})

    return respond


def _over(values: dict[str, object], masks: dict[str, str]) -> dict[str, object]:
    return {name: masks.get(name, value) for name, value in values.items()}
