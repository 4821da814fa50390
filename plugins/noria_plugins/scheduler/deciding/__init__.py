"""The parts of one decision. Nothing here keeps state between passes, or reads a clock."""
