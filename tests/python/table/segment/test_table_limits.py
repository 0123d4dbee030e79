"""Tables with limits on sizes or loads, and tables of places."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import centroidal as ct
from centroidal.cli import main
from centroidal.table import TableError
from support import case_file, customers, directions, noise, places


@pytest.fixture
def stops(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = np.vstack([places(900, 52, 13, 0.05), places(300, 52.2, 13.3, 0.1)]).round(6)
    loads = np.random.default_rng(0).integers(1, 20, 1200)
    frame = pd.DataFrame({"stop": np.arange(1200), "Lon": X[:, 1], "Lat": X[:, 0], "kg": loads})
    frame.to_csv("stops.csv", index=False)
    return frame


def fitted(capsys, options):
    assert main(["fit", "stops.csv", "--json", *options.split()]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_dateline_does_not_cut_a_cluster(tmp_path):
    result = ct.cluster_table(case_file("dateline.csv"), 2)
    assert (result.sizes, result.estimator.metric) == ([60, 60], "haversine")
    for profile in result.profiles:
        own = next(trait for trait in profile.traits if trait.column == "longitude")
        assert (own.high - own.low) % 360 < 2
    result.write_report(tmp_path / "report.html")
    assert "180°" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_places_are_found_by_their_names_in_any_order(stops):
    stops.loc[3, "Lat"] = np.nan
    result = ct.cluster_table(stops, 4, exclude=["kg"])
    assert result.columns["numeric"] == ["Lat", "Lon"]
    assert np.flatnonzero(result.labels_ < 0).tolist() == [3]
    assert_array_equal(result.predict(stops.to_dict("records")), result.labels_)
    assert_array_equal(ct.cluster_table(stops, 4, metric="haversine").labels_, result.labels_)
    assert ct.cluster_table(stops, 4, exclude=["kg"], scale=None).estimator.scale is None
    with pytest.raises(TableError, match=r"'Lat' holds 152 in row 1.*swapped"):
        result.predict([{"Lat": 152.0, "Lon": 13.0}])


def test_loads_in_the_command(stops, capsys):
    capacity = round(1.03 * stops.kg.sum() / 12)
    options = f"--load kg --load-max {capacity} -o out.csv --details --report r.html --model m"
    found, written = fitted(capsys, options), pd.read_csv("out.csv")
    assert (found["n_clusters"], found["method"]) == (12, "BalancedKMeans")
    loads = written.groupby("cluster").kg.sum()
    assert loads.tolist() == [own["load"] for own in found["clusters"]]
    assert loads.max() <= capacity
    model = ct.load("m")
    distances = model.estimator.transform(stops[["Lat", "Lon"]].to_numpy())
    assert_allclose(written.distance, distances[range(1200), written.cluster], rtol=1e-6)
    assert (written.second_cluster != written.cluster).all()
    again = model.label(stops)
    assert (again.labels == written.cluster).mean() > 0.95
    assert "limits are not enforced" in again.notes[-1]
    assert "no column 'kg'" in " ".join(model.label(stops.drop(columns="kg")).notes)


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [
        ("-k 7 --equal-sizes --exclude kg", 171, 172),
        ("--equal-sizes --k-range 5:6", 200, 240),
        ("--size-min 150 --size-max 300", 150, 300),
        ("--size-max 50 --metric haversine", 50, 50),
        ("--size-min 601", 1200, 1200),
        ("-k 6 --equal-sizes --load kg --load-max 2100 --weight stop", 199, 200),
        ("-k 5 --size-max 260 --method kmedians", 160, 260),
    ],
)
def test_sizes_in_the_command(stops, capsys, options, least, most):
    sizes = fitted(capsys, options)["sizes"]
    assert least <= min(sizes) <= max(sizes) <= most
    assert sizes == sorted(sizes, reverse=True)


def test_every_row_counts_even_if_far_or_incomplete(tmp_path):
    frame = customers(300)[0]
    frame.loc[0, "spend"], frame.loc[1:9, "age"] = 1e6, np.nan
    result = ct.cluster_table(frame, 4, equal_sizes=True)
    assert (result.sizes, result.unusual.tolist()) == ([75] * 4, [0])
    assert "takes only numbers" in result.columns["ignored"]["plan"]
    assert "Sizes are kept equal: the clusters have 75 rows." in repr(result)
    result.write_report(tmp_path / "report.html")
    assert "Sizes are kept equal" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_vectors_and_a_sampled_sweep_keep_the_limits():
    table = pd.DataFrame({"vector": list(noise(10_500, 16))})
    result = ct.cluster_table(table, k_range=[3, 4], size_min=2600, size_max=3500)
    assert 2600 <= min(result.sizes) <= max(result.sizes) <= 3500
    assert_array_equal(result.predict(table), result.labels_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 3 --size-max 100", "--size-max leaves room for 300 rows in 3 clusters"),
        ("--k-range 2:3 --size-max 100", "allow only 12 to 1,200 clusters"),
        ("--size-min 700 --size-max 800", "no number of clusters suits these 1,200 rows"),
        ("-k 2 --size-min 700", "--size-min needs 1,400 rows for 2 clusters"),
        ("--size-min 7 --size-max 7", "at least 172 clusters, and --size-min allows at most 171"),
        ("--size-min 1201", "only 1,200 rows can be used"),
        ("--size-min 9 --size-max 8", "--size-min is above --size-max"),
        ("-k 1 --load kg --load-max 100.5", "do not fit into 1 cluster: they add up to 12,"),
        ("--load kg --load-max 0", "pass a number above 0"),
        ("--load kg", "--load-max a cluster's capacity; pass both"),
        ("--load kg --load-max 18", "is above --load-max, 18; raise that to 19"),
        ("--equal-sizes --size-max 5", "--equal-sizes leaves no choice"),
        ("--equal-sizes --method fuzzy", "need the --method kmeans"),
        ("--metric haversine --columns kg", "needs a latitude and a longitude"),
        ("--metric haversine --scale robust", "leave out --scale"),
    ],
)
def test_errors_name_the_options(stops, capsys, options, message):
    assert main(["fit", "stops.csv", *options.split()]) != 0
    assert message in capsys.readouterr().err


def equal_loads(rows, load):
    return pd.DataFrame(noise(rows, 2), columns=["a", "b"]).assign(q=load)


@pytest.fixture
def attempts(monkeypatch):
    """Each k that is fitted with loads. Only totals rule a k out, so packings have to fail."""
    tried, fit = [], ct.BalancedKMeans._fit

    def counting(model, data, report):
        if data.loads is not None:
            tried.append(model.n_clusters)
            if model.n_clusters * (model.load_max // data.loads[0]) < data.rows:
                error = ValueError("no way was found")
                error.is_unpacked = 1
                raise error
        return fit(model, data, report)

    def by_totals(model, rows, loads):
        return range(int(np.ceil(loads.sum() / model.load_max)), rows + 1)

    monkeypatch.setattr(ct.BalancedKMeans, "_fit", counting)
    monkeypatch.setattr(ct.BalancedKMeans, "_possible_ks", by_totals)
    return tried


def test_few_packings_are_tried(attempts):
    result = ct.cluster_table(equal_loads(100, 6), load="q", load_max=11.5)
    assert (result.n_clusters, max(result.loads)) == (100, 6)
    assert len(attempts) <= 9
    result = ct.cluster_table(equal_loads(200, 6), load="q", load_max=20)
    assert result.n_clusters == 67
    assert "pack the loads into 66 clusters" in " ".join(result.notes)


@pytest.mark.parametrize(("capacity", "compared"), [(19, [8, 9, 10]), (15.9, None), (11.9, None)])
def test_a_k_that_cannot_be_packed_is_passed_over(attempts, capacity, compared):
    result = ct.cluster_table(equal_loads(30, 4), load="q", load_max=capacity)
    assert max(result.loads) <= capacity
    assert (result.sweep and result.sweep.ks.tolist()) == compared
    assert type(result.estimator) is ct.BalancedKMeans


def test_a_given_k_that_cannot_be_packed_is_an_error(attempts):
    for options in ({"n_clusters": 7}, {"k_range": range(2, 8)}):
        with pytest.raises(TableError, match="pack the loads into 7 clusters"):
            ct.cluster_table(equal_loads(30, 4), load="q", load_max=19, **options)


def test_whole_loads_without_k():
    assert max(ct.cluster_table(equal_loads(30, 4), load="q", load_max=19).loads) <= 19


def test_the_sweep_has_equal_sizes_beside_loads():
    frame = pd.DataFrame(np.exp(noise(120, 2)), columns=["a", "b"]).assign(q=1)
    result = ct.cluster_table(frame, k_range=[3, 4], equal_sizes=True, load="q", load_max=1000)
    swept = result.sweep.inertia[result.sweep.ks == result.n_clusters]
    assert_allclose(swept, result.estimator.inertia_)


def test_predict_takes_the_medians_of_the_fit(tmp_path):
    frame = pd.DataFrame(np.exp(noise(240, 3)), columns=["a", "b", "c"])
    frame.loc[::4, "a"], frame.loc[7] = np.nan, np.nan
    result = ct.cluster_table(frame, 6, equal_sizes=True)
    result.save(tmp_path / "model")
    for model in (result, ct.load(tmp_path / "model")):
        assert_array_equal(model.predict(frame), result.labels_)
        assert_array_equal(model.predict(frame.to_dict("records")), result.labels_)


def around(latitude, longitude, rows=600):
    """Places within about 10 km of this one."""
    point = directions(np.array([[latitude, longitude]]))
    x, y, z = (point + 0.001 * noise(rows, 3)).T
    return pd.DataFrame(
        np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T, columns=["lat", "lon"]
    )


@pytest.mark.parametrize("center", [(52, 13), (-17, 180), (90, 0), (-89.95, 70)])
def test_far_places_are_set_aside(center, tmp_path):
    frame = around(*center, rows=1000)
    assert ct.cluster_table(frame, 2).unusual.tolist() == []
    frame.loc[:3] = 0.0
    result = ct.cluster_table(frame, 2)
    assert (result.estimator.metric, result.unusual.tolist()) == ("haversine", [0, 1, 2, 3])
    assert min(result.sizes) > 300
    result.save(tmp_path / "model")
    ct.load(tmp_path / "model").label(frame).write(tmp_path / "out.csv", details=True)
    assert np.flatnonzero(pd.read_csv(tmp_path / "out.csv").unusual).tolist() == [0, 1, 2, 3]


def test_longitudes_from_0_to_360():
    frame = around(-17, 180)
    result, turned = ct.cluster_table(frame, 3), frame.assign(lon=frame.lon % 360)
    assert_array_equal(ct.cluster_table(turned, 3).labels_, result.labels_)
    assert_array_equal(result.predict(turned.to_dict("records")), result.labels_)


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        ({"lat": lambda own: own.lat.mask(own.index == 4, 599.1)}, {}, "599.1 in row 5"),
        ({"kg": noise(600, 1)}, {}, "also has 'kg'. To cluster by place alone"),
        ({}, {"method": "fuzzy"}, "the `method` fuzzy is given"),
    ],
)
def test_a_note_says_why_places_are_plain_numbers(change, options, reason):
    frame = around(59, 10).assign(**change)
    assert reason in " ".join(ct.cluster_table(frame, 2, **options).notes)
    assert "plain numbers" not in repr(ct.cluster_table(frame, 2, metric="euclidean"))


@pytest.mark.parametrize(
    ("names", "metric"),
    [
        (["lat_ms", "long_calls"], "euclidean"),
        (["pickupLat", "pickupLong"], "haversine"),
        (["Lat (°N)", "Lon (°E)"], "haversine"),
        (["store latitude", "longitude"], "haversine"),
    ],
)
def test_names_of_places(names, metric):
    assert ct.cluster_table(around(40, 9).set_axis(names, axis=1), 2).estimator.metric == metric


def test_rules_run_across_180_degrees():
    frame = pd.concat([around(-17, longitude, 100) for longitude in (178, 180, -178)])
    result = ct.cluster_table(frame, 3)
    assert sorted(map(str, result.rules)) == [
        "lon <= 179 °E",
        "lon > 179 °E and lon <= 181 °E",
        "lon > 181 °E",
    ]
    assert "181 °E is -179" in repr(result).replace("\n    ", " ")


def test_each_load_is_shown_and_the_map_comes_first(stops, tmp_path):
    result = ct.cluster_table(stops, 3, load="kg", load_max=4500)
    result.write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for load in result.loads:
        assert f"load {load:,.0f}" in repr(result)
        assert f"load {load:,.0f}" in page
    assert page.index('id="map"') < page.index('class="cluster"')


def test_errors_give_the_real_cause():
    with pytest.raises(TableError, match=r"'lat' is left out \(constant\)"):
        ct.cluster_table(around(40, 9).assign(lat=40.0), 2, metric="haversine")
    with pytest.raises(TableError, match="the metric cosine takes only numbers") as raised:
        ct.cluster_table(customers(100)[0], 2, metric="cosine", categorical=["plan"])
    assert "limits" not in str(raised.value)
    wide = pd.DataFrame(noise(20, 300)).add_prefix("column ")
    with pytest.raises(TableError, match=r"choose from 'column 250'.* and 288 more"):
        ct.cluster_table(wide, 2, exclude=["colum 250"])
