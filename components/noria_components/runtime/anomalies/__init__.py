"""Scores how rare a row is, in a table or in a series."""

from noria_components.runtime.anomalies.predictor import Predictor

__all__ = ["Predictor"]
