"""python -m benchmarks.loop [DATA] [--only PART ...]"""

from benchmarks.parts import run_parts

if __name__ == "__main__":
    run_parts("loop", ("drift", "replay", "gate", "log", "preparing", "regions"))
