"""What each workspace uses, against its quota."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from noria_core.nodes.fit import is_of_model
from noria_core.nodes.resources import WHOLE, Ask, Machine, Place
from noria_plugins.scheduler.decision import Claim, Quota


class Amount(NamedTuple):
    """In thousandths."""

    gpu: int = 0
    cpu: int = 0

    def plus(self, other: "Amount", times: int = 1) -> "Amount":
        return Amount(self.gpu + other.gpu * times, self.cpu + other.cpu * times)


NOTHING = Amount()


def amount_of(ask: Ask, places: Sequence[Place]) -> Amount:
    gpu = 0
    for place in places:
        for _, milli in place.shares:
            gpu += milli
    return Amount(gpu, ask.cpu_milli * len(places))


class Account:
    """One workspace."""

    def __init__(self, quota: Quota, capacity: Amount) -> None:
        self.quota = quota
        self.limited = quota.most_gpu_milli is not None or quota.most_cpu_milli is not None
        self.has_quota = bool(quota.gpu_milli or quota.cpu_milli)
        self._capacity = capacity
        self.used = NOTHING
        """By claims that are neither spare nor stopping. Fair shares go by this."""
        self.spare = NOTHING
        self.waiting = 0

    def book(self, claim: Claim, places: Sequence[Place], times: int = 1) -> None:
        gpu, cpu = self.spare if claim.spare else self.used
        for place in places:
            cpu += claim.ask.cpu_milli * times
            for _, milli in place.shares:
                gpu += milli * times
        if claim.spare:
            self.spare = Amount(gpu, cpu)
        else:
            self.used = Amount(gpu, cpu)

    def covers(self, more: Amount, used: Amount) -> bool:
        """Whether the quota has room. One of GPUs alone covers the cores that go with them."""
        quota = self.quota
        if more.gpu:
            cores = not quota.cpu_milli or used.cpu + more.cpu <= quota.cpu_milli
            return cores and used.gpu + more.gpu <= quota.gpu_milli
        return 0 < used.cpu + more.cpu <= quota.cpu_milli

    def share(self, used: Amount) -> float:
        """Of the cluster: the larger of the GPUs and the cores that it borrows, over its weight."""
        quota, capacity = self.quota, self._capacity
        gpu, cpu = (used.gpu - quota.gpu_milli) / capacity.gpu, (used.cpu - quota.cpu_milli) / capacity.cpu
        return max(gpu, cpu, 0) / max(quota.weight, 1e-9)

    def past_limit(self, more: Amount, used: Amount | None = None) -> Amount:
        """By how much `more` would pass the most, in the resources that it asks for."""
        used = self.used.plus(self.spare) if used is None else used
        gpu, cpu = self.quota.most_gpu_milli, self.quota.most_cpu_milli
        return Amount(
            max(used.gpu + more.gpu - gpu, 0) if more.gpu and gpu is not None else 0,
            max(used.cpu + more.cpu - cpu, 0) if more.cpu and cpu is not None else 0,
        )


class Ledger(dict[str, Account]):
    def __init__(self, machines: Sequence[Machine], quotas: Mapping[str, Quota]) -> None:
        self._machines, self._quotas = machines, quotas
        self.capacity = Amount(
            max(sum(len(machine.cards) for machine in machines) * WHOLE, 1),
            max(sum(machine.cpu_milli for machine in machines), 1),
        )
        self._memory_mb = max(sum(machine.memory_mb for machine in machines), 1)
        self._largest_mb: dict[str, int] = {}
        self._measured: dict[tuple[Ask, int], tuple[Amount, float]] = {}

    def __missing__(self, workspace: str) -> Account:
        return self.setdefault(workspace, Account(self._quotas.get(workspace, Quota()), self.capacity))

    def demand(self, ask: Ask, copies: int) -> Amount:
        """The least that the shards take. A share by memory takes more of a smaller card."""
        share = ask.gpu_milli or 1
        if ask.gpu_memory_mb:
            share = max(share, -(-ask.gpu_memory_mb * WHOLE // self._largest_card_mb(ask)))
        return Amount(ask.gpus * share * copies, ask.cpu_milli * copies)

    def measure(self, ask: Ask, copies: int) -> tuple[Amount, float]:
        """The demand, and its size: the largest part that it takes of any of the cluster's resources."""
        measured = self._measured.get((ask, copies))
        if measured is None:
            demand, memory = self.demand(ask, copies), ask.memory_mb * copies / self._memory_mb
            size = max(demand.gpu / self.capacity.gpu, demand.cpu / self.capacity.cpu, memory, 1e-12)
            measured = self._measured[ask, copies] = demand, size
        return measured

    def _largest_card_mb(self, ask: Ask) -> int:
        if ask.gpu_model not in self._largest_mb:
            cards = {card for machine in self._machines for card in machine.cards}
            sizes = [card.memory_mb for card in cards if is_of_model(card, ask)]
            self._largest_mb[ask.gpu_model] = max(sizes, default=2**31)
        return self._largest_mb[ask.gpu_model]
