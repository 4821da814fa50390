"""Runs in TensorFlow's environment: saves tiny models in each format, with their answers to some inputs."""

import json
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(0)
cells = np.random.default_rng(0).normal(size=(20, 3)).astype("float32")
pixels = np.full((1, 16, 16, 3), (200, 30, 90), "float32") / 255

dense = keras.Sequential(
    [keras.Input((3,)), layers.Dense(8, "relu"), layers.Dropout(0.5), layers.Dense(3, "softmax")]
)
dense.save("dense.keras")
dense.save("dense.h5")
dense.export("dense")

image = keras.Input((16, 16, 3))
mapped = layers.BatchNormalization()(layers.Conv2D(4, 3, activation="relu")(image))
doubled = layers.Lambda(lambda x: 2 * x, output_shape=(4,))(layers.GlobalAveragePooling2D()(mapped))
pictures = keras.Model(image, layers.Dense(2, "softmax")(doubled))
pictures.save("pictures.keras")

age, plan = keras.Input((1,), name="age"), keras.Input((1,), name="plan", dtype="int32")
coded = layers.Flatten()(layers.Embedding(3, 2)(plan))
named = keras.Model({"plan": plan, "age": age}, layers.Dense(1)(layers.Concatenate()([age, coded])))
named.save("named.keras")

odd = tf.Module()
odd.answer = tf.function(tf.math.lgamma, input_signature=[tf.TensorSpec([None, 3], name="x")])
tf.saved_model.save(odd, "odd", signatures=odd.answer)

answers = {
    "cells": cells,
    "dense": dense(cells),
    "pictures": pictures(pixels),
    "named": named({"age": tf.constant([[2.5]]), "plan": tf.constant([[1]])}),
}
Path("answers.json").write_text(json.dumps({name: np.asarray(one).tolist() for name, one in answers.items()}))
