"""Untuned logistic regression on character n-grams, on given sentence embeddings, and on both."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

request = json.loads(Path(sys.argv[1]).read_bytes())
known, held = (pd.read_csv(request[name], dtype=str, keep_default_na=False) for name in ("train", "test"))
counter = TfidfVectorizer(
    analyzer="char_wb", ngram_range=tuple(request["lengths"]), sublinear_tf=True, min_df=2
)
ngrams = sparse.vstack((counter.fit_transform(known["text"]), counter.transform(held["text"])), "csr")
vectors, target = np.load(request["vectors"]), request["target"]
features = {"n-grams": ngrams, "embeddings": vectors, "both": sparse.hstack((ngrams, vectors), "csr")}
accuracies = {
    name: LogisticRegression(C=20, max_iter=300)
    .fit(matrix[: len(known)], known[target])
    .score(matrix[len(known) :], held[target])
    for name, matrix in features.items()
}
Path(sys.argv[2]).write_text(json.dumps(accuracies), encoding="utf-8")
