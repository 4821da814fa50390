import pytest

from noria_components.gating.records import Paired
from noria_components.training.records import Scores, TrainingResult
from noria_pipelines.gating.records import Evidence, Policy
from noria_pipelines.gating.verdicts import verdict_on
from noria_pipelines.runs.records import Comparison


def rate(value):
    return value and Scores(metric="cer", values={"cer": value}, rows=50)


@pytest.mark.parametrize(
    ("pretrained", "champion", "promoted", "reason"),
    [
        (None, None, True, "It beats the trivial baseline on 50 test rows: cer 0.1 against 0.9."),
        (0.02, None, False, "It does not beat the pretrained reader on 50 test rows: cer 0.1 against 0.02."),
        (0.3, None, True, "It beats the pretrained reader"),
        (1.5, None, True, "It beats the trivial baseline"),
        (0.02, 0.2, False, "It does not beat the pretrained reader"),
        (0.3, 0.05, False, "It does not beat the champion"),
        (0.3, 0.2, True, "It beats the champion"),
    ],
)
def test_a_named_network_must_beat_the_pretrained_reader_too(pretrained, champion, promoted, reason):
    result = TrainingResult.model_construct(test=rate(0.1), baseline=rate(0.9), pretrained=rate(pretrained))
    against = champion and Comparison(version=1, ours=rate(0.1), theirs=rate(champion))
    test = champion and Paired.model_construct(p_better=0.001 if champion > 0.1 else 0.999, error=0.01)
    verdict = verdict_on(result, against, Evidence(test=test), Policy())
    assert verdict.promoted is promoted
    assert verdict.reason.startswith(reason)
