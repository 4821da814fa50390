"""Feature sets: defining them, keeping their stores fresh, and joining them for a training."""
