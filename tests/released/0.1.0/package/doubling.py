from noria_components.kinds.outside import table_kind

KIND = table_kind(name="doubling", target="number", metric="miss", module=__name__, trials=1)


def loss(prediction, truth):
    return abs(prediction - truth)


def baseline(truths):
    return sum(truths) / len(truths)


def learn(rows, truths, trial):
    return {"factor.txt": str(sum(truths) / sum(row["load"] for row in rows)).encode()}


class Predictor:
    def __init__(self, files):
        self._factor = float(files["factor.txt"])

    def predict(self, rows):
        return [self._factor * row["load"] for row in rows]
