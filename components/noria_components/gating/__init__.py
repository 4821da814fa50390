"""Whether one model is better than another, beyond chance."""
