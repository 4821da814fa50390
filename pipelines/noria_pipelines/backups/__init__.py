"""One archive of a whole installation: making it, on a timetable too, and restoring it."""
