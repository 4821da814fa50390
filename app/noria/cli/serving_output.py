"""How `noria serving` prints a status."""

from typing import Any

import typer

from noria.cli.output import show

Json = dict[str, Any]
_DOWN = "The gateway does not answer, so its figures are missing. See `noria logs gateway`."


def show_overview(overview: Json) -> None:
    budgets = {
        name: f"{overview[name]['used_mb']:,.0f} of {overview[name]['budget_mb']:,} MB"
        for name in ("memory", "gpu_memory")
    }
    tiers = ", ".join(f"{count} {tier}" for tier, count in overview["tiers"].items())
    if overview["gateway_up"]:
        show({"models": tiers, **budgets, "calls_per_s": f"{overview['calls_per_s']:,.1f}"}, False)
        typer.echo()
    fields = (
        "model",
        "version",
        "tier",
        "loading",
        "traffic",
        "memory_mb",
        "calls_per_s",
        "waiting",
        "lanes",
    )
    show(list(map(_summary, overview["models"])), False, *fields)
    shared = [
        {"lane": one["name"], "node": one["node"], "versions": one["models"], "note": one["note"]}
        | {"memory_mb": round(one["memory_mb"])}
        for one in overview["shared_lanes"]
    ]
    _table(shared, "lane", "node", "versions", "memory_mb", "note")
    _table([{"model": one["model"]} | lane for one in overview["with_lanes"] for lane in _lanes(one)])
    _problems(overview)


def show_model(model: Json) -> None:
    placement, summary = model["placement"], _summary(model)
    lines = {name: summary[name] for name in ("model", "tier", "loading", "calls_per_s")}
    if placement["loading"] == "timetable":
        hours = (
            f"{','.join(one['days'])} {one['start'][:5]}-{one['end'][:5]}" for one in placement["timetable"]
        )
        lines["timetable"] = f"{'; '.join(hours)} ({placement['timezone']})"
    limits = f"{placement['fewest_lanes']} pinned, {placement['most_lanes']} at most"
    lines["lanes"] = f"{model['wanted_lanes']} wanted, {limits}"
    lines["each_lane"] = f"cpus {placement['cpus']:g}, {'may use a' if placement['gpu'] else 'no'} GPU"
    lines["cluster"] = placement["cluster"]
    if seen := model["shadow"]:
        rate = f" ({1000 * seen['agreed'] // seen['rows'] / 10}%)" if seen["rows"] else ""
        lines["shadow"] = (
            f"version {seen['version']} agreed on {seen['agreed']:,} of {seen['rows']:,} rows{rate}; "
            f"errors {seen['errors']:,}, skipped {seen['skipped']:,}"
        )
    show(lines, False)
    versions = [one | {"role": _role(one), "percent": f"{one['percent']:g}"} for one in model["versions"]]
    _table(versions, "version", "role", "percent", "aliases", "tier", "calls", "errors", "mean_ms")
    _table(_lanes(model))
    _problems(model)


def _summary(model: Json) -> Json:
    loading = model["placement"]["loading"]
    parts = [f"v{one['version']} {one['percent']:g}%" for one in model["versions"] if one["percent"]]
    parts += [f"v{one['version']} shadow" for one in model["versions"] if one["shadow"]]
    running = sum(lane["state"] == "running" for lane in model["lanes"])
    return model | {
        "loading": f"{loading}, now unloaded" if model["unloaded"] and loading == "timetable" else loading,
        "traffic": ", ".join(parts),
        "memory_mb": f"{model['memory_mb']:,.1f}",
        "calls_per_s": f"{model['calls_per_s']:,.1f}",
        "lanes": f"{running}/{model['wanted_lanes']}"
        if model["lanes"] or model["wanted_lanes"]
        else "shared",
    }


def _role(version: Json) -> str:
    roles = (("live", version["live"]), ("canary", version["percent"]), ("shadow", version["shadow"]))
    return next((role for role, has in roles if has), "")


def _lanes(model: Json) -> list[Json]:
    return [
        {"job": one["job"], "state": one["state"], "lane": "pinned" if one["pinned"] else "by traffic"}
        | {"node": one["slot"] and one["slot"]["node"], "reason": one["reason"]}
        for one in model["lanes"]
    ]


def _table(rows: list[Json], *fields: str) -> None:
    if rows:
        typer.echo()
        show(rows, False, *(fields or rows[0]))


def _problems(status: Json) -> None:
    problems = [*([] if status["gateway_up"] else [_DOWN]), *status["problems"]]
    _table([{"problems": problem} for problem in problems])
