"""What people think of a listing."""

from noria_pipelines.market.scores import scores_of

__all__ = ["scores_of"]
