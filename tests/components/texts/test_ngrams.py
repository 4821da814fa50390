import numpy as np
import pytest

from noria_components.runtime.ngrams import count_ngrams
from noria_components.texts import tfidf as learning


def keys(text):
    return set(count_ngrams(text)[0].tolist())


def test_case_width_and_spacing_make_no_difference():
    assert keys("Ｌost\t CARD ") == keys("lost card") != keys("card lost")


def test_chinese_shares_the_runs_of_a_word_that_has_no_spaces_round_it():
    assert len(keys("我的银行卡丢了") & keys("办银行卡吗")) == len(
        {" ", "银", "行", "卡", "银行", "行卡", "银行卡"}
    )


def test_texts_beyond_those_that_made_the_vocabulary_are_weighed_by_it(monkeypatch):
    monkeypatch.setattr(learning, "_VOCABULARY_CHARACTERS", 16)
    vocabulary, matrix = learning.tfidf(["red car", "big dog", "red car", "zz", ""], 2)
    rows = matrix.toarray()
    assert set(vocabulary.keys.tolist()) == keys("red car") | keys("big dog")
    assert (rows[0] == rows[2]).all()
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1)
