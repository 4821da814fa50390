"""From live data to a better model: drift, the gate, the log, preparation, and the whole loop."""
