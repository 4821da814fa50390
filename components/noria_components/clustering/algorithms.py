"""k-means and DBSCAN. Either ends as centres of five rows or more, each with its cluster and its reach."""

import warnings
from functools import cached_property

import numpy as np
from sklearn.cluster import DBSCAN, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances

from noria_components.points.patches import LEAST_PATCH, patches
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix

MOST_NEIGHBOURS = 50
# DBSCAN holds the distance of every pair.
_DENSE_ROWS = 3000
_SMALLEST_SHARE = 0.01
_RETRIES = 4


def k_means(points: Matrix, count: int, seed: int) -> Arrays | None:
    """Rows too few for a cluster of their own are set aside and the rest cut again, so the count holds."""
    for _ in range(_RETRIES):
        if len(points) < count * LEAST_PATCH:
            break
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = KMeans(count, n_init=4, max_iter=100, random_state=seed).fit(points)
        sizes = np.bincount(found.labels_, minlength=count)
        if sizes.min() >= LEAST_PATCH:
            reach = np.full(count, np.inf)
            return {"centres": found.cluster_centers_, "cluster": np.arange(count), "reach": reach}
        points = points[sizes[found.labels_] >= LEAST_PATCH]
    return None


class Density:
    """DBSCAN on a sample. Its radius is given as the share of rows that are to have enough neighbours."""

    def __init__(self, points: Matrix) -> None:
        self._points = points[:_DENSE_ROWS]

    def fit(self, neighbours: int, dense_share: float) -> Arrays | None:
        points, neighbours = self._points, min(neighbours, len(self._points) - 1)
        # Single precision leaves copies of a row a little apart.
        radius = max(float(np.quantile(self._nearest[:, neighbours], dense_share)), 0.01)
        labels = DBSCAN(radius, min_samples=neighbours + 1, metric="precomputed").fit_predict(self._distances)
        sizes = np.bincount(labels[labels >= 0])
        large = np.flatnonzero(sizes >= max(LEAST_PATCH, _SMALLEST_SHARE * len(points)))
        centres, clusters, reach = [], [], []
        for cluster, label in enumerate(large):
            members = points[labels == label]
            for rows in patches(members):
                centres.append(members[rows].mean(axis=0))
                clusters.append(cluster)
                reach.append(np.linalg.norm(members[rows] - centres[-1], axis=1).max() + radius / 2)
        if not centres:
            return None
        return {"centres": np.array(centres), "cluster": np.array(clusters), "reach": np.array(reach)}

    @cached_property
    def _distances(self) -> Matrix:
        distances: Matrix = euclidean_distances(self._points).astype(np.float32)
        return distances

    @cached_property
    def _nearest(self) -> Matrix:
        return np.sort(self._distances, axis=1)[:, : MOST_NEIGHBOURS + 1].copy()
