"""A guest in the place of an ONNX graph. Its script gets arrays by input, and gives arrays by output."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from noria_components.runtime.graphs.ports import Feed
from noria_components.runtime.guest.process import SETTINGS_FILE, Declined, Guest, GuestSettings
from noria_components.runtime.manifest import Manifest


class GuestGraph:
    on_gpu = False

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        declared = GuestSettings.model_validate_json(files[SETTINGS_FILE])
        self.inputs, self.outputs = list(declared.inputs), list(declared.outputs)
        self.guest = Guest.of(manifest, files)

    def run(self, names: Sequence[str], feed: Feed) -> dict[str, Any]:
        try:
            reply = self.guest.call(feed)
        except Declined as error:
            raise ValueError(f"could not answer: {error.cause}") from None
        for name in names:
            if not (isinstance(reply, dict) and isinstance(reply.get(name), np.ndarray)):
                raise ValueError(f'gives no array of numbers for "{name}"')
        return {name: reply[name] for name in names}
