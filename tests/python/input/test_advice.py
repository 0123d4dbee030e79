"""Errors about the shape of the input fit what was passed."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import centroidal as ct
from support import noise


@pytest.mark.parametrize(
    ("X", "advice"),
    [
        ([1.0, 2.0, 3.0], r"reshape\(-1, 1\) makes it one column"),
        (pa.chunked_array([[1.0, 2.0]]), r"pyarrow.table"),
        ([{"a": 1}, {"a": 2}], r"list of dicts.*pandas.DataFrame\(X\)"),
        ({"a": 1}, r"pandas.DataFrame\(\[X\]\) for one row"),
        ({"a": [1, 2]}, r"pandas.DataFrame\(X\)"),
        (["one", "two"], "one column of text"),
        (np.zeros((5, 6, 7)), r"reshape\(5, -1\) makes a row of each of the 5 items$"),
        (np.zeros((5, 6, 3)), r"reshape\(-1, 3\) of each pixel"),
    ],
)
def test_fit(X, advice):
    with pytest.raises((ValueError, TypeError), match=advice) as raised:
        ct.KMeans(1).fit(X)
    assert ("pixel" in str(raised.value)) == ("pixel" in advice)


def test_one_row_at_predict():
    with pytest.raises(ValueError, match=r"pass one row as \[X\]"):
        ct.KMeans(2).fit(noise(9, 3)).predict([1, 2, 3])


def test_many_names_are_cut_short():
    wide = pd.DataFrame(noise(5, 500)).add_prefix("feature ")
    with pytest.raises(ValueError, match=r"'feature 0', .*\(500 in all\)") as raised:
        ct.KMeans(2).fit(wide).predict(wide.add_suffix("!"))
    assert len(str(raised.value)) < 500
