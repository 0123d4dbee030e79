"""What a cell is taken for, and that every guess is in the notes."""

import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal.cli import main
from centroidal.table import TableError
from centroidal.table._messages import ignore_progress
from centroidal.table._read.sheet import Reading
from support import case_file

STEPS = np.arange(60)
OTHER = (STEPS * 7 % 13 + 0.5).tolist()


def read(cells, name="x", **options):
    """A file with this column, filled up by repeats, beside another."""
    cells = [cells[at % len(cells)] for at in STEPS]
    lines = [
        f"{name};other",
        *(f"{cell};{other}" for cell, other in zip(cells, OTHER, strict=True)),
    ]
    return ct.cluster_table(io.BytesIO("\n".join(lines).encode()), 2, **options)


def spread(start, end):
    return np.linspace(start, end, 19).round().astype(int).tolist()


@pytest.mark.parametrize(
    ("code", "others"),
    [
        (-9999, spread(40, 110)),
        (-999, spread(0, 200_000)),
        (-999.9, spread(-30, 40)),
        (999, spread(18, 90)),
        (99, spread(1, 5)),
        (9999, spread(1500, 2200)),
    ],
)
def test_far_nines_are_missing_values(code, others):
    found = read([others[0], code, *others[1:]])
    assert np.flatnonzero(np.isnan(found._table.rows.matrix[:, 0])).tolist() == [1, 21, 41]
    assert f"{code} in column 'x', row 3, was taken as a code" in found.notes[0]
    assert read([others[0], code, *others[1:]], missing=[])._table.rows.matrix[1, 0] == code


@pytest.mark.parametrize(
    "cells",
    [
        spread(0, 99),
        spread(-99, 99),
        [9, 19, 29, 999],
        [*spread(10, 400), 999],
        [10, 12, 99],
        [0, 99, 999],
        [0, 9.99, 99.99],
        [cell for at in range(10, 30) for cell in (at, at + 1, 999)],
        [f"${cell}" for cell in (999, *spread(10, 30))],
        [99, 99, -99, *spread(5, 60)],
        [-99, *spread(20, 150)],
    ],
)
def test_other_nines_are_amounts(cells):
    assert not np.isnan(read(cells)._table.rows.matrix).any()


@pytest.mark.parametrize("codes", [[-9999, -8888], [98, 99], [77, 88, 99], [-999.25]])
def test_several_codes_do_not_hide_each_other(codes):
    found = read([*codes, *spread(1, 7)])
    assert np.isnan(found._table.rows.matrix[: len(codes), 0]).all()
    assert found.predict({"x": [-999], "other": [None]}).tolist() == [-1]


def test_a_lone_minus_one_is_pointed_out_and_can_be_named():
    cells = [-1, *spread(0, 300)]
    assert "-1 in column 'x', row 2, was taken as an amount" in read(cells).notes[0]
    assert np.isnan(read(cells, missing=[-1])._table.rows.matrix[0, 0])


def test_a_model_keeps_to_its_codes_and_finds_new_ones(tmp_path):
    read([-1, *spread(0, 300)], missing=[-1]).save(tmp_path / "model")
    for model, code in ((ct.load(tmp_path / "model"), -1), (read(spread(0, 300)), -9999)):
        assert model.predict({"x": [code], "other": [None]}).tolist() == [-1]
    kept = read([-9999, *spread(0, 300)], missing=[])
    assert kept.predict({"x": [-9999], "other": [None]}) == kept.labels_[0]


def test_the_flags_for_codes_and_totals(tmp_path, capsys):
    (path := tmp_path / "in.csv").write_text("n,x\na,1\nb,-9999\nc,7\nd,3\ne,5\nTotal,16\n")
    for flags, unlabelled in (
        ("", 2),
        ("--missing none --keep-totals", 0),
        ("--missing 1 --missing 3", 3),
    ):
        main(["fit", str(path), "-k", "2", "--json", *flags.split()])
        assert f'"unlabelled": {unlabelled},' in capsys.readouterr().out


