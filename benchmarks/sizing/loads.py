"""Each load keeps one service as busy as it can be. Its rate is set against what the users would ask."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import urlencode

import httpx

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.installation import cpu_seconds
from benchmarks.rounds import class_result, desks_of
from benchmarks.serving.callers import call, for_seconds, post
from benchmarks.sizing.people import Person
from noria.services import processes
from noria_core.context import Context
from noria_core.settings import HOST, Service, Settings
from noria_pipelines.labelling import studio

LOAD_S = 8
_PAGES = ("", "scenes", "datasets", "trainings", "models", "services", "labelling", "jobs")
_FORM = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Load:
    name: str
    service: Service
    requests: Sequence[bytes]
    asked_per_s: float
    connections: int = 8
    requests_each: int = 1
    statuses: tuple[int, ...] = (200, 201)
    """Those of success. A page that redirects has failed, and so has a sign-in that does not."""


def pages(settings: Settings, people: Sequence[Person]) -> Load:
    """Everyone opens a page a minute."""
    requests = [
        _with(f"GET /w/default/{_PAGES[at % len(_PAGES)]} HTTP/1.1\r\nHost: {HOST}\r\n\r\n".encode(), cookie)
        for at, cookie in enumerate(f"Cookie: {settings.session_cookie}={one.session}" for one in people)
    ]
    return Load("pages", Service.PORTAL, requests, len(people) / 60)


def writes(people: Sequence[Person]) -> Load:
    """Everyone changes something a minute. Making a token is a small change, with its audit entry."""
    requests = [post("/api/v1/accounts/me/tokens", {"name": "sizing"}, one.session) for one in people]
    return Load("writes", Service.PORTAL, requests, len(people) / 60)


def sign_ins(people: Sequence[Person]) -> Load:
    """Everyone signs in within ten minutes. More come at once than the portal has threads."""
    forms = (urlencode({"username": one.username, "password": one.password}).encode() for one in people)
    requests = [_with(post("/sign-in", form, content_type=_FORM), f"Origin: http://{HOST}") for form in forms]
    return Load("sign-ins", Service.PORTAL, requests, len(people) / 600, connections=48, statuses=(303,))


def votes(context: Context, people: Sequence[Person], assignment: int, code: str) -> Load:
    """Each annotator asks for the next item and answers it, every ten seconds."""
    sessions = {one.username: one.session for one in people}

    def work(person: str, project: int) -> Iterator[tuple[bytes, bytes]]:
        ask = post(f"/api/dm/actions?id=next_task&project={project}", {}, sessions[person])
        for task in studio.tasks_of(client, project):
            yield (
                ask,
                post(f"/api/tasks/{task.id}/annotations", {"result": class_result(code)}, sessions[person]),
            )

    with studio.connect(context.settings) as client:
        desks = [list(work(desk.person, int(desk.studio_id or 0))) for desk in desks_of(context, assignment)]
    requests = [request for turn in zip(*desks, strict=False) for pair in turn for request in pair]
    return Load("votes", Service.LABEL_STUDIO, requests, len(desks) / 10, requests_each=2)


def predictions(people: Sequence[Person], model: str, body: object) -> Load:
    """Everyone's program calls once a second."""
    requests = [post(f"/v1/models/{model}/predict", body, one.key) for one in people]
    return Load("predictions", Service.GATEWAY, requests, len(people), connections=32)


def measure(settings: Settings, load: Load, bystander: Person) -> list[Figure]:
    """Meanwhile a bystander asks the portal for a short list."""
    port, servers = settings.port_of(load.service), processes.of_program(settings.paths, load.service)
    used, began = sum(map(cpu_seconds, servers)), time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        calls = pool.submit(call, port, load.requests, load.connections, for_seconds(LOAD_S))
        waits = list(_waits(settings, bystander, lambda: not calls.done()))
    seconds, used, statuses = (
        time.perf_counter() - began,
        sum(map(cpu_seconds, servers)) - used,
        calls.result(),
    )
    answered = sum(statuses[status] for status in load.statuses)
    done = answered / load.requests_each
    print(f"{load.name}: {dict(statuses)}", flush=True)
    return [
        Figure(f"{load.name} a second", done / seconds),
        Figure(f"{load.name}: CPU of {load.service} for each, ms", 1000 * used / max(done, 1)),
        at_least(f"{load.name}: times what the users ask", done / seconds / load.asked_per_s, 1),
        at_most(f"{load.name}: requests that failed", statuses.total() - answered, 0),
        Figure(f"{load.name}: the bystander's longest wait, ms", 1000 * max(waits)),
    ]


def _waits(settings: Settings, person: Person, going: Callable[[], bool]) -> Iterator[float]:
    headers = {"Authorization": f"Bearer {person.session}"}
    with httpx.Client(
        base_url=settings.url_of(Service.PORTAL), headers=headers, timeout=300, trust_env=False
    ) as http:
        while going():
            yield http.get("/api/v1/workspaces/default/scenes").raise_for_status().elapsed.total_seconds()
            time.sleep(0.25)


def _with(request: bytes, header: str) -> bytes:
    return request.replace(b"\r\n", f"\r\n{header}\r\n".encode(), 1)
