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
        cells = json.loads(request.body)
        with transaction.atomic():
            tasks = list(Task.objects.filter(project_id=route[1]))
            for task in tasks:
                task.data["row"] = {name: cells.get(name, cell) for name, cell in task.data["row"].items()}
            Task.objects.bulk_update(tasks, ["data"], batch_size=500)
        return JsonResponse({"tasks": len(tasks)})

    return respond
