"""Labels: what an answer holds, the screens that ask for it, settling votes, and the formats of exchange."""
