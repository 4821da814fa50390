"""The plots of clusters and of alarms."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from noria_components.training.unsupervised_records import AlarmReport, ClusterProfile


def draw_clusters(axes: Axes, clusters: Sequence[ClusterProfile]) -> None:
    axes.bar([one.label for one in clusters], [one.rows for one in clusters])
    axes.set(xlabel="cluster", ylabel="training rows")


def draw_alarms(axes: Axes, alarms: AlarmReport) -> None:
    starts = [place * alarms.step for place in range(len(alarms.counts))]
    axes.bar(starts, alarms.counts, alarms.step, align="edge", log=True)
    axes.axvline(alarms.threshold, color="grey", label="threshold")
    axes.set(xlabel="score: 2 is one normal row in 100, and 3 one in 1,000", ylabel="test rows")
    axes.legend(loc="upper right")