def test_bare_numbers_among_percentages():
    found = read(["12%", "14", "0.13", "52%", "0", "2"])
    assert found._table.rows.matrix[:6, 0].tolist() == [12, 14, 13, 52, 0, 2]
    with pytest.raises(TableError, match=r"'0.6' in column 'x', row 4, could be 0.6% or 60%"):
        read(["0.2%", "90%", "0.6"])


@pytest.mark.parametrize(
    ("one", "other"), [("{} g", "{}.5 kg"), ("${}", "€{}"), ("{}", "{}k"), ("{} mW", "{} MW")]
)
def test_a_column_in_two_units_is_left_out(one, other):
    cells = [(one, other)[at % 2].format(at) for at in range(1, 21)]
    assert "two units" in read(cells).columns["ignored"]["x"]
    with pytest.raises(TableError, match=r"'x' .*two units"):
        read(cells, columns=["x"])


def test_one_unit_in_two_spellings_and_another_at_predict():
    found = read([f"{at} {['Kg', 'kg'][at % 2]}" for at in range(1, 21)])
    assert found._table.rows.matrix[:20, 0].tolist() == list(range(1, 21))
    with pytest.raises(TableError, match=r"'x' .* is in g, but the model was fitted to kg"):
        found.predict({"x": ["900 g"], "other": [1]})


@pytest.mark.parametrize("style", ["%Y%m%d", "%Y%m", "%d%m%Y", "%m%d%Y", "%Y%m%d%H%M%S"])
def test_dates_as_digits_are_left_out_whatever_their_name(style):
    days = np.datetime64("2021-03-04T05:06:07") + STEPS * 37 % 60 * np.timedelta64(999_999, "s")
    cells = [int(day.strftime(style)) for day in days.tolist()]
    assert read(cells).columns["ignored"] == {"x": "dates or times"}


def test_amounts_as_large_as_dates_are_kept():
    amounts = np.random.default_rng(0).integers(19_000_000, 21_000_000, 60)
    assert "x" in read(amounts).columns["numeric"]
    assert "If the numbers are dates" in read(45_000 + STEPS**2 % 701).notes[0]
    assert read(45_000 + STEPS**2 % 701, "joined").columns["ignored"] == {
        "joined": "dates or times"
    }


@pytest.mark.parametrize(
    "name",
    [
        "Cluster",
        "CLUSTER_2",
        "ClusterID",
        "kmeans cluster",
        "聚类类别",
        "cluster_nome",
        "klaster",
        "QCL_1",
    ],
)
def test_old_clusters_are_left_out(name):
    assert read(["gold", "lapsed"], name).columns["ignored"] == {
        name: "clusters from an earlier run"
    }
    assert read([1, 5], "cluster size").columns["ignored"] == {}


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["5", "1,234", "7.5"], "'1,234' in column 'x', row 3, was read as 1234."),
        (["1,250", "2,375"], "'1,250' in column 'x', row 2, was read as 1250."),
        (
            [*(f"{at}.5" for at in range(29)), "3,5"],
            "'3,5' in column 'x', row 31, was read as 3.5.",
        ),
        (["$5", "$1.2M"], "'$1.2M' in column 'x', row 3, was read as 1200000."),
        (["5", "(7)"], "'(7)' in column 'x', row 3, was read as -7."),
        (["$5", "$ -"], "'$ -' in column 'x', row 3, was read as 0."),
        (["5", "-", "7"], "'-' in column 'x', row 3, was taken as missing."),
        (["a", "b", "?"], "'?' in column 'x', row 4, was taken as missing."),
        (["Web", "app", "Web", "web."], "'web.' in column 'x', row 5, counts as 'Web'."),
        (["EMEA", "NA"], "'NA' in column 'x', row 3, is a category."),
    ],
)
def test_a_guess_names_its_column_and_a_row(cells, said):
    assert any(note.startswith(said) for note in read(cells).notes)


def test_a_guess_in_many_columns_is_told_briefly_and_only_if_they_are_used():
    table = {f"x{at}": ["(2)", "5", "9"] for at in range(30)}
    notes = ct.cluster_table(table, 2, exclude=["x0"]).notes
    assert (len(notes), "'x0'" in str(notes), "Likewise in 'x3'" in notes[1]) == (2, False, True)
    assert_array_equal(ct.cluster_table(table, 2)._table.rows.matrix[:, 0], [-2, 5, 9])


