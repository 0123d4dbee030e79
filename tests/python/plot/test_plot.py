"""The pictures."""

import io
import itertools

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

import centroidal as ct
from support import blobs, noise, run_python

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def figures_render():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).savefig(io.BytesIO(), dpi=40)
    pyplot.close("all")


def test_every_picture_draws_on_the_given_axes_and_labels_them():
    X, _ = blobs()
    sweep = ct.choose_k(X, random_state=0)
    pictures = [
        (ct.plot.elbow, sweep),
        (ct.plot.silhouette_curve, sweep),
        (ct.plot.silhouette, X, sweep),
        (ct.plot.clusters, X, sweep.model),
    ]
    for (draw, *arguments), ax in zip(pictures, pyplot.subplots(4)[1], strict=True):
        assert draw(*arguments, ax=ax) is ax
        assert all([ax.get_xlabel(), ax.get_ylabel(), ax.get_title()])
    assert len(pyplot.get_fignums()) == 1


def test_the_curves_show_the_scores_and_the_pick():
    sweep = ct.choose_k(blobs()[0], range(1, 9), sample_size=50, random_state=0)
    for ax, values in zip(sweep.plot(), (sweep.inertia, sweep.silhouette), strict=True):
        assert_array_equal(ax.lines[0].get_xydata(), np.column_stack([sweep.ks, values]))
        assert ax.get_legend_handles_labels()[1][-1] == f"pick: k = {sweep.best_k}"
    assert "± 2 std. errors" in ax.get_legend_handles_labels()[1]


def test_the_diagram_shows_each_row_in_the_models_scaling():
    X = noise(200, 3) * [1, 100, 1]
    model = ct.KMeans(3, scale="standard", random_state=0).fit(X)
    expected = ct.silhouette_samples(X / X.std(axis=0), model.labels_)
    for cluster, patch in enumerate(ct.plot.silhouette(X, model).patches):
        bars = np.sort(expected[model.labels_ == cluster])[::-1]
        assert_allclose(patch.get_data().values, bars, atol=1e-6)


def test_many_columns_are_projected_on_the_principal_components():
    X = noise(300, 20) * np.geomspace(9, 0.1, 20)
    model, pca = ct.KMeans(4, random_state=0).fit(X), PCA(2).fit(X)
    ax = ct.plot.clusters(X, model)
    centers = ax.collections[1].get_offsets()
    assert_allclose(np.abs(centers), np.abs(pca.transform(model.cluster_centers_)), atol=1e-4)
    assert f"{pca.explained_variance_ratio_[0]:.0%}" in ax.get_xlabel()


@pytest.mark.parametrize("columns", [1, 2])
def test_users_text_stays_text(columns):
    X, groups = blobs(columns=columns, k=2)
    frame = pd.DataFrame(X, columns=[r"cost in $\oops$", "b"][:columns])
    labels = np.array([r"$\x$", "_y"])[groups]
    ax = ct.plot.clusters(frame, labels)
    assert ax.get_xlabel() == r"cost in $\oops$"
    assert [text.get_text() for text in ax.texts] == [r"$\x$", "_y"]
    assert ct.plot.silhouette(frame, labels).get_yticklabels()[0].get_text() == r"$\x$ (200)"


def test_thirty_clusters_of_many_rows_stay_legible():
    sizes = np.geomspace(3, 60_000, 30).astype(int)
    labels = np.repeat(np.arange(30), sizes)
    X = 0.1 * noise(len(labels), 2) + np.column_stack(np.divmod(labels, 6))
    rows = ct.plot.clusters(X, labels).collections[0]
    cells = rows.get_offsets().round()
    assert 19_900 < len(cells) <= 20_000
    colour_at = dict(zip(map(tuple, cells), map(tuple, rows.get_facecolors()), strict=True))
    assert len(colour_at) == 30
    assert all(colour_at[x, y] != colour_at[x, y + 1] for x in range(5) for y in range(5))

    ax = ct.plot.silhouette(X, labels, sample_size=500)
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert len(boxes) == 30
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def test_the_centre_of_plain_labels_is_the_mean_of_all_their_rows():
    X, labels = np.exp(2 * noise(50_000, 2)), np.arange(50_000) < 200
    centers = ct.plot.clusters(X, labels, max_rows=500).collections[1].get_offsets()
    assert_allclose(centers, [X[~labels].mean(axis=0), X[labels].mean(axis=0)])


def test_the_elbow_is_drawn_at_any_magnitude():
    X = blobs()[0]
    plain, huge = (ct.choose_k(X * factor, random_state=0) for factor in (1, 1e200))
    assert_allclose(
        ct.plot.elbow(huge).lines[0].get_ydata(), plain.inertia / plain.inertia[0], rtol=0.05
    )


