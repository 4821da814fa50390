"""A published face capability with a shelf. It needs `tests.outsiders.acme_installed`."""

import hashlib
import io
import json

from PIL import Image

from noria_components.capabilities.folder import manifest_of
from noria_components.capabilities.registry import card_named
from noria_core.model_folders import CAPABILITY_FILE
from noria_core.removal import remove
from noria_pipelines.market.gateway import rebuild_snapshot
from noria_pipelines.market.listings import live_folder
from tests.listings import add_listing


def grey(level):
    Image.new("L", (16, 16), level).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def write_album(folder, scale=1, name="album", memory_mb=0):
    """Not proved in a process of its own, as an installation would be."""
    layout = {"weights": {"scale.txt": "scale.txt"}, "memory_mb": memory_mb}
    files = {"scale.txt": str(scale), CAPABILITY_FILE: json.dumps(layout)}
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    files["manifest.json"] = manifest_of(card_named(name), None, digests).model_dump_json()
    remove(folder)
    folder.mkdir(parents=True)
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")
    return folder


def add_album(context, code="album", name="album"):
    listing = add_listing(context, code, kind="custom")
    write_album(live_folder(context, listing), name=name)
    rebuild_snapshot(context.settings)
    return listing
