"""Logistic regression on dense features. It works along their principal axes, where L-BFGS is quick."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.intp]

# Suits embeddings at any number of rows.
PENALTY = 0.03

_MOST_STEPS = 60
_TOLERANCE = 1e-4
# Keeps the logit of a class without rows finite.
_BIAS_PENALTY = 0.01
# Calibration expects this share of wrong labels, so that a few cannot flatten every probability.
_SLIPS = 0.002


@dataclass(frozen=True)
class Head:
    weight: Floats  # A column for each class.
    bias: Floats

    def logits(self, features: Floats) -> Floats:
        return features @ self.weight + self.bias


def fit_head(
    features: Floats, labels: Labels, classes: int, penalty: float = PENALTY, whitening: float = 0.0
) -> Head:
    """`penalty` is on features scaled to a total variance of 1. `whitening` spares the weak axes some."""
    centre = features.mean(axis=0)
    centred = (features - centre).astype(np.float32)
    energy, axes = _principal_axes(centred)
    variance = float(energy.sum()) / len(features) or 1.0
    energy = energy.clip(0) / variance
    mean_energy = float(energy.sum()) / features.shape[1] or 1.0
    penalties = np.append(penalty * (0.01 + energy / mean_energy) ** whitening, _BIAS_PENALTY)
    # With each axis scaled by its rough curvature, all of them converge at one pace.
    step = (np.append(energy, len(features)) * 0.1 / classes + penalties) ** -0.5
    basis = (axes * step[:-1] / variance**0.5).astype(np.float32)
    design = np.column_stack((centred @ basis, np.full(len(features), step[-1], dtype=np.float32)))
    solution = _solve(design, labels, classes, (penalties * step**2).astype(np.float32))
    weight = basis @ solution[:-1]
    return Head(weight, (solution[-1] * step[-1] - centre @ weight).astype(np.float32))


def _principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The sum of squares along each, and the axes as columns. Few rows span few axes."""
    if 4 * len(centred) < centred.shape[1]:
        axes, lengths, _ = np.linalg.svd(centred.T, full_matrices=False)
        return lengths**2, axes
    return np.linalg.eigh(centred.T @ centred)


def _solve(design: Floats, labels: Labels, classes: int, penalties: Floats) -> Floats:
    rows = np.arange(len(labels))

    def objective(flat: Floats) -> tuple[float, Floats]:
        weight = flat.reshape(-1, classes).astype(np.float32)
        errors, pull = softmax(design @ weight), penalties[:, None] * weight
        loss = -np.log(errors[rows, labels]).sum(dtype=np.float64) + (pull * weight).sum(dtype=np.float64) / 2
        errors[rows, labels] -= 1
        return float(loss), (design.T @ errors + pull).ravel().astype(np.float64)

    options = {"maxiter": _MOST_STEPS, "ftol": _TOLERANCE, "maxcor": 5}
    found = minimize(
        objective, np.zeros(design.shape[1] * classes), jac=True, method="L-BFGS-B", options=options
    )
    solution: Floats = found.x.reshape(-1, classes).astype(np.float32)
    return solution


def softmax(logits: Floats) -> Floats:
    # The floor keeps out subnormal numbers, which slow a matrix product many times over.
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -40))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def sharpness(logits: Floats, labels: Labels) -> float:
    """The factor that calibrates held-out logits. With little evidence, it stays near 1."""
    rows = np.arange(len(labels))

    def loss(exponent: float) -> float:
        likelihood = softmax(logits * float(np.exp(exponent)))[rows, labels]
        return float(2 * exponent**2 - np.log(likelihood + _SLIPS / logits.shape[1]).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), options={"xatol": 0.01}).x))
