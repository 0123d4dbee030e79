"""The steps that a fit reports."""

import io
import itertools
import sys

import dask.array
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import centroidal as ct
import centroidal.dask
from centroidal._common import progress

X = np.random.default_rng(0).normal(size=(3000, 6)) + 3


def steps_of(model, rows=X):
    steps = []
    model.set_params(random_state=0).fit(rows, callback=steps.append)
    return steps


@pytest.mark.parametrize(
    "model",
    [
        ct.KMeans(9),
        ct.KMeans(9, n_init=3, refine=False),
        ct.KMeans(1000),
        ct.KMedians(4),
        ct.MiniBatchKMeans(5),
        ct.FuzzyKMeans(3),
        ct.MahalanobisKMeans(3, n_init=2),
        ct.KMedoids(3),
        ct.MixedKMeans(3),
    ],
    ids=repr,
)
def test_the_share_rises_to_the_result_which_is_unchanged(model):
    steps = steps_of(model)
    shares = [step.share for step in steps]
    assert len(steps) > 2
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-2] < shares[-1] == 1
    assert [step.phase for step in steps].index("done") == len(steps) - 1
    assert (steps[-1].inertia, steps[-1].iteration) == (model.inertia_, model.n_iter_)
    assert_array_equal(steps[-1].centers, model.cluster_centers_)
    assert all(
        step.centers is None or step.centers.shape == (model.n_clusters, 6) for step in steps
    )
    assert_array_equal(model.fit(X).cluster_centers_, steps[-1].centers)


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({}, X),
        ({"metric": "cosine", "scale": "standard"}, X),
        ({}, scipy.sparse.random(60, 500, 0.004, "csr", rng=np.random.default_rng(0))),
    ],
)
def test_each_iteration_shows_the_centres_of_a_fit_that_ends_there(options, rows):
    steps = steps_of(ct.KMeans(4, refine=False, **options), rows)
    iterations = [step for step in steps if step.phase == "iteration"]
    assert [step.iteration for step in iterations] == list(range(1, steps[-1].iteration + 1))
    for step in iterations[:3]:
        short = ct.KMeans(4, refine=False, max_iter=step.iteration, random_state=0, **options)
        assert_allclose(step.centers, short.fit(rows).cluster_centers_)


def test_the_phases_of_a_large_fit():
    steps = steps_of(ct.KMeans(1000), np.tile(X, (12, 2)) + np.arange(36_000)[:, None] / 1e4)
    phases = [phase for phase, _ in itertools.groupby(step.phase for step in steps)]
    assert phases == ["initialisation", "search", "iteration", "done"]


def test_dask():
    steps = steps_of(ct.dask.KMeans(3), dask.array.from_array(X, chunks=(1000, -1)))
    assert [step.phase for step in steps[-2:]] == ["iteration", "done"]


@pytest.mark.parametrize("phase", ["initialisation", "search", "done"])
def test_an_exception_ends_the_fit_and_leaves_the_model_as_it_was(phase):
    def callback(step):
        if step.phase == phase:
            raise StopAsyncIteration

    model = ct.KMeans(5, random_state=0).fit(X[:100])
    before = model.predict(X)
    with pytest.raises(StopAsyncIteration):
        model.fit_predict(X, callback=callback)
    assert len(model.labels_) == 100
    assert_array_equal(model.predict(X), before)


def test_a_callback_must_be_a_function():
    with pytest.raises(TypeError, match="callback='print' is not valid"):
        ct.KMeans(2).fit(X, callback="print")


@pytest.mark.parametrize("is_terminal", [False, True])
def test_verbose_shows_a_progress_line_before_the_first_iteration(monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setitem(progress._TIMING, "verbose", (0.0, 0.0))
    ct.KMeans(50, refine=False, verbose=True).fit(X)
    text = stream.getvalue()
    assert text.index("KMeans: initialisation, about ") < text.index("iteration 1: inertia")
    assert ("\r" in text) == is_terminal


def test_verbose_is_no_value_of_progress():
    with pytest.raises(ValueError, match="progress='verbose' is not valid"):
        ct.choose_k(X[:50], progress="verbose")
