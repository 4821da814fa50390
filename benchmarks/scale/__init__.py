"""What ten times the usual size costs: in rows, images, votes and runs."""
