"""Stores a vote whole or not at all.

Label Studio commits an annotation first, and its task's counters later. Killed in between, it would count the
task as open although it has its answer, and the round would never end.
"""

import re

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from noria_middleware import Handler

_VOTE = re.compile(r"/api/(tasks/\d+/annotations|annotations/\d+)/?")


def store_whole(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD") or not _VOTE.fullmatch(request.path_info):
            return get_response(request)
        with transaction.atomic():
            response = get_response(request)
            # Label Studio turns its exceptions into answers.
            if response.status_code >= 500:
                transaction.set_rollback(True)
        return response

    return respond
