"""Asks a provider which of a graph's operators it cannot run."""

import re
from collections import Counter
from typing import Any

from onnx import ModelProto, NodeProto

from noria_components.inspecting.reading import operator_of, parse, require_bounded, unknown_nodes, within
from noria_components.runtime.providers import (
    CPU,
    OPENVINO,
    Unavailable,
    cause_of,
    require_provider,
    runtime,
    short_name,
)
from noria_components.runtime.sessions import bounded_options, open_on

_NO_KERNEL = re.compile(r"Could not find an implementation for (\w+)\(")


def lacking(network: bytes, provider: str) -> dict[str, int]:
    """By operator, how many the provider leaves to the CPU or cannot run. Other faults are `Unavailable`."""
    chosen, model = require_provider(provider), parse(network, "The graph")
    require_bounded(model, "The graph")
    unknown = unknown_nodes(model) + [
        node for node in within(model, NodeProto) if node.op_type == "EPContext"
    ]
    if unknown:
        return _counted(unknown)
    try:
        if chosen.package == OPENVINO:
            return _unconverted(model, network)
        return _left_to_the_cpu(network, chosen.name)
    except Exception as error:
        if missing := _NO_KERNEL.search(str(error)):
            return _counted([node for node in within(model, NodeProto) if node.op_type == missing[1]]) or {
                missing[1]: 1
            }
        raise Unavailable(f"{cause_of(error)}.") from error


def _opened(network: bytes, provider: str) -> Any:
    with bounded_options(network) as options:
        # Fused operators would have names that the user's graph lacks.
        options.graph_optimization_level = runtime().GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        return open_on(provider, network, options=options)


def _left_to_the_cpu(network: bytes, provider: str) -> dict[str, int]:
    shares = _opened(network, provider).get_provider_graph_assignment_info()
    left = [one for share in shares if short_name(share.ep_name) != provider for one in share.get_nodes()]
    return _counted([NodeProto(op_type=one.op_type, domain=one.domain) for one in left])


def _unconverted(model: ModelProto, network: bytes) -> dict[str, int]:
    """It is read but not compiled, which would compute its constants without a limit on memory."""
    from noria_components.runtime.open_vino import require_exact, unconverted

    plain, outputs = _opened(network, CPU), unconverted(network)
    nodes = [
        one for one in within(model, NodeProto) if one.op_type == "Loop" or outputs.intersection(one.output)
    ]
    if not nodes:
        require_exact(plain)
    return _counted(nodes)


def _counted(nodes: list[NodeProto]) -> dict[str, int]:
    return dict(Counter(map(operator_of, nodes)).most_common())
