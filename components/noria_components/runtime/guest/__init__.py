"""Models that are programs. Each runs in a sandboxed process of its own, and only its answers come back."""

from noria_components.runtime.guest.predictor import Predictor

__all__ = ["Predictor"]
