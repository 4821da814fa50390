"""Looking after the whole installation: its alerts, the agreement of its stores, and its garbage."""
