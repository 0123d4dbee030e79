"""From transactions to one row for each customer."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import centroidal as ct
from centroidal.table import TableError
from support import orders


def derived(result):
    return result.to_polars().to_pandas().set_index("customer")


def as_csv(frame, **options):
    return io.BytesIO(frame.to_csv(index=False, **options).encode())


def test_the_derived_rows_are_those_of_pandas():
    frame = orders()
    frame.loc[::17, "amount"] = np.nan
    found, groups = derived(ct.cluster_table(frame, 3, per="customer")), frame.groupby("customer")
    assert found.index.tolist() == sorted(set(frame["customer"]))
    assert_array_equal(found["count"], groups.size())
    assert_allclose(found["amount sum"], groups["amount"].sum(min_count=1))
    assert_allclose(found["amount mean"], groups["amount"].mean())
    assert_array_equal(
        found["days since date"], (frame["date"].max() - groups["date"].max()).dt.days
    )
    assert_array_equal(found["commonest channel"], groups["channel"].agg(lambda own: own.mode()[0]))
    assert_array_equal(found["age"], groups["age"].first())
    assert not any("invoice" in name for name in found)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"date_format": "%m/%d/%Y %I:%M %p"},
        {"date_format": "%d.%m.%y", "sep": ";", "decimal": ","},
        {"date_format": "%d %b %Y"},
        {"date_format": "%Y%m%d"},
        {"date_format": "%Y-%m-%dT%H:%M:%S+02:00"},
    ],
    ids=str,
)
def test_a_file_gives_what_a_frame_does_in_any_order(options):
    frame = orders()
    plain = ct.cluster_table(frame, 3, per="customer")
    found = ct.cluster_table(
        as_csv(frame.sample(frac=1, random_state=0), **options), 3, per="customer"
    )
    pd.testing.assert_frame_equal(derived(found), derived(plain))
    found.save(saved := io.BytesIO())
    for model in (loaded := ct.load(saved), pickle.loads(pickle.dumps(loaded))):
        assert_array_equal(model.predict(frame), plain.labels_)
        assert_array_equal(model.predict(as_csv(frame, **options)), plain.labels_)


def test_a_customers_label_does_not_depend_on_the_others():
    frame = orders()
    model = ct.cluster_table(frame, 3, per="customer")
    for customer, label in derived(model)["cluster"][::20].items():
        assert model.predict(frame[frame["customer"] == customer].to_dict("records")) == [label]
    later = derived(model.label(frame, as_of="2026-01-10"))
    assert_array_equal(later["days since date"], derived(model)["days since date"] + 10)


def test_blank_keys_totals_and_a_slip_in_a_date_change_nothing_else():
    frame = orders()
    plain = derived(ct.cluster_table(frame, 3, per="customer"))
    frame.loc[len(frame)] = frame.loc[0].to_dict() | {"customer": None}
    frame["customer"] = frame["customer"].astype(float)
    total = f"Total,,,,{frame['amount'].sum():.2f},\n".encode()
    result = ct.cluster_table(io.BytesIO(as_csv(frame).getvalue() + total), 3, per="customer")
    pd.testing.assert_frame_equal(derived(result), plain)
    assert "as 'customer' is missing: row 2002" in " ".join(result.notes)
    frame.loc[frame["date"].idxmin(), "date"] = pd.Timestamp("2205-01-01")
    found = derived(ct.cluster_table(frame, 3, per="customer"))
    assert_array_equal(found["days since date"], plain["days since date"])


def test_long_keys_and_leading_zeros_stay_apart():
    frame = orders()
    for keys in (frame["customer"] + 2**60, frame["customer"].map("{:07}".format)):
        found = derived(ct.cluster_table(as_csv(frame.assign(customer=keys)), 3, per="customer"))
        assert set(found.index) == set(keys)


def test_ambiguous_dates_need_an_option():
    frame = orders().assign(date=[f"0{1 + at % 9}/02/2025" for at in range(2000)])
    with pytest.raises(TableError, match="day or the month first; pass `dates`"):
        ct.cluster_table(frame, 3, per="customer")
    for dates, day in {"day-first": "2025-02-09", "month-first": "2025-09-02"}.items():
        for rows in (frame, frame.assign(date=frame["date"].str.replace("/", "."))):
            assert day in " ".join(ct.cluster_table(rows, 3, per="customer", dates=dates).notes)


def test_options_take_the_files_names_or_the_derived_ones():
    frame = orders().assign(amount=lambda own: own["amount"].map("€{:.2f}".format))
    found = ct.cluster_table(frame, 3, per="customer", columns=["amount,count"])
    assert found.columns["numeric"] == ["count", "amount sum", "amount mean"]
    assert "€" in found.rules[0].text + found.rules[1].text
    assert_array_equal(found.predict(frame[["customer", "amount"]]), found.labels_)
    found = ct.cluster_table(frame, 3, per="customer", exclude=["date", "amount mean", "age"])
    assert found.columns["numeric"] == ["count", "amount sum"]
    with pytest.raises(TableError, match="model needs: 'amount'"):
        found.predict(frame.drop(columns="amount"))


def test_a_repeated_identifier_suggests_it():
    assert "name that column as `per`" in " ".join(ct.cluster_table(orders(), 3).notes)
    single = orders().drop_duplicates("customer")
    assert "`per`" not in " ".join(ct.cluster_table(single, 3).notes)


def test_sql_takes_the_derived_rows_and_says_so(database):
    model = ct.cluster_table(orders(), 3, per="customer")
    database.store(derived(model).drop(columns="cluster"))
    query = model.to_sql("data", database.dialect)
    assert query.startswith("-- This expects the prepared rows")
    assert database.run(query)[1] == model.labels_.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"per": "invoice"}, "no value of 'invoice' repeats"),
        ({"per": "client"}, "`per` names 'client'"),
        ({"per": "customer,age"}, "must name one column"),
        ({"per": ["customer"]}, "`per` is a list"),
        ({"per": "customer", "as_of": "soon"}, "pass a day"),
        ({"per": "customer", "dates": "dmy"}, "pass day-first or month-first"),
        ({"as_of": "2025-01-01"}, "only `per`"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(TableError, match=message):
        ct.cluster_table(orders(), 3, **options)


def test_all_dates_are_counted_to_the_last_transaction():
    frame = orders()
    born = pd.Timestamp("1960-01-01") + pd.to_timedelta(60 * (frame["customer"] - 1000), "D")
    frame = frame.assign(birth_date=born)[["birth_date", *frame]]
    frame.loc[::50, "date"] = pd.Timestamp("9999-12-31")
    model = ct.cluster_table(
        as_csv(frame.assign(birth_date=born.dt.strftime("%d/%m/%y"))), 3, per="customer"
    )
    assert (
        derived(model)["days since birth_date"][1000]
        == (pd.Timestamp("2025-12-31") - born.min()).days
    )
    assert_array_equal(model.predict(frame, as_of="2025-12-31"), model.labels_)


def test_a_later_file_may_have_the_month_first():
    frame = orders()
    model = ct.cluster_table(as_csv(frame, date_format="%d.%m.%Y"), 3, per="customer")
    found = model.predict(as_csv(frame, date_format="%m.%d.%Y"), dates="month-first")
    assert_array_equal(found, model.labels_)
    model = ct.cluster_table(as_csv(frame, date_format="%d/%m/%Y"), 3, per="customer")
    with pytest.raises(TableError, match="pass `dates`"):
        model.predict(as_csv(frame, date_format="%m/%d/%Y"))
    found = model.predict(as_csv(frame, date_format="%m/%d/%Y"), dates="month-first")
    assert_array_equal(found, model.labels_)
    with pytest.raises(TableError, match="does not agree with `dates`"):
        ct.cluster_table(
            as_csv(frame, date_format="%m/%d/%Y"), 3, per="customer", dates="day-first"
        )


def test_only_amounts_are_summed():
    frame, rng = orders(), np.random.default_rng(1)
    frame = frame.assign(
        age=frame["age"] + (frame["date"].dt.month > 6),
        store=rng.integers(101, 106, 2000),
        returned=rng.choice(["yes", "no", "no"], 2000),
        refund=np.where(rng.random(2000) < 0.2, 5.0, np.nan),
        created_at=frame["date"].astype("M8[s]").astype(int),
    )
    found = derived(ct.cluster_table(frame.drop(columns="date"), 3, per="customer"))
    assert {"age", "commonest store", "refund sum", "days since created_at"} < set(found)
    assert_allclose(
        found["returned mean"], (frame["returned"] == "yes").groupby(frame["customer"]).mean()
    )
    with pytest.raises(TableError, match="'invoice', from which `per` derives nothing"):
        ct.cluster_table(frame, 3, per="customer", columns=["invoice"])


def test_one_odd_cell_changes_no_derived_column():
    frame = orders().assign(amount=lambda own: own["amount"].round())
    frame = frame.assign(
        spend_this_month=frame["amount"], ship_date=frame["date"] + pd.Timedelta(days=3)
    )
    frame.insert(0, "return_date", frame["date"].where(frame["date"].dt.month <= 9))
    plain = derived(ct.cluster_table(frame, 3, per="customer"))
    assert (plain["days since date"].min(), plain["days since ship_date"].min()) == (0, -3)
    frame.loc[len(frame)] = frame.loc[0].to_dict() | {"customer": 1, "amount": 1e6}
    frame.loc[0, "ship_date"] = pd.Timestamp("2205-01-01")
    frame = frame.astype({"amount": object})
    frame.loc[1, "amount"] = "Q4"
    model = ct.cluster_table(as_csv(frame), 3, per="customer")
    assert {"amount sum", "spend_this_month sum"} < set(derived(model)) == set(plain)
    assert derived(model)["days since ship_date"].min() == -3


def test_a_refit_keeps_the_order_of_dates_that_it_was_told():
    frame = orders()
    model = ct.cluster_table(as_csv(frame, date_format="%d/%m/%Y"), 3, per="customer")
    later = as_csv(frame, date_format="%m/%d/%Y").getvalue()
    model = ct.cluster_table(io.BytesIO(later), previous=model, dates="month-first")
    assert_array_equal(model.predict(io.BytesIO(later)), model.labels_)


def test_rare_amounts_are_summed_and_a_few_blank_dates_keep_the_clock():
    frame = orders().assign(refund=0.0, due_date=lambda own: own["date"] + pd.Timedelta(days=90))
    frame.loc[0, "refund"] = 100.5
    frame.loc[frame["date"].nsmallest(200).index, "date"] = None
    found = derived(ct.cluster_table(frame, 3, per="customer"))
    assert (found["refund sum"].max(), found["days since date"].min()) == (100.5, 0)
