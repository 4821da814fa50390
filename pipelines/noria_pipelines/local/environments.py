"""Names an environment with no server."""

from pathlib import Path

from noria_core.environments.building import built_in, built_in_names
from noria_core.environments.records import Environment, requirements_in
from noria_core.errors import Refusal
from noria_core.names import code_of


def local_environment(given: str) -> Environment:
    """A built-in one by its name, or a requirements file over Noria's own packages."""
    if given in built_in_names():
        return built_in(given)
    if not (file := Path(given).expanduser()).is_file():
        raise Refusal(
            f"With no server, an environment is a requirements file or one of {', '.join(built_in_names())}, "
            f'and "{given}" is neither.'
        )
    return Environment(name=code_of(file.stem), requirements=requirements_in(file))
