"""Sets of Python packages beside Noria's own, and the guests that run in them."""
