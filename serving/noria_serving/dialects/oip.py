"""To be written."""

from noria_serving.dialects.native import read, write

__all__ = ["read", "write"]
