"""From an answer back to the data and the votes behind it, forward again, and rebuilding a version."""