def values_in(model, cells, **options):
    table = {"x": cells, "other": [1] * len(cells)}
    return (
        model._fitted.reader.transform(table, Reading(**options), ignore_progress)
        .rows.matrix[:, 0]
        .tolist()
    )


def test_a_bare_number_among_percentages_is_read_alike_in_any_company():
    low, high = read(["0.2%", "7%", "35%", "60%"]), read(["12%", "35%", "60%"])
    for cells in ([0.5], [0.5, 30, 40], ["0.5", "30%"]):
        assert (values_in(low, cells)[0], values_in(high, cells)[0]) == (0.5, 50)
    with pytest.raises(TableError, match=r"'0.02' in column 'x', row 1, could be 0.02% or 2%"):
        low.predict([{"x": value, "other": 1} for value in np.linspace(0.02, 0.6, 30)])


def test_the_fitted_decimal_mark_holds_in_any_company():
    model = read(["$5.20", "$310.75", "$990.00"], column_weights={"x": 1})
    for cells in (["$1,250"], ["$1,250", "$7.50"], ["$1,250", "$7,5"]):
        assert values_in(model, cells)[0] == 1250
    others = ["$1,250", *(f"${at},5" for at in range(20))]
    with pytest.raises(
        TableError, match=r"'\$1,250' in column 'x', row 1, is 1250 .* but 1.25 .*`decimal`"
    ):
        values_in(model, others)
    assert values_in(model, others, decimal=",")[:2] == [1.25, 0.5]


def test_words_that_the_fit_saw_are_no_reason_to_refuse_a_table():
    model = read([*spread(10, 90), *["unknown"] * 30])
    assert np.isnan(values_in(model, ["unknown"] * 20)).all()
    with pytest.raises(TableError, match="holds words"):
        values_in(model, ["other"] * 20)


@pytest.mark.parametrize("name", ["lipid", "fluid", "covid", "Humid"])
def test_a_word_that_ends_in_id(name):
    assert (
        name in read(np.random.default_rng(0).permutation(200)[:60] + 100, name).columns["numeric"]
    )


def test_codes_of_areas_are_known_by_their_values():
    assert ct.cluster_table(case_file("area_code.csv")).columns["ignored"] == {
        "cod_municipio": "identifier"
    }
    fips = [state * 1000 + 2 * county + 1 for state in (1, 6, 17, 48) for county in range(15)]
    assert read(fips, "county").columns["ignored"] == {"county": "identifier"}
    ascending = np.sort(np.random.default_rng(0).choice(60_000, 60, replace=False)) + 30_000
    for name, cells in (
        ("salary", ascending),
        ("x", ascending[::-1]),
        ("x", ascending - 28_000),
        ("x", np.r_[1500:1590:3, 9000:9090:3]),
        ("rpm", 1000 + 5 * STEPS),
        ("year", 1900 + 2 * STEPS),
        ("mass", ascending // 20 + np.arange(60)),
    ):
        assert name in read(cells, name).columns["numeric"]


def test_short_codes_with_leading_zeros():
    found = ct.cluster_table(case_file("leading_zeros.csv"))
    assert found.columns["categorical"] == ["district"]
    assert any(note.startswith("Taken as amounts: 'party'.") for note in found.notes)


def test_a_measure_of_some_cluster_is_no_earlier_result():
    for name, cells in (("cluster_mass", OTHER[::-1]), ("star cluster age", spread(100, 900))):
        assert read(cells, name).columns["ignored"] == {}


def test_a_point_parts_thousands_only_in_a_file_that_allows_decimal_commas():
    model = ct.cluster_table({"x": [1, 2, 2000, 2001, 5000, 5001]}, 3)
    small, large = model.labels_[[0, -1]]
    for content, label in (
        ("x,y\n5.125,1\n", small),
        ('{"x": 5.125}\n{"x": "n/a"}', small),
        ("x;y\n5.125;1\n", large),
    ):
        assert model.predict(io.StringIO(content))[0] == label
