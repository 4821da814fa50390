"""Answers with an imported ONNX graph, as its signature says."""

from noria_components.runtime.graphs.predictor import Predictor

__all__ = ["Predictor"]
