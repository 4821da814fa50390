"""The Python names that are public, as a tree for `growth`."""

import dataclasses
import inspect
from fnmatch import fnmatchcase
from importlib import import_module
from pkgutil import resolve_name

from tests.released.shapes import required

MODULES = (
    "noria",
    "noria.job",
    "noria.distributed",
    "noria_plugins.airflow",
    # A kind.
    "noria_components.kinds.outside",
    # A policy.
    "noria_plugins.scheduler.decision",
    "noria_plugins.scheduler.policies",
    "noria_core.nodes.resources",
    # A capability.
    "noria_components.capabilities.answers",
    "noria_components.capabilities.checks",
    "noria_components.capabilities.progress",
    "noria_components.capabilities.protocol",
    "noria_components.capabilities.records",
    "noria_components.capabilities.shelves",
)
"""What each of these lists in `__all__` is public."""
# Members that only Noria or Airflow calls.
_INTERNAL = (
    "SlotOperator.*",
    "*.model_config",
    "Section.facts",
    "Shelf.change",
    "*.of",
    "ResponseTime.aim",
    "*.medium",
    "Hub.folder",
    "Wheel.folder",
)
_PLAIN = (type(None), bool, int, float, str)


def public_names():
    return [f"{module}.{name}" for module in MODULES for name in import_module(module).__all__]


def python_names():
    from noria import Client
    from noria.client.part import Part

    client = Client("http://127.0.0.1:1", "token", "default")
    tree = {name: describe(resolve_name(name)) for name in public_names()}
    for name, value in vars(client).items():
        if not name.startswith("_"):
            tree["noria.Client"][f".{name}"] = _members(type(value)) if isinstance(value, Part) else {}
    return tree


def describe(thing):
    if inspect.isclass(thing):
        return _class(thing)
    if inspect.isfunction(inspect.unwrap(thing)):
        return {"()": _parameters(thing)}
    return {}


def _class(cls):
    if issubclass(cls, Exception):
        return {"bases": [base.__name__ for base in cls.__mro__[1:-2]], **_members(cls)}
    if getattr(cls, "_is_protocol", False):
        # Other packages write these methods, so one more is a demand on them.
        return {name: member | required(True) for name, member in _members(cls).items()}
    return {"()": _parameters(cls), **_members(cls)}


def _members(cls):
    own = [base for base in cls.__mro__ if base is cls or base.__module__.startswith("noria")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    # A record's fields are already the parameters of its call.
    is_record = dataclasses.is_dataclass(cls) or hasattr(cls, "model_fields") or hasattr(cls, "_fields")
    fields = inspect.signature(cls).parameters if is_record else ()
    return {
        f".{name}": _member(inspect.getattr_static(cls, name, None))
        for name in sorted(names.difference(fields))
        if _is_public(cls, name)
    }


def _is_public(cls, name):
    if name.startswith("_"):
        return name in ("__enter__", "__exit__", "__iter__", "__call__")
    return not any(fnmatchcase(f"{cls.__name__}.{name}", pattern) for pattern in _INTERNAL)


def _member(member):
    function = getattr(member, "__func__", member)
    return describe(function) if inspect.isfunction(function) else {}


def _parameters(call):
    listed = [one for one in inspect.signature(call).parameters.values() if one.name not in ("self", "cls")]
    return dict(_parameter(one, place) for place, one in enumerate(listed, 1) if one.name[0] != "_")


def _parameter(one, place):
    if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
        return ("*" if one.kind is one.VAR_POSITIONAL else "**"), {}
    facts = {} if one.kind is one.KEYWORD_ONLY else {"place": place}
    if isinstance(one.default, _PLAIN):
        facts["default"] = one.default
    return f"{one.name}=", facts | required(one.default is one.empty)
