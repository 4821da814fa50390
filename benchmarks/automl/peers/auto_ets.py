"""statsforecast's AutoETS. It is fitted once, as Noria is, and then follows the values up to each origin."""

import json
import sys
from pathlib import Path

import numpy as np
from statsforecast.models import AutoETS

request = json.loads(Path(sys.argv[1]).read_bytes())
values = np.array(request["values"], dtype=float)
model = AutoETS(season_length=request["season"]).fit(values[: request["known"]])
forecasts = [
    model.forward(values[:origin], h=request["horizon"], level=[80]) for origin in request["origins"]
]
answer = [[forecast[name].tolist() for forecast in forecasts] for name in ("mean", "lo-80", "hi-80")]
Path(sys.argv[2]).write_text(json.dumps(answer), encoding="utf-8")
