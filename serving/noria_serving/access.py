"""Which key opens which model."""

import hmac
from dataclasses import dataclass
from http import HTTPStatus

from noria_core.gateway.lanes import lane_token
from noria_core.gateway.snapshot import SUBSCRIPTION_HEADER, TRIAL, Snapshot, key_digest
from noria_serving.allowances import Allowance, Allowances
from noria_serving.problems import HttpError

_MOST_REMEMBERED = 10_000


@dataclass(frozen=True, slots=True)
class Grant:
    allowance: Allowance
    version: int | None = None
    foreign: bool = False
    is_traffic: bool = True
    """Noria's own calls and trials by hand are not, so they are never logged."""


class Access:
    def __init__(self, operator_token: str, allowances: Allowances) -> None:
        self._token, self._allowances = operator_token, allowances
        self._by_digest: dict[str, dict[str, Grant]] = {}
        self._by_header: dict[bytes, dict[str, Grant]] = {}

    def adopt(self, snapshot: Snapshot) -> None:
        self._allowances.limit(snapshot.limits)
        self._by_digest, self._by_header = {}, {}
        for key in snapshot.keys:
            grant = Grant(self._allowances.of(key.subscription), key.version, key.foreign)
            self._by_digest.setdefault(key.digest, {})[key.model] = grant

    def grants(self, authorization: bytes) -> dict[str, Grant] | None:
        """By model name. None for the operator's token, which opens all."""
        if grants := self._by_header.get(authorization):
            return grants
        key = _bearer(authorization)
        if _same(key, self._token):
            return None
        if not (grants := self._by_digest.get(key_digest(key))):
            raise HttpError.unauthorised("This key is not known. It may be mistyped or revoked.")
        if len(self._by_header) < _MOST_REMEMBERED and len(authorization) < 200:
            self._by_header[authorization] = grants
        return grants

    def on_behalf_of(self, header: bytes) -> Grant:
        subscription, is_trial, _ = header.partition(TRIAL.encode())
        if subscription and not (subscription.isdigit() and len(subscription) < 19):
            raise HttpError(HTTPStatus.BAD_REQUEST, f'The header "{SUBSCRIPTION_HEADER}" is not a number.')
        return Grant(
            self._allowances.of(int(subscription or 0)), is_traffic=bool(subscription and not is_trial)
        )

    def require_operator(self, authorization: bytes) -> None:
        if not _same(_bearer(authorization), self._token):
            raise HttpError.unauthorised('This route takes the "gateway_token" of secrets.json, not a key.')

    def require_lane(self, authorization: bytes, scene_id: int) -> None:
        if not _same(_bearer(authorization), lane_token(self._token, scene_id)):
            raise HttpError.unauthorised("This is not the token of that model's lanes.")


def _bearer(authorization: bytes) -> str:
    scheme, _, token = authorization.decode("latin-1").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise HttpError.unauthorised('Send your key in the header "Authorization: Bearer KEY".')
    return token.strip()


def _same(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(), token.encode())
