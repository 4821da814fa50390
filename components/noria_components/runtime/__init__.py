"""Answers rows from a model folder. It is copied into MLflow models and Bentos, so it stays light."""

from noria_components.runtime.manifest import FORMAT_VERSION, Manifest
from noria_components.runtime.model import Model, load_model
from noria_components.runtime.values import InputError, TooManyPixels

__all__ = ["FORMAT_VERSION", "InputError", "Manifest", "Model", "TooManyPixels", "load_model"]
