"""Choosing k."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import centroidal as ct
from support import DATA, assert_same_fit, blobs, noise, reference, same_partition


def scattered(k, rows_each=60, columns=5):
    """Well-separated groups with no groups among them."""
    return np.repeat(12 * np.eye(k, max(k, columns)), rows_each, 0) + noise(
        k * rows_each, max(k, columns)
    )


@pytest.mark.parametrize("scale", [None, "minmax"])
def test_watermelon(scale):
    entry = reference()["watermelon"]["watermelon4"]
    frame = pd.read_csv(DATA / entry["file"])[entry["columns"]]
    for seed in range(20):
        sweep = ct.choose_k(frame, estimator=ct.KMeans(scale=scale), random_state=seed)
        assert (sweep.elbow_k, sweep.silhouette_k, sweep.best_k) == (4, 4, 4)


def test_ruspini():
    sweep = ct.choose_k(np.loadtxt(DATA / reference()["mssc"]["ruspini"]["file"]), random_state=0)
    assert (sweep.best_k, sweep.has_structure) == (4, True)
    assert sweep.silhouette[2] == pytest.approx(0.737657, abs=1e-6)


def test_the_true_k_of_the_smaller_sipu_sets():
    for name, entry in reference()["sipu"].items():
        if entry["n"] < 10_000:
            X, ks = np.loadtxt(DATA / entry["file"]), range(2, entry["k"] * 3 // 2 + 1)
            sweep = ct.choose_k(X, ks, random_state=0, progress=False)
            assert (sweep.best_k, sweep.has_structure) == (entry["k"], True), name


def test_the_table_holds_each_fits_scores_in_the_estimators_scaling():
    X = scattered(4) * [1, 1000, 1, 0.01, 1]
    estimator = ct.KMeans(scale="standard", feature_weights=[1, 1, 1, 4, 0], random_state=1)
    sweep, scaled = (
        ct.choose_k(X, [5, 3, 4, 3], estimator=estimator),
        X / X.std(0) * [1, 1, 1, 2, 0],
    )
    assert_array_equal(sweep.ks, [3, 4, 5])
    for at, k in enumerate(sweep.ks):
        fit = clone(estimator).set_params(n_clusters=k).fit(X)
        assert sweep.inertia[at] == fit.inertia_
        for name in ("silhouette", "calinski_harabasz", "davies_bouldin"):
            expected = getattr(ct, f"{name}_score")(scaled, fit.labels_)
            assert getattr(sweep, name)[at] == pytest.approx(expected, rel=1e-6)
    assert sweep.best_k == sweep.model.n_clusters == 4
    assert_same_fit(sweep.model, clone(sweep.model).fit(X))
    assert not hasattr(estimator, "labels_")
    assert repr(pickle.loads(pickle.dumps(sweep))) == repr(sweep)


def test_the_pick_does_not_depend_on_the_range():
    X = scattered(5)
    short, long, with_one, stepped = (
        ct.choose_k(X, ks, random_state=0)
        for ks in (range(2, 11), range(2, 26), range(1, 9), range(3, 20, 2))
    )
    assert short.best_k == long.best_k == with_one.best_k == stepped.best_k == stepped.elbow_k == 5
    assert_array_equal(short.inertia, long.inertia[:9])
    assert with_one.inertia[0] == pytest.approx(X.var(axis=0).sum() * len(X))
    assert np.isnan(with_one.silhouette[0])


def test_the_objective_never_rises_even_with_poor_fits():
    X, rises = scattered(9), 0
    for seed in range(10):
        poor = ct.KMeans(init="random", n_init=1, refine=False, max_iter=1, random_state=seed)
        alone = [clone(poor).set_params(n_clusters=k).fit(X).inertia_ for k in range(2, 20)]
        rises += np.diff(alone).max() > 0
        assert np.diff(ct.choose_k(X, range(2, 20), estimator=poor).inertia).max() < 0
    assert rises > 0


@pytest.mark.parametrize("shape", [(300, 2), (1000, 1), (2000, 10), (100, 200), (60_000, 2)])
def test_noise_has_no_structure(shape):
    for X in (np.random.default_rng(0).random(shape), noise(*shape)):
        sweep = ct.choose_k(X, random_state=0, sample_size=1000, progress=False)
        assert sweep.has_structure is False
        assert "No clear clusters" in str(sweep)


@pytest.mark.parametrize(("levels", "columns"), [(2, 4), (2, 30), (3, 5), (5, 2)])
def test_independent_answers_have_no_structure_and_related_ones_do(levels, columns):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(2000, columns))
    assert not ct.choose_k(X, random_state=0).has_structure
    related = np.where(rng.random(X.shape) < 0.8, (levels - 1) * (np.arange(2000) % 2)[:, None], X)
    assert ct.choose_k(related, random_state=0).has_structure


@pytest.mark.parametrize("columns", [1, 2, 300])
def test_blobs_have_structure(columns):
    sweep = ct.choose_k(blobs(120, columns, k=3)[0], random_state=0)
    assert (sweep.best_k, sweep.has_structure) == (3, True)
    assert "No clear clusters" not in str(sweep)


@pytest.mark.parametrize("change", [lambda X: X * 1e200, lambda X: X * 1e-200, lambda X: X + 1e12])
def test_magnitude_and_offset_change_nothing(change):
    X = scattered(4)
    plain, changed = ct.choose_k(X, random_state=0), ct.choose_k(change(X), random_state=0)
    assert (changed.elbow_k, changed.best_k, changed.has_structure) == (4, 4, True)
    assert same_partition(changed.model.labels_, plain.model.labels_)
    assert "Best k: 4" in str(changed)


def test_a_large_input_is_sampled_and_says_so():
    X = noise(200_000, 2)
    X[:20] += 1e3
    sweep = ct.choose_k(X, range(2, 4), random_state=0, progress=False)
    assert (sweep.best_k, sweep.has_structure) == (2, True)
    assert sorted(np.bincount(sweep.model.labels_)) == [20, 199_980]
    assert f"sample of about {sweep.sample_size:,} of the 200,000 rows" in str(sweep)
    assert "std. error" in str(sweep)


def test_the_standard_error_is_that_of_the_estimate():
    X = scattered(3, 400)
    sweeps = [ct.choose_k(X, [3], sample_size=90, random_state=seed) for seed in range(150)]
    spread = np.std([sweep.silhouette for sweep in sweeps])
    assert_allclose(np.mean([sweep.silhouette_error for sweep in sweeps]), spread, rtol=0.2)
    exact = ct.choose_k(X, [3])
    assert (exact.sample_size, exact.silhouette_error[0]) == (None, 0)


@pytest.mark.parametrize(
    ("k", "ks", "at_edge"),
    [
        (5, range(2, 6), True),
        (5, range(5, 9), True),
        (5, range(2, 9), False),
        (2, range(2, 9), False),
    ],
)
def test_a_pick_at_the_edge_is_pointed_out(k, ks, at_edge):
    sweep = ct.choose_k(scattered(k), ks, random_state=0)
    assert (sweep.best_k, sweep.at_edge, "edge" in str(sweep)) == (k, at_edge, at_edge)


def test_a_range_that_is_far_too_narrow_is_pointed_out():
    middles = np.random.default_rng(0).random((60, 2))
    X = np.repeat(middles, 30, axis=0) + 0.005 * noise(1800, 2)
    assert "wider" in str(ct.choose_k(X, random_state=0))


def test_few_distinct_rows():
    X = np.repeat([[0.0], [1.0], [5.0]], 20, axis=0)
    with pytest.warns(ct.ConvergenceWarning, match="only 3 distinct rows"):
        sweep = ct.choose_k(X, random_state=0)
    assert (sweep.elbow_k, sweep.best_k, sweep.has_structure) == (3, 3, True)
    assert np.isnan(sweep.silhouette[2:]).all()
    assert ct.choose_k(X, [2, 3]).best_k == 3


def test_it_renders_as_a_table():
    sweep = ct.choose_k(scattered(3), range(1, 5), random_state=0)
    header, one, _, three, *_ = str(sweep).splitlines()
    assert header.split()[:3] == ["k", "inertia", "silhouette"]
    assert one.split()[2:] == ["-", "-", "-"]
    assert three.endswith("elbow, silhouette, Calinski-Harabasz")
    page = sweep._repr_html_()
    assert (page.count("<tr"), page.count("font-weight:bold")) == (5, 1)
    assert f">{sweep.silhouette[2]:.4f}<" in page


def test_progress(capsys, monkeypatch):
    X = scattered(3)
    ct.choose_k(X, [2, 3], progress=True)
    assert "choose_k: k=3, fit 3 of 4" in capsys.readouterr().err
    for patience, progress, shown in [(1e9, "auto", False), (0, "auto", True), (0, False, False)]:
        monkeypatch.setitem(ct._common.progress._TIMING, "auto", (patience, 5.0))
        ct.choose_k(X, [2, 3], progress=progress)
        printed = capsys.readouterr()
        assert (printed.out, bool(printed.err)) == ("", shown)


@pytest.mark.parametrize(
    ("X", "options", "kind", "message"),
    [
        (noise(8), {}, ValueError, r"ks holds 8.*8 rows.*range\(2, 8\)"),
        (noise(20), {"ks": range(2, 10**12)}, ValueError, "ks holds 20"),
        (noise(2), {"ks": [2]}, ValueError, "2 rows"),
        (noise(), {"ks": [1]}, ValueError, "no k of 2 or more"),
        (noise(), {"ks": []}, ValueError, "no k of 2 or more"),
        (noise(), {"ks": [0, 2]}, ValueError, "ks"),
        (noise(), {"ks": [2.5]}, TypeError, "ks"),
        (noise(), {"ks": 10}, TypeError, r"range\(2, 11\)"),
        (np.ones((30, 2)), {}, ValueError, "only 1 distinct row,"),
        (noise(), {"estimator": sklearn.cluster.KMeans()}, TypeError, "centroidal's"),
        (noise(), {"estimator": ct.KMeans(2, init=noise(2))}, ValueError, "one k only"),
        (noise(), {"progress": "yes"}, ValueError, "progress='yes'"),
    ],
)
def test_bad_input(X, options, kind, message):
    with pytest.raises(kind, match=message):
        ct.choose_k(X, **options)
