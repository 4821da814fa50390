"""JSON Schema and OpenAPI as trees for `growth`. They follow references, so a record may change its name."""

import math
from functools import reduce

_MOST = ("maximum", "maxLength", "maxItems")
_LEAST = ("minimum", "minLength", "minItems")


def routes_in(document):
    return {
        f"{method.upper()} {path}": _route(operation, document)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }


def sent(schema, document=None):
    """What a caller may send."""
    return _shape(schema, document or schema, _demanded, ())


def _route(operation, document):
    tree = {
        f"{one['in']} {one['name']}": sent(one["schema"], document) | required(one.get("required"))
        for one in operation.get("parameters", ())
        if one["in"] != "path"
    }
    if body := operation.get("requestBody"):
        forms = {form: sent(one["schema"], document) for form, one in body["content"].items()}
        tree["body"] = forms | required(body.get("required"))
    for status, answer in operation["responses"].items():
        if status.startswith("2"):
            tree[f"answer {status}"] = {
                form: _shape(one.get("schema", {}), document, _offered, ())
                for form, one in answer.get("content", {}).items()
            }
    return tree


def required(is_so):
    return {"required": True} if is_so else {}


def _shape(schema, document, facts, within):
    """`within` has the records that this one is part of. Where one holds itself, the tree ends."""
    ways = list(_alternatives(schema, document))
    tree = facts(schema, ways)
    for way in ways:
        if any(way is outer for outer in within):
            continue
        for name, part in _parts(way).items():
            is_needed = facts is _demanded and name[0] == "." and _all_require(ways, name[1:])
            tree.setdefault(name, _shape(part, document, facts, (*within, way)) | required(is_needed))
    return tree


def _all_require(ways, field):
    return all(field in way.get("required", ()) for way in ways if way.get("type") == "object")


def _alternatives(schema, document):
    if reference := schema.get("$ref"):
        yield from _alternatives(reduce(dict.__getitem__, reference.split("/")[1:], document), document)
    elif listed := schema.get("anyOf") or schema.get("oneOf"):
        for one in listed:
            yield from _alternatives(one, document)
    else:
        yield schema


def _parts(schema):
    fields = {f".{name}": field for name, field in schema.get("properties", {}).items()}
    places = {f"[{place}]": item for place, item in enumerate(schema.get("prefixItems", ()))}
    others = {"[]": schema.get("items"), "{}": schema.get("additionalProperties")}
    return fields | places | {name: part for name, part in others.items() if isinstance(part, dict) and part}


def _demanded(schema, ways):
    given = [way for way in ways if way.get("type") != "null"]
    facts = {"takes": _types(ways), "default": schema.get("default")}
    if all(_values(way) for way in given):
        facts["choices"] = [value for way in given for value in _values(way)]
    if len(given) == 1:
        facts["most"] = _limit(given[0], _MOST, "exclusiveMaximum", -math.inf)
        facts["least"] = _limit(given[0], _LEAST, "exclusiveMinimum", math.inf)
    return _stated(facts)


def _limit(schema, words, exclusive, inwards):
    if exclusive in schema:
        return math.nextafter(schema[exclusive], inwards)
    return next((schema[word] for word in words if word in schema), None)


def _offered(schema, ways):
    return _stated({"is": _types(ways), "gives": [value for way in ways for value in _values(way)]})


def _types(ways):
    listed = (way["type"] for way in ways if "type" in way)
    return sorted({name for one in listed for name in ([one] if isinstance(one, str) else one)})


def _values(schema):
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _stated(facts):
    return {name: fact for name, fact in facts.items() if fact not in (None, [], {})}
