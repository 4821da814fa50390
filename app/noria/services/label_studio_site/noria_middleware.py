"""Keeps Label Studio's pages from reaching other hosts."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

_POLICY_HEADER = "Content-Security-Policy"
# The labelling screen needs inline and evaluated scripts. The policy is about hosts alone.
_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'"

Handler = Callable[[HttpRequest], HttpResponse]


def stay_local(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # Uploaded files come with a sandbox policy, which must stay. A comma joins two policies.
        response[_POLICY_HEADER] = ", ".join(filter(None, [response.get(_POLICY_HEADER), _POLICY]))
        del response[f"{_POLICY_HEADER}-Report-Only"]
        return response

    return respond
