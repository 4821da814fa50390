"""Jobs: work that needs resources."""
