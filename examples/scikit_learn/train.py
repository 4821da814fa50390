"""A linear classifier, trained an epoch at a time: `python train.py`.

It reads handwritten digits, unless --dataset names one of the job's tables. Of that it uses the numbers.
"""

import argparse
import sys

import joblib
import mlflow.sklearn
import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.impute import SimpleImputer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from noria import job

flags = argparse.ArgumentParser(description=__doc__)
flags.add_argument("--epochs", type=int, default=10)
flags.add_argument("--dataset")
flags.add_argument("--target", default="target", help="the dataset's column to predict")
options = flags.parse_args()

if options.dataset:
    table = pd.read_parquet(job.dataset(options.dataset) / "data.parquet").dropna(subset=options.target)
else:
    table = load_digits(as_frame=True).frame
    table["split"] = np.where(table.index % 5, "train", "test")
x, y = table.drop(columns=options.target).select_dtypes("number"), table[options.target].to_numpy()
train = (table["split"] == "train").to_numpy()

if saved := job.resume():
    model, done = joblib.load(saved / "model.joblib")
else:
    model, done = make_pipeline(SimpleImputer(), StandardScaler(), SGDClassifier(random_state=0)), 0
    model[:-1].fit(x[train])
print(f"{'Resuming' if done else 'Starting'} at epoch {done}")

for epoch in range(done + 1, options.epochs + 1):
    model[-1].partial_fit(model[:-1].transform(x[train]), y[train], classes=np.unique(y))
    job.report(epoch, options.epochs, accuracy=model.score(x[~train], y[~train]))
    with job.checkpoint() as folder:
        joblib.dump((model, epoch), folder / "model.joblib")
    if job.should_suspend():
        sys.exit()

mlflow.sklearn.save_model(
    model,
    job.register(options.dataset or "digits"),
    serialization_format="cloudpickle",
    pip_requirements=["scikit-learn", "pandas"],
)
