"""What cluster_table gets right by default, and how it defends its clusters."""

import io
import operator

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

import centroidal as ct
from centroidal.table import TableError
from support import DATA, case_file, customers, noise, reference, same_partition


def ring(rows=500, k=5, seed=0):
    """Round groups whose neighbours lie 8 deviations apart."""
    groups = np.arange(rows) % k
    angles, radius = 2 * np.pi * groups / k, 4 / np.sin(np.pi / k)
    values = radius * np.c_[np.cos(angles), np.sin(angles)] + noise(rows, 2, seed)
    return pd.DataFrame(values, columns=["x", "y"]), groups


def real(name):
    reference()
    return DATA / "files" / name


IRRELEVANT = {
    "coin": lambda rng, rows: rng.choice(["yes", "no"], rows),
    "flag": lambda rng, rows: rng.integers(2, size=rows),
    "code": lambda rng, rows: rng.integers(1, 4, rows),
    "rating": lambda rng, rows: rng.integers(1, 6, rows),
    "town": lambda rng, rows: rng.choice(list("abcdefghijkl"), rows),
    "uniform": lambda rng, rows: rng.random(rows),
    "refund": lambda rng, rows: (rng.random(rows) < 0.3) * rng.lognormal(3, 1, rows),
    "fee": lambda rng, rows: rng.choice([5, 10, 15, 50], rows),
    "gift": lambda rng, rows: np.where(rng.random(rows) < 0.9, np.nan, rng.random(rows)),
}


@pytest.mark.parametrize("names", [*([name] for name in IRRELEVANT), list(IRRELEVANT)], ids=str)
def test_irrelevant_columns_change_nothing(names):
    (frame, groups), rng = ring(), np.random.default_rng(1)
    plain = ct.cluster_table(frame)
    found = ct.cluster_table(frame.assign(**{name: IRRELEVANT[name](rng, 500) for name in names}))
    assert same_partition(plain.labels_, groups)
    assert_array_equal(found.labels_, plain.labels_)
    assert (found.verdict, found.to_dict()["without_say"]) == ("separate groups", names)
    assert any(note.startswith("No say") and repr(names[0]) in note for note in found.notes)


def test_categories_that_agree_split_the_groups_and_do_not_merge_them():
    (frame, groups), coin = ring(), np.random.default_rng(0).random(500) < 0.5
    found = ct.cluster_table(frame.assign(member=coin, card=np.where(coin, "gold", "none")))
    assert same_partition(found.labels_, 2 * groups + coin)


def test_groups_in_categories_alone_are_found_beside_noise():
    rng, groups = np.random.default_rng(0), np.arange(600) % 4
    codes = np.where(rng.random((600, 6)) < 0.9, groups[:, None], rng.integers(4, size=(600, 6)))
    frame = pd.DataFrame(np.array(list("abcd"))[codes]).assign(x=rng.random(600), y=rng.random(600))
    found = ct.cluster_table(frame)
    assert adjusted_rand_score(groups, found.labels_) > 0.95
    assert found.verdict == "separate groups"


@pytest.mark.parametrize("name", ["refund", "fee", "gift", "modes"])
def test_one_amount_does_not_silence_a_survey(name):
    rng, groups = np.random.default_rng(0), np.arange(900) % 3
    is_yes = rng.random((900, 12)) < np.where(np.arange(12) % 3 == groups[:, None], 0.9, 0.1)
    amount = IRRELEVANT.get(name, lambda rng, rows: rng.normal(rng.choice([0, 9], rows)))(rng, 900)
    found = ct.cluster_table(pd.DataFrame(np.where(is_yes, "yes", "no")).assign(amount=amount))
    assert adjusted_rand_score(groups, found.labels_) > 0.95


@pytest.mark.parametrize("name", ["refund", "fee", "gift", "town"])
def test_one_odd_column_does_not_silence_a_cloud(name):
    rng, frame = np.random.default_rng(0), pd.DataFrame(noise(900, 2), columns=["age", "income"])
    frame[name] = IRRELEVANT[name](rng, 900)
    found = ct.cluster_table(frame)
    assert set(found.to_dict()["without_say"]) == set(frame.select_dtypes(exclude="number"))
    assert found.labels_.min() == 0


