"""People and risky content in videos."""
