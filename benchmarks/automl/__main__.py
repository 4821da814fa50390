"""python -m benchmarks.automl [DATA] [--only PART ...]"""

from benchmarks.parts import run_parts

if __name__ == "__main__":
    run_parts("automl", ("tables", "large", "texts", "forecasts", "anomalies", "outliers"))
