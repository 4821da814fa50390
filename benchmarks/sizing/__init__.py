"""What gives out first with 100 nodes and 1,000 users."""
