"""What a training asks the scheduler for: what its run names, and otherwise a share that fits a node."""

from collections.abc import Callable

from noria_core.accounts.identity import as_themselves
from noria_core.context import Context
from noria_core.jobs.admission import require_priority, usable_machines
from noria_core.jobs.records import TRAINING_CLUSTER, JobRequest, Needs, Priority, Teamwork
from noria_core.nodes.fit import never_fits
from noria_core.nodes.resources import DESKTOP_MILLI, WHOLE, Machine
from noria_pipelines.runs.records import TRAINING_MODULE, RunRequest

# The first export of the largest encoder needs the most.
ENCODER_MB = 3584
# Files stream from disk, so this is a network, its gradients and a batch.
NETWORK_MB = 5120
# Boosted trees gain little from more threads than this.
_MOST_DEFAULT_CPUS = 8
_MOST_DEFAULT_SHARDS = 4
# In less, a helper has hardly read the data before the search is over.
_SHORTEST_SHARED_BUDGET_S = 30


def training_request(
    context: Context,
    run: RunRequest,
    memory_mb: Callable[[float], int] = lambda cpus: 1,
    *,
    shared: bool = False,
    uses_gpu: bool = False,
) -> JobRequest:
    """`memory_mb` says what it needs with so many cores. A `shared` search can spread over several slots."""
    cluster = run.cluster or TRAINING_CLUSTER
    priority = Priority(run.priority or Priority.NORMAL)
    # Airflow's form starts runs too, and asks only whether they may train.
    require_priority(as_themselves(context), priority)
    machines = usable_machines(context, cluster)
    named = run.model_dump(include=set(Needs.model_fields), exclude_none=True)
    ask = Needs.checked({"cpus": 0.1, "memory_mb": 1} | named).ask()
    node = max(
        [machine for machine in machines if not never_fits([machine], ask)] or machines,
        key=lambda machine: (machine.memory_mb >= memory_mb(1), _has_card(machine), machine.cpu_milli),
    )
    cpus = run.cpus or min(node.cpu_milli / WHOLE, _MOST_DEFAULT_CPUS)
    defaults = {
        "cpus": cpus,
        "memory_mb": min(node.memory_mb, memory_mb(cpus)),
        "gpus": int(uses_gpu and _has_card(node)),
    }
    needs, shards = Needs.checked(defaults | named), (run.shards or 1) if shared else 1
    if shared and not run.shards and not run.cpus and run.budget >= _SHORTEST_SHARED_BUDGET_S:
        while shards < _MOST_DEFAULT_SHARDS and not never_fits(machines, needs.ask(), shards + 1):
            shards += 1
    return JobRequest(
        key="training",
        command=("python", "-m", TRAINING_MODULE),
        needs=needs,
        cluster=cluster,
        priority=priority,
        shards=shards,
        teamwork=Teamwork.HELPING,
        built_in=True,
    )


def _has_card(machine: Machine) -> bool:
    """Nobody asked for a GPU, so the training must not wait for one that other programs hold."""
    return any(card.foreign_mb * WHOLE <= card.memory_mb * DESKTOP_MILLI for card in machine.cards)
