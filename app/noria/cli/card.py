"""Printing a model card."""

from typing import Any

import typer


def show_card(card: dict[str, Any]) -> None:
    from noria_components.tables.wording import printable

    facts = {name: lines for name, lines in _facts(card).items() if lines}
    width = max(map(len, facts))
    for name, lines in facts.items():
        for at, line in enumerate(lines):
            typer.echo(f"{'' if at else name:<{width}}  {printable(line)}")
    if curl := card["snippets"]["curl"]:
        typer.echo(f"\nWith your key in NORIA_API_KEY:\n\n{curl}")


def _facts(card: dict[str, Any]) -> dict[str, list[str]]:
    interface, data, latency = card["interface"], card["data"], card["latency"]
    classes = f": {', '.join(interface['classes'])}" if interface["classes"] else ""
    return {
        "predicts": [(interface["target"] or interface["kind"]) + classes],
        "answer": [", ".join(interface["fields"])],
        "inputs": [f"{one['name']} ({interface['takes'] or one['type']})" for one in interface["inputs"]],
        "data": data and [f"{data['train_rows']:,} to train on, {data['test_rows']:,} to test on"],
        "method": [" + ".join(filter(None, [card["encoder"], *card["algorithms"]]))],
        "scores": list(map(_score, card["metrics"])),
        "clusters": list(map(_cluster, card["clusters"])),
        "latency": latency
        and [f"median {latency['median_ms']:.3g} ms, 95% within {latency['p95_ms']:.3g} ms"],
        "limits": [
            *card["caveats"],
            "A request holds up to {rows:,} rows and {body_mb} MiB.".format(**card["limits"]),
        ],
        "versions": [
            ", ".join([f"v{one['version']}", *one["aliases"], f"{one['share']:g}% of calls"])
            for one in card["versions"]
        ],
    }


def _cluster(found: dict[str, Any]) -> str:
    from noria_components.training.unsupervised_records import ClusterProfile

    return ClusterProfile(**found).spelt


def _score(metric: dict[str, Any]) -> str:
    baseline = "" if metric["baseline"] is None else f" (trivial baseline {metric['baseline']:.4g})"
    return f"{metric['name']} {metric['value']:.4g}{baseline}"
