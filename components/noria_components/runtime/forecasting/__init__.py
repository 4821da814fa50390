"""Forecasts from a model folder. Every member reads only a window of history, so it suits any series."""

from noria_components.runtime.forecasting.predictor import Predictor

__all__ = ["Predictor"]
