"""The steps of `data_to_market`, and starting, watching and stopping a run. A step can run twice."""
