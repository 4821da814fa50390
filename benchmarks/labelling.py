"""All of labelling's figures: settling votes, picking items, and the speed of a round."""

import sys
from pathlib import Path

from benchmarks import picking, rounds, votes
from benchmarks.figures import PUBLIC_DATA, report

if __name__ == "__main__":
    data = Path(sys.argv[1] if len(sys.argv) > 1 else PUBLIC_DATA)
    report("labelling", [*votes.figures(data), *picking.figures(data), *rounds.figures()])
