"""A Keras network that reads handwritten digits: `python train.py`."""

import argparse
import os
import sys

os.environ.setdefault("KERAS_BACKEND", "torch")

import keras
import mlflow.keras
from mlflow.models import infer_signature
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from noria import job

flags = argparse.ArgumentParser(description=__doc__)
flags.add_argument("--epochs", type=int, default=5)
options = flags.parse_args()


class Noria(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs):
        job.report(epoch + 1, options.epochs, **logs)
        with job.checkpoint() as folder:
            self.model.save(folder / "model.keras")
            (folder / "epochs").write_text(str(epoch + 1))
        if job.should_suspend():
            sys.exit()


pixels, digits = load_digits(return_X_y=True)
x, x_held, y, y_held = train_test_split(pixels.astype("float32") / 16, digits, random_state=0)

if saved := job.resume():
    model, done = keras.saving.load_model(saved / "model.keras"), int((saved / "epochs").read_text())
else:
    keras.utils.set_random_seed(0)
    layers = [keras.Input((64,)), keras.layers.Dense(32, "relu"), keras.layers.Dense(10, "softmax")]
    model, done = keras.Sequential(layers), 0
    model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy", metrics=["accuracy"])
print(f"{'Resuming' if done else 'Starting'} at epoch {done}")

model.fit(
    x,
    y,
    batch_size=128,
    initial_epoch=done,
    epochs=options.epochs,
    validation_data=(x_held, y_held),
    callbacks=[Noria()],
    verbose=2,
)

mlflow.keras.save_model(
    model,
    str(job.register("digits-keras")),
    signature=infer_signature(x_held, model.predict(x_held, verbose=0)),
    pip_requirements=["keras", "torch"],
)
