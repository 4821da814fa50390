"""The gateway's figures in Prometheus' format. Labels come from the snapshot, never from a request."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from noria_core.gateway.status import GatewayStatus, Tier
from noria_serving.meter import BOUNDS_S, Count

Totals = Mapping[tuple[int, int], Count]


def written(status: GatewayStatus, totals: Totals) -> bytes:
    return generate_latest(_Figures(status, totals))


class _Figures(Collector):
    def __init__(self, status: GatewayStatus, totals: Totals) -> None:
        self._status, self._totals = status, totals

    def collect(self) -> Iterator[Metric]:
        yield from self._calls()
        yield from self._models()
        yield from self._lanes()

    def _calls(self) -> Iterator[Metric]:
        names = {model.scene_id: name for name, model in self._status.models.items()}
        calls = CounterMetricFamily(
            "noria_calls", "Calls with a right key.", labels=("model", "version", "outcome")
        )
        seconds = HistogramMetricFamily(
            "noria_call_seconds", "Of answered calls.", labels=("model", "version")
        )
        for (scene_id, version), count in self._totals.items():
            if scene_id in names:
                labels = (names[scene_id], str(version or ""))
                for outcome, number in (
                    ("answered", count.calls),
                    ("refused", count.refused),
                    ("failed", count.failed),
                ):
                    calls.add_metric((*labels, outcome), number)
                buckets = zip([*map(str, BOUNDS_S), "+Inf"], accumulate(count.latencies), strict=True)
                seconds.add_metric(labels, list(buckets), count.seconds)
        yield from (calls, seconds)

    def _models(self) -> Iterator[Metric]:
        waiting = GaugeMetricFamily("noria_calls_waiting", "Calls in hand.", labels=("model",))
        serving = GaugeMetricFamily("noria_live_version", "0 if none has loaded.", labels=("model",))
        tiers = GaugeMetricFamily("noria_versions", "Published versions.", labels=("tier",))
        unlogged = CounterMetricFamily("noria_calls_unlogged", "Sampled, but dropped.", labels=("model",))
        for name, model in self._status.models.items():
            waiting.add_metric((name,), model.waiting)
            unlogged.add_metric((name,), model.unlogged)
            serving.add_metric((name,), self._status.serving.get(name, 0))
        held = [version.tier for model in self._status.models.values() for version in model.versions.values()]
        for tier in Tier:
            tiers.add_metric((tier,), held.count(tier))
        yield from (waiting, unlogged, serving, tiers)

    def _lanes(self) -> Iterator[Metric]:
        memory = GaugeMetricFamily("noria_lane_model_bytes", "Estimated.", labels=("lane", "node"))
        for lane in self._status.lanes:
            memory.add_metric((lane.name, lane.node), lane.memory_mb * 2**20)
        yield memory
