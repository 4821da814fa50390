"""Anomalies in tables without labels, beside scikit-learn's isolation forest with its defaults.

Both learn from a file in which a few rows are anomalies, and rank new rows. In scikit-learn's own tables,
the anomalies are one class that has been thinned out. The others are made up.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

from benchmarks.automl.command import train
from benchmarks.figures import Figure, at_least
from noria_components.training.evaluation import rows_of

BUDGET_S = 10
LEARNED = 0.7


def tables(random: np.random.Generator) -> Iterator[tuple[str, np.ndarray, np.ndarray, float]]:
    """Each one's name, normal rows and anomalies, and the share of anomalies in its file."""
    for name, odd, share in (("breast_cancer", 0, 0.05), ("wine", 2, 0.05), ("digits", 7, 0.02)):
        rows, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
        yield name, rows[classes != odd], rows[classes == odd], share
    yield "clump", random.normal(size=(2000, 8)), random.normal(1.8, 0.05, (200, 8)), 0.01
    centres = random.normal(0, 4, (4, 6))[random.choice(4, 2200, p=[0.6, 0.25, 0.1, 0.05])]
    yield "groups", random.normal(centres[200:]), random.normal(centres[:200], 2.2), 0.01
    rows = np.exp(random.normal(random.normal(size=(2200, 3)) @ random.normal(0, 0.6, (3, 8)), 0.2))
    yield "mismatch", rows[200:], random.permuted(rows[:200], axis=0), 0.02


def measure(data: Path, scratch: Path) -> list[Figure]:
    random, figures, leads = np.random.default_rng(100), [], []
    for name, normal, odd, share in tables(random):
        normal, odd = random.permutation(normal), random.permutation(odd)
        count = round(LEARNED * len(normal))
        hidden = round(count * share / (1 - share))
        known, new = (
            pd.DataFrame(np.vstack(parts)).add_prefix("x")
            for parts in ((normal[:count], odd[:hidden]), (normal[count:], odd[hidden:]))
        )
        known.to_csv(file := scratch / f"{name}.csv", index=False)
        model = train(file, scratch / name, "--kind", "anomaly-detection", "--budget", str(BUDGET_S)).model
        truth = np.arange(len(new)) >= len(normal) - count
        ours = roc_auc_score(truth, [answer["score"] for answer in model.predict(rows_of(new))])
        theirs = roc_auc_score(truth, -IsolationForest(random_state=0).fit(known).score_samples(new))
        figures += [Figure(f"{name}: ROC AUC", ours), Figure(f"{name}: the isolation forest's", theirs)]
        leads.append(ours - theirs)
    return [*figures, at_least("mean ROC AUC beyond the isolation forest's", float(np.mean(leads)), 0)]
