"""Faces. These capabilities are off until an admin enables them."""
