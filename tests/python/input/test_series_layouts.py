"""Series give the same clusters in the layouts of tslearn, aeon and sktime."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal import plot
from support import noise, same_partition, series

RAGGED, KINDS = series(30)
EQUAL = np.array([each[:20] for each in RAGGED])
TWO_CHANNELS = [np.c_[each, each[::-1]] for each in RAGGED]


def fit(X, **options):
    return ct.KMedoids(3, metric="dtw", random_state=0, **options).fit(X)


def padded(items):
    block = np.full((len(items), 32, items[0].size // len(items[0])), np.nan)
    for row, each in zip(block, items, strict=True):
        row[: len(each)] = each.reshape(len(each), -1)
    return block


FORMS = {
    "aeon, one channel": (EQUAL, EQUAL[:, None], "auto"),
    "aeon, unequal": (RAGGED, [each[None] for each in RAGGED], "auto"),
    "aeon, two channels": (TWO_CHANNELS, [each.T for each in TWO_CHANNELS], "auto"),
    "aeon, padded": (TWO_CHANNELS, padded(TWO_CHANNELS).swapaxes(1, 2), "channels_first"),
    "tslearn": (RAGGED, padded(RAGGED), "auto"),
    "tslearn, two channels": (TWO_CHANNELS, padded(TWO_CHANNELS), "auto"),
    "padded table": (RAGGED, padded(RAGGED)[:, :, 0], "auto"),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_result_is_that_of_the_plain_list(name):
    plain, X, layout = FORMS[name]
    model, expected = fit(X, layout=layout), fit(plain)
    assert (model.inertia_, same_partition(model.labels_, KINDS)) == (expected.inertia_, True)
    assert model.predict(model.cluster_centers_).tolist() == [0, 1, 2]
    assert [own.size for own in model.cluster_centers_] == [
        own.size for own in expected.cluster_centers_
    ]
    model.save(saved := io.BytesIO())
    for same in (model, ct.load(saved), pickle.loads(pickle.dumps(model))):
        assert_array_equal(same.transform(X), expected.transform(plain))
        assert_array_equal(same.predict(X[:1]), expected.labels_[:1])
    score = ct.silhouette_score(plain, KINDS, metric="dtw")
    assert ct.silhouette_score(X, KINDS, metric="dtw" if layout == "auto" else model) == score


def test_one_channel_may_come_in_any_layout_after_the_fit():
    forms = EQUAL, EQUAL[:, None], EQUAL[:, :, None]
    for model in map(fit, forms):
        for X in forms:
            assert_array_equal(model.predict(X), model.labels_)
            assert len(plot.profiles(X, model)) == 3


def test_an_ambiguous_shape_asks_for_the_layout():
    X = np.stack([EQUAL, -EQUAL], axis=1)
    with pytest.raises(ValueError, match=r"\(2, 20\).*aeon.*layout='channels_first'"):
        fit(X)
    assert fit(X, layout="channels_first").inertia_ == fit(X.swapaxes(1, 2)).inertia_
    assert fit(X, layout="channels_last").cluster_centers_[0].shape == (2, 20)
    with pytest.raises(ValueError, match="layout='first' is not valid"):
        fit(X, layout="first")
    with pytest.raises(ValueError, match="layout is for metric='dtw'"):
        ct.KMedoids(2, layout="channels_first").fit(EQUAL)


def test_only_whole_steps_at_the_end_are_padding():
    X = padded(TWO_CHANNELS)
    X[4, len(RAGGED[4]), 0] = 1
    with pytest.raises(ValueError, match=r"series 4 .* NaN"):
        fit(X)
    X[4] = np.nan
    with pytest.raises(ValueError, match=r"series 4 .* NaN at step 0"):
        fit(X)


def test_a_frame_with_a_row_for_each_step_is_refused_with_a_remedy():
    X = pd.concat(dict(enumerate(map(pd.DataFrame, TWO_CHANNELS))), names=["case", "timepoints"])
    model = fit([own for _, own in X.groupby(level=0)])
    assert model.inertia_ == fit(TWO_CHANNELS).inertia_
    for call in (fit, model.predict):
        with pytest.raises(ValueError, match=r"row for each step.*groupby\(level=0\)"):
            call(X)
    with pytest.raises(ValueError, match="0 samples"):
        fit(X[:0])
    nested = pd.DataFrame({"series": RAGGED}, X.index[:30])
    assert fit(nested).inertia_ == fit(RAGGED).inertia_


def test_the_silhouette_matches_channels_by_name():
    frames = [pd.DataFrame(noise(6, 2, seed) * [1, 9], columns=["a", "b"]) for seed in range(8)]
    swapped = [own[["b", "a"]] if at % 2 else own for at, own in enumerate(frames)]
    one, other = (
        ct.silhouette_score(X, np.arange(8) // 4, metric="dtw") for X in (frames, swapped)
    )
    assert one == other
