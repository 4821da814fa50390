"""Checkpoints that any number of processes can resume from. Only the first process touches the disk.

torch's own `set_state_dict` cannot load an optimizer that keeps no state, such as plain SGD.
"""

from collections.abc import Iterator
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.tensor import DTensor, distribute_tensor
from torch.optim import Optimizer

from noria import job
from noria.distributed.group import join

_FILE = "state.pt"


def weights(model: nn.Module) -> dict[str, Any]:
    """A copy of the whole `state_dict`, on the CPU. All must call it, and all but the first get {}."""
    join()
    return _gathered(model.state_dict())


def save(model: nn.Module, optimizer: Optimizer, **values: Any) -> None:
    """Make a checkpoint of both, and of the first process's `values`, such as the step. All must call it."""
    state = optimizer.state_dict()
    saved = {
        "model": weights(model),
        "optimizer": {index: _gathered(state["state"][index]) for index in sorted(state["state"])},
        "groups": state["param_groups"],
        "values": values,
    }
    if dist.get_rank() == 0:
        with job.checkpoint() as folder:
            torch.save(saved, folder / _FILE)
    # No process goes on, or ends, before the checkpoint is whole.
    dist.barrier()


def resume(model: nn.Module, optimizer: Optimizer) -> dict[str, Any]:
    """Load the latest checkpoint into both, and give its values, or {} without one. All must call it."""
    join()
    saved: dict[str, Any] = {}
    if dist.get_rank() == 0 and (folder := job.resume()):
        # The job wrote this file itself, and its values may be of any type.
        saved = torch.load(folder / _FILE, map_location="cpu", mmap=True, weights_only=False)
    if not _from_first(bool(saved)):
        return {}
    own = model.state_dict()
    model.load_state_dict({name: _like(own.get(name), one) for name, one in _sent(saved.get("model", {}))})
    parameters = dict(enumerate(one for group in optimizer.param_groups for one in group["params"]))
    state = {
        index: {name: _like(parameters.get(index), one) for name, one in kept.items()}
        for index, kept in _sent(saved.get("optimizer", {}))
    }
    optimizer.load_state_dict({"state": state, "param_groups": _from_first(saved.get("groups"))})
    return dict(_from_first(saved.get("values")))


def _gathered(state: dict[str, Any]) -> dict[str, Any]:
    whole = {}
    for name, value in state.items():
        full = value.full_tensor() if isinstance(value, DTensor) else value
        if dist.get_rank() == 0:
            whole[name] = full.to("cpu", copy=True) if isinstance(full, Tensor) else full
    return whole


def _from_first(value: Any) -> Any:
    box = [value]
    dist.broadcast_object_list(box, 0)
    return box[0]


def _sent(entries: dict[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """The first process's entries, one at a time, so that the others never hold a sharded model whole."""
    for key in _from_first(list(entries)):
        yield key, _from_first(entries.get(key))


def _like(target: object, value: Any) -> Any:
    """Cut `value` as `target` is cut. The first process's copy must not stay tied to the file."""
    if not isinstance(value, Tensor):
        return value
    if isinstance(target, DTensor) and value.shape == target.shape:
        return distribute_tensor(value, target.device_mesh, target.placements, src_data_rank=None).clone()
    return value.clone()
