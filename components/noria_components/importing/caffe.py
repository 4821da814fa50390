"""Imports a Caffe network. Only OpenCV 4 still reads one, so a guest serves it as it is."""

import codecs
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from noria_components.importing.finding import suffix_of
from noria_components.importing.guest_folder import write_guest_graph
from noria_components.importing.hosted import SCRIPTS, files_of, refusing, staged
from noria_components.importing.networks import signature_for
from noria_components.importing.protocol import Converted, Request
from noria_components.runtime.graphs.ports import MAX_NUMBERS, Port
from noria_components.runtime.guest.process import Guest
from noria_components.tables.wording import listed, printable
from noria_core.environments.records import Environment
from noria_core.errors import Refusal, TooLarge

Message = defaultdict[str, list[Any]]

_SCRIPT = SCRIPTS / "caffe_net.py"
_TOKEN = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|[{}\[\]]|[^\s{}\[\]:,;#]+""")


def import_caffe(request: Request, environment: Environment) -> Converted:
    description, inputs = _deployed(request)
    if sum(port.least_numbers for port in inputs) > MAX_NUMBERS:
        raise TooLarge(f"{printable(description.name)} takes more than {MAX_NUMBERS:,} numbers at once.")
    folder = staged(request, {"deploy.prototxt": description, "model.caffemodel": request.path})
    # OpenCV takes a byte order mark for part of the first word.
    (folder / "deploy.prototxt").write_bytes(description.read_bytes().removeprefix(codecs.BOM_UTF8))
    options, signature = request.options, signature_for(request, {port.name: port.shape for port in inputs})
    with refusing(request, "cannot be run by OpenCV", "Check that both files are whole and belong together."):
        with Guest(environment, _SCRIPT.read_bytes(), folder, {}) as guest:
            about = guest.call(None)
        write_guest_graph(
            request.out,
            environment,
            _SCRIPT,
            files_of(folder),
            signature,
            inputs,
            [Port(name, "float32", ()) for name in about["outputs"]],
            kind=options.kind,
            target=options.target,
            classes=options.classes,
            name=request.name,
        )
    return Converted(printable(str(about["framework"]))[:50], "guest")


def _deployed(request: Request) -> tuple[Path, list[Port]]:
    """Among the descriptions for training, for the solver and for use, only the last declares inputs."""
    described = [file for file in request.files if suffix_of(file) == ".prototxt"]
    if not described or suffix_of(request.path) != ".caffemodel":
        raise Refusal(
            f"{request.name} is half of a Caffe model. Import a folder that holds both its .prototxt and its "
            ".caffemodel."
        )
    found = {file: inputs for file in described if (inputs := _inputs(file))}
    if len(found) != 1:
        raise Refusal(
            f"{request.name} needs one .prototxt that declares the shapes of its inputs, as deploy.prototxt "
            f"does, and has {len(found)} such among {listed([file.name for file in described])}."
        )
    return found.popitem()


def _inputs(file: Path) -> list[Port]:
    """Caffe has had three ways to declare them. The batch is left open."""
    try:
        net = _parsed(file.read_text(encoding="utf-8-sig", errors="replace"))
        names, shapes, flat = net["input"], [one["dim"] for one in net["input_shape"]], net["input_dim"]
        shapes += [flat[at : at + 4] for at in range(0, len(flat), 4)]
        for layer in (one for one in net["layer"] if one["type"] == ["Input"]):
            own = [shape["dim"] for shape in layer["input_param"][0]["shape"]]
            names, shapes = names + layer["top"], shapes + (own * len(layer["top"]))[: len(layer["top"])]
        declared = zip(names, shapes, strict=True)
        return [Port(name, "float32", (None, *map(_size, shape[1:]))) for name, shape in declared]
    except (ValueError, LookupError, TypeError) as error:
        raise Refusal(f"{printable(file.name)} is cut short, or declares its inputs wrongly.") from error


def _size(word: str) -> int:
    if (size := int(word)) < 1:
        raise ValueError(word)
    return size


def _parsed(text: str) -> Message:
    """The text form of Protocol Buffers, without a schema: each field is a list of words or of messages."""
    open_: list[Message] = [defaultdict(list)]
    field, in_list = "", False
    for token in (one for one in _TOKEN.findall(text) if one[0] != "#"):
        if token == "{":
            open_.append(defaultdict(list))
            open_[-2][field].append(open_[-1])
        elif token == "}":
            open_.pop()
        elif token in "[]":
            in_list = token == "["
        elif field:
            open_[-1][field].append(token.strip("\"'"))
        else:
            field = token
            continue
        field = field if in_list else ""
    [net] = open_
    return net
