"""Ranks items for a user, beside an item or within a topic."""

from noria_components.runtime.recommendation.predictor import Predictor

__all__ = ["Predictor"]
