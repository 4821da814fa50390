"""The kind that continues series of numbers."""

from noria_components.kinds.own import OwnKind, Target, Time, late
from noria_components.tables import schema

FORECASTING = OwnKind(
    name=schema.FORECASTING,
    target=Target.NUMBER,
    time=Time.NEEDED,
    options=("metric", "algorithms", "coverage", "horizon", "known", "timezone"),
    metrics=("mae", "rmse", "mase"),
    algorithms=("seasonal-naive", "exponential-smoothing", "theta", "autoregression", "lightgbm", "lstm"),
    check=late("noria_components.forecasting.checking:check"),
    train=late("noria_components.forecasting.training:train"),
    evaluate=late("noria_components.forecasting.evaluation:evaluate"),
    split=late("noria_components.forecasting.history:latest_rows"),
)
