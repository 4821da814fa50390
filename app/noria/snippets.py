"""Lines that call a published model. They run as pasted, once the key is in NORIA_API_KEY."""

import json
import shlex
from pprint import pformat
from typing import TYPE_CHECKING, Any

from noria_core.records import Record

if TYPE_CHECKING:
    from noria_components.capabilities.facts import Facts
    from noria_pipelines.market.interfaces import Interface
    from noria_pipelines.market.records import ListingView

_FROM_ENVIRONMENT = '-H "Authorization: Bearer $NORIA_API_KEY"'
_FILES: dict[str | None, str] = {"audio": "sound.wav", "video": "clip.mp4", "document": "scan.pdf"}
_STANDARD_LIBRARY = """\
import json
import os
from urllib.request import Request, urlopen

rows = {rows}
request = Request(
    {endpoint!r},
    json.dumps({{'rows': rows}}).encode(),
    {{'Authorization': 'Bearer ' + os.environ['NORIA_API_KEY'], 'Content-Type': 'application/json'}},
)
with urlopen(request) as answer:
    print(json.load(answer)['predictions'])"""
_CLIENT = """\
import noria

model = noria.Model({endpoint!r})
rows = {rows}
print(model.predict(rows))"""
_PACKAGE = """\
import mlflow
import pandas

rows = {rows}
model = mlflow.pyfunc.load_model({folder!r})
print(model.predict(pandas.DataFrame(rows)))"""


class Snippets(Record):
    """A listing of the type `sdk` has only `python`, which loads the unzipped download."""

    endpoint: str
    python: str
    curl: str | None = None
    client: str | None = None
    curl_file: str | None = None


def snippets_of(listing: "ListingView", interface: "Interface") -> Snippets:
    rows = _written(interface.example)
    if listing.type == "sdk":
        folder = f"{listing.code.rpartition('.')[2]}-v{listing.version}"
        return Snippets(endpoint=listing.endpoint, python=_PACKAGE.format(rows=rows, folder=folder))
    endpoint = endpoint_of(listing, None if interface.version == listing.version else interface.version)
    file, parts = _FILES.get(interface.takes, "photo.jpg"), _parts_of(interface)
    by_file = f"curl -sS {shlex.quote(endpoint)} {_FROM_ENVIRONMENT} {shlex.join(parts)}"
    if parts and interface.capability:
        return _with_own_files(endpoint, interface.capability, by_file)
    own_file = f"\n# Or print(model.predict({file!r}))" if interface.takes else ""
    return Snippets(
        endpoint=endpoint,
        python=_STANDARD_LIBRARY.format(rows=rows, endpoint=endpoint),
        curl=curl_line(endpoint, None, {"rows": [interface.example]}),
        client=_CLIENT.format(rows=rows, endpoint=endpoint) + own_file,
        curl_file=by_file if parts else None,
    )


class _Code(str):
    __repr__ = str.__str__


def _written(row: dict[str, Any]) -> str:
    return pformat([row], width=90, sort_dicts=False).replace("\n", "\n" + " " * len("rows = "))


def _with_own_files(endpoint: str, facts: "Facts", curl: str) -> Snippets:
    """A capability's example would fill pages in base64, so these name files of the caller's."""

    def rows(reading: str) -> str:
        row = dict(facts.example)
        for field in (one for one in facts.files if one.name in row):
            file = _Code(reading.format(_FILES.get(field.medium, "photo.jpg")))
            row[field.name] = [file] if field.shape == "files" else file
        return _written(row)

    plain = _STANDARD_LIBRARY.format(
        rows=rows("b64encode(open({!r}, 'rb').read()).decode()"), endpoint=endpoint
    )
    return Snippets(
        endpoint=endpoint,
        python=plain.replace("import os\n", "import os\nfrom base64 import b64encode\n", 1),
        curl=curl,
        client="from pathlib import Path\n\n" + _CLIENT.format(rows=rows("Path({!r})"), endpoint=endpoint),
    )


def _parts_of(interface: "Interface") -> list[str]:
    """curl's words for a form, if the model takes files."""
    if not (facts := interface.capability):
        return ["-F", f"file=@{_FILES.get(interface.takes, 'photo.jpg')}"] * bool(interface.files)
    words = []
    for field in facts.fields if facts.files else ():
        if field.medium and (field.required or field.name in facts.example):
            words += ["-F", f"{field.name}=@{_FILES.get(field.medium, 'photo.jpg')}"]
        elif field.name in facts.example:
            value = facts.example[field.name]
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            words += ["--form-string", f"{field.name}={text}"]
    return words


def endpoint_of(listing: "ListingView", version: int | None) -> str:
    named = f"{listing.endpoint.removesuffix('/predict')}/versions/{version}/predict"
    return named if version else listing.endpoint


def curl_line(endpoint: str, api_key: str | None, body: dict[str, Any]) -> str:
    key = shlex.join(["-H", f"Authorization: Bearer {api_key}"]) if api_key else _FROM_ENVIRONMENT
    sending = shlex.join(["-H", "Content-Type: application/json", "-d", _printable_json(body)])
    return f"curl -sS {shlex.quote(endpoint)} {key} {sending}"


def _printable_json(body: dict[str, Any]) -> str:
    """A terminal would act on control characters, and a browser copies a no-break space as a plain one."""
    written = json.dumps(body, ensure_ascii=False)
    return "".join(one if one.isprintable() else json.dumps(one)[1:-1] for one in written)
