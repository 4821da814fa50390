"""From the gate's evidence to its verdict, in words."""

from collections.abc import Iterator

from noria_components.gating.records import Paired
from noria_components.training.records import Scores, TrainingResult
from noria_pipelines.gating.records import Evidence, Policy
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
    if against is None:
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
    broken = [one for one in evidence.floors if not one.holds]
    for column, has_rows in dict.fromkeys((one.column, one.found is not None) for one in broken):
        if has_rows:
            yield f'It falls short of a floor for "{column}".'
        else:
            yield f'A floor for "{column}" finds too few test rows, so it does not hold.'
    if evidence.latency_ms and evidence.latency_ms > policy.latency_ms:
        yield f"It takes {evidence.latency_ms:.2g} ms for a row, and the limit is {policy.latency_ms:g} ms."