@pytest.mark.parametrize("columns", [2, 6])
def test_ellipses_hold_most_of_their_clusters_rows(columns):
    X, _ = blobs(4000, columns, k=2)
    X = X @ noise(columns, columns, seed=3)
    model = ct.MahalanobisKMeans(2, random_state=0).fit(X)
    ax = ct.plot.clusters(X, model)
    places = ax.transData.transform(ax.collections[0].get_offsets())
    assert len(ax.patches) == 2
    for ellipse in ax.patches:
        assert ellipse.contains_points(places, radius=0).sum() / 2000 == pytest.approx(
            0.95, abs=0.02
        )


def test_bad_input():
    X, model = noise(), ct.KMeans(3).fit(noise())
    with pytest.raises(TypeError, match="choose_k"):
        ct.plot.elbow(model)
    with pytest.raises(TypeError, match="rows come first"):
        ct.plot.clusters(model, X)
    with pytest.raises(ValueError, match="its own metric"):
        ct.plot.silhouette(X, model, metric="cosine")
    with pytest.raises(ct.NotFittedError):
        ct.plot.clusters(X, ct.KMeans())


def test_without_matplotlib_the_error_names_the_extra():
    code = """
        import sys, centroidal
        sys.modules["matplotlib"] = None
        try:
            centroidal.choose_k([[0], [1], [5]], [2]).plot()
        except ImportError as error:
            print(error)
    """
    assert 'pip install ".[plot]"' in run_python(code)


def test_a_row_without_values_is_drawn_in_no_cluster():
    X = np.random.default_rng(0).normal(size=(60, 3))
    X[5] = np.nan
    model = ct.MixedKMeans(4, random_state=0).fit(X)
    assert ct.plot.clusters(X, model).get_title().startswith("4 clusters of 59")
    assert len(ct.plot.silhouette(X, model).get_yticklabels()) == 4


def test_iterations_draws_each_of_lloyds_steps():
    X, estimator = noise(60, 2), ct.KMeans(3, init=noise(60, 2)[:3], tol=0)
    axes, centers = ct.plot.iterations(X, estimator, max_panels=30), X[:3]
    assert not hasattr(estimator, "labels_")
    assert [ax.get_title().split("\n")[0] for ax in axes[[0, 1, -1]]] == [
        "Initial centres",
        "Iteration 1",
        f"Iteration {len(axes) - 1}",
    ]
    for step, ax in enumerate(axes):
        assert_allclose(ax.collections[1].get_offsets(), centers)
        assert [len(path.get_xdata()) for path in ax.lines] == [step + 1] * 3
        labels = ct.KMeans.from_centers(centers).predict(X)
        centers = np.array([X[labels == at].mean(axis=0) for at in range(3)])
    assert_allclose(axes[-1].collections[1].get_offsets(), centers)
    assert len(ct.plot.iterations(X, estimator, max_panels=2)) == 2


@pytest.mark.parametrize("metric", ["cosine", "manhattan", "haversine"])
def test_iterations_under_other_distances(metric):
    X = noise(80, 2 if metric == "haversine" else 5) + 20
    axes = ct.plot.iterations(X, ct.KMeans(3, metric=metric, random_state=0))
    rows, centers = (points.get_offsets() for points in axes[-1].collections)
    assert (rows.min(axis=0) < centers).all()
    assert (centers < rows.max(axis=0)).all()


def test_profiles_draws_centres_over_their_rows():
    X = pd.DataFrame(noise(90, 6), columns=list("abcdef"))
    model = ct.KMeans(3, random_state=0).fit(X)
    for clustering in (model, model.labels_):
        for ax, center in zip(
            ct.plot.profiles(X, clustering, max_rows=7), model.cluster_centers_, strict=True
        ):
            assert_allclose(ax.lines[0].get_ydata(), center)
            assert len(ax.collections[0].get_segments()) == 7
            assert [tick.get_text() for tick in ax.get_xticklabels()] == list("abcdef")
    with pytest.raises(ValueError, match="3 panels"):
        ct.plot.profiles(X, model, ax=pyplot.subplots(2)[1])


def test_profiles_of_series_of_unequal_length():
    series = [np.sin(np.arange(length)) + 9 * (length % 2) for length in range(5, 15)]
    model = ct.KMedoids(2, metric="dtw", random_state=0).fit(series)
    for ax, medoid in zip(ct.plot.profiles(series, model), model.medoid_indices_, strict=True):
        assert_array_equal(ax.lines[0].get_ydata(), series[medoid])


def test_iterations_of_mini_batches_begin_at_the_first_batch():
    axes = ct.plot.iterations(noise(300, 2), ct.MiniBatchKMeans(3, batch_size=30, random_state=0))
    titles = [ax.get_title().split("\n")[0] for ax in axes[:3]]
    assert titles == ["Initial centres", "Iteration 1", "Iteration 2"]
