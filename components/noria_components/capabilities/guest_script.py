"""What a guest runs for a capability. Noria's source and the adapter's need not be in its environment."""

import json
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from pkgutil import resolve_name
from typing import Any


def load(weights: Path, settings: Mapping[str, Any]) -> Callable[[Mapping[str, Any]], Any]:
    _offer(settings["packages"])
    from noria_components.capabilities.progress import as_batch
    from noria_components.capabilities.running import Runner
    from noria_components.capabilities.shelves import Section
    from noria_core.errors import Refusal, TooLarge

    shelf = [Section(name, name, resolve_name(entry)) for name, entry in settings["shelf"].items()]
    runner = Runner(resolve_name(settings["row"]), settings["adapter"], shelf, weights)
    work: dict[str, Callable[..., Any]] = {"answer": runner.answer}
    if stockist := runner.stockist:
        work |= {"derive": stockist.derive, "restock": stockist.restock}

    def reply(message: Mapping[str, Any]) -> Any:
        try:
            with as_batch(globals()["report"], every_s=0.5) if message.get("batch") else nullcontext():
                return {"done": work[message["do"]](*message["with"])}
        except Refusal as refusal:
            return {"refused": str(refusal), "too_large": isinstance(refusal, TooLarge)}

    return reply


def _offer(packages: Mapping[str, str]) -> None:
    """One by one, since their neighbours would clash with the environment's packages."""
    folder = Path(tempfile.mkdtemp())
    for place in map(Path, packages.values()):
        (folder / place.name).symlink_to(place)
    sys.path.append(str(folder))


if __name__ == "__main__":
    order = json.loads(Path(sys.argv[1]).read_bytes())
    _offer(order.pop("packages"))
    resolve_name("noria_components.capabilities.assembling:assemble")(**order)
