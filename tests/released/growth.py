"""Compares two descriptions of the public surface. Each is a tree of dicts, with facts at its leaves."""

import operator


def _includes(new, old):
    return all(one in new for one in old)


# What a caller must keep to. It may be eased or dropped, and never added to what was there before.
_DEMANDS = {
    "required": operator.eq,
    "choices": _includes,
    "most": operator.ge,
    "least": operator.le,
}
# What a caller relies on. Any other fact must stay as it is.
_OFFERS = {
    "takes": _includes,
    "gives": _includes,
    "bases": _includes,
    "is": lambda new, old: _includes(old, new),
}


def broken_promises(released, now, place=()):
    """A sentence for each way in which something written for `released` could fail with `now`."""
    for name, old in released.items():
        where = " > ".join((*place, name))
        if name not in now:
            if isinstance(old, dict) or name not in _DEMANDS:
                yield f"{where} is gone"
        elif isinstance(old, dict):
            yield from broken_promises(old, now[name], (*place, name))
        elif not (_DEMANDS | _OFFERS).get(name, operator.eq)(now[name], old):
            yield f"{where} was {old!r}, and is {now[name]!r}"
    for name, new in now.items():
        is_demand = new.get("required") is True if isinstance(new, dict) else name in _DEMANDS
        if is_demand and name not in released:
            yield f"{' > '.join((*place, name))} is a new demand"
