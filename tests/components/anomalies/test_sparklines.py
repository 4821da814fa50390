import numpy as np
import pandas as pd

from noria_components.anomalies.sparklines import sparklines


def test_a_row_is_drawn_among_those_of_its_own_series_in_the_order_of_time():
    frame = pd.DataFrame(
        {
            "at": pd.to_datetime(
                ["2024-01-03", "2024-01-01", "2024-01-02", "2024-01-02", "2024-01-04", None]
            ),
            "cell": [1.0, 1.0, 2.0, 1.0, 1.0, 1.0],
            "load": [17, 10, 999, np.nan, 12, 5],
            "unused": np.nan,
        }
    )
    drawn = list(sparklines(frame, "at", "cell", pd.Index([0, 2, 5])))
    assert drawn == [{"load": "▁·[█]▃ 10 … 17"}, {"load": "[▁] 999 … 999"}, {}]
