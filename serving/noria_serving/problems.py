"""How the gateway says no."""

from http import HTTPStatus

import orjson


class HttpError(Exception):
    """Ends a request with an RFC 9457 problem."""

    def __init__(self, status: HTTPStatus, detail: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.headers = headers or {}

    @classmethod
    def unavailable(cls, detail: str) -> "HttpError":
        return cls(HTTPStatus.SERVICE_UNAVAILABLE, detail, {"retry-after": "1"})

    @classmethod
    def unauthorised(cls, detail: str) -> "HttpError":
        return cls(HTTPStatus.UNAUTHORIZED, detail, {"www-authenticate": "Bearer"})

    def written(self) -> tuple[bytes, dict[str, str]]:
        """Clients of the Open Inference Protocol read `error`."""
        status, detail = self.status, str(self).encode(errors="replace").decode()
        problem = {"type": "about:blank", "title": status.phrase, "status": status.value, "detail": detail}
        return orjson.dumps(problem | {"error": detail}), {
            "content-type": "application/problem+json",
            **self.headers,
        }
