"""Under the cosine, a row of zeros is labelled -1 and has no other effect."""

import io
from functools import partial

import dask.array
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import centroidal as ct
import centroidal.dask
from centroidal import plot
from support import noise

CLEAN = noise(300, 9) + np.eye(9)[np.arange(300) % 3] * 4
ROWS = np.insert(CLEAN, [0, 17, 17, 300], 0, axis=0)
IS_KEPT = ROWS.any(axis=1)
DENSE = [ct.KMeans, ct.MiniBatchKMeans, ct.BisectingKMeans, ct.BalancedKMeans, ct.KMedoids]
FORMS = {
    "float32": np.float32,
    "float16": np.float16,
    "frame": pd.DataFrame,
    "sparse": sparse.csr_array,
}
CASES = [(kind, form) for kind in DENSE for form in FORMS if form != "sparse" or kind in DENSE[:3]]


def cosine(kind=ct.KMeans, k=3, **options):
    return kind(k, metric="cosine", random_state=0, **options)


def assert_same_but_for_zeros(model, clean):
    assert_array_equal(model.cluster_centers_, clean.cluster_centers_)
    assert_array_equal(model.labels_[IS_KEPT], clean.labels_)
    assert (model.labels_[~IS_KEPT] == -1).all()
    assert model.inertia_ == clean.inertia_


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("kind", "form"), CASES)
def test_a_fit_has_the_bits_of_one_without_them(kind, form, weighted):
    weights = np.arange(1.0, len(ROWS) + 1) if weighted else None
    model = cosine(kind).fit(FORMS[form](ROWS), sample_weight=weights)
    clean = cosine(kind).fit(FORMS[form](CLEAN), None, weights[IS_KEPT] if weighted else None)
    assert_same_but_for_zeros(model, clean)
    model.save(saved := io.BytesIO())
    assert_array_equal(ct.load(saved).labels_, model.labels_)


@pytest.mark.parametrize(("kind", "form"), CASES)
def test_every_call_takes_them(kind, form):
    X, clean, zeros = (FORMS[form](rows) for rows in (ROWS, CLEAN, np.zeros((2, 9))))
    model = cosine(kind).fit(clean)
    calls = [
        (model.predict, -1),
        (model.transform, 1),
        (lambda rows: model.nearest(rows, 2)[0], -1),
        (lambda rows: model.nearest(rows, 2)[1], np.nan),
    ]
    for call, fill in calls:
        found, expected, alone = call(X), call(clean), call(zeros)
        assert_array_equal(found[IS_KEPT], expected, strict=True)
        assert_array_equal(found[~IS_KEPT], fill)
        assert_array_equal(alone, found[~IS_KEPT][:2], strict=True)
    assert model.score(X) == pytest.approx(model.score(clean), rel=1e-14)
    assert model.score(zeros) == 0


def test_they_take_no_part_in_the_scale_of_sparse_rows():
    make = partial(cosine, scale="standard")
    assert_same_but_for_zeros(*(make().fit(sparse.csr_array(rows)) for rows in (ROWS, CLEAN)))


@pytest.mark.parametrize("kind", DENSE)
def test_scale_and_feature_weights_decide_what_is_zero(kind):
    X = np.array([[1, 0], [-1, 0], [0, 0], [0, 1], [0, -1]]) + 5
    model = cosine(kind, 2, scale="standard").fit(X)
    assert (model.labels_ == -1).tolist() == [False, False, True, False, False]
    assert model.predict([[5, 5], [0, 0]])[0] == -1 != model.predict([[0, 0]])[0]
    model = cosine(kind, 2, feature_weights=[1, 0]).fit(X - 5)
    assert (model.labels_ == -1).tolist() == [False, False, True, True, True]


def test_medoids_are_counted_among_all_rows():
    model = cosine(ct.KMedoids).fit(ROWS)
    assert_array_equal(ROWS[model.medoid_indices_], model.cluster_centers_)
    again = cosine(ct.KMedoids, init=model.medoid_indices_).fit(ROWS)
    assert_array_equal(again.medoid_indices_, model.medoid_indices_)
    with pytest.raises(ValueError, match="init names a row of zeros"):
        cosine(ct.KMedoids, init=[0, 1, 2]).fit(ROWS)


def test_they_count_towards_no_limit():
    make, loads = partial(cosine, ct.BalancedKMeans, load_max=210), np.where(IS_KEPT, 2.0, 999)
    model = make().fit(ROWS, load=loads)
    assert_same_but_for_zeros(model, make().fit(CLEAN, load=loads[IS_KEPT]))
    assert_array_equal(model.assign(ROWS, loads), model.labels_)


