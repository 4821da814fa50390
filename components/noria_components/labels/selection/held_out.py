"""What a model says of each labelled item when it has seen neither the item nor a copy of it."""

import numpy as np
import pandas as pd

from noria_components.algorithms.logistic import Floats, Labels, fit_head
from noria_components.training.examples import deal_folds


def held_out_logits(
    features: Floats, labels: Labels, groups: pd.Series, classes: int, penalty: float, seed: int
) -> Floats:
    folds = deal_folds(groups, labels, seed)
    logits = np.zeros((len(labels), classes), dtype=np.float32)
    for fold in np.unique(folds):
        if not (held := folds == fold).all():
            logits[held] = fit_head(features[~held], labels[~held], classes, penalty).logits(features[held])
    return logits
