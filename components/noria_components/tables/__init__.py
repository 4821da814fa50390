"""Tables: reading them as people save them, and checking them before training."""
