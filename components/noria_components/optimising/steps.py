"""The methods that a search may apply, and the providers that it tries their results on."""

from dataclasses import dataclass

from noria_components.optimising.ledger import Made
from noria_components.optimising.method import Method
from noria_components.optimising.records import OptimiseOptions
from noria_components.runtime.providers import CUDA, found, require_provider
from noria_core.errors import Refusal
from noria_core.extensions import extension_names, load_extension

UNCHANGED = Made(name="unchanged", methods=())


@dataclass(frozen=True)
class Step:
    """A method, applied to the source or to what another made of it."""

    entry: str
    method: Method
    base: Made = UNCHANGED

    @property
    def key(self) -> str:
        return f"{self.entry} of {self.base.name}"

    @property
    def chain(self) -> Made:
        """What it would make, as yet without a folder."""
        own, base = self.entry.partition(".")[0], self.base
        return Made(name=f"{base.name} + {own}" if base.methods else own, methods=(*base.methods, own))


def first_steps(options: OptimiseOptions) -> list[Step]:
    entries = extension_names("methods")
    named = [entry for entry in entries if not options.methods or entry.partition(".")[0] in options.methods]
    # It gains most on a CPU, so a short budget must not be spent before its turn.
    named.sort(key=lambda entry: not entry.startswith("int8"))
    return [Step(entry, load_extension("methods", entry)()) for entry in named]


def providers_for(options: OptimiseOptions, gpu_memory_mb: int) -> tuple[str, ...]:
    if not options.provider:
        return tuple(one.name for one in found() if gpu_memory_mb or one.name != CUDA)
    if (name := require_provider(options.provider).name) == CUDA and not gpu_memory_mb:
        raise Refusal(
            "The provider cuda needs a GPU, and this job was granted none. Ask for one with --gpus."
        )
    return (name,)
