"""Describes the public surface. `python -m tests.released.surface` writes it down for this release."""

import asyncio
import os
import tempfile
import tomllib
from enum import EnumType
from pathlib import Path
from unittest.mock import Mock

import httpx
import yaml

from noria_core.privacy import switch_off_usage_reports
from tests.released.python_names import python_names
from tests.released.shapes import required, routes_in, sent

RELEASED = Path(__file__).parent
ROOT = RELEASED.parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
THIS_RELEASE = RELEASED / PROJECT["version"]

# The gateway matches patterns, so it is asked for a path of each form.
_MODELS = ("churn", "acme.churn", "churn/versions/1", "churn/versions/stable")
_OF_A_MODEL = {
    "v1": ("", "/predict", "/invocations", "/openapi.json", "/truth", "/shelf/events"),
    "v2": ("", "/infer", "/ready"),
}
_GATEWAY_PATHS = (
    *("/", "/invocations", "/metrics", "/reload", "/status", "/v2", "/v2/health/live", "/v2/health/ready"),
    *(f"/{api}/models/{one}{end}" for api, ends in _OF_A_MODEL.items() for one in _MODELS for end in ends),
)


def commands():
    from typer.main import get_command

    from noria.cli.main import GROUPS, build

    return dict(commands_in(get_command(build(GROUPS)), "noria"))


def commands_in(command, name):
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    options = [one for one in command.params if one not in arguments and not one.hidden]
    named = {flag: _parameter(one) for one in options for flag in (*one.opts, *one.secondary_opts)}
    yield name, {f"argument {place}": _parameter(one) for place, one in enumerate(arguments, 1)} | named
    for part, child in getattr(command, "commands", {}).items():
        if not child.hidden:
            yield from commands_in(child, f"{name} {part}")


def _parameter(one):
    form = one.type_descriptor.annotation
    is_choice = isinstance(form, EnumType)
    facts = {
        "takes": ["str" if is_choice else one.bare_type()],
        "default": getattr(one.default, "value", one.default)
        if isinstance(one.default, int | float | str)
        else None,
        "choices": [choice.value for choice in form] if is_choice else None,
        "least": one.min,
        "most": one.max,
    }
    return {name: fact for name, fact in facts.items() if fact is not None} | required(one.required)


def rest_api():
    from fastapi.openapi.utils import get_openapi

    from noria.api.routes import router

    return routes_in(get_openapi(title="Noria", version="", routes=router.routes))


def gateway():
    from noria_components.runtime.model import read_folder
    from noria_serving.dialects import openapi
    from noria_serving.service import HEALTH_PATHS

    manifest, _ = read_folder(RELEASED / "0.1.0/models/table-classification")
    bodies = routes_in(openapi.document("churn", 1, manifest, "/v1/models/churn"))
    routes = [*(f"GET {path}" for path in sorted(HEALTH_PATHS)), *asyncio.run(_gateway_routes())]
    return {route: {} for route in routes} | bodies


async def _gateway_routes():
    """No route takes OPTIONS. Each that exists says what it does take, and never touches its gateway."""
    from noria_serving.routes import Routes

    async with httpx.AsyncClient(transport=httpx.ASGITransport(Routes(Mock()))) as http:
        answers = {path: await http.options(f"http://127.0.0.1{path}") for path in _GATEWAY_PATHS}
    return [f"{one.headers['allow']} {path}" for path, one in answers.items() if one.status_code == 405]


def dags():
    from airflow.dag_processing.dagbag import DagBag

    from noria_pipelines.batches import roster as batches
    from noria_pipelines.feeds import roster as feeds
    from noria_pipelines.loop import roster as loops

    bag = DagBag(ROOT / "dags/noria_dags")
    assert bag.import_errors == {}
    fixed = {
        name: {f".{key}": _dag_parameter(dag.params.get_param(key)) for key in dag.params}
        for name, dag in sorted(bag.dags.items())
    }
    return fixed | {roster.dag_code(1): {} for roster in (batches, feeds, loops)}


def _dag_parameter(parameter):
    given = parameter.has_value
    may_be_empty = "null" in parameter.schema.get("type", ())
    default = {"default": parameter.value} if given else {}
    return sent(parameter.schema | default) | required(not given and not may_be_empty)


def settings():
    from noria_core.settings import Settings

    return sent(Settings.model_json_schema())


def packaging():
    from noria_components.capabilities.ocr import issuers

    groups = {issuers.GROUP: {}} | PROJECT["entry-points"]
    return {
        "scripts": {name: {} for name in PROJECT["scripts"]},
        "extras": {name: {} for name in PROJECT["optional-dependencies"]},
        **{group: {name: {} for name in names} for group, names in groups.items() if "noria." in group},
    }


PARTS = {
    part.__name__: part for part in (commands, rest_api, gateway, python_names, dags, settings, packaging)
}


class _Dumper(yaml.SafeDumper):
    """A line for each field. A record that many routes answer with is written once."""

    def ignore_aliases(self, data):
        return not _has_parts(data)

    def represent_tree(self, tree):
        return self.represent_mapping("tag:yaml.org,2002:map", tree, flow_style=not _has_parts(tree))

    def represent_facts(self, facts):
        return self.represent_sequence("tag:yaml.org,2002:seq", facts, flow_style=True)


_Dumper.add_representer(dict, _Dumper.represent_tree)
_Dumper.add_representer(list, _Dumper.represent_facts)


def _has_parts(tree):
    return isinstance(tree, dict) and any(isinstance(part, dict) for part in tree.values())


def _shared(tree, seen):
    if not _has_parts(tree):
        return tree
    own = {name: _shared(part, seen) for name, part in tree.items()}
    return seen.setdefault(text, own) if len(text := repr(tree)) > 300 else own


def write(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in PARTS.items():
        text = yaml.dump(_shared(part(), {}), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
        (folder / f"{name}.yaml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    switch_off_usage_reports()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            {name: f"{scratch}/{name}" for name in ("NORIA_HOME", "AIRFLOW_HOME", "BENTOML_HOME")}
        )
        write(THIS_RELEASE / "surface")
