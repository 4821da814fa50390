"""Tells the format of a file, a folder or an archive without loading it. This imports no framework."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from noria_components.archives import is_archive, unpack
from noria_components.importing.advice import advice_for
from noria_components.importing.finding import files_in
from noria_components.importing.protocol import Found, Importer
from noria_components.importing.records import Identity
from noria_components.tables.wording import printable
from noria_core.errors import Refusal, TooLarge
from noria_core.extensions import extension_names, load_extension

# A network is one message of Protocol Buffers, which ends at 2 GB. Its source may also hold an optimiser.
MAX_BYTES = 8_000_000_000


def identify(source: Path, format: str | None = None) -> Identity:
    with opened(source) as path:
        name, found = choose(path, name_of(source), format)
    return Identity(format=name, runs_code=found.runs_code)


def name_of(source: Path) -> str:
    return printable(source.resolve().name)


@contextmanager
def opened(source: Path, scratch: Path | None = None) -> Iterator[Path]:
    """The file or the folder itself. For an archive it is the folder inside, whatever wraps that."""
    if not source.is_file() and not source.is_dir():
        raise Refusal(f"There is no file or folder {printable(str(source))}.")
    is_wheel = source.suffix == ".whl" and source.is_file()
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        path = source.absolute()
        if is_wheel:
            (path := Path(temporary, "wheel.zip")).symlink_to(source.absolute())
        if is_archive(path):
            unpack(path, path := Path(temporary, "unpacked", source.name), MAX_BYTES)
        if size_of(path) > MAX_BYTES:
            raise TooLarge(f"{name_of(source)} is larger than {MAX_BYTES / 1e9:g} GB, which is the limit.")
        while path.is_dir() and len(inside := list(path.iterdir())) == 1 and inside[0].is_dir():
            path = inside[0]
        yield path


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in files_in(path))


def importer(format: str) -> Importer:
    made: Importer = load_extension("importers", format)()
    return made


def choose(path: Path, name: str, format: str | None) -> tuple[str, Found]:
    """A folder's own format wins over those of the files in it."""
    claims, faults = {}, []
    for one in [format] if format else extension_names("importers"):
        finder = importer(one)
        try:
            if found := finder.find(path):
                claims[one] = found
        except Refusal as fault:
            faults.append(fault)
        except OSError as error:
            raise Refusal(f"{name} cannot be read: {error.strerror}.") from error
    # Noria's export to MLflow is both. As its own folder, it needs none of the code around it.
    folders = {one: found for one, found in claims.items() if found.path.is_dir()}
    folders = {"noria": folders["noria"]} if "noria" in folders else folders
    if faults and not folders:
        raise faults[0]
    if len(claims := folders or claims) > 1:
        raise Refusal(f"{name} holds models of several formats: {', '.join(claims)}. Name one with --format.")
    if not claims:
        raise Refusal(_unknown(path, name, format))
    return claims.popitem()


def _unknown(path: Path, name: str, format: str | None) -> str:
    if not size_of(path):
        return f"{name} is empty. Save or copy the model again."
    if format:
        return f"{name} is not in the format {format}. Leave out --format, and Noria tells it by itself."
    for file in files_in(path):
        if advice := advice_for(file):
            return f"{name if file == path else printable(file.name)} {advice}"
    return (
        f"{name} is not a model that Noria knows. It imports {', '.join(extension_names('importers'))}. "
        "Bring any other as ONNX, also those of MXNet, CNTK and Theano."
    )
