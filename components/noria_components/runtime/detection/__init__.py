"""Finds objects in images, with any network that training exports."""

from noria_components.runtime.detection.predictor import Predictor

__all__ = ["Predictor"]
