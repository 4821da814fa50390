"""Assigns rows to the clusters that training found."""

from noria_components.runtime.clusters.predictor import Predictor

__all__ = ["Predictor"]
