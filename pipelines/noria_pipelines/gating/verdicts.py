"""From the gate's evidence to its verdict, in words."""

from collections.abc import Iterator

from noria_components.gating.records import Paired
from noria_components.training.records import Scores, TrainingResult
from noria_pipelines.gating.records import Evidence, Policy, StandIn
from noria_pipelines.runs.records import Comparison, Verdict


def verdict_on(
    result: TrainingResult, against: Comparison | None, evidence: Evidence, policy: Policy
) -> Verdict:
    floor, rival = result.baseline, "the trivial baseline"
    if result.pretrained and result.pretrained.loss < floor.loss:
        floor, rival = result.pretrained, "the pretrained reader"
    # Beating a weak champion is not enough for a reader that is worse than the one that comes built in.
    if result.pretrained and result.test.loss >= floor.loss:
        against = None
    ours, theirs = (against.ours or result.test, against.theirs) if against else (result.test, floor)
    faults = list(_faults(evidence, policy))
    if (swap := evidence.stand_in) and swap.replaces and not (against and against.problem):
        promoted, lines = not faults, faults or [_swapped(swap)]
    elif against is None:
        wins = ours.loss < floor.loss
        promoted, lines = wins and not faults, [_outcome(ours, floor, rival, wins), *faults]
    elif theirs and evidence.test:
        wins = evidence.test.p_better < policy.significance
        promoted = wins and not faults
        lines = [_outcome(ours, theirs, f"the champion, version {against.version},", wins)]
        lines += [_chance(evidence.test, policy.significance)] if ours.loss < theirs.loss else []
        lines += faults
    else:
        stays = f"The champion, version {against.version}, cannot be scored on these test rows, so it stays."
        promoted, lines = False, [stays, str(against.problem)]
    return Verdict(
        promoted=promoted,
        rival=against.version if against else None,
        metric=ours.metric,
        loss=ours.loss,
        rival_loss=theirs.loss if theirs else None,
        reason="\n".join(lines),
    )


def unscored_verdict(
    champion: int | None, evidence: Evidence, policy: Policy, is_installed: bool = False
) -> Verdict:
    """For a version without labelled rows. Nothing shows it to be better than another."""
    faults = list(_faults(evidence, policy))
    if policy.floors:
        faults.append("The policy has floors, and it came without labelled rows to check them on.")
    if (swap := evidence.stand_in) and swap.replaces:
        lines = faults or [_swapped(swap)]
    elif is_installed:
        lines = faults or ["It is a capability, and has answered its example, so it passes."]
    elif champion:
        lines = faults = [
            f"It has no labelled rows on which to beat the champion, version {champion}, so that stays.",
            *faults,
        ]
    else:
        lines = faults or ["It has no labelled rows to be scored on, and no champion to beat, so it passes."]
    return Verdict(promoted=not faults, rival=champion, reason="\n".join(lines))


def _swapped(swap: StandIn) -> str:
    if swap.lost is None:
        return f"It takes the place of its source, version {swap.replaces}."
    return (
        f"It takes the place of its source, version {swap.replaces}: it loses {max(swap.lost, 0):.2f} "
        f"points of {swap.metric}, and the limit is {swap.limit:g}."
    )


def _outcome(ours: Scores, theirs: Scores, rival: str, wins: bool) -> str:
    losses = f"{ours.metric} {ours.value:.4g} against {theirs.value:.4g}"
    if wins:
        return f"It beats {rival} on {ours.rows:,} test rows: {losses}."
    if ours.loss < theirs.loss:
        return f"Its lead over {rival} on {ours.rows:,} test rows may be chance: {losses}."
    return f"It does not beat {rival} on {ours.rows:,} test rows: {losses}."


def _chance(test: Paired, level: float) -> str:
    if test.error is None:
        return "These rows are too few, or too much alike, for a test."
    return f"The p-value is {test.p_better:.2g}, and the limit is {level:g}."


def _faults(evidence: Evidence, policy: Policy) -> Iterator[str]:
    """They name no cell, since the reason goes to MLflow and to logs, where nothing is masked."""
    if swap := evidence.stand_in:
        # Shares such as 0.9 - 0.89 are not exact.
        if swap.lost is not None and round(swap.lost, 9) > swap.limit:
            yield f"It loses {swap.lost:.2f} points of {swap.metric}, and the limit is {swap.limit:g}."
        else:
            yield from swap.misses
    broken = [one for one in evidence.floors if not one.holds]
    for column, has_rows in dict.fromkeys((one.column, one.found is not None) for one in broken):
        if has_rows:
            yield f'It falls short of a floor for "{column}".'
        else:
            yield f'A floor for "{column}" finds too few test rows, so it does not hold.'
    if evidence.latency_ms and evidence.latency_ms > policy.latency_ms:
        yield f"It takes {evidence.latency_ms:.2g} ms for a row, and the limit is {policy.latency_ms:g} ms."
