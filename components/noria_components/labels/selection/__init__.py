"""Between rounds: which items to label next, what their labels may be, and which labels look wrong."""
