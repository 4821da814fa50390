"""Reads the text of a line or of a page."""

from noria_components.runtime.ocr.predictor import Predictor

__all__ = ["Predictor"]
