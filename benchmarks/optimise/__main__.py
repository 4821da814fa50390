"""python -m benchmarks.optimise [DATA] [--only PART ...]"""

from benchmarks.parts import run_parts

if __name__ == "__main__":
    run_parts("optimise", ("resnet", "distilling", "converting"))