def test_what_is_set_aside_leaves_enough_to_cluster():
    frame = pd.DataFrame({"a": [0] * 97 + [10, 50, 300], "b": [0] * 97 + [1, 2, 4]})
    assert ct.cluster_table(frame).sizes[0] >= 97
    frame = pd.DataFrame(noise(300, 2) + np.outer(np.arange(300) % 3, [8, 0]))
    assert ct.cluster_table(frame, 3, metric="cosine").to_dict()["without_say"] == []


def test_an_unrelated_amount_keeps_its_say_in_one_cloud():
    frame = pd.DataFrame(noise(500, 3) @ [[1, 1, 0], [0, 1, 0], [0, 0, 1]])
    assert ct.cluster_table(frame, 4).to_dict()["without_say"] == []


def test_groups_in_a_row_or_in_two_far_families():
    groups = np.arange(900) % 6
    for middles in (
        np.c_[9 * groups, 4 * groups],
        np.c_[9 * groups + 200 * (groups > 2), 9 * groups],
    ):
        found = ct.cluster_table(pd.DataFrame(middles + noise(900, 2)))
        assert same_partition(found.labels_, groups)
        assert found.sweep.best_k == found.sweep.separate_k == 6
        assert found.sweep.model is found.estimator


def test_more_clusters_than_the_related_columns_have_rows():
    steps = np.arange(120)
    frame = pd.DataFrame({"a": steps % 2, "b": steps % 2, "c": np.array(list("xyz"))[steps % 3]})
    assert ct.cluster_table(frame, 6).sizes == [20] * 6


def test_skewed_amounts_go_on_a_log_scale_but_are_described_as_they_are():
    frame, groups = ring()
    frame["x"] = np.exp(frame["x"] / 2)
    found = ct.cluster_table(frame)
    assert adjusted_rand_score(groups, found.labels_) > 0.95
    assert found.to_dict()["logarithmic"] == ["x"]
    assert "logarithmic scale: 'x'" in found.notes[0]
    for cluster, _, traits in found.profiles:
        own, trait = frame["x"][found.labels_ == cluster], {t.column: t for t in traits}["x"]
        assert (trait.median, trait.value) == pytest.approx((own.median(), own.mean()))
        assert own.between(trait.low, trait.high).mean() == pytest.approx(0.5, abs=0.02)
    found.save(saved := io.BytesIO())
    assert_array_equal(ct.load(saved).predict(frame), found.labels_)


@pytest.mark.parametrize("scale", ["standard", "robust", None])
def test_a_named_scale_takes_columns_and_rows_as_they_are(scale):
    frame = pd.DataFrame(np.exp(noise(300, 2))).assign(coin=np.arange(300) % 2)
    frame.iloc[7, 0] = 1e4
    found = ct.cluster_table(frame, 3, scale=scale)
    plain = ct.KMeans(3, scale=scale, random_state=0).fit(frame.to_numpy())
    assert same_partition(found.labels_, plain.labels_)
    assert (found.sizes[-1], len(found.unusual)) == (1, 0)


@pytest.mark.parametrize("wild", [[[90, 0], [0, -70], [500, 500]], [[1e250, 0]] * 3])
@pytest.mark.parametrize("k", ["auto", 5])
def test_far_rows_take_no_cluster_and_are_named(wild, k):
    frame, rows = ring()[0], [3, 200, 499]
    plain = ct.cluster_table(frame.drop(rows), k)
    frame.iloc[rows] = wild
    found = ct.cluster_table(frame, k)
    assert found.unusual.tolist() == rows
    assert "rows 4, 201, 500" in found.notes[0]
    assert same_partition(np.delete(found.labels_, rows), plain.labels_)
    assert_array_equal(found.labels_[rows], found.predict(frame.iloc[rows]))
    assert_allclose(found.estimator.scale_, plain.estimator.scale_, rtol=0.02)


def test_a_far_group_is_a_cluster():
    frame = ring(1000)[0]
    frame.iloc[:20] = 60 + noise(20, 2)
    found = ct.cluster_table(frame)
    assert (found.n_clusters, found.sizes[-1], len(found.unusual)) == (6, 20, 0)


