"""Fetches an encoder and exports it, once for each user."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from filelock import FileLock
from platformdirs import user_cache_path

from noria_components.embeddings.encoders import NETWORK_FILE, TOKENIZER_FILE, Encoder, TextEncoder
from noria_core.bundles import installed_bundle
from noria_core.errors import Refusal
from noria_core.files import staged_folder

FOLDER_VARIABLE = "NORIA_ENCODERS"

# Raise it when an export computes something else than before.
_EXPORT_VERSION = 3


class Repository(Protocol):
    """Its name on the hub, and the files that are needed of it."""

    @property
    def name(self) -> str: ...

    @property
    def sources(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class HubFiles:
    name: str
    sources: tuple[str, ...]


def encoder_files(encoder: Encoder) -> dict[str, bytes]:
    """The files that the runtime needs to run it."""
    return {file.name: file.read_bytes() for file in sorted(exported(encoder).iterdir())}


def is_exported(encoder: Encoder) -> bool:
    return _folder(encoder).exists()


def exported(encoder: Encoder) -> Path:
    folder = _folder(encoder)
    if folder.exists():
        return folder
    try:
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                source = published(encoder)
                with staged_folder(folder) as draft:
                    _export(encoder, source, draft)
    except OSError as error:
        raise Refusal(
            f"{encoder.name} cannot be kept in {folder.parent}: {error.strerror or error}. "
            "Make room there, or name another folder with XDG_CACHE_HOME."
        ) from error
    return folder


def published(encoder: Repository) -> Path:
    """The folder with the files that its makers published."""
    return _own_folder(encoder) or _download(encoder)


def _folder(encoder: Encoder) -> Path:
    stamp = _stamp(_own_folder(encoder), encoder)
    origin = hashlib.sha256(f"{_EXPORT_VERSION} {encoder.name} {stamp}".encode()).hexdigest()
    return user_cache_path("noria") / "encoders" / f"{Path(encoder.name).name}-{origin[:8]}"


def _export(encoder: Encoder, source: Path, folder: Path) -> None:
    # ONNX and torch are slow to import, and only this first time needs them.
    if isinstance(encoder, TextEncoder):
        from noria_components.embeddings.bert import read_bert
        from noria_components.embeddings.bert_graph import bert_graph

        shutil.copyfile(source / TOKENIZER_FILE, folder / TOKENIZER_FILE)
        (folder / NETWORK_FILE).write_bytes(bert_graph(read_bert(source, encoder.tokens), encoder.quantised))
    else:
        from noria_components.embeddings.export import frozen_graph

        (folder / NETWORK_FILE).write_bytes(frozen_graph(encoder, source))


def _own_folder(encoder: Repository) -> Path | None:
    if not (root := os.environ.get(FOLDER_VARIABLE)):
        return _bundled(encoder)
    folder = Path(root).expanduser() / encoder.name
    if missing := [name for name in encoder.sources if not (folder / name).is_file()]:
        raise Refusal(
            f"{FOLDER_VARIABLE} is set, but {folder} lacks {', '.join(missing)}. Give it an absolute path, "
            f"and fill the folder with: hf download {encoder.name} {' '.join(missing)} --local-dir {folder}"
        )
    return folder


def _bundled(encoder: Repository) -> Path | None:
    if not (bundle := installed_bundle()):
        return None
    folder = bundle.weights / encoder.name
    if not all((folder / name).is_file() for name in encoder.sources):
        raise Refusal(
            f"The bundle {bundle.root} lacks the weights of {encoder.name}. "
            "Install one that `noria bundle` made with --weights for this kind or capability."
        )
    return folder


def _stamp(own: Path | None, encoder: Encoder) -> str:
    """Weights that the user replaces are exported again."""
    return "hub" if own is None else f"{own} {[(own / name).stat().st_mtime_ns for name in encoder.sources]}"


def _download(encoder: Repository) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        files = [Path(hf_hub_download(encoder.name, name)) for name in encoder.sources]
    # The hub's client passes on the errors of whichever transport it used.
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise Refusal(
            f"The pretrained encoder {encoder.name} could not be downloaded: {cause}. Check the network, "
            f"name a mirror with HF_ENDPOINT, or set {FOLDER_VARIABLE} to a folder that holds it."
        ) from error
    return files[0].parents[encoder.sources[0].count("/")]
