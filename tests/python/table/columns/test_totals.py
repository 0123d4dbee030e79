"""Totals keep their rows, get no cluster, and change nothing for the others."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal.table._columns import sums
from support import DATA, data_file, reference


def shops(sizes=(9, 3, 14, 2, 7), seed=0):
    rng, rows = np.random.default_rng(seed), sum(sizes)
    columns = {
        "shop": [f"shop {at}" for at in range(rows)],
        "units": rng.integers(50, 900, rows),
        "sales": rng.lognormal(6, 1, rows).round(2),
        "profit": rng.normal(0, 90, rows).round(2),
        "margin": rng.uniform(5, 30, rows).round(1),
    }
    return pd.DataFrame(columns), np.repeat(range(len(sizes)), sizes)


def summary(rows, label, how="sum"):
    values = rows.drop(columns="shop").agg(how).round(2)
    return pd.DataFrame([{"shop": label, **values, "margin": rows["margin"].mean().round(1)}], [-1])


def clustered(frame, **options):
    return ct.cluster_table(io.BytesIO(frame.to_csv(index=False).encode()), 3, **options)


def assert_totals_are_set_aside(table, plain):
    found, is_total = clustered(table), table.index < 0
    assert_array_equal(found.labels_ < 0, is_total)
    assert_array_equal(found.labels_[~is_total], clustered(plain).labels_)
    assert_array_equal(found.predict(table), found.labels_)
    assert f" {np.argmax(is_total) + 2}" in found.notes[0]
    return found


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("label", ["Region {} total", "Region {}", "", "Σύνολο {}"])
@pytest.mark.parametrize("subtotals", ["below", "above", None])
@pytest.mark.parametrize("grand", ["last", "first"])
def test_totals_anywhere_with_any_label(label, subtotals, grand, seed):
    plain, regions = shops(seed=seed)
    parts = []
    for region, rows in plain.groupby(regions):
        own = summary(rows, label.format(region))
        parts += {"below": [rows, own], "above": [own, rows], None: [rows]}[subtotals]
    parts.insert(0 if grand == "first" else len(parts), summary(plain, label.format("all")))
    assert_totals_are_set_aside(pd.concat(parts), plain)


@pytest.mark.parametrize("sizes", [(4, 1, 6, 5), (1, 6, 5, 4), (6, 5, 4, 1)])
def test_the_subtotal_of_a_single_row(sizes):
    plain, regions = shops(sizes)
    parts = [part for _, rows in plain.groupby(regions) for part in (rows, summary(rows, "region"))]
    assert_totals_are_set_aside(pd.concat([*parts, summary(plain, "both")]), plain)


def test_three_levels():
    plain, regions = shops((4, 5, 6, 4, 5, 6))
    parts = []
    for _, country in plain.groupby(regions // 3):
        for _, rows in country.groupby(regions[country.index]):
            parts += [rows, summary(rows, "region")]
        parts.append(summary(country, "country"))
    assert_totals_are_set_aside(pd.concat([*parts, summary(plain, "both")]), plain)


def test_means_and_other_statistics():
    plain, regions = shops()
    parts = [[rows, summary(rows, f"{at} Average", "mean")] for at, rows in plain.groupby(regions)]
    assert_totals_are_set_aside(pd.concat([part for pair in parts for part in pair]), plain)
    footer = [summary(plain, how.title(), how) for how in ("min", "mean", "max")]
    assert_totals_are_set_aside(pd.concat([plain, *footer]), plain)


@pytest.mark.parametrize("label", ["Total général", "Gesamtergebnis", "Total (all shops)", "合计"])
def test_a_total_of_more_than_is_shown(label):
    plain = shops()[0]
    table = pd.concat([plain, summary(pd.concat([plain] * 3), label)])
    found = assert_totals_are_set_aside(table, plain)
    assert repr(label) in found.notes[0]
    found.write(written := io.BytesIO())
    last = written.getvalue().decode().splitlines()[-1]
    assert (last.startswith(label), last[-1], found.to_dict()["rows"]) == (True, ",", 36)
    assert clustered(table, keep_totals=True).unusual.tolist() == [35]


def test_a_small_total_without_a_name_a_mean_and_a_total_beside_a_code():
    steps = np.arange(12)
    plain = pd.DataFrame({"shop": list("abcdefghijkl"), "x": steps % 5, "y": steps % 3})
    for last in ([None, 21, 12], ["Class average", 1.75, 1]):
        table = pd.concat([plain, pd.DataFrame([last], [-1], plain.columns)])
        assert_totals_are_set_aside(table, plain)
    plain = shops()[0][["shop", "sales"]]
    more = pd.DataFrame({"shop": ["x", "y"], "sales": [-9999, plain["sales"].sum()]})
    assert clustered(pd.concat([plain, more])).labels_[-1] == -1


def test_proportional_columns_and_large_shops_are_no_evidence():
    rng = np.random.default_rng(0)
    for _ in range(100):
        quantities, nowhere = rng.geometric(0.25, 20).astype(float), np.zeros(20, bool)
        orders = [quantities, *((quantities * price).round(2) for price in (19.99, 3.8, 0.45))]
        assert not sums.find_totals(orders, nowhere, nowhere).any()
    frame = shops((40,))[0]
    frame.loc[3, ["shop", "units", "sales"]] = "All Purpose Flour", 90_000, 90_000
    assert clustered(frame[["shop", "units", "sales"]]).labels_.min() == 0


def test_the_german_constituencies():
    about = reference()["files"]["german_constituencies_bom.csv"]
    numbers = pd.read_csv(DATA / about["file"], **about["pandas_kwargs"])["Wahlkreis-Nr."]
    assert_array_equal(ct.cluster_table(DATA / about["file"], 4).labels_ < 0, numbers > 900)


@pytest.mark.parametrize("seed", range(5))
def test_a_category_or_a_name_is_no_total(seed):
    frame = shops((200,), seed)[0]
    frame["damage"] = np.random.default_rng(seed).choice(["Minor", "Major", "Total loss"], 200)
    frame.loc[frame["damage"] == "Total loss", ["units", "sales"]] *= 3
    frame.loc[[0, 50, 120, 199], "shop"] = ["All Saints", "Total", "Total Wine", "Max"]
    assert clustered(frame).labels_.min() == 0


def test_rows_do_not_add_up_by_chance():
    rng = np.random.default_rng(0)
    for trial in range(240):
        shape = rng.choice([8, 30, 300, 3000]), rng.choice([1, 2, 5, 40])
        quantities = rng.choice([1, 1, 1, 2, 3], (shape[0], 1))
        X = [
            rng.integers(0, 6, shape),
            rng.normal(0, 30, shape).round(),
            (rng.pareto(1, shape) * 10).round() * (rng.random(shape) < 0.3),
            (quantities * rng.uniform(1, 50, shape[1]).round(2)),
            np.arange(1, shape[0] + 1)[:, None] * rng.random(shape[1]),
            rng.lognormal(3, 2, shape).round(2),
        ][trial % 6].astype(float)
        nowhere = np.zeros(len(X), bool)
        assert not sums.find_totals(list(X.T), nowhere, nowhere).any(), trial


def test_a_model_knows_a_total_by_the_row_alone():
    plain = shops()[0]
    fitted_with, without = clustered(pd.concat([plain, summary(plain, "Europe")])), clustered(plain)
    new = shops(seed=1)[0]
    table = pd.concat(
        [
            new,
            summary(new, "Europe"),
            summary(new, "Grand total"),
            new[:1].assign(shop="Total Wine"),
        ]
    )
    for model, expected in ((fitted_with, [True, True, False]), (without, [False, True, False])):
        labels = model.predict(table)
        assert (labels[-3:] < 0).tolist() == expected
        assert [model.predict([row])[0] for row in table.to_dict("records")] == labels.tolist()
        assert model.predict(table, keep_totals=True).min() == 0


def test_a_grade_named_average_is_no_mean():
    assert (
        clustered(
            pd.read_csv(data_file(DATA / "labelled" / "labor.csv.gz")), scale="standard"
        ).labels_.min()
        == 0
    )


def test_a_new_row_just_beyond_the_fitted_ones_is_no_total():
    plain = shops()[0][["shop", "units"]]
    rows = [{"shop": name, "units": plain["units"].max() + 9} for name in ("Max", "Total Wine")]
    rows.append({"shop": "All Saints", "units": 10**6})
    assert clustered(plain).label(rows).labels.min() >= 0


def test_a_total_beside_averages():
    plain = shops()[0].drop(columns="sales")
    total = {"shop": "Total", "units": plain["units"].sum(), "profit": 0.0, "margin": 17.0}
    assert clustered(plain, scale="standard").predict([total]) == [-1]