def test_a_row_that_is_far_within_every_columns_range_gets_no_cluster_of_its_own():
    rows = noise(100, 1) + 0.05 * noise(100, 30, 1)
    rows[40] = 1.5 * (-1) ** np.arange(30)
    assert ct.cluster_table(pd.DataFrame(rows)).sizes[-1] >= 3


def test_the_hard_cases():
    found = ct.cluster_table(case_file("outlier.csv"))
    assert (found.unusual.tolist(), found.sizes[-1] > 5) == ([59], True)
    frame = pd.read_csv(case_file("gap_outlier.csv"))
    found = ct.cluster_table(case_file("gap_outlier.csv"), 3)
    is_known = frame["c"].notna()
    assert adjusted_rand_score(frame["c"][is_known], found.labels_[is_known]) > 0.95


def test_a_small_segment_that_several_columns_agree_on_is_found():
    found = ct.cluster_table(case_file("niche.csv"))
    assert found.n_clusters == 3
    assert adjusted_rand_score(np.repeat([0, 1, 2], [96, 48, 16]), found.labels_) > 0.95


@pytest.mark.parametrize(
    ("rows", "size", "distance"), [(8000, 40, 8), (2000, 15, 6), (500, 10, 30)]
)
def test_a_small_far_segment_is_neither_clipped_away_nor_muted(rows, size, distance):
    values, groups = noise(rows, 6), np.repeat([0, 1, 2], [rows // 2, rows // 2 - size, size])
    values[groups == 0, :2] += 8
    values[groups == 2, 2:] += distance
    for k in (3, "auto"):
        found = ct.cluster_table(pd.DataFrame(values), k)
        assert same_partition(found.labels_, groups)
        assert (found.to_dict()["without_say"], len(found.unusual)) == ([], 0)


@pytest.mark.parametrize("size", [60, 240, 300])
def test_the_far_end_of_a_group_is_no_segment_of_its_own(size):
    groups = np.repeat([0, 1], [3000 - size, size])
    found = ct.cluster_table(pd.DataFrame(noise(3000, 2) + 14 * groups[:, None] * [1, 1]))
    assert same_partition(found.labels_, groups)


def test_missing_values_do_not_split_a_far_segment():
    values = noise(1000, 4) + 40 * (np.arange(1000) < 25)[:, None]
    values[np.arange(25), np.arange(25) % 4] = np.nan
    assert ct.cluster_table(pd.DataFrame(values)).sizes == [975, 25]


def test_a_continuum_and_wide_noise_are_no_separate_groups():
    assert ct.cluster_table(case_file("no_gap.csv")).verdict == "stable division"
    assert ct.cluster_table(case_file("wide_noise.csv")).verdict == "unstable division"


def test_a_rare_value_does_not_lead_and_says_what_it_rests_on():
    found, frame = (
        ct.cluster_table(case_file("few_values.csv")),
        pd.read_csv(case_file("few_values.csv")),
    )
    for cluster, size, traits in found.profiles:
        counts = frame[found.labels_ == cluster].count()
        assert {trait.column: trait.rows for trait in traits} == counts.to_dict()
        assert traits[0].rows > size / 2
    assert ", from 4 rows" in " ".join(repr(found).split())


def test_a_rare_category_is_no_trait():
    frame, groups = ring(1000)
    frame["country"] = np.where((groups == 0) & (np.arange(1000) < 30), "Switzerland", "France")
    assert "country:" not in repr(ct.cluster_table(frame))


def test_shares_of_a_sum():
    frame = customers(300)[0].assign(balance=lambda own: own["age"] - 45)
    found = ct.cluster_table(frame, 3)
    shares = frame["spend"].groupby(found.labels_).sum() / frame["spend"].sum()
    for cluster, _, traits in found.profiles:
        own = {trait.column: trait.share_of_sum for trait in traits}
        assert (own["spend"], own["balance"], own["plan"]) == (
            pytest.approx(shares[cluster]),
            None,
            None,
        )


def test_the_default_beats_a_script_on_wine():
    reference()
    truth = (frame := pd.read_csv(DATA / "labelled/wine.csv.gz")).pop("class")
    for k in (3, "auto"):
        assert adjusted_rand_score(truth, ct.cluster_table(frame, k).labels_) > 0.85


def test_the_real_files():
    mall = ct.cluster_table(real("mall_customers.csv"), exclude=["Age"])
    assert (mall.n_clusters, mall.verdict) == (5, "stable division")
    wholesale = pd.read_csv(real("wholesale_customers.csv"))
    assert (
        adjusted_rand_score(
            wholesale["Channel"], ct.cluster_table(wholesale.iloc[:, 2:], 2).labels_
        )
        > 0.5
    )
    for path in real("").iterdir():
        assert ct.cluster_table(path).sizes[-1] > 2, path.name


@pytest.mark.parametrize(
    ("distance", "verdict"), [(3.8, "stable division"), (7, "separate groups")]
)
def test_separate_groups_need_a_gap_between_all_neighbours(distance, verdict):
    middles = np.array([[0, 0], [distance, 0], [20, 20]])[np.arange(3000) % 3]
    found = ct.cluster_table(pd.DataFrame(middles + noise(3000, 2)), 3, scale=None)
    assert found.verdict == verdict


def test_the_three_verdicts():
    rng = np.random.default_rng(0)
    cases = {
        "separate groups": (ring()[0], 5, "Separate groups"),
        "stable division": (pd.DataFrame(rng.random((1000, 2))), 4, "stable division of one cloud"),
        "unstable division": (pd.DataFrame(noise(300, 8)), 5, "does not reproduce"),
    }
    for verdict, (frame, k, words) in cases.items():
        found = ct.cluster_table(frame, k)
        assert (found.verdict, words in repr(found)) == (verdict, True)
        assert (min(found.stability) > 0.9) == (verdict != "unstable division")
        assert [own["stability"] for own in found.to_dict()["clusters"]] == found.stability


def test_stability_tells_a_real_cluster_from_the_pieces_of_a_ball():
    frame = pd.DataFrame(noise(900, 6))
    frame.iloc[:100] += 3
    found = ct.cluster_table(frame, 4)
    assert found.stability[3] > 0.95
    assert max(found.stability[:3]) < 0.7
    assert "though cluster 3 holds" in " ".join(repr(found).split())


@pytest.mark.parametrize("seed", range(12))
def test_noise_is_not_called_separate_groups(seed):
    rng, rows = np.random.default_rng(seed), [60, 400, 3000][seed % 3]
    draws = [
        rng.random,
        rng.standard_normal,
        lambda shape: rng.integers(1, 5, shape),
        lambda shape: rng.choice(["a", "b"], shape),
    ]
    found = ct.cluster_table(pd.DataFrame(draws[seed % 4]((rows, 1 + seed // 4))))
    assert "separate groups" not in f"{found.verdict} {found}".lower()


def test_another_k_that_is_about_as_good_is_named():
    found = ct.cluster_table(pd.DataFrame(np.random.default_rng(0).random((600, 1))))
    others, scores = (
        found.to_dict()["other_k"],
        dict(zip(found.sweep.ks, found.sweep.macro_silhouette, strict=True)),
    )
    assert others
    assert all(scores[k] >= 0.9 * max(scores.values()) for k in others)
    assert "is about as good" in repr(found)
    assert ct.cluster_table(ring()[0]).to_dict()["other_k"] == []


def test_rules_count_what_they_say():
    frame = customers(9000)[0].mask(noise(9000, 4) > 2)
    frame["spend"] = frame["spend"].round(2)
    found = ct.cluster_table(
        frame.assign(spend=frame["spend"].map("{} €".format, na_action="ignore")), 5
    )
    tests = {
        ">": operator.gt,
        "<=": operator.le,
        "in": pd.Series.isin,
        "not in": lambda values, names: values.notna() & ~values.isin(names),
    }
    for cluster, rule in enumerate(found.rules):
        caught = np.all(
            [tests[how](frame[name], value) for name, how, value, _ in rule.conditions], 0
        )
        caught, own = caught & (found.labels_ >= 0), found.labels_ == cluster
        assert (rule.precision, rule.recall) == pytest.approx(
            (own[caught].mean(), caught[own].mean())
        )
        assert min(rule.precision, rule.recall) > 0.6
        assert len(rule.conditions) <= 4
        assert f"Rule: {rule}" in repr(found)
    assert any(" €" in rule.text for rule in found.rules)


def test_rules_use_round_numbers_and_categories():
    groups = np.arange(300) % 3
    frame = pd.DataFrame({"orders": np.array([3, 47, 47])[groups] + noise(300, 1)[:, 0]})
    frame["plan"] = np.array(["a", "a", "b"])[groups]
    found = ct.cluster_table(frame, 3)
    assert [str(found.rules[at]) for at in found.labels_[:3]] == [
        "orders <= 20",
        "plan = a and orders > 20",
        "plan = b",
    ]


def test_columns_that_say_the_same_share_a_line():
    frame = ring()[0]
    copies = {f"x{at}": at * frame["x"] + 0.1 * noise(500, 1, at)[:, 0] for at in range(1, 6)}
    found = ct.cluster_table(frame.assign(**copies))
    for block in repr(found).split("\n\nCluster ")[1:]:
        assert sum(line.startswith("  x") for line in block.splitlines()) <= 1
    assert "likewise x" in repr(found)


def test_weights_count_as_copies_of_rows():
    frame = pd.DataFrame(np.random.default_rng(0).random((200, 2)), columns=["x", "y"])
    # Groups leave one best division for both fits to find.
    frame["y"] += np.arange(200) % 3 * 4
    frame.loc[frame["y"] > 8, "x"] += 3
    frame["n"] = np.where(frame["x"] > 0.5, 9, np.arange(200) % 2)
    found = ct.cluster_table(frame, 3, weight="n", scale="standard")
    copies = frame.index.repeat(frame["n"])
    repeated = ct.cluster_table(
        frame.loc[copies, ["x", "y"]].reset_index(drop=True), 3, scale="standard"
    )
    assert found.columns["ignored"] == {"n": "the rows' weights"}
    assert same_partition(found.labels_, repeated.predict(frame))
    for cluster, _, traits in found.profiles:
        own = frame.loc[copies][found.labels_[copies] == cluster]
        assert_allclose(
            [trait.median for trait in traits], [own[t.column].median() for t in traits]
        )


def test_a_far_row_that_weighs_much_is_a_cluster():
    frame = ring()[0].assign(n=1)
    frame.iloc[0] = 100, 100, 200
    assert ct.cluster_table(frame, 6, weight="n").sizes[-1] == 1


def test_column_weights_give_and_take_a_say():
    frame = ring()[0].assign(coin=np.where(noise(500, 1, 5) > 0, "yes", "no")[:, 0])
    found = ct.cluster_table(frame, 2, column_weights={"Coin": 9})
    assert same_partition(found.labels_, frame["coin"])
    found = ct.cluster_table(frame, 3, column_weights={"y": 0})
    assert_array_equal(found.labels_, ct.cluster_table(frame[["x"]], 3).labels_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "plan"}, "'plan' holds no numbers"),
        ({"weight": "gap"}, "'gap' has no number in row 3"),
        ({"weight": "minus"}, "negative number in row 1"),
        ({"weight": "zero"}, "0 in every usable row"),
        ({"weight": "nope"}, "`weight` names 'nope'"),
        ({"weight": [1.0] * 30}, "must be the name of a column"),
        ({"column_weights": {"nope": 1}}, "names 'nope', which is none of the columns"),
        ({"column_weights": {"zero": 1}}, r"'zero', which is left out \(constant\)"),
        ({"column_weights": {"age": -1}}, "has -1 for 'age'"),
        ({"column_weights": [1, 2]}, "must map names"),
        ({"columns": ["age"], "column_weights": {"age": 0}}, "all 0"),
    ],
)
def test_bad_weights_are_named(options, message):
    frame = customers(30)[0].assign(gap=[1, 2, None] * 10, minus=[-1, 1] * 15, zero=0)
    with pytest.raises(TableError, match=message):
        ct.cluster_table(frame, 2, **options)
