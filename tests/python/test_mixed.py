"""MixedKMeans: its distance against the formula, its input, and its clusters."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import centroidal as ct
from centroidal import MixedKMeans
from support import DATA, assert_same_fit, customers, noise, reference, same_partition


def naive_minkov_dm(frame, others, fitted, groups, p):
    """From each row of `frame` to each of `others`, with the shares of `groups` in `fitted`."""
    total = np.zeros((len(frame), len(others)))
    for name in frame:
        if pd.api.types.is_numeric_dtype(fitted[name]):
            a, b = (
                each[name].to_numpy(float) / fitted[name].std(ddof=0) for each in (frame, others)
            )
            total += np.abs(a[:, None] - b) ** p
        else:
            shares = pd.crosstab(fitted[name], groups, normalize="index")
            a, b = (shares.loc[each[name]].to_numpy() for each in (frame, others))
            total += (np.abs(a[:, None] - b) ** p).sum(axis=2)
    return total ** (1 / p)


def centers_of(model):
    return pd.DataFrame(model.cluster_centers_, columns=model.feature_names_in_)


@pytest.mark.parametrize("p", [1, 2, 3])
def test_watermelon_by_the_formula(p):
    frame = pd.read_csv(DATA / reference()["watermelon"]["watermelon3"]["file"], index_col="编号")
    ripe = frame.pop("好瓜")
    model = MixedKMeans(3, p=p, random_state=0).fit(frame, class_labels=ripe)
    # Of the green, black and white melons, 3 of 6, 4 of 6 and 1 of 5 are ripe.
    found = model.category_distances("色泽", ["青绿", "乌黑", "浅白"])
    expected = [2 * abs(gap) ** p for gap in (3 / 6 - 4 / 6, 3 / 6 - 1 / 5, 4 / 6 - 1 / 5)]
    assert_allclose(found[np.triu_indices(3, 1)], expected)
    assert_allclose(
        model.transform(frame), naive_minkov_dm(frame, centers_of(model), frame, ripe, p)
    )


@pytest.mark.parametrize("p", [1, 2])
def test_a_fit_ends_at_the_tables_and_centres_of_its_own_partition(p):
    frame = customers(300)[0]
    model = MixedKMeans(3, p=p, random_state=0).fit(frame)
    distances = naive_minkov_dm(frame, centers_of(model), frame, model.labels_, p)
    assert_allclose(model.transform(frame), distances)
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert model.inertia_ == pytest.approx((distances.min(axis=1) ** p).sum())
    ages = frame["age"].groupby(model.labels_).agg("median" if p == 1 else "mean")
    assert_allclose(centers_of(model)["age"].to_numpy(float), ages)
    pairs = naive_minkov_dm(frame, frame, frame, model.labels_, p)
    assert_allclose(
        ct.silhouette_samples(frame, model.labels_, metric=model),
        silhouette_samples(pairs, model.labels_, metric="precomputed"),
        atol=1e-10,
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_reference_tables(seed):
    scores = []
    for table in reference()["mixed"].values():
        frame = pd.read_csv(DATA / table["file"])
        truth = frame.pop("class")
        model = MixedKMeans(table["k"], categorical=table["categorical"], random_state=seed)
        scores.append(adjusted_rand_score(truth, model.fit_predict(frame)))
    assert np.mean(scores) >= 0.62


def test_any_holder_gives_the_same_fit():
    frame, groups = customers(300)
    model = MixedKMeans(3, random_state=0).fit(frame)
    assert adjusted_rand_score(groups, model.labels_) > 0.9
    holders = [
        frame.convert_dtypes(),
        frame.astype({"plan": "category"}),
        pl.from_pandas(frame),
        pl.from_pandas(frame).cast({"plan": pl.Categorical}),
        frame.to_numpy(),
        frame.to_numpy().tolist(),
    ]
    for holder in holders:
        assert_same_fit(MixedKMeans(3, random_state=0).fit(holder), model)
        assert_array_equal(model.predict(holder), model.labels_)
    assert_array_equal(model.predict(frame[frame.columns[::-1]]), model.labels_)
    codes = frame.assign(**{name: pd.factorize(frame[name])[0] for name in ("plan", "city")})
    coded = MixedKMeans(3, categorical=[2, 3], random_state=0).fit(codes.to_numpy(float))
    assert_array_equal(coded.labels_, model.labels_)


@pytest.mark.parametrize(("unit", "offset"), [(1000, 0), (1e200, 0), (1e-200, 0), (1e6, 1.7e18)])
def test_the_unit_of_a_column_has_no_say(unit, offset):
    frame = customers(300)[0]
    moved = frame.assign(spend=frame["spend"] * unit + offset)
    assert same_partition(*(MixedKMeans(3, random_state=0).fit_predict(X) for X in (frame, moved)))


def test_every_kind_of_gap_is_the_same_and_rows_keep_their_cluster():
    frame, groups = customers(600)
    gaps = np.random.default_rng(0).random(frame.shape) < 0.08
    first, *others = (
        MixedKMeans(3, random_state=0).fit(np.where(gaps, gap, frame.to_numpy()))
        for gap in (None, np.nan, pd.NA)
    )
    for other in [*others, MixedKMeans(3, random_state=0).fit(pl.from_pandas(frame.mask(gaps)))]:
        assert_same_fit(other, first)
    assert adjusted_rand_score(groups, first.labels_) > 0.85


def test_an_unseen_category_counts_as_a_gap():
    frame = customers(300)[0]
    model = MixedKMeans(3, random_state=0).fit(frame)
    unseen, missing = (model.transform(frame.assign(plan=plan)) for plan in ("new", None))
    assert np.isfinite(unseen).all()
    assert_array_equal(unseen, missing)


def test_ten_thousand_categories_take_no_table_of_their_pairs():
    frame, groups = customers(30_000)
    frame["shop"] = (np.arange(30_000) % 9999).astype(str)
    model = MixedKMeans(3, n_init=2, random_state=0).fit(frame)
    assert adjusted_rand_score(groups, model.labels_) > 0.9
    assert model.category_profiles_["shop"].shape == (9999, 3)
    with pytest.raises(ValueError, match="9999 categories"):
        model.category_distances("shop")


def test_rows_of_weight_zero_have_no_influence():
    frame = customers(300)[0]
    wild = pd.concat([frame, frame[:3].assign(spend=1e250, plan="odd")])
    padded = MixedKMeans(3, random_state=0).fit(wild, sample_weight=np.arange(303) < 300)
    plain = MixedKMeans(3, random_state=0).fit(frame)
    assert_array_equal(padded.labels_[:300], plain.labels_)
    assert_array_equal(padded.cluster_centers_, plain.cluster_centers_)


def test_twenty_far_rows_get_their_own_cluster():
    frame = pd.DataFrame(noise(200_000, 2)).assign(kind="same")
    frame.iloc[1000:1020, :2] += 1e5
    labels = MixedKMeans(2, random_state=0).fit_predict(frame)
    assert_array_equal(np.flatnonzero(labels == labels[1000]), np.arange(1000, 1020))


@pytest.mark.parametrize("max_iter", [1, 100])
def test_degenerate_tables(max_iter):
    frame = customers(12)[0].assign(same="x", flat=1.0, empty=np.nan)
    for k in (1, 5, 12):
        model = MixedKMeans(k, max_iter=max_iter, random_state=0).fit(frame)
        assert len(set(model.labels_)) == k
        assert_array_equal(model.predict(frame), model.labels_)
        assert -model.score(frame) == pytest.approx(model.inertia_)
    with pytest.warns(ct.ConvergenceWarning, match="only 2 distinct.*n_clusters=3"):
        MixedKMeans(3, max_iter=max_iter).fit([["a", 1], ["b", 2]] * 9)


def test_any_thread_count_gives_the_same_bits():
    frame = customers(70_000)[0]
    one, *others = (
        MixedKMeans(5, n_init=2, n_threads=threads, random_state=0).fit(frame)
        for threads in (1, 3, 16)
    )
    for other in others:
        assert_same_fit(one, other)


@pytest.mark.parametrize("k", [3, 5, 8])
def test_choose_k_on_categories_alone_and_beside_one_of_noise(k):
    rng, groups = np.random.default_rng(k), np.arange(500) % k
    answers = np.where(rng.random((500, 6)) < 0.9, groups[:, None], rng.integers(k, size=(500, 6)))
    numbers = pd.DataFrame(noise(500, k) + 10 * np.eye(k)[groups]).assign(
        coin=rng.random(500) < 0.5
    )
    for X, kinds in ((answers, "all"), (numbers, "auto")):
        for ks in (range(2, 11), range(2, 16)):
            assert (
                ct.choose_k(X, ks, estimator=MixedKMeans(categorical=kinds), random_state=0).best_k
                == k
            )


def test_a_coin_neither_splits_near_groups_nor_changes_k():
    groups, rng = np.arange(500) % 5, np.random.default_rng(0)
    angles = 2 * np.pi * groups / 5
    frame = pd.DataFrame(6.8 * np.c_[np.cos(angles), np.sin(angles)] + noise(500, 2))
    frame["coin"] = rng.random(500) < 0.5
    sweep = ct.choose_k(frame, estimator=MixedKMeans(), random_state=0)
    assert (sweep.elbow_k, sweep.silhouette_k, sweep.best_k, sweep.has_structure) == (5, 5, 5, True)
    assert same_partition(sweep.model.labels_, groups)


def test_long_tails_get_medians_and_other_numbers_means():
    frame = customers(300)[0]
    assert MixedKMeans(3).fit(frame).p_ == 2
    assert MixedKMeans(3).fit(frame.assign(spend=np.exp(frame["spend"] / 50))).p_ == 1


def test_feature_weights_choose_between_two_divisions():
    steps = np.arange(120)
    halves, thirds = (steps % 2).astype(str), (steps // 2 % 2).astype(str)
    frame = pd.DataFrame({"a": halves, "b": halves, "c": thirds, "d": thirds})
    for X in (frame, frame.assign(x=noise(120, 1))):
        for names, groups in (("ab", halves), ("cd", thirds)):
            model = MixedKMeans(2, feature_weights=dict.fromkeys(names, 3), random_state=0)
            assert same_partition(model.fit_predict(X), groups)


def test_masked_values_are_gaps_and_a_change_of_type_is_an_error():
    assert (
        MixedKMeans(1).fit(np.ma.masked_equal([[1], [-9], [-9], [-9], [2]], -9)).cluster_centers_
        == 1.5
    )
    model = MixedKMeans(2).fit(pd.DataFrame({"zip": ["10", "20"] * 3}))
    with pytest.raises(TypeError, match="convert the column to str"):
        model.predict(pd.DataFrame({"zip": [10, 20]}))


def test_choose_k():
    frame = customers(600)[0]
    sweep = ct.choose_k(frame, estimator=MixedKMeans(), random_state=0)
    assert (sweep.best_k, sweep.has_structure) == (3, True)
    rng = np.random.default_rng(0)
    shuffled = pd.DataFrame({"x": rng.random(600), "plan": rng.permutation(frame["plan"])})
    assert not ct.choose_k(shuffled, estimator=MixedKMeans(), random_state=0).has_structure


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"age": [1, 2, "n/a"] * 4}, {}, "both numbers and 'n/a' in column 'age'"),
        ({"age": [*map(str, range(11)), "?"]}, {}, r"both numbers and '\?'"),
        ({"age": np.arange(12) * 1e200}, {"p": 2, "scale": None}, "pass scale='standard'"),
        ({"age": np.inf}, {}, "inf at row 0 .* column 'age'"),
        ({"age": pd.Timestamp("2020-01-01")}, {}, "dates or times in column 'age'"),
        ({}, {"categorical": ["nope"]}, "'nope'"),
        ({}, {"p": 0.5}, "p=0.5"),
        ({}, {"n_clusters": 13}, "n_clusters=13 exceeds"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        MixedKMeans(**options).fit(customers(12)[0].assign(**change))


def test_edited_centres_are_used_and_kept():
    frame = customers(90)[0]
    model = MixedKMeans(3, random_state=0).fit(frame)
    before = model.transform(frame)
    model.cluster_centers_[0] = edited = [99.0, 5.0, model.cluster_centers_[1, 2], "Lima"]
    model.save(saved := io.BytesIO())
    for same in (model, ct.load(saved), pickle.loads(pickle.dumps(model))):
        assert same.cluster_centers_[0].tolist() == edited
        assert same.transform(pd.DataFrame([edited], columns=frame.columns))[0, 0] == 0
        assert_array_equal(same.transform(frame)[:, 1:], before[:, 1:])
    model.cluster_centers_[0, 3] = "Rome"
    with pytest.raises(ValueError, match="'Rome' in column 'city'"):
        model.predict(frame)


def test_one_hot_categories_are_k_means_on_the_expanded_table():
    frame = customers(300)[0]
    model = ct.MixedKMeans(4, category_distance="one-hot", random_state=0).fit(frame)
    numbers = frame[["age", "spend"]] / model.scale_[:2]
    points = pd.concat([numbers, pd.get_dummies(frame[["plan", "city"]], dtype=float)], axis=1)
    means = points.groupby(model.labels_).mean().to_numpy()
    squares = np.square(points.to_numpy()[:, None] - means).sum(axis=2)
    assert_allclose(model.transform(frame) ** 2, squares)
    assert model.inertia_ == pytest.approx(squares.min(axis=1).sum())
    model.save(saved := io.BytesIO())
    assert_array_equal(ct.load(saved).predict(frame), squares.argmin(axis=1))
    with pytest.raises(ValueError, match="one-hot"):
        model.set_params(p=1).fit(frame)
