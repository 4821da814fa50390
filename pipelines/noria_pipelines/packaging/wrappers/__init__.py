"""Source that is copied into each packaged model and runs there. Noria itself never imports it."""
