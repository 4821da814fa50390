"""A guest in the place of an ONNX graph. Its script gets arrays by input, and gives arrays by output."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from noria_components.runtime.graphs.ports import Feed
from noria_components.runtime.guest.process import SETTINGS_FILE, Declined, Guest, GuestSettings
from noria_components.runtime.manifest import Manifest
from noria_core.environments.guests import GuestFailed
from noria_core.environments.hosting import printable


class GuestGraph:
    on_gpu = False

    def __init__(self, guest: Guest, declared: GuestSettings) -> None:
        self.guest, self.inputs, self.outputs = guest, list(declared.inputs), list(declared.outputs)

    @classmethod
    def of(cls, manifest: Manifest, files: Mapping[str, bytes]) -> Self:
        return cls(Guest.of(manifest, files), GuestSettings.model_validate_json(files[SETTINGS_FILE]))

    def run(self, names: Sequence[str], feed: Feed) -> dict[str, Any]:
        """Without names, all that it gives."""
        try:
            reply = self.guest.call(feed)
        except Declined as error:
            raise ValueError(f"could not answer: {error.cause}") from None
        except GuestFailed as error:
            raise GuestFailed(f"The model failed: {error}.", error.output) from error
        if not (isinstance(reply, dict) and reply):
            raise ValueError("gives no arrays")
        return {name: _array(name, reply.get(name)) for name in names or reply}


def _array(name: str, part: Any) -> Any:
    if isinstance(part, np.ndarray):
        return part
    if isinstance(part, list) and part and all(isinstance(one, str) for one in part):
        return np.array([one.encode(errors="replace").decode() for one in part], dtype=object)
    raise ValueError(f'gives no array for "{printable(name)}"')
