"""What a release has made public only grows."""

import ast
import re
from typing import Literal, Protocol

import pytest
import typer
import yaml
from fastapi import APIRouter
from fastapi.openapi.utils import get_openapi
from pydantic import Field, create_model
from typer.main import get_command

from tests.released.growth import broken_promises
from tests.released.python_names import describe, public_names
from tests.released.shapes import routes_in
from tests.released.surface import PARTS, RELEASED, ROOT, commands_in


@pytest.mark.parametrize("part", PARTS)
def test_every_release_keeps_its_promises(part):
    now, files = PARTS[part](), sorted(RELEASED.glob(f"*/surface/{part}.yaml"))
    assert files
    for file in files:
        released = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        assert released
        assert list(broken_promises(released, now)) == []


def test_the_manual_imports_only_public_names():
    pages = [file.read_text(encoding="utf-8") for file in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))]
    lines = re.findall(r"^ *(from noria\w*[\w.]* import .+)$", "\n".join(pages), re.MULTILINE)
    imports = [ast.parse(line).body[0] for line in lines]
    imported = {f"{one.module}.{alias.name}" for one in imports for alias in one.names}
    public = {*public_names(), "noria.job", "noria.distributed"}
    assert "noria.Client" in imported
    assert imported - public == set()


def command(function):
    (app := typer.Typer(add_completion=False)).command()(function)
    return dict(commands_in(get_command(app), "noria"))


def route(body=None, answer=None, path="/scenes"):
    """Each record has the one field "name", or none."""
    asked, given = (create_model("Record", **({"name": one} if one else {})) for one in (body, answer))

    def create(scene: asked) -> list[given]: ...

    (router := APIRouter()).post(path)(create)
    return routes_in(get_openapi(title="Scenes", version="1", routes=router.routes))


class Decides(Protocol):
    def decide(self, now): ...


class DecidesAndExplains(Protocol):
    def decide(self, now): ...
    def explain(self): ...


def text(default=..., **limits):
    return str, Field(default, **limits)


BUDGET = typer.Option(60, "--budget")
GROWTH = {
    "a new flag": (command, lambda budget=BUDGET: 0, lambda budget=BUDGET, name="": 0),
    "an optional parameter": (describe, lambda a: 0, lambda a, b=1, *, c=2: 0),
    "a parameter that gains a default": (describe, lambda a: 0, lambda a=1: 0),
    "a new optional field": (route, None, text("")),
    "a field that is no longer needed": (route, text(), (str | None, None)),
    "a longer limit": (route, text(max_length=5), text(max_length=6)),
    "no limit": (route, text(max_length=5), text()),
    "another choice": (route, (Literal["a"], ...), (Literal["a", "b"], ...)),
    "a new field in an answer": (lambda one: route(answer=one), None, text()),
    "an answer that is never null": (lambda one: route(answer=one), (str | None, ...), text()),
}
BREAKS = {
    "--budget is gone": (command, lambda budget=BUDGET: 0, lambda seconds="": 0),
    "argument 1 is a new demand": (command, lambda name="": 0, lambda data, name="": 0),
    "default was 'a', and is 'b'": (command, lambda name="a": 0, lambda name="b": 0),
    "a= is gone": (describe, lambda a: 0, lambda b=1: 0),
    "place was 1, and is 2": (describe, lambda a=1: 0, lambda b=1, a=1: 0),
    "place is gone": (describe, lambda a=1: 0, lambda *, a=1: 0),
    "b= is a new demand": (describe, lambda a: 0, lambda a, *, b: 0),
    ".explain is a new demand": (describe, Decides, DecidesAndExplains),
    "POST /scenes is gone": (lambda path: route(path=path), "/scenes", "/problems"),
    ".name is a new demand": (route, None, text()),
    "required is a new demand": (route, (str | None, None), (str | None, ...)),
    "most was 5, and is 4": (route, text(max_length=5), text(max_length=4)),
    "least is a new demand": (route, text(), text(min_length=1)),
    "choices was ['a', 'b'], and is ['a']": (route, (Literal["a", "b"], ...), (Literal["a"], ...)),
    "takes was ['string'], and is ['integer']": (route, text(), (int, ...)),
    "[] > .name is gone": (lambda one: route(answer=one), text(), None),
    "is was ['string'], and is ['null', 'string']": (
        lambda one: route(answer=one),
        text(),
        (str | None, ...),
    ),
}


@pytest.mark.parametrize("change", GROWTH)
def test_growth_breaks_no_promise(change):
    look, before, after = GROWTH[change]
    assert look(before) != look(after)
    assert list(broken_promises(look(before), look(after))) == []


@pytest.mark.parametrize("fault", BREAKS)
def test_a_broken_promise_is_named(fault):
    look, before, after = BREAKS[fault]
    (found,) = broken_promises(look(before), look(after))
    assert found.endswith(fault)
