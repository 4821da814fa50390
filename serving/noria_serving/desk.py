"""Admits calls or turns them away, and accounts for each one when it ends."""

from http import HTTPStatus
from random import random
from time import perf_counter

import orjson

from noria_core.settings import Settings
from noria_serving.access import Access, Grant
from noria_serving.calls import Call
from noria_serving.catalogue import Catalogue
from noria_serving.dispatch import Dispatcher
from noria_serving.frames import LOGGED, SHELF, WITH_GIST
from noria_serving.meter import Meter
from noria_serving.models import ServedModel
from noria_serving.problems import HttpError
from noria_serving.recorder import Recorder
from noria_serving.targets import Target
from noria_serving.versions import Version

BODIES_IN_ALL, BODIES_FOR_ONE = 16, 8
"""The bytes in hand, as a number of the largest bodies."""
ALWAYS_FOR_ONE = 1 / 16
"""A model may have this much of one in hand whatever the others hold, so that they cannot shut it out."""
QUEUES_IN_ALL = 16


class Desk:
    def __init__(
        self,
        settings: Settings,
        access: Access,
        catalogue: Catalogue,
        dispatcher: Dispatcher,
        meter: Meter,
        recorder: Recorder,
    ) -> None:
        self.max_bytes, self.send = settings.gateway_max_body_mb << 20, dispatcher.send
        self.waiting = self.waiting_bytes = 0
        self._max_queue = settings.gateway_max_queue
        self._access, self._catalogue, self._meter, self._keep = access, catalogue, meter, recorder.keep

    def open(
        self, target: Target, authorization: bytes, subscription: bytes = b""
    ) -> tuple[ServedModel, Grant]:
        """Without the right key, the answer is the same whether or not the model exists."""
        grants = self._access.grants(authorization)
        name = target.name or _only_model(grants)
        model = self._catalogue.by_any_name.get(name)
        if grants is None:
            grant = self._access.on_behalf_of(subscription)
        elif (known := grants.get(model.name if model else name)) is None:
            raise HttpError(HTTPStatus.FORBIDDEN, f'This key does not open a model named "{name}".')
        else:
            grant = known
        if model is None:
            raise HttpError(HTTPStatus.NOT_FOUND, f'No model named "{name}" is published.')
        return model, grant

    def admit(self, target: Target, authorization: bytes, subscription: bytes, size: int) -> Call:
        """The call must end through its `finish`, which `send` sees to."""
        model, grant = self.open(target, authorization, subscription)
        allowance, named = grant.allowance, bool(target.version or grant.version)
        try:
            version = version_for(model, target, grant) if named else model.choose()
            if model.unloaded:
                raise model.not_now()
            self._check_room(model, size)
            allowance.take()
        except HttpError as error:
            self._meter.count(model.scene_id, 0, allowance.subscription, error.status, 0)
            raise
        self.waiting += 1
        self.waiting_bytes += size
        model.waiting += 1
        model.waiting_bytes += size
        code = target.dialect | WITH_GIST if model.shadow and not named else target.dialect
        call = Call(model, version, named, allowance, code, size, self._finish)
        if model.sample and grant.is_traffic and random() < model.sample:
            call.code, call.keep = code | LOGGED, self._keep
        return call

    def too_large(self) -> HttpError:
        return HttpError(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"The body is over the limit of {self.max_bytes >> 20} MiB. Send the rows in several requests.",
        )

    def grow(self, call: Call, size: int) -> None:
        """For a body that comes in chunks, so that its size was not known."""
        if call.size + size > self.max_bytes:
            raise self.too_large()
        if call.size + size > 1024:
            self._check_bytes(call.model, size)
        call.size += size
        self.waiting_bytes += size
        call.model.waiting_bytes += size

    def _check_room(self, model: ServedModel, size: int) -> None:
        if size > self.max_bytes:
            raise self.too_large()
        if model.waiting >= self._max_queue:
            raise HttpError.unavailable(
                f'{model.waiting} calls are waiting for "{model.name}". Try again shortly.'
            )
        if self.waiting >= QUEUES_IN_ALL * self._max_queue:
            raise HttpError.unavailable(f"{self.waiting:,} calls are waiting. Try again shortly.")
        # Small calls still pass, since the length of the queues bounds them.
        if size > 1024:
            self._check_bytes(model, size)

    def _check_bytes(self, model: ServedModel, size: int) -> None:
        own = (model.waiting_bytes + size) / self.max_bytes
        if own > BODIES_FOR_ONE or (
            own > ALWAYS_FOR_ONE and self.waiting_bytes + size > BODIES_IN_ALL * self.max_bytes
        ):
            raise HttpError.unavailable("Too many large requests are in hand. Try again shortly.")

    def _finish(self, call: Call, status: int, micros: int, details: bytes, body: bytes) -> None:
        model, number = call.model, call.version.number
        self.waiting -= 1
        self.waiting_bytes -= call.size
        model.waiting -= 1
        model.waiting_bytes -= call.size
        model.load.calls += 1
        model.load.micros += micros
        if status != 200:
            call.allowance.give_back()
        # An owner who fills a shelf is no caller.
        if (subscription := call.allowance.subscription) or call.code & 0xFF != SHELF:
            self._meter.count(model.scene_id, number, subscription, status, perf_counter() - call.started)
        if not details:
            return call.reply(status, body, None, number)
        said = orjson.loads(details)
        call.reply(status, body, said["headers"], number)
        if unseen := said.get("unseen"):
            model.unseen.update(unseen)
        if model.shadow and (gist := said.get("gist")):
            model.shadow.follow(call, gist, self.send)
        return None


def version_for(model: ServedModel, target: Target, grant: Grant) -> Version:
    """For a request that is not left to chance."""
    if grant.version is None:
        return model.named(target.version or "live")
    version = model.named(target.version or str(grant.version))
    if version.number != grant.version:
        raise HttpError(
            HTTPStatus.FORBIDDEN, f'This key opens only version {grant.version} of "{model.name}".'
        )
    return version


def _only_model(grants: dict[str, Grant] | None) -> str:
    if grants is None or len(grants) > 1:
        raise HttpError(
            HTTPStatus.BAD_REQUEST, "This key opens several models. Name one: /v1/models/{name}/invocations."
        )
    return next(iter(grants))
