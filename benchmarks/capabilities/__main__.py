"""python -m benchmarks.capabilities [DATA] [--only PART ...]"""

from benchmarks.capabilities.direct import GROUPS
from benchmarks.parts import run_parts

if __name__ == "__main__":
    run_parts("capabilities", (*GROUPS, "overhead", "idle"))