def test_a_batch_of_nothing_else_leaves_a_stream_as_it_was():
    model, clean = (cosine(ct.MiniBatchKMeans).partial_fit(rows) for rows in (ROWS, CLEAN))
    assert model.partial_fit(np.zeros((2, 9))).labels_.tolist() == [-1, -1]
    assert_same_but_for_zeros(model.partial_fit(ROWS), clean.partial_fit(CLEAN))


def test_many_fits_and_a_start_of_the_users():
    assert_same_but_for_zeros(*ct.fit_many(cosine(), [ROWS, CLEAN]))
    make = partial(cosine, init=lambda rows, k, random_state: rows[:k])
    assert_same_but_for_zeros(make().fit(ROWS), make().fit(CLEAN))


def test_dask_leaves_them_out_even_as_a_whole_chunk():
    X = dask.array.from_array(ROWS, ((1, 150, 153), 9))
    clean = dask.array.from_array(CLEAN, ((148, 152), 9))
    model, other = (cosine(ct.dask.KMeans, init=CLEAN[:3]).fit(rows) for rows in (X, clean))
    model.labels_, other.labels_ = model.labels_.compute(), other.labels_.compute()
    assert_same_but_for_zeros(model, other)
    assert model.score(X) == other.score(clean)
    assert cosine(ct.dask.KMeans).fit(X).inertia_ == pytest.approx(model.inertia_)


@pytest.mark.parametrize("kind", DENSE)
def test_they_change_no_score_and_no_choice_of_k(kind):
    sweep, clean = (ct.choose_k(X, range(2, 6), estimator=cosine(kind)) for X in (ROWS, CLEAN))
    assert repr(sweep) == repr(clean)
    labels = sweep.model.labels_
    for metric in ("cosine", sweep.model):
        found = ct.silhouette_samples(ROWS, labels, metric=metric)
        assert_array_equal(found[~IS_KEPT], 0)
        expected = ct.silhouette_score(CLEAN, labels[IS_KEPT], metric=metric)
        assert found[IS_KEPT].mean() == pytest.approx(expected)
        assert ct.silhouette_score(ROWS, labels, metric=metric) == pytest.approx(expected)


def test_plots_show_only_the_clusters():
    model = cosine().fit(ROWS)
    for X in (ROWS, sparse.csr_array(ROWS)):
        assert plot.clusters(X, model).get_title() == "3 clusters of 300 rows"
        assert len(plot.silhouette(X, model).get_yticks()) == 3
    panels = plot.profiles(ROWS, model)
    assert len(panels) == 3
    for own, clean in zip(panels, plot.profiles(CLEAN, model), strict=True):
        assert_array_equal(own.collections[0].get_color(), clean.collections[0].get_color())
    # With plain labels too, the centres are marked among the rows, which have length 1.
    centers = plot.clusters(100 * ROWS, model.labels_, metric="cosine").collections[1]
    assert np.abs(centers.get_offsets()).max() < 2


@pytest.mark.parametrize("options", [{}, {"n_clusters": 3}, {"n_clusters": 3, "equal_sizes": True}])
def test_a_table_of_columns_gives_them_no_cluster(options, tmp_path):
    frame = pd.DataFrame(ROWS, columns=list("abcdefghi"))
    found = ct.cluster_table(frame, metric="cosine", scale=None, **options)
    assert_array_equal(found.labels_ == -1, ~IS_KEPT)
    assert_array_equal(found.predict(frame) == -1, ~IS_KEPT)
    found.write_report(tmp_path / "report.html")


def test_errors_count_rows_as_the_user_does():
    spoilt = ROWS.copy()
    spoilt[40, 2] = np.nan
    for call in (cosine().fit, cosine().fit(CLEAN).predict):
        with pytest.raises(ValueError, match="NaN at row 40, column 2"):
            call(spoilt)
    with pytest.raises(ValueError, match="every row of X is all zeros"):
        cosine().fit(np.zeros((5, 2)))
    with pytest.raises(
        ValueError, match=r"n_samples=2(.|\n)*empty rows of X, of which there are 1"
    ):
        cosine().fit(ROWS[:3])


def test_a_plot_of_nothing_but_empty_rows():
    with pytest.raises(ValueError, match="every row of X is empty"):
        ct.plot.profiles(0 * ROWS, cosine().fit(ROWS))
